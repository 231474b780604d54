#include "transforms/loaders/roles.h"
#include "analyzer/cost/occupancy.h"
#include "transforms/helper_files.h"
#include "transforms/steps/extents.h"

enum { MAX_BLOCK_THREADS = 1024, MAX_BLOCK_DEPTH = 64, MAX_LOADER_WARPS = 4, USUAL_REGISTERS = 48 };

bool ccl_roles_are_wanted(const struct ccl_plan *plan, enum ccl_buffering scheme)
{
    const struct ccl_permissions *permissions = plan->subject->permissions;

    /* A second team hides no more latency than a ring does, so only a timing can favour it. */
    return permissions->tuning.buffering ? permissions->tuning.buffering == scheme
                                         : scheme != CCL_BUFFERING_DOUBLE || permissions->can_time;
}

struct reading {
    enum ccl_builtin builtin;
    unsigned axis, depth;
    bool is_found;
};

static void look_for_reading(const struct ccl_expr *expr, void *data)
{
    struct reading *reading = data;

    if (expr->kind == CCL_EXPR_BUILTIN && expr->builtin == reading->builtin && expr->axis == reading->axis)
        reading->is_found |=
            reading->depth || !(expr->span.is_macro_use ||
                                ccl_span_is(expr->span, ccl_builtin_name(expr->builtin, expr->axis)));
    if ((expr->kind != CCL_EXPR_CALL && expr->kind != CCL_EXPR_CONSTRUCT) || reading->is_found)
        return;
    reading->is_found = !expr->function->body || ++reading->depth > CCL_MAX_CALL_DEPTH;
    if (!reading->is_found)
        ccl_stmt_walk(expr->function->body, look_for_reading, reading);
    reading->depth--;
}

bool ccl_stmt_reads_past_shadow(const struct ccl_stmt *stmt, enum ccl_builtin builtin, unsigned axis)
{
    struct reading reading = {builtin, axis, 0, false};

    ccl_stmt_walk(stmt, look_for_reading, &reading);
    return reading.is_found;
}

/* The one shape that the analysis saw at every launch. */
static bool read_shape(struct ccl_roles *roles)
{
    const struct ccl_plan *plan = roles->plan;
    const GPtrArray *kernels = plan->subject->analysis->kernels;

    for (unsigned i = 0; i < kernels->len; i++) {
        const struct ccl_kernel_facts *facts = kernels->pdata[i];

        if (!ccl_kernel_is_at(facts->behaviour->kernel, plan->behaviour->kernel->name_span))
            continue;
        if (facts->shapes.source != CCL_BLOCK_LAUNCH ||
            (roles->block[0] && memcmp(roles->block, facts->shapes.blocks[0], sizeof roles->block) != 0))
            return false;
        memcpy(roles->block, facts->shapes.blocks[0], sizeof roles->block);
    }
    roles->n_compute = roles->block[0] * roles->block[1] * roles->block[2];
    return roles->n_compute;
}

static void find_first_mention(struct ccl_roles *roles)
{
    const GPtrArray *launches = roles->plan->subject->visible_launches;

    roles->first = roles->plan->subject->span;
    for (unsigned i = 0; i < launches->len; i++) {
        struct ccl_span host = ((const struct ccl_launch *)launches->pdata[i])->root->span;

        if (host.source == roles->first.source && host.begin < roles->first.begin)
            roles->first = host;
    }
}

