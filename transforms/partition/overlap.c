/* Whether two accesses of one thread can meet. An address is a base and a stride for each loop. If the
 * strides and the distance between the bases are multiples of one unit that is not zero, the multiples are
 * compared one by one; the constants that this depends on are noted, to be asserted. */
#include "transforms/partition/work.h"

enum {
    MAX_LOOPS = 6,
    MAX_PAIRS = 1 << 20,
    MAX_TRIPS = 1 << 16,
    ALL_FLAGS = CCL_HAS_INDEX | CCL_HAS_UNKNOWN | CCL_HAS_LOCAL
};

struct proof {
    struct ccl_plan *plan;
    GPtrArray *constants; /* symbols whose present values were used */
    ccl_value unit;
};

struct walk {
    ccl_value base;
    struct {
        ccl_value counter, stride, room; /* the loop runs while counter < room */
        int64_t n_units, n_trips;
    } loops[MAX_LOOPS];
    int n_loops;
};

static bool note_constant(ccl_value value, void *constants)
{
    if (value->op == CCL_VALUE_SYMBOL && value->name && strchr(value->name, '='))
        g_ptr_array_add(constants, (gpointer)value);
    return true;
}

static ccl_value at_present(struct ccl_pool *pool, ccl_value value, GPtrArray *constants)
{
    struct ccl_substitution present = ccl_substitution_new(pool, ALL_FLAGS);
    unsigned first = constants->len;

    present.drops_wraps = true;
    ccl_value_walk(value, CCL_HAS_SYMBOL, note_constant, constants);
    for (unsigned i = first; i < constants->len; i++) {
        ccl_value constant = constants->pdata[i];

        ccl_substitution_bind(
            &present, constant,
            ccl_value_number(pool, g_ascii_strtoll(strrchr(constant->name, '=') + 1, NULL, 10)));
    }
    value = ccl_substitute(&present, value);
    ccl_substitution_clear(&present);
    return value;
}

/* An index that wraps round would be outside its array. */
static ccl_value unwrapped(struct ccl_pool *pool, ccl_value value)
{
    struct ccl_substitution ideal = ccl_substitution_new(pool, ALL_FLAGS);

    ideal.drops_wraps = true;
    value = ccl_substitute(&ideal, value);
    ccl_substitution_clear(&ideal);
    return value;
}

/* The bound that a condition on the path puts on a counter, or NULL. */
static ccl_value room_of(struct ccl_pool *pool, const struct ccl_path *path, ccl_value counter)
{
    ccl_value room = NULL;

    for (; path && path->counter != counter; path = path->outer) {
        ccl_value gap = path->condition && path->condition->op == CCL_VALUE_IS_NEGATIVE
                            ? unwrapped(pool, path->condition->operands[0])
                            : NULL;

        if (gap && ccl_value_coefficient(gap, counter) == 1)
            room = ccl_value_sub(pool, counter, gap);
    }
    return room;
}

int ccl_plan_trips(const struct ccl_plan *plan, const struct ccl_stmt *loop)
{
    const struct ccl_iteration *iteration = g_hash_table_lookup(plan->behaviour->iterations, loop);
    ccl_value room = iteration ? room_of(plan->pool, iteration->path, iteration->counter) : NULL;
    g_autoptr(GPtrArray) constants = g_ptr_array_new();

    room = room ? at_present(plan->pool, room, constants) : NULL;
    return room && ccl_value_is_number(room) ? (int)CLAMP(room->constant, 0, MAX_TRIPS) : 0;
}

static bool encloses(const struct ccl_plan *plan, const struct ccl_step *within, ccl_value counter)
{
    for (; within; within = within->parent) {
        const struct ccl_iteration *iteration =
            g_hash_table_lookup(plan->behaviour->iterations, within->stmt);

        if (iteration && iteration->counter == counter)
            return true;
    }
    return false;
}

