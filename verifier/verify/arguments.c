/* The arguments, buffers and variables of a trial. The old kernel names the buffers and decides their
 * contents. */
#include "verifier/verify/seeds.h"
#include "verifier/verify/trial.h"
#include <inttypes.h>

enum { USUAL_SIZE = 32, VECTOR_BYTES = 16 };

struct filling {
    struct ccl_trial *trial;
    struct ccl_seeding seeding;
    int side;
};

static void find_sizes(struct filling *filling)
{
    const struct ccl_site *site = filling->trial->sites[CCL_OLD];
    const struct ccl_manifest *manifest = filling->trial->manifests[CCL_OLD];
    int64_t smallest = INT64_MAX, largest = 0;

    for (unsigned i = 0; i < site->launch.n_arguments; i++) {
        const struct ccl_parameter_leaf *leaf = ccl_kernel_leaf(site->kernel, i);
        bool is_size = leaf->leaf->type->kind == CCL_TYPE_INT && site->launch.arguments[i] &&
                       g_ptr_array_find(site->kernel->uses->in_guards, leaf->symbol, NULL);
        int64_t number = is_size ? MIN(ccl_site_compute(site, site->launch.arguments[i]), INT32_MAX) : 0;

        smallest = number > 0 ? MIN(smallest, number) : smallest;
        largest = MAX(largest, number);
    }
    filling->seeding.smallest_size = largest ? smallest : USUAL_SIZE;
    filling->seeding.largest_size =
        largest
            ? largest
            : (int64_t)CLAMP(ccl_xyz_volume(manifest->grid) * ccl_xyz_volume(manifest->block), 1, INT32_MAX);
    filling->trial->largest_size = filling->seeding.largest_size;
}

/* The host's pointer says which buffer it is. Where the old launch does not show that one, the name does. */
static uint32_t buffer_for(struct filling *filling, const char *name, struct ccl_trial_buffer buffer,
                           struct ccl_array_use use)
{
    struct ccl_trial *trial = filling->trial;
    const struct ccl_manifest *manifest = trial->manifests[CCL_OLD];

    for (uint32_t i = 0; buffer.host_number && i < trial->buffers->len; i++)
        if (g_array_index(trial->buffers, struct ccl_trial_buffer, i).host_number == buffer.host_number)
            return i;
    for (uint32_t i = 0; i < trial->buffers->len; i++)
        if (g_str_equal(manifest->buffers[i].name, name))
            return i;
    struct ccl_seed seed = ccl_seed_for(&filling->seeding, name, buffer.element, use);

    g_array_append_val(trial->buffers, buffer);
    ccl_manifest_add_buffer(trial->manifests[CCL_NEW], name, &seed);
    return ccl_manifest_add_buffer(trial->manifests[CCL_OLD], name, &seed);
}

static struct ccl_manifest_pointer changed(const struct ccl_trial *trial, struct ccl_manifest_pointer pointer)
{
    const struct ccl_pointer_change *change = &trial->recipe.pointers;
    const struct ccl_type *element =
        g_array_index(trial->buffers, struct ccl_trial_buffer, pointer.buffer).element;

    if (change->kind == CCL_POINTERS_MISALIGNED &&
        (change->moved == UINT_MAX || change->moved == pointer.buffer))
        pointer.offset_bytes += element->kind == CCL_TYPE_VOID       ? 0
                                : element->size_bytes % VECTOR_BYTES ? element->size_bytes
                                                                     : element->align_bytes;
    if (change->kind == CCL_POINTERS_OVERLAPPING && change->moved == pointer.buffer) {
        pointer.buffer = change->onto;
        pointer.offset_bytes += change->shift_bytes;
    }
    return pointer;
}

static void put_pointer(struct filling *filling, struct ccl_manifest_value *value,
                        const struct ccl_parameter_leaf *leaf, int64_t address)
{
    const struct ccl_kernel *kernel = filling->trial->sites[filling->side]->kernel;
    struct ccl_array_use use = ccl_uses_of_array(kernel->uses, leaf->symbol);
    struct ccl_trial_buffer buffer = {
        .element = leaf->leaf->type->element,
        .host_number = address > 0 ? (address / (CCL_POINTER_SPACING / 2) + 1) / 2 : 0,
        .is_restrict = kernel->function->parameters[leaf->parameter]->is_restrict,
        .holds_indices = use.content != CCL_CONTENT_DATA};
    g_autofree char *name =
        *leaf->symbol->name ? g_strdup(leaf->symbol->name) : g_strdup_printf("argument %u", leaf->parameter);
    struct ccl_manifest_pointer pointer = {
        leaf->leaf->offset_bytes, buffer_for(filling, name, buffer, use),
        buffer.host_number ? address - buffer.host_number * CCL_POINTER_SPACING : 0};

    struct ccl_trial_buffer *known =
        &g_array_index(filling->trial->buffers, struct ccl_trial_buffer, pointer.buffer);

    known->is_written |= use.is_written;
    known->is_table |= filling->side == CCL_OLD && use.is_looked_up && !use.has_fixed_address;
    known->is_swept |= filling->side == CCL_NEW && use.has_fixed_address;
    ccl_manifest_value_add_pointer(value, changed(filling->trial, pointer));
}

/* The evaluator carries every real as the bits of a double. */
static double real_of(int64_t number)
{
    double real;

    memcpy(&real, &number, sizeof real);
    return real;
}

