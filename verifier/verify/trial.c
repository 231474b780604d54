#include "verifier/verify/trial.h"
#include "verifier/verify/grid.h"
#include <stdlib.h>

enum { UNGUARDED_BLOCKS = 3, MIN_TRIMMED_BLOCKS = 256, MAX_LISTED_BLOCKS = 1 << 16 };

/* A loop over the grid gets few blocks, so that it goes round. 0 if the guards do not say. */
static int64_t derived_extent(const struct ccl_site *site, int axis)
{
    const struct ccl_behaviour *behaviour = site->kernel->behaviour;
    struct ccl_grid_reach reach = ccl_site_reach(site, axis);

    if (!behaviour->reads[CCL_BLOCK_INDEX][axis] && !behaviour->error)
        return 1;
    return reach.is_strided ? MIN(reach.n_blocks, UNGUARDED_BLOCKS) : reach.n_blocks;
}

/* An extent that the host takes from elsewhere, and tells the kernel nothing of, is what the guards call for.
 */
static bool derive_unknowns(const struct ccl_site *site)
{
    bool has_derived = false;

    for (int axis = 3; axis-- > 0;) {
        struct ccl_unknown *unknown = ccl_site_unknown(site, site->launch.grid[axis]);
        bool is_open = unknown && !unknown->is_pinned && unknown->role != CCL_ROLE_COUNTER &&
                       !(unknown->places & (CCL_IN_ARGUMENT | CCL_IN_BLOCK));
        int64_t extent = is_open ? derived_extent(site, axis) : 0;

        if (extent)
            unknown->number = extent;
        has_derived |= extent > 0;
    }
    return has_derived;
}

static bool is_hidden(const struct ccl_site *site, ccl_value extent)
{
    g_autoptr(GPtrArray) values = g_ptr_array_new();

    ccl_value_list_free(ccl_site_unknown(site, extent) ? NULL : extent, values);
    for (unsigned i = 0; i < values->len; i++)
        if (ccl_site_unknown(site, values->pdata[i])->role == CCL_ROLE_GRID)
            return true;
    return false;
}

static uint32_t grid_extent(struct ccl_trial *trial, const struct ccl_site *site, int axis)
{
    int64_t extent =
        site->derives_grid || is_hidden(site, site->launch.grid[axis]) ? derived_extent(site, axis) : 0;

    trial->has_derived_grid |= extent > 0;
    return (uint32_t)(extent ? extent : ccl_site_compute(site, site->launch.grid[axis]));
}

static bool has_dynamic_shared(const struct ccl_kernel *kernel)
{
    const struct ccl_ptx_variable *variable;

    for (size_t i = 0; (variable = ccl_ptx_variable_at(kernel->builds[CCL_BUILD_EXACT].module->parsed, i));
         i++)
        if (variable->space == CCL_EMU_SHARED && !variable->n_bytes)
            return true;
    return false;
}

static struct ccl_manifest *new_manifest(struct ccl_trial *trial, const struct ccl_site *site)
{
    const ccl_value *block = site->launch.block;
    struct ccl_xyz grid = {grid_extent(trial, site, 0), grid_extent(trial, site, 1),
                           grid_extent(trial, site, 2)};
    struct ccl_manifest *manifest =
        ccl_manifest_new(site->kernel->builds[CCL_BUILD_EXACT].entry->name, grid,
                         (struct ccl_xyz){ccl_site_compute(site, block[0]), ccl_site_compute(site, block[1]),
                                          ccl_site_compute(site, block[2])});

    if (!trial->pairing->is_invented || has_dynamic_shared(site->kernel))
        manifest->dynamic_shared_bytes = (uint32_t)ccl_site_compute(site, site->launch.shared_bytes);
    return manifest;
}

/* A condition on something that only the new host code looks at is taken to hold. */
static bool is_reached(const struct ccl_site *site)
{
    for (unsigned i = 0; i < site->conditions->len; i++) {
        g_autoptr(GPtrArray) values = g_ptr_array_new();
        bool is_decided = true;

        ccl_value_list_free(site->conditions->pdata[i], values);
        for (unsigned v = 0; v < values->len; v++)
            is_decided &= (ccl_site_unknown(site, values->pdata[v])->places & CCL_IN_OLD) != 0;
        if (is_decided && !ccl_site_compute(site, site->conditions->pdata[i]))
            return false;
    }
    return true;
}

static void choose_new_site(struct ccl_trial *trial)
{
    const GPtrArray *sites = trial->pairing->new_sites;

    trial->sites[CCL_NEW] = sites->pdata[0];
    for (unsigned i = 0; i < sites->len; i++)
        if (is_reached(sites->pdata[i]) && trial->n_new_launches++ == 0)
            trial->sites[CCL_NEW] = sites->pdata[i];
}

static void describe_shape(GString *text, const char *name, struct ccl_xyz xyz)
{
    g_string_append_printf(text, "%s%s %u", text->len ? ", " : "", name, xyz.x);
    if (xyz.y != 1 || xyz.z != 1)
        g_string_append_printf(text, "x%u", xyz.y);
    if (xyz.z != 1)
        g_string_append_printf(text, "x%u", xyz.z);
}