/* "counter" gets a place among the loops even if the address does not move with it. */
static bool read_walk(struct ccl_plan *plan, struct ccl_bytes reach, const struct ccl_step *within,
                      ccl_value counter, struct walk *walk)
{
    struct ccl_pool *pool = plan->pool;

    *walk = (struct walk){.base = unwrapped(pool, reach.address)};
    for (const struct ccl_path *step = reach.path; step; step = step->outer) {
        if (!step->counter || encloses(plan, within, step->counter) ||
            (step->counter != counter && !ccl_value_contains(walk->base, step->counter)))
            continue;
        ccl_value base = ccl_substitute_one(pool, walk->base, step->counter, ccl_value_number(pool, 0));
        ccl_value stride = ccl_value_sub(
            pool, ccl_substitute_one(pool, walk->base, step->counter, ccl_value_number(pool, 1)), base);

        if (walk->n_loops == MAX_LOOPS || stride->flags & CCL_HAS_COUNTER ||
            ccl_value_add(pool, base, ccl_value_mul(pool, stride, step->counter)) != walk->base)
            return false;
        walk->loops[walk->n_loops].counter = step->counter;
        walk->loops[walk->n_loops].stride = stride;
        walk->loops[walk->n_loops++].room = room_of(pool, reach.path, step->counter);
        walk->base = base;
    }
    return true;
}

/* Whether a guard such as "i < n" keeps it from zero. */
static bool is_guarded(struct ccl_pool *pool, ccl_value value, const struct ccl_path *path)
{
    for (; path; path = path->outer)
        if (path->condition && path->condition->op == CCL_VALUE_IS_NEGATIVE &&
            ccl_value_add(pool, unwrapped(pool, path->condition->operands[0]), value)->range.low >= 0)
            return true;
    return false;
}

/* Whether the launch passes a positive argument, or one that is no less than a guarded one. */
static bool passes_nonzero(const struct ccl_plan *plan, const struct ccl_launch *launch, unsigned leaf,
                           const struct ccl_path *path)
{
    ccl_value argument = leaf < launch->n_arguments ? launch->arguments[leaf] : NULL;

    for (unsigned i = 0; argument && i < launch->n_arguments; i++)
        if (launch->arguments[i] && is_guarded(plan->pool, plan->behaviour->parameters->pdata[i], path) &&
            ccl_value_sub(plan->pool, argument, launch->arguments[i])->range.low >= 0)
            return true;
    return argument && argument->range.low > 0;
}

static bool is_nonzero(const struct ccl_plan *plan, ccl_value value, const struct ccl_path *path)
{
    unsigned leaf;

    if (value->range.low > 0 || value->range.high < 0 || is_guarded(plan->pool, value, path))
        return true;
    if (value->op == CCL_VALUE_PRODUCT)
        return is_nonzero(plan, value->operands[0], path) && is_nonzero(plan, value->operands[1], path);
    if (!g_ptr_array_find(plan->behaviour->parameters, value, &leaf) || !plan->subject->launches)
        return false;
    CCL_FOR_EACH (const struct ccl_launch, launch, plan->subject->launches)
        if (launch->kernel == plan->behaviour->kernel && !passes_nonzero(plan, launch, leaf, path))
            return false;
    return true;
}

static int64_t content_of(ccl_value value)
{
    int64_t divisor = ABS(value->constant);

    for (unsigned i = 0; i < value->n_terms; i++)
        for (int64_t other = ABS(value->terms[i].coefficient); other;) {
            int64_t rest = divisor % other;

            divisor = other;
            other = rest;
        }
    return value->n_terms && value->terms[0].coefficient < 0 ? -divisor
           : value->n_terms                                  ? divisor
                                                             : value->constant;
}

