#include "analyzer/cost/cause.h"
#include <inttypes.h>

enum { MAX_ORIGINS = 200, MAX_NAMED_SIZES = 3, MAX_DISTANCE_LENGTH = 80 };

/* Two lanes of the example request. */
struct pair {
    struct ccl_scenario *scenario;
    struct ccl_pool *pool;
    struct ccl_substitution at[2];
    int n_visits;
    bool is_distance_assumed;
    const char *best_name;
    uint64_t best_difference;
};

static ccl_value in_lane(struct pair *pair, int which, ccl_value value)
{
    return ccl_substitute(&pair->at[which], ccl_scenario_value(pair->scenario, value));
}

static ccl_value difference_of(struct pair *pair, ccl_value value)
{
    return ccl_value_sub(pair->pool, in_lane(pair, 1, value), in_lane(pair, 0, value));
}

/* The variable that differs least, and of those the nearest: "row" rather than "row * cols" or what it came
 * from. */
static void search_origins(struct pair *pair, const struct ccl_origin *origins)
{
    GQueue queue = G_QUEUE_INIT;

    g_queue_push_tail(&queue, (gpointer)origins);
    while (!g_queue_is_empty(&queue))
        for (const struct ccl_origin *origin = g_queue_pop_head(&queue);
             origin && pair->n_visits++ < MAX_ORIGINS; origin = origin->next) {
            ccl_value difference = origin->value ? difference_of(pair, origin->value) : NULL;

            if (difference && (!ccl_value_is_number(difference) || !difference->constant))
                continue;
            uint64_t size = !difference                ? 0
                            : difference->constant < 0 ? -(uint64_t)difference->constant
                                                       : (uint64_t)difference->constant;

            if (origin->name && !strchr(origin->name, ' ') &&
                (!pair->best_name || size < pair->best_difference)) {
                pair->best_name = origin->name;
                pair->best_difference = size;
            }
            g_queue_push_tail(&queue, (gpointer)origin->inputs);
        }
}

static const char *differing_variable(struct pair *pair)
{
    const struct ccl_behaviour *behaviour = pair->scenario->instance->behaviour;

    search_origins(pair, pair->scenario->access->origins);
    for (int axis = 0; axis < 3 && (!pair->best_name || pair->best_difference >= CCL_WARP_SIZE); axis++) {
        ccl_value index = behaviour->builtins[CCL_THREAD_INDEX][axis];

        if (ccl_value_is(difference_of(pair, index), 1) &&
            ccl_value_contains(pair->scenario->access->address, index))
            return index->name;
    }
    return pair->best_name;
}

static const char *name_of(const struct ccl_behaviour *behaviour, ccl_value value)
{
    return value->op == CCL_VALUE_SYMBOL ? value->name : g_hash_table_lookup(behaviour->names, value);
}

/* The distance that one term of the address makes, with the sizes in it left as names. */
static ccl_value term_distance(struct pair *pair, ccl_value monomial, GHashTable *named)
{
    const struct ccl_behaviour *behaviour = pair->scenario->instance->behaviour;
    ccl_value sizes = ccl_value_number(pair->pool, 1), rest = sizes;

    for (ccl_value tail = monomial; tail; tail = tail->op == CCL_VALUE_PRODUCT ? tail->operands[1] : NULL) {
        ccl_value factor = tail->op == CCL_VALUE_PRODUCT ? tail->operands[0] : tail;
        const char *name = factor->flags & CCL_HAS_THREAD || factor->op == CCL_VALUE_INDEX
                               ? NULL
                               : name_of(behaviour, factor);
        bool is_size = name || (!(factor->flags & CCL_HAS_INDEX) &&
                                !ccl_value_is_number(ccl_instance_value(pair->scenario->instance, factor)));

        if (name && !g_hash_table_contains(named, factor))
            g_hash_table_insert(
                named, (gpointer)factor,
                ccl_value_leaf(pair->pool, CCL_VALUE_SYMBOL, name, CCL_HAS_SYMBOL, CCL_RANGE_ALL));
        if (is_size)
            sizes = ccl_value_mul(pair->pool, sizes, name ? g_hash_table_lookup(named, factor) : factor);
        else
            rest = ccl_value_mul(pair->pool, rest, factor);
    }
    ccl_value difference = difference_of(pair, rest);

    pair->is_distance_assumed |=
        !ccl_value_is(difference, 0) &&
        ccl_instance_value(pair->scenario->instance, monomial)->flags & CCL_HAS_UNKNOWN;
    return ccl_value_mul(pair->pool, sizes, difference);
}

