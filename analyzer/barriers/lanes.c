#include "analyzer/barriers/lanes.h"

struct entry {
    struct ccl_lanes lanes;
    uint64_t time; /* when it was computed */
    bool is_bound;
};

/* A binding makes stale only the values of its own kind. */
struct ccl_valuation {
    GHashTable *entries; /* value -> struct entry */
    uint64_t now, counter_time, thread_time, other_time;
    uint64_t work;
};

struct ccl_valuation *ccl_valuation_new(void)
{
    struct ccl_valuation *valuation = g_new0(struct ccl_valuation, 1);

    valuation->entries = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    valuation->now = valuation->other_time = 1;
    return valuation;
}

void ccl_valuation_free(struct ccl_valuation *valuation)
{
    if (!valuation)
        return;
    g_hash_table_unref(valuation->entries);
    g_free(valuation);
}

uint64_t ccl_valuation_work(const struct ccl_valuation *valuation)
{
    return valuation->work;
}

static struct entry *entry_of(struct ccl_valuation *valuation, ccl_value value)
{
    struct entry *entry = g_hash_table_lookup(valuation->entries, value);

    if (!entry)
        g_hash_table_insert(valuation->entries, (gpointer)value, entry = g_new0(struct entry, 1));
    valuation->work++;
    return entry;
}

void ccl_valuation_bind(struct ccl_valuation *valuation, ccl_value value, const struct ccl_lanes *lanes)
{
    *entry_of(valuation, value) = (struct entry){.lanes = *lanes, .is_bound = true};
    if (value->flags & CCL_HAS_COUNTER)
        valuation->counter_time = ++valuation->now;
    else if (value->flags & CCL_HAS_THREAD)
        valuation->thread_time = ++valuation->now;
    else
        valuation->other_time = ++valuation->now;
}

void ccl_valuation_bind_number(struct ccl_valuation *valuation, ccl_value value, int64_t number)
{
    ccl_valuation_bind(valuation, value, &(struct ccl_lanes){.known = CCL_ALL_LANES, .numbers = {number}});
}

static int width_of(const struct ccl_lanes *lanes)
{
    return lanes->varies ? CCL_WARP_SIZE : 1;
}

static struct ccl_truth truth_of(const struct ccl_lanes *lanes)
{
    uint32_t nonzero = lanes->numbers[0] && !lanes->varies ? CCL_ALL_LANES : 0;

    for (int lane = 0; lanes->varies && lane < CCL_WARP_SIZE; lane++)
        nonzero |= (uint32_t)(lanes->numbers[lane] != 0) << lane;
    return (struct ccl_truth){lanes->known & nonzero, lanes->known & ~nonzero};
}

static void compute_sum(struct ccl_valuation *valuation, ccl_value sum, struct ccl_lanes *out)
{
    for (int lane = 0; lane < width_of(out); lane++)
        out->numbers[lane] = sum->constant;
    for (const struct ccl_term *term = sum->terms; term < sum->terms + sum->n_terms; term++) {
        const struct ccl_lanes *factor = ccl_valuation_of(valuation, term->factor);

        out->known &= factor->known;
        out->is_assumed |= factor->is_assumed;
        for (int lane = 0; lane < width_of(out); lane++)
            out->numbers[lane] =
                ccl_wrapping_mul_add(term->coefficient, ccl_lanes_at(factor, lane), out->numbers[lane]);
    }
}

/* The lanes in which an operation is known, given those in which all its operands are. */
static uint32_t known_lanes(ccl_value value, const struct ccl_lanes *const in[3], const struct ccl_lanes *out)
{
    switch (value->op) {
    case CCL_VALUE_BOTH:
        return out->known | truth_of(in[0]).fails | truth_of(in[1]).fails;
    case CCL_VALUE_SELECT:
        return (truth_of(in[0]).holds & in[1]->known) | (truth_of(in[0]).fails & in[2]->known);
    case CCL_VALUE_DIV:
    case CCL_VALUE_MOD:
        return out->known & truth_of(in[1]).holds;
    case CCL_VALUE_IS_ZERO:
        return out->is_assumed && (out->varies || !(value->flags & CCL_HAS_COUNTER)) ? 0 : out->known;
    case CCL_VALUE_IS_NEGATIVE:
    case CCL_VALUE_REAL_LESS:
        return out->is_assumed && out->varies ? 0 : out->known;
    default:
        return out->known;
    }
}

static void compute_operation(struct ccl_valuation *valuation, ccl_value value, struct ccl_lanes *out)
{
    static const struct ccl_lanes absent = {.known = CCL_ALL_LANES};
    const struct ccl_lanes *in[3];

    for (int i = 0; i < 3; i++) {
        in[i] = value->operands[i] ? ccl_valuation_of(valuation, value->operands[i]) : &absent;
        out->known &= in[i]->known;
        out->is_assumed |= in[i]->is_assumed;
    }
    for (int lane = 0; lane < width_of(out); lane++)
        out->numbers[lane] = ccl_operation_apply(value->op, ccl_lanes_at(in[0], lane),
                                                 ccl_lanes_at(in[1], lane), ccl_lanes_at(in[2], lane));
    out->known = known_lanes(value, in, out);
}

static bool is_current(const struct ccl_valuation *valuation, ccl_value value, uint64_t time)
{
    return time >= valuation->other_time &&
           (!(value->flags & CCL_HAS_THREAD) || time >= valuation->thread_time) &&
           (!(value->flags & CCL_HAS_COUNTER) || time >= valuation->counter_time);
}

const struct ccl_lanes *ccl_valuation_of(struct ccl_valuation *valuation, ccl_value value)
{
    struct entry *entry = entry_of(valuation, value);
    struct ccl_lanes *out = &entry->lanes;

    if (entry->is_bound || is_current(valuation, value, entry->time))
        return out;
    entry->time = valuation->now;
    out->known = CCL_ALL_LANES;
    out->varies = value->flags & CCL_HAS_THREAD;
    out->is_assumed = false;
    if (value->op == CCL_VALUE_SUM)
        compute_sum(valuation, value, out);
    else if (value->op >= CCL_VALUE_PRODUCT && value->op != CCL_VALUE_MIX)
        compute_operation(valuation, value, out);
    else
        out->known = 0;
    return out;
}

struct ccl_truth ccl_valuation_test(struct ccl_valuation *valuation, ccl_value condition)
{
    return truth_of(ccl_valuation_of(valuation, condition));
}
