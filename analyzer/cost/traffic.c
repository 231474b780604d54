#include "analyzer/cost/traffic.h"
#include <inttypes.h>
#include "analyzer/cost/cause.h"
#include "analyzer/cost/variants.h"
#include "analyzer/polyhedral/relation.h"

/* A mean this close to the ideal is the work of a ragged edge. */
#define NEGLIGIBLE_EXCESS 0.1
#define TOLERANCE 1e-9

/* The loops that move the address by less than the distance between lanes fill the gap; the rest is the
 * origin. A computed number that does the same may well pick a field, so it is left out too. */
static struct ccl_reach reach_of(const struct ccl_scenario *scenario, const struct ccl_tally *tally,
                                 int64_t stride_bytes)
{
    struct ccl_pool *pool = scenario->instance->pool;
    ccl_value address = ccl_instance_value(scenario->instance, scenario->access->address);
    struct ccl_reach reach = {ccl_value_offset(pool, address, -address->constant), address->constant,
                              (UINT64_C(1) << scenario->access->n_bytes) - 1};

    for (const struct ccl_term *term = address->terms; term < address->terms + address->n_terms; term++)
        if (!(term->factor->flags & (CCL_HAS_INDEX | CCL_HAS_ARRAY)) &&
            term->factor->op != CCL_VALUE_SYMBOL && ABS(term->coefficient) < stride_bytes)
            reach.origin = ccl_value_add_scaled(pool, reach.origin, -term->coefficient, term->factor);
    for (unsigned v = 0; v < scenario->n_variables; v++) {
        ccl_value counter = scenario->variables[v];
        int64_t step = ccl_value_coefficient(address, counter);
        uint64_t once = reach.offsets;

        if (!(counter->flags & CCL_HAS_COUNTER) || !step || step >= stride_bytes || step <= -stride_bytes)
            continue;
        int64_t n_steps = MIN(tally->extent[v].high, (CCL_MAX_INTERLEAVED_BYTES - 1) / ABS(step));

        reach.origin = ccl_value_add_scaled(pool, reach.origin, -step, counter);
        reach.first_bytes += MIN(step, 0) * n_steps;
        for (int64_t i = 1; i <= n_steps; i++)
            reach.offsets |= once << (i * ABS(step));
    }
    return reach;
}

static enum ccl_pattern pattern_of(const struct ccl_tally *tally)
{
    if (!tally->has_distinct_addresses && tally->n_lanes > tally->n_requests)
        return CCL_PATTERN_BROADCAST;
    if (tally->actual - tally->ideal < NEGLIGIBLE_EXCESS * tally->n_requests)
        return CCL_PATTERN_COALESCED;
    return tally->actual - tally->if_aligned > tally->if_aligned - tally->ideal ? CCL_PATTERN_MISALIGNED
                                                                                : CCL_PATTERN_STRIDED;
}

static void conclude(struct ccl_traffic *traffic, struct ccl_scenario *scenario,
                     const struct ccl_tally *tally)
{
    traffic->pattern = pattern_of(tally);
    traffic->certainty =
        scenario->is_assumed || tally->is_estimate ? CCL_CERTAINTY_ASSUMED : CCL_CERTAINTY_EXACT;
    traffic->actual = tally->actual / tally->n_requests;
    traffic->ideal = tally->ideal / tally->n_requests;
    traffic->n_requests = tally->n_requests;
    traffic->n_lanes = tally->n_lanes / tally->n_requests;
    traffic->has_whole_warp = tally->has_whole_warp;
    traffic->example = tally->example;
    traffic->stride = ccl_request_step(&tally->example, 0);
    traffic->has_assumed_pitch = scenario->has_assumed_pitch;
    if (traffic->pattern < CCL_PATTERN_MISALIGNED)
        return;
    traffic->cause = ccl_cause_find(scenario, tally);
    traffic->assumption = ccl_assumption_describe(scenario, traffic->cause.distance);
    if (!traffic->assumption && tally->is_estimate)
        traffic->assumption = "the requests sampled stand for the rest";
    if (traffic->stride.distance_bytes <= CCL_MAX_INTERLEAVED_BYTES &&
        traffic->stride.distance_bytes >= -CCL_MAX_INTERLEAVED_BYTES)
        traffic->reach = reach_of(scenario, tally, ABS(traffic->stride.distance_bytes));
}

static void give_up(struct ccl_traffic *traffic, enum ccl_pattern pattern, const char *obstacle)
{
    traffic->pattern = pattern;
    traffic->certainty = CCL_CERTAINTY_UNKNOWN;
    traffic->obstacle = obstacle;
}

/* Samples can miss a thin domain, so only isl can show that it is empty. */
static bool is_proved_unreached(const struct ccl_traffic *traffic)
{
    struct ccl_relation *relation = ccl_relation_new(traffic->instance, traffic->access);
    uint32_t lanes;
    bool is_unreached = ccl_relation_active_lanes(relation, &lanes) == CCL_OK && !lanes;

    ccl_relation_free(relation);
    return is_unreached;
}