static ccl_value primitive_part(struct ccl_pool *pool, ccl_value value)
{
    int64_t content = content_of(value);
    ccl_value part = ccl_value_number(pool, value->constant / content);

    for (unsigned i = 0; i < value->n_terms; i++)
        part =
            ccl_value_add_scaled(pool, part, value->terms[i].coefficient / content, value->terms[i].factor);
    return part;
}

/* The first value that is not 0 sets the unit. */
static bool count_units(struct proof *proof, ccl_value value, int64_t *n_units)
{
    value = at_present(proof->plan->pool, value, proof->constants);
    *n_units = content_of(value);
    if (*n_units && !proof->unit)
        proof->unit = primitive_part(proof->plan->pool, value);
    return ABS(*n_units) < G_MAXINT32 &&
           (!*n_units || primitive_part(proof->plan->pool, value) == proof->unit);
}

/* Return the number of its points, or 0 if they cannot be listed. */
static int64_t measure(struct proof *proof, struct walk *walk)
{
    int64_t n_points = 1;

    for (int i = 0; i < walk->n_loops; i++) {
        ccl_value room =
            walk->loops[i].room ? at_present(proof->plan->pool, walk->loops[i].room, proof->constants) : NULL;

        if (!room || room->range.high > MAX_TRIPS ||
            !count_units(proof, walk->loops[i].stride, &walk->loops[i].n_units))
            return 0;
        walk->loops[i].n_trips = MAX(room->range.high, 1);
        n_points = MIN(n_points * walk->loops[i].n_trips, MAX_PAIRS + 1);
    }
    return n_points;
}

static int64_t offset_of(const struct walk *walk, int64_t point, ccl_value counter, int64_t *iteration)
{
    int64_t offset = 0;

    for (int i = 0; i < walk->n_loops; point /= walk->loops[i++].n_trips) {
        offset += point % walk->loops[i].n_trips * walk->loops[i].n_units;
        *iteration = walk->loops[i].counter == counter ? point % walk->loops[i].n_trips : *iteration;
    }
    return offset;
}

static bool lists_apart(struct proof *proof, struct walk walks[2], int64_t n_bytes, ccl_value counter)
{
    int64_t n_first = measure(proof, &walks[0]), n_second = measure(proof, &walks[1]), distance;

    if (!n_first || !n_second || n_first * n_second > MAX_PAIRS ||
        !count_units(proof, ccl_value_sub(proof->plan->pool, walks[0].base, walks[1].base), &distance))
        return false;
    for (int64_t pair = 0; pair < n_first * n_second; pair++) {
        int64_t first = -1, second = -2;
        int64_t gap = distance + offset_of(&walks[0], pair % n_first, counter, &first) -
                      offset_of(&walks[1], pair / n_first, counter, &second);

        if (ABS(gap) < n_bytes && first != second)
            return false;
    }
    return true;
}

/* Whether a name means that constant at the level of the steps. */
static bool is_in_sight(const struct ccl_work *work, const char *name)
{
    const struct ccl_program *program = work->plan->subject->analysis->program;

    CCL_FOR_EACH (const struct ccl_function, function, program->functions)
        if (function->body && !function->is_kernel && !function->leads_to_launch && function->span.source &&
            ccl_span_find(function->span, name).source && ccl_function_declares(function, name))
            return false;
    return g_regex_match_simple("^[\\w:]+$", name, G_REGEX_RAW, 0);
}

static bool assume(struct ccl_work *work, GPtrArray *constants)
{
    CCL_FOR_EACH (const struct ccl_value, constant, constants) {
        const char *sign = strrchr(constant->name, '=');
        g_autofree char *name = g_strndup(constant->name, sign - constant->name),
                        *fact = g_strconcat(name, " == ", sign + 1, NULL);

        if (g_ptr_array_find_with_equal_func(work->assumed, fact, g_str_equal, NULL))
            continue;
        if (!is_in_sight(work, name))
            return false;
        g_ptr_array_add(work->assumed, (gpointer)ccl_plan_printf(work->plan, "%s", fact));
    }
    return true;
}