/* In the first launch's words if the kernel can use them, and else as numbers. */
static bool spell_extents(struct ccl_roles *roles)
{
    struct ccl_plan *plan = roles->plan;
    const GPtrArray *launches = plan->subject->visible_launches;
    const struct ccl_expr *extents[3];
    g_autoptr(GPtrArray) unmarked = roles->may_add_const ? g_ptr_array_new() : NULL;

    for (unsigned i = launches->len; i-- > 0;)
        if (!ccl_view_fixed_block(launches->pdata[i], extents, unmarked))
            return ccl_plan_refuse(
                plan,
                "barriers need the size of the block when they are compiled; write that of "
                "line %u with literals, macros or `const` integers, in a function with no "
                "preprocessor lines",
                ccl_span_position(((const struct ccl_launch *)launches->pdata[i])->expr->span).line);
    for (unsigned axis = 0; launches->len && axis < 3; axis++)
        if (extents[axis])
            roles->extents[axis] = ccl_plan_can_spell(plan, launches->pdata[0], extents[axis]) &&
                                           ccl_plan_is_known_above(plan, extents[axis]->span, roles->first)
                                       ? ccl_plan_operand(plan, ccl_plan_text(plan, extents[axis]->span))
                                       : ccl_plan_printf(plan, "%d", roles->block[axis]);
    return launches->len;
}

/* A callee cannot be told the logical extent, so the axis has to be one whose extent no callee reads. */
static bool choose_axis(struct ccl_roles *roles)
{
    roles->axis = roles->block[2] > 1 ? 2 : roles->block[1] > 1;
    while (roles->axis < 3 && ccl_stmt_reads_past_shadow(roles->plan->body, CCL_BLOCK_DIM, roles->axis))
        roles->axis++;
    return roles->axis < 3 && !roles->plan->behaviour->may_read_any_index;
}

bool ccl_roles_read_block(struct ccl_roles *roles)
{
    find_first_mention(roles);
    return (read_shape(roles) && spell_extents(roles)) ||
           ccl_plan_refuse(roles->plan,
                           "barriers need the size of the block, so launch it in this file, always with "
                           "one constant block");
}

bool ccl_roles_read(struct ccl_plan *plan, enum ccl_buffering scheme, struct ccl_roles *roles)
{
    int n_in_ring = MAX(plan->subject->permissions->tuning.n_buffers, 2);

    *roles = (struct ccl_roles){plan,
                                .n_buffers = scheme == CCL_BUFFERING_RING     ? n_in_ring
                                             : scheme == CCL_BUFFERING_DOUBLE ? 2
                                                                              : 1,
                                .n_sets = scheme == CCL_BUFFERING_DOUBLE ? 2 : 1,
                                .type = ccl_plan_name(plan, "Roles")};
    if (!ccl_roles_read_block(roles))
        return false;
    return choose_axis(roles) ||
           ccl_plan_refuse(
               plan, "a called function or a library may read the size of the block, which would change");
}

static int round_up(int number, int unit)
{
    return (number + unit - 1) / unit * unit;
}

/* The threads that a step along the growing axis adds. */
static int slice_threads(const struct ccl_roles *roles)
{
    return roles->n_compute / roles->block[roles->axis];
}

static int all_threads(const struct ccl_roles *roles, int n_loaders)
{
    return round_up(round_up(roles->n_compute, CCL_WARP_SIZE) + n_loaders, slice_threads(roles));
}

static bool has_room_for(const struct ccl_roles *roles, int n_loaders)
{
    int n_threads = all_threads(roles, n_loaders);

    return n_loaders % (CCL_WARP_SIZE * roles->n_sets) == 0 && n_threads <= MAX_BLOCK_THREADS &&
           (roles->axis < 2 || n_threads / slice_threads(roles) <= MAX_BLOCK_DEPTH);
}

static bool leaves_warp_idle(const struct ccl_roles *roles, int n_loaders)
{
    return all_threads(roles, n_loaders) - round_up(roles->n_compute, CCL_WARP_SIZE) - n_loaders >=
           CCL_WARP_SIZE * roles->n_sets;
}

static int resident_blocks(const struct ccl_roles *roles, int n_loaders, int64_t shared_bytes)
{
    int n_threads = round_up(all_threads(roles, n_loaders), CCL_WARP_SIZE);

    return ccl_occupancy_warps(roles->plan->subject->permissions->arch,
                               (struct ccl_block_needs){n_threads, USUAL_REGISTERS, (int)shared_bytes}) /
           (n_threads / CCL_WARP_SIZE);
}