/* Return whether another attempt could do better. */
static bool measure(struct ccl_traffic *traffic, struct ccl_scenario *scenario)
{
    struct ccl_tape *tape = scenario->is_dead ? NULL : ccl_tape_new(scenario);
    struct ccl_tally tally = {0};

    if (tape)
        ccl_tally_launch(&tally, scenario, tape);
    bool is_unreached = scenario->is_dead || (tape && tally.n_requests == 0 && !scenario->has_assumed_guard &&
                                              (!tally.is_estimate || is_proved_unreached(traffic)));

    if (is_unreached)
        give_up(traffic, CCL_PATTERN_NEVER, NULL);
    else if (scenario->obstacle || !tape)
        give_up(traffic, CCL_PATTERN_UNKNOWN,
                scenario->obstacle ? scenario->obstacle : "the address is too complicated");
    else if (tally.varying && tally.varying->op == CCL_VALUE_DATA)
        give_up(traffic, CCL_PATTERN_INDIRECT, NULL);
    else if (tally.varying)
        give_up(
            traffic, CCL_PATTERN_UNKNOWN,
            ccl_arena_printf(ccl_pool_arena(traffic->instance->pool),
                             "lanes differ in a part of the address that we cannot compute: %s",
                             tally.varying->name ? tally.varying->name : "it is computed in floating point"));
    else if (tally.n_requests == 0)
        give_up(traffic, CCL_PATTERN_UNKNOWN,
                "we found no thread that reaches it, and cannot prove that none does");
    else
        conclude(traffic, scenario, &tally);
    ccl_tape_free(tape);
    return tally.n_requests == 0 && scenario->has_assumed_guard && !scenario->obstacle && !is_unreached;
}

static struct ccl_traffic measure_access(struct ccl_instance *instance, const struct ccl_access *access)
{
    struct ccl_traffic traffic = {.access = access, .instance = instance};
    bool may_improve = true;

    for (enum ccl_attempt attempt = 0; may_improve && attempt < CCL_N_ATTEMPTS; attempt++) {
        struct ccl_scenario *scenario = ccl_scenario_new(instance, access, attempt);

        if (attempt == CCL_ATTEMPT_NO_BOUNDS && is_proved_unreached(&traffic))
            scenario->is_dead = true;
        traffic.obstacle = NULL;
        may_improve = measure(&traffic, scenario);
        ccl_scenario_free(scenario);
    }
    return traffic;
}

static struct ccl_traffic measure_variant(const struct ccl_traffic *usual, struct ccl_variant variant)
{
    struct ccl_pool *pool = usual->instance->pool;
    struct ccl_access access = *usual->access;
    ccl_value number = ccl_value_number(pool, variant.number);
    struct ccl_path caveat = {.outer = access.path,
                              .caveat = ccl_arena_printf(ccl_pool_arena(pool), "`%s` is %" PRId64,
                                                         variant.unknown->name, variant.number)};
    struct ccl_path condition = {.outer = &caveat,
                                 .condition = ccl_value_equal(pool, variant.unknown, number)};

    access.path = &condition;
    access.address = ccl_substitute_one(pool, access.address, variant.unknown, number);
    struct ccl_traffic traffic = measure_access(usual->instance, &access);

    traffic.access = usual->access;
    return traffic;
}

/* A choice inside the address counts like the two branches of an "if". */
static void try_choices(struct ccl_traffic *traffic)
{
    g_autoptr(GArray) choices = ccl_variants_find_choices(traffic->instance, traffic->access);

    for (unsigned i = 0; i < choices->len && !ccl_traffic_is_wasteful(traffic); i++) {
        struct ccl_traffic other = measure_variant(traffic, g_array_index(choices, struct ccl_variant, i));

        if (ccl_traffic_is_wasteful(&other))
            *traffic = other;
    }
}

static void try_steps(struct ccl_traffic *traffic)
{
    g_autoptr(GArray) steps = ccl_variants_find_steps(traffic->instance, traffic->access);

    for (unsigned i = 0; i < steps->len && !traffic->step; i++) {
        struct ccl_variant step = g_array_index(steps, struct ccl_variant, i);
        struct ccl_traffic other = measure_variant(traffic, step);

        if (ccl_traffic_is_decided(&other) && !ccl_traffic_is_wasteful(&other))
            traffic->step = step.unknown;
    }
}

struct ccl_traffic ccl_traffic_measure(struct ccl_instance *instance, const struct ccl_access *access)
{
    struct ccl_traffic traffic = measure_access(instance, access);

    if (ccl_traffic_is_decided(&traffic) && traffic.certainty == CCL_CERTAINTY_ASSUMED)
        try_choices(&traffic);
    if (access->space == CCL_SPACE_GLOBAL && traffic.has_assumed_pitch && ccl_traffic_is_wasteful(&traffic))
        try_steps(&traffic);
    return traffic;
}

bool ccl_traffic_is_wasteful(const struct ccl_traffic *traffic)
{
    double actual = traffic->actual + TOLERANCE;

    if (!ccl_traffic_is_decided(traffic))
        return false;
    if (traffic->access->space == CCL_SPACE_SHARED)
        return actual >= 4 * traffic->ideal;
    if (traffic->access->space == CCL_SPACE_CONSTANT)
        return actual >= 8;
    return actual >= 2 * traffic->ideal && actual >= traffic->ideal + 3;
}

bool ccl_traffic_is_interleaved(const struct ccl_traffic *traffic)
{
    return traffic->access->space == CCL_SPACE_GLOBAL && traffic->pattern == CCL_PATTERN_STRIDED &&
           traffic->n_used_bytes && 2 * (int64_t)traffic->n_used_bytes > ABS(traffic->stride.distance_bytes);
}

const char *ccl_pattern_name(enum ccl_pattern pattern)
{
    static const char *const names[] = {"coalesced", "broadcast", "misaligned", "strided",
                                        "indirect",  "unknown",   "never"};

    return names[pattern];
}

const char *ccl_certainty_name(enum ccl_certainty certainty)
{
    static const char *const names[] = {"exact", "assumed", "measured", "unknown"};

    return names[certainty];
}
