/* The stores that a load passes on its way up. Each is proved to write elsewhere, or checked at run time. */
#include "analyzer/loads/distance.h"
#include "analyzer/symbolic/substitute.h"
#include "transforms/hoist/moves.h"

static ccl_value counter_of(const struct ccl_region *region)
{
    return region->walk ? region->walk->loop.iteration->counter : NULL;
}

static ccl_value step_of(const struct ccl_region *region, const struct ccl_access *access)
{
    return ccl_value_step(region->plan->pool, ccl_access_start(region->plan->pool, access),
                          counter_of(region));
}

static bool subtracts(ccl_value value)
{
    bool holds = value->constant < 0;

    for (unsigned i = 0; i < value->n_terms; i++)
        holds |= value->terms[i].coefficient < 0;
    return holds;
}

static bool is_signed_parameter(const struct ccl_plan *plan, const struct ccl_expr *expr)
{
    const struct ccl_variable *variable = ccl_expr_variable(expr);

    return variable && variable->type->is_signed && !ccl_stmt_declaration(plan->body, variable);
}

/* Whether it has a sum in 32 unsigned bits that may fall below 0. */
static bool may_wrap(const struct ccl_plan *plan, const struct ccl_expr *expr, bool has_minus)
{
    bool holds = expr->kind == CCL_EXPR_BINARY && (expr->op == CCL_OP_ADD || expr->op == CCL_OP_SUB) &&
                 expr->type->kind == CCL_TYPE_INT && !expr->type->is_signed && expr->type->size_bytes == 4 &&
                 (has_minus || expr->op == CCL_OP_SUB || is_signed_parameter(plan, expr->operands[0]) ||
                  is_signed_parameter(plan, expr->operands[1]));

    for (unsigned i = 0; i < expr->n_operands; i++)
        holds = holds || may_wrap(plan, expr->operands[i], has_minus);
    return holds;
}

/* An end of a range may be an address that the thread never forms, as x[i - 1] is under "i > 0", or as the
 * bound is that a long stride down steps over. There an unsigned index could wrap. */
static bool may_wrap_at_end(const struct ccl_region *region, const struct ccl_access *access,
                            const struct ccl_site *site, const struct ccl_item *definitions)
{
    if (!region->walk ||
        (!site->guard && (g_str_equal(region->walk->step.text, "1") || !subtracts(step_of(region, access)))))
        return false;
    bool has_minus = site->guard && subtracts(access->address),
         holds = may_wrap(region->plan, access->place, has_minus);

    for (; definitions; definitions = definitions->next)
        holds |= may_wrap(region->plan, ((const struct ccl_definition *)definitions->data)->expr, has_minus);
    return holds;
}

/* Pointers to the first and the last element that an access will touch, found without loading; or NULL. */
static const char *spell_range(const struct ccl_mover *mover, const struct ccl_access *access)
{
    const struct ccl_site *site = g_hash_table_lookup(mover->region->sites, access->place);
    struct ccl_mover quiet = *mover;
    struct ccl_needs needs = {0};

    quiet.forbids_loads = true;
    if (!site || !step_of(mover->region, access) ||
        !ccl_needs_add_address(&quiet, access->place, site->guard, &needs) ||
        may_wrap_at_end(mover->region, access, site, needs.definitions))
        return NULL;
    const char *first = ccl_spell_address(&mover->scheme->first, access),
               *last = ccl_spell_address(&mover->scheme->last, access);

    return first && last ? ccl_plan_printf(mover->region->plan, "%s, %s", first, last) : NULL;
}

static bool add_condition(struct ccl_plan *plan, struct ccl_move *move, struct ccl_condition condition)
{
    ccl_items_add(plan, &move->needs.conditions, ccl_arena_copy(plan->arena, &condition, sizeof condition));
    return true;
}

static bool is_multiple(struct ccl_pool *pool, ccl_value value, ccl_value unit)
{
    int64_t factor =
        unit->n_terms ? ccl_value_coefficient(value, unit->terms[0].factor) / unit->terms[0].coefficient : 0;

    return factor && ccl_value_scale(pool, unit, factor) == value;
}