/* The fewest that fit, and then as many more as leave the same blocks resident. */
static int choose_loaders(const struct ccl_roles *roles, int64_t shared_bytes)
{
    int best = 0;

    for (int n = CCL_WARP_SIZE; n < MAX_BLOCK_THREADS; n += CCL_WARP_SIZE)
        if (has_room_for(roles, n) && !leaves_warp_idle(roles, n) &&
            (!best ||
             (n <= MIN(roles->n_compute, MAX_LOADER_WARPS * CCL_WARP_SIZE) && !(n & (n - 1)) &&
              resident_blocks(roles, n, shared_bytes) == resident_blocks(roles, best, shared_bytes))))
            best = n;
    return best;
}

bool ccl_roles_size(struct ccl_roles *roles, int64_t shared_bytes, int64_t single_bytes)
{
    const struct ccl_permissions *permissions = roles->plan->subject->permissions;
    int pinned = permissions->tuning.n_loader_warps * CCL_WARP_SIZE;

    roles->n_loaders = pinned ? pinned : choose_loaders(roles, shared_bytes);
    if (!roles->n_loaders || !has_room_for(roles, roles->n_loaders))
        return ccl_plan_refuse(roles->plan, "a block of %dx%dx%d threads cannot grow by %s", roles->block[0],
                               roles->block[1], roles->block[2],
                               pinned ? "that number of loader warps, in equal teams" : "whole loader warps");
    roles->has_spares = all_threads(roles, roles->n_loaders) > roles->n_compute + roles->n_loaders;
    return permissions->tuning.buffering || permissions->can_time ||
           2 * resident_blocks(roles, roles->n_loaders, shared_bytes) >=
               resident_blocks(roles, roles->n_loaders, single_bytes);
}

const char *ccl_roles_constant(const struct ccl_roles *roles, const char *suffix)
{
    g_autofree char *kernel = g_ascii_strup(roles->plan->subject->name, -1);

    return ccl_plan_global_name(roles->plan, ccl_plan_printf(roles->plan, "%s_%s", kernel, suffix));
}

void ccl_roles_print_type(const struct ccl_roles *roles, struct ccl_code *code)
{
    ccl_code_line(code, "using %s = %s<%s, %s, %d, %d%s>; // %d buffer%s, %s", roles->type,
                  ccl_plan_helper_file(roles->plan, "WarpRoles"), ccl_roles_constant(roles, "COMPUTE"),
                  ccl_roles_constant(roles, "LOADERS"), roles->n_buffers, roles->n_sets,
                  roles->has_spares ? ", true" : "", roles->n_buffers, roles->n_buffers > 1 ? "s" : "",
                  roles->n_sets > 1 ? "a team of loaders for each" : "one team of loaders");
    if (roles->has_spares) {
        ccl_code_line(code, "if (%s::%s)", roles->type, ccl_plan_words(roles->plan, "is_spare()"));
        ccl_code_line(code, "%sreturn;", ccl_code_unit(roles->plan));
    }
}

void ccl_roles_print_block(const struct ccl_roles *roles, struct ccl_code *code)
{
    const char *text = roles->extents[0] ? roles->extents[0] : "1";

    for (unsigned axis = 1; axis < 3; axis++)
        if (roles->extents[axis] || roles->extents[2])
            text = ccl_plan_printf(roles->plan, "%s, %s", text,
                                   roles->extents[axis] ? roles->extents[axis] : "1");
    if (roles->plan->behaviour->reads[CCL_BLOCK_DIM][roles->axis])
        ccl_code_line(code, "constexpr dim3 blockDim(%s); // without the loaders", text);
}

const char *ccl_plan_words(struct ccl_plan *plan, const char *text)
{
    struct ccl_source source = {.text = text, .n_bytes = strlen(text)};
    struct ccl_edits *edits = ccl_edits_new(plan->arena);

    for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(&source)}; ccl_tokens_next(&tokens);)
        if (ccl_span_is_word(tokens.token))
            ccl_edits_replace(edits, tokens.token, ccl_plan_word(plan, ccl_plan_text(plan, tokens.token)));
    return ccl_edits_render(edits, ccl_span_of_source(&source));
}