static void describe(struct ccl_trial *trial)
{
    const struct ccl_manifest *old = trial->manifests[CCL_OLD], *new = trial->manifests[CCL_NEW];
    const struct ccl_pointer_change *change = &trial->recipe.pointers;
    GString *text = trial->description;

    describe_shape(text, "grid", old->grid);
    describe_shape(text, "block", old->block);
    if (memcmp(&old->grid, &new->grid, sizeof old->grid) != 0)
        describe_shape(text, "new grid", new->grid);
    if (memcmp(&old->block, &new->block, sizeof old->block) != 0)
        describe_shape(text, "new block", new->block);
    if (trial->recipe.has_special_values)
        g_string_append(text, ", special values");
    if (trial->recipe.n_landmarks)
        g_string_append(text, ", large values and ones near the kernel's constants");
    if (change->kind == CCL_POINTERS_MISALIGNED)
        g_string_append_printf(text, ", %s misaligned",
                               change->moved < old->n_buffers ? old->buffers[change->moved].name
                                                              : "all pointers");
    if (change->kind == CCL_POINTERS_OVERLAPPING)
        g_string_append_printf(text, ", %s %s %s", old->buffers[change->moved].name,
                               change->shift_bytes ? "overlapping" : "equal to",
                               old->buffers[change->onto].name);
}

static uint32_t working_extent(const struct ccl_site *site, int axis, uint32_t extent)
{
    struct ccl_grid_reach reach = ccl_site_reach(site, axis);

    return reach.n_blocks && !reach.is_strided ? (uint32_t)MIN(reach.n_blocks + 1, extent) : extent;
}

/* A grid fixed for a large problem is mostly idle on a small one. One idle block along each axis is kept. */
static void trim(const struct ccl_site *site, struct ccl_manifest *manifest)
{
    struct ccl_xyz grid = manifest->grid;

    if (ccl_xyz_volume(grid) < MIN_TRIMMED_BLOCKS)
        return;
    struct ccl_xyz box = {working_extent(site, 0, grid.x), working_extent(site, 1, grid.y),
                          working_extent(site, 2, grid.z)};
    uint64_t n_blocks = ccl_xyz_volume(box);

    for (uint64_t i = 0; n_blocks <= MIN(ccl_xyz_volume(grid) / 4, MAX_LISTED_BLOCKS) && i < n_blocks; i++)
        ccl_manifest_add_sampled_block(manifest,
                                       (struct ccl_xyz){i % box.x, i / box.x % box.y, i / box.x / box.y});
}

struct ccl_trial *ccl_trial_new(struct ccl_pairing *pairing, const struct ccl_recipe *recipe)
{
    if (!ccl_recipe_apply(recipe, pairing))
        return NULL;
    struct ccl_trial *trial = g_new(struct ccl_trial, 1);

    *trial = (struct ccl_trial){.pairing = pairing,
                                .recipe = *recipe,
                                .sites = {pairing->old_site},
                                .buffers = g_array_new(FALSE, FALSE, sizeof(struct ccl_trial_buffer)),
                                .description = g_string_new(""),
                                .has_derived_grid = derive_unknowns(pairing->old_site)};
    choose_new_site(trial);
    for (int side = 0; side < CCL_N_SIDES; side++) {
        trial->manifests[side] = new_manifest(trial, trial->sites[side]);
        trim(trial->sites[side], trial->manifests[side]);
    }
    ccl_trial_add_arguments(trial);
    describe(trial);
    return trial;
}

void ccl_trial_free(struct ccl_trial *trial)
{
    if (!trial)
        return;
    for (int side = 0; side < CCL_N_SIDES; side++)
        ccl_manifest_free(trial->manifests[side]);
    g_array_unref(trial->buffers);
    g_string_free(trial->description, TRUE);
    g_free(trial);
}

static void add_block(struct ccl_manifest *manifest, struct ccl_xyz block)
{
    for (size_t i = 0; i < manifest->n_sampled_blocks; i++)
        if (memcmp(&manifest->sampled_blocks[i], &block, sizeof block) == 0)
            return;
    if (block.x < manifest->grid.x && block.y < manifest->grid.y && block.z < manifest->grid.z)
        ccl_manifest_add_sampled_block(manifest, block);
}

void ccl_trial_take_all_blocks(struct ccl_trial *trial)
{
    for (int side = 0; side < CCL_N_SIDES; side++) {
        g_clear_pointer(&trial->manifests[side]->sampled_blocks, free);
        trial->manifests[side]->n_sampled_blocks = 0;
    }
    trial->is_sampled = false;
}

void ccl_trial_sample(struct ccl_trial *trial)
{
    ccl_trial_take_all_blocks(trial);
    for (int side = 0; side < CCL_N_SIDES; side++) {
        struct ccl_manifest *manifest = trial->manifests[side];
        struct ccl_xyz grid = manifest->grid;

        for (unsigned corner = 0; corner < 8; corner++)
            add_block(manifest, (struct ccl_xyz){corner & 1 ? grid.x - 1 : 0, corner & 2 ? grid.y - 1 : 0,
                                                 corner & 4 ? grid.z - 1 : 0});
        add_block(manifest, (struct ccl_xyz){1, 0, 0});
        add_block(manifest, (struct ccl_xyz){0, 1, 0});
        add_block(manifest, (struct ccl_xyz){grid.x / 2, grid.y / 2, grid.z / 2});
        trial->is_sampled |= manifest->n_sampled_blocks < ccl_xyz_volume(grid);
    }
}

char *ccl_manifest_checksum(const struct ccl_manifest *manifest)
{
    char *text = NULL;
    size_t n_bytes = 0;
    FILE *stream = open_memstream(&text, &n_bytes);

    ccl_manifest_write(manifest, stream);
    fclose(stream);
    char *checksum = g_compute_checksum_for_string(G_CHECKSUM_SHA256, text, (gssize)n_bytes);

    free(text);
    return checksum;
}