static bool is_hidden(const struct ccl_plan *plan, const struct ccl_variable *parameter)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);
    bool is_found = ccl_stmt_first_change(plan->body, parameter);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_variable *variable = ((const struct ccl_stmt *)stmts->pdata[i])->variable;

        is_found |= variable && g_str_equal(variable->name, parameter->name);
    }
    return is_found;
}

/* Whether a guard such as "column < pitch" has shown that a value is positive. */
static bool is_guarded_positive(struct ccl_pool *pool, const struct ccl_path *path, ccl_value value)
{
    for (; path; path = path->outer)
        if (path->condition && path->condition->op == CCL_VALUE_IS_NEGATIVE &&
            ccl_value_unwrapped(pool, ccl_value_add(pool, path->condition->operands[0], value))->range.low >=
                0)
            return true;
    return false;
}

/* Require that the address moves, given that the index does. */
static bool require_step(struct ccl_mover *mover, struct ccl_move *move)
{
    struct ccl_plan *plan = mover->region->plan;
    const struct ccl_walk *walk = mover->region->walk;
    const struct ccl_function *kernel = plan->behaviour->kernel;
    ccl_value step = step_of(mover->region, move->load),
              stride = ccl_value_unwrapped(plan->pool, ccl_plan_value(plan, walk->step.amount));

    if (is_multiple(plan->pool, step, stride))
        return true;
    for (unsigned i = 0, leaf = 0; i < kernel->n_parameters;
         leaf += kernel->parameters[i++]->type->n_leaves) {
        const struct ccl_variable *parameter = kernel->parameters[i];
        ccl_value pitch =
            parameter->type->kind == CCL_TYPE_INT ? plan->behaviour->parameters->pdata[leaf] : NULL;

        if (pitch && !is_hidden(plan, parameter) &&
            (is_multiple(plan->pool, step, pitch) ||
             is_multiple(plan->pool, step, ccl_value_mul(plan->pool, pitch, stride))))
            return is_guarded_positive(plan->pool, walk->loop.iteration->path, pitch) ||
                   add_condition(plan, move,
                                 (struct ccl_condition){CCL_IS_TRUE,
                                                        ccl_plan_printf(plan, "%s != 0", parameter->name)});
    }
    return spell_range(mover, move->load) &&
           add_condition(
               plan, move,
               (struct ccl_condition){CCL_IS_TRUE,
                                      ccl_plan_printf(plan, "%s != %s",
                                                      ccl_spell_address(&mover->scheme->second, move->load),
                                                      ccl_spell_address(&mover->scheme->first, move->load))});
}

/* A stale value must not lead to another load, so a store is probed before the next stage at the latest. */
static bool add_probe(struct ccl_mover *mover, struct ccl_move *move, const struct ccl_access *access,
                      const char *range)
{
    const struct ccl_site *site = g_hash_table_lookup(mover->region->sites, access->place);
    struct ccl_plan *plan = mover->region->plan;
    struct ccl_probe *probe =
        ccl_arena_copy(plan->arena, &(struct ccl_probe){.access = access, .range = range}, sizeof *probe);
    struct ccl_mover quiet = *mover;

    if (!site || !ccl_needs_add_guard(&quiet, site->guard, &probe->needs) ||
        !ccl_needs_add_address(&quiet, access->place, site->guard, &probe->needs) ||
        !ccl_spell_address(&(struct ccl_speller){mover->region, .n_ahead = "1", .subscript = ""}, access) ||
        probe->needs.stage > move->needs.stage + 1)
        return false;
    for (const struct ccl_item *item = probe->needs.conditions; item; item = item->next)
        ccl_items_add(plan, &move->needs.conditions, item->data);
    ccl_items_add(plan, &move->probes, probe);
    return true;
}

/* The one element of a range whose ends are the same, or NULL. */
static const char *sole_element(const char *range)
{
    size_t length = (strlen(range) - strlen(", ")) / 2;

    return range[length] == ',' && !strncmp(range, range + length + strlen(", "), length)
               ? range + length + strlen(", ")
               : NULL;
}

