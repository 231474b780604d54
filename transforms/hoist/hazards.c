/* The stores that a load passes on its way up. Each is proved to write elsewhere, or checked at run time. */
#include "analyzer/loads/distance.h"
#include "transforms/hoist/moves.h"

static const char *overlap_helper(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "ranges_overlap",
        "// Whether the elements from `$a` to `$b` share a byte with those from `$c` to `$d`. Each pair may "
        "be "
        "in either order.\n"
        "template <typename $T, typename $U>\n"
        "static __device__ __forceinline__ bool $@(const $T *$a, const $T *$b, const $U *$c, const $U *$d)\n"
        "{\n"
        "\treturn (size_t)($a < $b ? $a : $b) < (size_t)(($c < $d ? $d : $c) + 1) &&\n"
        "\t       (size_t)($c < $d ? $c : $d) < (size_t)(($a < $b ? $b : $a) + 1);\n"
        "}\n");
}

const char *ccl_plan_probe_helper(struct ccl_plan *plan)
{
    return ccl_plan_helper(
        plan, "element_overlaps",
        "// Whether `*$p` shares a byte with the elements from `$a` to `$b`, which may be in either order.\n"
        "template <typename $T, typename $U>\n"
        "static __device__ __forceinline__ bool $@(const $T *$p, const $U *$a, const $U *$b)\n"
        "{\n"
        "\treturn (size_t)$p < (size_t)(($a < $b ? $b : $a) + 1) && (size_t)($a < $b ? $a : $b) < "
        "(size_t)($p + 1);\n"
        "}\n");
}

static ccl_value counter_of(const struct ccl_region *region)
{
    return region->walk ? region->walk->loop.iteration->counter : NULL;
}

static ccl_value step_of(const struct ccl_region *region, const struct ccl_access *access)
{
    return ccl_value_step(region->plan->pool, ccl_access_start(region->plan->pool, access),
                          counter_of(region));
}

/* Pointers to the first and the last element that an access will touch, found without loading; or NULL. */
static const char *spell_range(const struct ccl_mover *mover, const struct ccl_access *access)
{
    const struct ccl_site *site = g_hash_table_lookup(mover->region->sites, access->place);
    struct ccl_mover quiet = *mover;
    struct ccl_needs needs = {0};

    quiet.forbids_loads = true;
    if (!site || !step_of(mover->region, access) ||
        !ccl_needs_add_address(&quiet, access->place, site->guard, &needs))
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

/* The parameter that "step" is a multiple of, if the kernel never changes or hides it; else NULL. */
static const char *sole_factor(const struct ccl_plan *plan, ccl_value step)
{
    const struct ccl_function *kernel = plan->behaviour->kernel;
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);
    const char *name = NULL;

    for (unsigned i = 0, leaf = 0; step->n_terms == 1 && !step->constant && i < kernel->n_parameters;
         leaf += kernel->parameters[i++]->type->n_leaves)
        if (kernel->parameters[i]->type->kind == CCL_TYPE_INT &&
            plan->behaviour->parameters->pdata[leaf] == step->terms[0].factor &&
            !ccl_stmt_first_change(plan->body, kernel->parameters[i]))
            name = kernel->parameters[i]->name;
    for (unsigned i = 0; name && i < stmts->len; i++) {
        const struct ccl_variable *variable = ((const struct ccl_stmt *)stmts->pdata[i])->variable;

        name = variable && g_str_equal(variable->name, name) ? NULL : name;
    }
    return name;
}

/* Whether the address moves, given that the index does. */
static bool require_step(struct ccl_mover *mover, struct ccl_move *move)
{
    const struct ccl_region *region = mover->region;
    struct ccl_plan *plan = region->plan;
    struct ccl_access stride = {.address = ccl_plan_value(plan, region->walk->step.amount)};
    ccl_value step = step_of(region, move->load), unit = ccl_access_start(plan->pool, &stride);
    struct ccl_speller next = mover->scheme->first;

    if (unit->n_terms && ccl_value_coefficient(step, unit->terms[0].factor) &&
        ccl_value_scale(plan->pool, unit,
                        ccl_value_coefficient(step, unit->terms[0].factor) / unit->terms[0].coefficient) ==
            step)
        return true;
    if (sole_factor(plan, step))
        return add_condition(
            plan, move,
            (struct ccl_condition){CCL_IS_TRUE, ccl_plan_printf(plan, "%s != 0", sole_factor(plan, step))});
    next.n_ahead = "1";
    next.index = ccl_plan_printf(plan, "(%s %c 1)", next.index, region->walk->step.is_down ? '-' : '+');
    if (!g_str_equal(region->walk->step.text, "1"))
        next.index = ccl_plan_printf(plan, "(decltype(%s))(%s %c %s)", mover->scheme->first.index,
                                     mover->scheme->first.index, region->walk->step.is_down ? '-' : '+',
                                     ccl_plan_operand(plan, region->walk->step.text));
    return spell_range(mover, move->load) &&
           add_condition(
               plan, move,
               (struct ccl_condition){CCL_IS_TRUE,
                                      ccl_plan_printf(plan, "%s != %s", ccl_spell_address(&next, move->load),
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
    enum ccl_meeting meeting =
        is_same_array ? ccl_accesses_meet(plan->pool, counter_of(mover->region), store, load, distances)
                      : CCL_MAY_MEET;

    if (meeting == CCL_NEVER_MEET || (meeting == CCL_MEET_IF_STILL && require_step(mover, move)) ||
        (meeting == CCL_MAY_MEET && check_at_run_time(mover, move, store, may_probe)))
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

bool ccl_moves_open_check(const struct ccl_moves *moves, const char *first, struct ccl_code *code)
{
    struct ccl_plan *plan = code->plan;
    const char *text = first;

    for (unsigned i = 0; i < moves->conditions->len; i++) {
        const struct ccl_condition *condition = moves->conditions->pdata[i];
        const char *test = condition->text;

        if (condition->kind != CCL_IS_TRUE) {
            test = ccl_plan_printf(plan, "!%s(%s)",
                                   condition->kind == CCL_RANGES_APART ? overlap_helper(plan)
                                                                       : ccl_plan_probe_helper(plan),
                                   test);
            plan->checks_overlap = true;
        }
        text = text ? ccl_plan_printf(plan, "%s &&\n%s    %s", text, code->margin, test) : test;
    }
    if (text) {
        ccl_code_line(code, "if (%s)", text);
        ccl_code_open(code);
    }
    return text;
}