/* A scalar that is neither an integer, a float nor a double keeps its seeded bytes. */
static void put_number(struct ccl_manifest_value *value, const struct ccl_leaf *leaf, int64_t number)
{
    const struct ccl_type *type = leaf->type;
    uint8_t *bytes = value->bytes + leaf->offset_bytes;
    double real = real_of(number);

    if (type->kind == CCL_TYPE_REAL && type->size_bytes == sizeof(float))
        memcpy(bytes, &(float){(float)real}, sizeof(float));
    else if (!ccl_type_is_aggregate(type) && !ccl_leaf_is_half(leaf) &&
             type->size_bytes <= (int64_t)sizeof number &&
             (type->kind != CCL_TYPE_REAL || type->size_bytes == sizeof real))
        memcpy(bytes, &number, type->size_bytes);
}

static void put_leaf(struct filling *filling, unsigned index)
{
    struct ccl_trial *trial = filling->trial;
    const struct ccl_site *site = trial->sites[filling->side];
    const struct ccl_parameter_leaf *leaf = ccl_kernel_leaf(site->kernel, index);
    struct ccl_manifest_value *value = &trial->manifests[filling->side]->arguments[leaf->parameter];
    ccl_value argument = site->launch.arguments[index];
    int64_t number = argument ? ccl_site_compute(site, argument) : 1;
    enum ccl_type_kind kind = leaf->leaf->type->kind;

    if (kind == CCL_TYPE_POINTER && number)
        put_pointer(filling, value, leaf, number);
    else if (argument)
        put_number(value, leaf->leaf, number);
    if (filling->side == CCL_OLD && argument && (kind == CCL_TYPE_INT || kind == CCL_TYPE_BOOL) &&
        !ccl_leaf_is_half(leaf->leaf))
        g_string_append_printf(trial->description, "%s%s=%" PRId64, trial->description->len ? ", " : "",
                               leaf->symbol->name, number);
    if (filling->side == CCL_OLD && argument && kind == CCL_TYPE_REAL && trial->recipe.real_choice)
        g_string_append_printf(trial->description, "%s%s=%g", trial->description->len ? ", " : "",
                               leaf->symbol->name, real_of(number));
}

static void add_parameters(struct filling *filling)
{
    const struct ccl_site *site = filling->trial->sites[filling->side];
    const struct ccl_function *kernel = site->kernel->function;

    for (unsigned i = 0; i < kernel->n_parameters; i++) {
        const struct ccl_type *type = kernel->parameters[i]->type;
        g_autofree char *name = g_strdup_printf("argument %u", i);
        struct ccl_seed seed = ccl_seed_for(&filling->seeding, name, type, (struct ccl_array_use){0});
        struct ccl_manifest_value *value =
            ccl_manifest_add_argument(filling->trial->manifests[filling->side], NULL, type->size_bytes);

        ccl_seed_fill(&seed, 0, value->bytes, value->n_bytes);
    }
    for (unsigned i = 0; i < site->launch.n_arguments; i++)
        put_leaf(filling, i);
}

/* A variable that is not an array holds settings: its integers are sizes, unless the kernel counts in them.
 */
static void put_settings(struct filling *filling, struct ccl_manifest_value *value,
                         const struct ccl_variable *variable, bool is_written)
{
    const struct ccl_type *type = variable->type;

    for (const struct ccl_leaf *leaf = type->leaves; leaf < type->leaves + type->n_leaves; leaf++) {
        g_autofree char *name = g_strconcat(variable->name, leaf->path, NULL);
        struct ccl_trial_buffer buffer = {.element = leaf->type->element, .is_restrict = true};

        if (leaf->type->kind == CCL_TYPE_POINTER)
            ccl_manifest_value_add_pointer(
                value,
                (struct ccl_manifest_pointer){
                    leaf->offset_bytes, buffer_for(filling, name, buffer, (struct ccl_array_use){0}), 0});
        else if (leaf->type->kind == CCL_TYPE_INT && type->kind != CCL_TYPE_ARRAY)
            put_number(value, leaf, is_written ? 0 : MIN(filling->seeding.smallest_size, 128));
    }
}

static void add_variable(struct filling *filling, const struct ccl_ptx_variable *found)
{
    const struct ccl_trial *trial = filling->trial;
    struct ccl_array_use use = ccl_uses_of_variable(trial->sites[CCL_OLD]->kernel->uses, found->source_name);

    if (!use.array)
        use = ccl_uses_of_variable(trial->sites[CCL_NEW]->kernel->uses, found->source_name);
    const struct ccl_variable *variable = use.array ? use.array->owner : NULL;
    struct ccl_seed seed =
        ccl_seed_for(&filling->seeding, found->source_name, variable ? variable->type : NULL, use);
    bool has_settings = variable && (uint64_t)variable->type->size_bytes == found->n_bytes &&
                        !(variable->type->kind == CCL_TYPE_ARRAY && variable->type->n_leaves == 1);
    struct ccl_manifest_value *value = ccl_manifest_add_variable(
        trial->manifests[filling->side], found->name, &seed, NULL, has_settings ? found->n_bytes : 0);

    if (has_settings) {
        ccl_seed_fill(&seed, 0, value->bytes, value->n_bytes);
        put_settings(filling, value, variable, use.is_written);
    }
}

/* A variable with an initializer keeps it, so that a changed table shows. */
static void add_variables(struct filling *filling)
{
    const struct ccl_module *module =
        filling->trial->sites[filling->side]->kernel->builds[CCL_BUILD_EXACT].module;
    const struct ccl_ptx_variable *variable;

    for (size_t i = 0; (variable = ccl_ptx_variable_at(module->parsed, i)); i++)
        if (variable->space != CCL_EMU_SHARED && !variable->has_initializer && variable->n_bytes)
            add_variable(filling, variable);
}

void ccl_trial_add_arguments(struct ccl_trial *trial)
{
    struct filling filling = {.trial = trial, .seeding.recipe = &trial->recipe};

    find_sizes(&filling);
    for (filling.side = 0; filling.side < CCL_N_SIDES; filling.side++) {
        add_parameters(&filling);
        add_variables(&filling);
    }
}