static const char *describe_distance(struct pair *pair, int64_t distance_bytes)
{
    ccl_value address = pair->scenario->access->address, distance = ccl_value_number(pair->pool, 0);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    g_autoptr(GString) text = g_string_new("`");

    for (const struct ccl_term *term = address->terms; term < address->terms + address->n_terms; term++)
        if (term->factor->flags & CCL_HAS_THREAD)
            distance = ccl_value_add_scaled(pair->pool, distance,
                                            distance_bytes < 0 ? -term->coefficient : term->coefficient,
                                            term_distance(pair, term->factor, named));
    uint64_t magnitude = distance_bytes < 0 ? -(uint64_t)distance_bytes : (uint64_t)distance_bytes;

    bool is_spelled = !ccl_value_is_number(distance) && distance->n_terms <= 3 &&
                      !(distance->flags & (CCL_HAS_DATA | CCL_HAS_OPAQUE));

    if (is_spelled)
        ccl_value_print(distance, text);
    if (!is_spelled || text->len > MAX_DISTANCE_LENGTH)
        return ccl_arena_printf(
            ccl_pool_arena(pair->pool), "%s%" PRIu64,
            pair->is_distance_assumed && pair->scenario->has_assumed_pitch ? "an assumed " : "", magnitude);
    g_string_append_c(text, '`');
    if (!pair->is_distance_assumed)
        g_string_append_printf(text, " = %" PRIu64, magnitude);
    return ccl_arena_printf(ccl_pool_arena(pair->pool), "%s", text->str);
}

static void find_contiguity(const struct ccl_scenario *scenario, struct ccl_cause *cause)
{
    const struct ccl_access *access = scenario->access;
    ccl_value address = ccl_instance_value(scenario->instance, access->address);

    for (const struct ccl_term *term = address->terms; term < address->terms + address->n_terms; term++) {
        ccl_value factor = term->factor;
        enum ccl_contiguity along = factor->op != CCL_VALUE_INDEX     ? CCL_ALONG_OTHER
                                    : factor->flags & CCL_HAS_THREAD  ? CCL_ALONG_THREADS
                                    : factor->flags & CCL_HAS_COUNTER ? CCL_ALONG_LOOP
                                                                      : CCL_ALONG_OTHER;

        if (ABS(term->coefficient) != access->type->size_bytes || !(factor->flags & CCL_HAS_INDEX) ||
            factor == access->piece)
            continue;
        if (cause->along == CCL_ALONG_NOTHING || along < cause->along) {
            cause->along = along;
            cause->along_name = factor->op == CCL_VALUE_INDEX ? factor->name : NULL;
        }
    }
}

struct ccl_cause ccl_cause_find(struct ccl_scenario *scenario, const struct ccl_tally *tally)
{
    struct ccl_cause cause = {.step = ccl_request_step(&tally->example, scenario->access->n_bytes + 1)};
    struct pair pair = {.scenario = scenario, .pool = scenario->instance->pool};