/* The text does not depend on which is the store, so that a pair is checked once. */
static struct ccl_condition keep_apart(struct ccl_plan *plan, const char *a, const char *b)
{
    bool is_swapped = !sole_element(a) != !sole_element(b) ? !sole_element(a) : strcmp(a, b) > 0;
    const char *first = is_swapped ? b : a, *second = is_swapped ? a : b, *element = sole_element(first);

    return (struct ccl_condition){element ? CCL_ELEMENT_APART : CCL_RANGES_APART,
                                  ccl_plan_printf(plan, "%s, %s", element ? element : first, second)};
}

static bool check_at_run_time(struct ccl_mover *mover, struct ccl_move *move, const struct ccl_access *store,
                              bool may_probe)
{
    struct ccl_plan *plan = mover->region->plan;
    const char *loaded = spell_range(mover, move->load), *stored = spell_range(mover, store);

    if (loaded && stored)
        return add_condition(plan, move, keep_apart(plan, loaded, stored));
    return may_probe && (loaded || stored) &&
           add_probe(mover, move, loaded ? store : move->load, loaded ? loaded : stored);
}

/* Two walks through one array are likely to be apart only if an offset of their own is between them. */
static bool may_be_apart(const struct ccl_region *region, const struct ccl_access *a,
                         const struct ccl_access *b)
{
    struct ccl_pool *pool = region->plan->pool;
    ccl_value step = step_of(region, a),
              gap = ccl_value_sub(pool, ccl_access_start(pool, a), ccl_access_start(pool, b));
    bool has_offset = false;

    for (unsigned i = 0; step && i < gap->n_terms; i++)
        has_offset |= !ccl_value_contains(step, gap->terms[i].factor);
    return has_offset && step == step_of(region, b);
}

static bool passes(struct ccl_mover *mover, struct ccl_move *move, const struct ccl_access *store,
                   bool is_after, bool may_probe)
{
    const struct ccl_access *load = move->load;
    struct ccl_plan *plan = mover->region->plan;
    struct ccl_range distances = {!is_after, mover->scheme->n_iterations - 1};
    ccl_value array = ccl_value_array(load->address);
    bool is_same_array = array && array == ccl_value_array(store->address) && !store->obstacle;
    unsigned line = ccl_span_position(store->span).line;

    if (distances.low > distances.high || (!store->obstacle && !ccl_plan_conflict(plan, store, load)))
        return true;
    enum ccl_meeting meeting = is_same_array
                                   ? ccl_accesses_meet_under_any_offset(plan->pool, counter_of(mover->region),
                                                                        store, load, distances)
                                   : CCL_MAY_MEET;
    const char *offset =
        is_same_array && meeting <= CCL_MEET_IF_STILL ? ccl_plan_constant_between(plan, store, load) : NULL;

    if (offset)
        return ccl_mover_give_up(
            mover, "under another value of `%s` it may read what line %u has just stored", offset, line);
    if (meeting == CCL_NEVER_MEET || (meeting == CCL_MEET_IF_STILL && require_step(mover, move)) ||
        (meeting == CCL_MAY_MEET && (!is_same_array || may_be_apart(mover->region, load, store)) &&
         check_at_run_time(mover, move, store, may_probe)))
        return true;
    if (is_same_array)
        return ccl_mover_give_up(mover, "it may read what line %u has just stored", line);
    return ccl_mover_give_up(mover,
                             "the store to `%s` on line %u may overlap it, at addresses that no check can "
                             "know in advance; if it cannot, declare them `__restrict__`",
                             store->array, line);
}

bool ccl_move_passes_stores(struct ccl_mover *mover, struct ccl_move *move, bool may_probe)
{
    const GPtrArray *accesses = mover->region->accesses;
    bool is_load_after = true;

    for (unsigned i = 0; i < accesses->len; i++) {
        const struct ccl_access *access = accesses->pdata[i];

        is_load_after &= access != move->load;
        if (access->op != CCL_LOAD && !passes(mover, move, access, is_load_after, may_probe))
            return false;
    }
    return true;
}