/* The same walk, in which each loop steps over all that the loops inside it reach, whatever their counts. */
static bool step_together(const struct ccl_plan *plan, const struct walk walks[2], struct ccl_bytes a,
                          int64_t n_bytes, ccl_value counter)
{
    int n_loops = walks[0].n_loops;
    bool holds = n_loops && walks[1].n_loops == n_loops && walks[0].base == walks[1].base &&
                 walks[0].loops[n_loops - 1].counter == counter &&
                 walks[1].loops[n_loops - 1].counter == counter;

    for (int i = 0; holds && i < 2 * n_loops; i++) {
        const struct walk *walk = &walks[i % 2];
        int level = i / 2;

        holds =
            level ? walk->loops[level - 1].room &&
                        walk->loops[level].stride == ccl_value_mul(plan->pool, walk->loops[level - 1].stride,
                                                                   walk->loops[level - 1].room)
                  : walk->loops[0].stride == walks[0].loops[0].stride;
        holds &= walk->loops[level].stride == walks[0].loops[level].stride;
    }
    return holds && ABS(content_of(walks[0].loops[0].stride)) >= n_bytes &&
           is_nonzero(plan, primitive_part(plan->pool, walks[0].loops[0].stride), a.path);
}

static bool are_apart(struct ccl_work *work, struct ccl_bytes a, struct ccl_bytes b,
                      const struct ccl_step *within, ccl_value counter)
{
    g_autoptr(GPtrArray) constants = g_ptr_array_new();
    struct proof proof = {work->plan, constants, NULL};
    int64_t n_bytes = MAX(a.n_bytes, b.n_bytes);
    struct walk walks[2];

    if (!a.address || !b.address || (a.address->flags | b.address->flags) & CCL_HAS_OPAQUE ||
        !read_walk(work->plan, a, within, counter, &walks[0]) ||
        !read_walk(work->plan, b, within, counter, &walks[1]))
        return false;
    return step_together(work->plan, walks, a, n_bytes, counter) ||
           (lists_apart(&proof, walks, n_bytes, counter) &&
            (!proof.unit || is_nonzero(work->plan, proof.unit, a.path)) && assume(work, constants));
}

bool ccl_touches_conflict(struct ccl_work *work, const struct ccl_touch *a, const struct ccl_touch *b,
                          const struct ccl_step *within, ccl_value counter)
{
    return a->variable == b->variable && (a->writes || b->writes) &&
           !are_apart(work, a->row, b->row, within, counter) &&
           !are_apart(work, a->element, b->element, within, counter);
}

static struct ccl_bytes reach_of(const struct ccl_access *access)
{
    return (struct ccl_bytes){access->obstacle ? NULL : access->address, access->n_bytes, access->path};
}

bool ccl_accesses_conflict(struct ccl_work *work, const struct ccl_access *a, const struct ccl_access *b,
                           const struct ccl_step *within, ccl_value counter)
{
    return ccl_plan_conflict(work->plan, a, b) && !are_apart(work, reach_of(a), reach_of(b), within, counter);
}

int64_t ccl_touch_offset(struct ccl_work *work, const struct ccl_touch *touch)
{
    g_autoptr(GPtrArray) constants = g_ptr_array_new();
    const struct ccl_type *type = touch->variable->type;
    ccl_value address =
        touch->element.address ? at_present(work->plan->pool, touch->element.address, constants) : NULL;

    while (type->kind == CCL_TYPE_ARRAY)
        type = type->element;
    return address && address->n_terms == 1 && address->terms[0].factor->flags & CCL_HAS_LOCAL &&
                   !address->terms[0].factor->operands[0] && !ccl_type_is_aggregate(type) &&
                   touch->element.n_bytes == type->size_bytes && address->constant >= 0 &&
                   address->constant % type->size_bytes == 0 && assume(work, constants)
               ? address->constant
               : -1;
}