    if (!cause.step.n_pairs)
        cause.step = ccl_request_step(&tally->example, 1);
    if (!cause.step.n_pairs)
        return cause;
    for (int which = 0; which < 2; which++) {
        pair.at[which] = ccl_substitution_new(pair.pool, CCL_HAS_INDEX);
        ccl_substitution_bind(&pair.at[which], scenario->instance->lane,
                              ccl_value_number(pair.pool, which ? cause.step.to : cause.step.from));
        for (unsigned v = 0; v < scenario->n_variables; v++)
            ccl_substitution_bind(&pair.at[which], scenario->variables[v],
                                  ccl_value_number(pair.pool, tally->example_point[v]));
    }
    cause.variable = differing_variable(&pair);
    cause.distance = describe_distance(&pair, cause.step.distance_bytes);
    find_contiguity(scenario, &cause);
    ccl_substitution_clear(&pair.at[0]);
    ccl_substitution_clear(&pair.at[1]);
    return cause;
}

struct naming {
    const struct ccl_scenario *scenario;
    GHashTable *names; /* instance value -> name */
};

/* Names belong to the behaviour's values, and sizes are the instance's. */
static bool note_name(ccl_value value, void *data)
{
    const struct naming *naming = data;
    const char *name =
        value->op == CCL_VALUE_SUM ? NULL : name_of(naming->scenario->instance->behaviour, value);

    if (name)
        g_hash_table_insert(naming->names, (gpointer)ccl_instance_lanes(naming->scenario->instance, value),
                            (gpointer)name);
    return !ccl_value_is_uncomputable(value);
}

/* Only a few sizes are named, so those that the distance is spelled with go to the front. */
static void order_sizes(GPtrArray *sizes, GHashTable *names, const char *distance)
{
    g_auto(GStrv) words = g_strsplit_set(distance ? distance : "", "` ()", -1);

    for (unsigned i = 0, n_front = 0; i < sizes->len; i++) {
        const char *name = g_hash_table_lookup(names, sizes->pdata[i]);

        if (name && g_strv_contains((const char *const *)words, name))
            g_ptr_array_insert(sizes, (int)n_front++, g_ptr_array_steal_index(sizes, i));
    }
}

static void append_sizes(const struct ccl_scenario *scenario, const char *distance, GString *text)
{
    g_autoptr(GHashTable) names = g_hash_table_new(NULL, NULL);
    unsigned n_sizes = MIN(scenario->sizes->len, MAX_NAMED_SIZES), n_nameless = 0;

    ccl_value_walk(scenario->access->address, CCL_HAS_UNKNOWN, note_name, &(struct naming){scenario, names});
    order_sizes(scenario->sizes, names, distance);
    for (unsigned i = 0; i < n_sizes; i++) {
        ccl_value size = scenario->sizes->pdata[i];
        const char *name = g_hash_table_lookup(names, size);

        g_string_append(text, !i ? "" : i + 1 < n_sizes ? ", " : " and ");
        if (!name && size->flags & (CCL_HAS_DATA | CCL_HAS_OPAQUE)) {
            g_string_append(text, n_nameless++ ? "another" : "a run-time offset");
            continue;
        }
        g_string_append_printf(text, "`%s", name ? name : "");
        if (!name)
            ccl_value_print(size, text);
        g_string_append_c(text, '`');
    }
    g_string_append(text, n_sizes == 1 ? " is a large multiple of 32" : " are large multiples of 32");
}

const char *ccl_assumption_describe(const struct ccl_scenario *scenario, const char *distance)
{
    g_autoptr(GString) text = g_string_new("");
    ccl_value array = ccl_value_array(scenario->access->address);

    if (scenario->sizes->len)
        append_sizes(scenario, distance, text);
    else if (array && !array->is_aligned && !g_hash_table_contains(scenario->instance->allocations, array))
        g_string_append_printf(text, "the allocation behind `%s` is aligned", array->name);
    else if (scenario->is_assumed && !scenario->caveat)
        g_string_append(text, "run-time sizes are large multiples of 32");
    if (scenario->caveat)
        g_string_append_printf(text, "%s%s", text->len ? ", and " : "", scenario->caveat);
    return text->len ? ccl_arena_printf(ccl_pool_arena(scenario->instance->pool), "%s", text->str) : NULL;
}
