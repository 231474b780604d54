#include "analyzer/cost/unknowns.h"

/* Sizes differ, so that no difference of two is zero; they shrink where a long product of them would
 * overflow. */
enum {
    SIZE_UNIT = 1024,
    SMALL_SIZE_UNIT = 32,
    MAX_DEGREE_OF_LARGE_SIZES = 3,
    SMALL_OFFSET = 32,
    N_DISTINCT_SIZES = 8,
    MIN_CHUNK = 64,
    MAX_CHUNK = 1 << 24,
};
#define ARRAY_SPACING_BYTES (INT64_C(1) << 48)

struct unknown {
    ccl_value value;
    struct ccl_range limits;
    int64_t chunk; /* of a bound: about how far each lane moves what it is compared with */
    bool is_in_address, is_factor, is_pitch, wants_small, wants_large;
};

struct ccl_unknowns {
    GPtrArray *list;
    GHashTable *by_value;
    unsigned max_degree;
    bool is_in_address;
};

struct ccl_unknowns *ccl_unknowns_new(void)
{
    struct ccl_unknowns *unknowns = g_new0(struct ccl_unknowns, 1);

    unknowns->list = g_ptr_array_new_with_free_func(g_free);
    unknowns->by_value = g_hash_table_new(NULL, NULL);
    return unknowns;
}

void ccl_unknowns_free(struct ccl_unknowns *unknowns)
{
    g_ptr_array_unref(unknowns->list);
    g_hash_table_unref(unknowns->by_value);
    g_free(unknowns);
}

bool ccl_value_is_unknown_unit(ccl_value value)
{
    switch (value->op) {
    case CCL_VALUE_SYMBOL:
    case CCL_VALUE_PLACEHOLDER:
    case CCL_VALUE_DATA:
    case CCL_VALUE_OPAQUE:
        return true;
    case CCL_VALUE_TO_INT:
        return value->flags & CCL_HAS_UNKNOWN;
    case CCL_VALUE_DIV:
    case CCL_VALUE_FLOOR_DIV:
    case CCL_VALUE_POWER_OF_TWO:
    case CCL_VALUE_SHIFT_RIGHT:
        return value->flags & CCL_HAS_UNKNOWN && !(value->flags & (CCL_HAS_INDEX | CCL_HAS_ARRAY));
    default:
        return false;
    }
}

static struct unknown *unknown_of(struct ccl_unknowns *unknowns, ccl_value value)
{
    struct unknown *unknown = g_hash_table_lookup(unknowns->by_value, value);

    if (!unknown) {
        unknown = g_new0(struct unknown, 1);
        *unknown = (struct unknown){.value = value, .limits = value->range};
        g_hash_table_insert(unknowns->by_value, (gpointer)value, unknown);
        g_ptr_array_add(unknowns->list, unknown);
    }
    return unknown;
}

struct marking {
    struct ccl_unknowns *unknowns;
    bool is_pitch;
};

static bool mark_factor(ccl_value value, void *data)
{
    const struct marking *marking = data;

    if (!ccl_value_is_unknown_unit(value))
        return true;
    unknown_of(marking->unknowns, value)->is_factor = true;
    unknown_of(marking->unknowns, value)->is_pitch |= marking->is_pitch;
    return false;
}

static void note_product(struct ccl_unknowns *unknowns, ccl_value product)
{
    struct marking marking = {unknowns, product->flags & CCL_HAS_THREAD && unknowns->is_in_address};
    unsigned degree = 0;

    for (ccl_value rest = product; rest; rest = rest->op == CCL_VALUE_PRODUCT ? rest->operands[1] : NULL) {
        ccl_value factor = rest->op == CCL_VALUE_PRODUCT ? rest->operands[0] : rest;

        degree += ccl_value_is_unknown_unit(factor);
        if (product->flags & CCL_HAS_INDEX && !(factor->flags & CCL_HAS_THREAD))
            ccl_value_walk(factor, CCL_HAS_UNKNOWN, mark_factor, &marking);
    }
    unknowns->max_degree = MAX(unknowns->max_degree, degree);
}

static bool note_part(ccl_value value, void *data)
{
    struct ccl_unknowns *unknowns = data;

    if (ccl_value_is_unknown_unit(value)) {
        unknown_of(unknowns, value)->is_in_address |= unknowns->is_in_address;
        return false;
    }
    if (value->op == CCL_VALUE_PRODUCT)
        note_product(unknowns, value);
    if (value->op == CCL_VALUE_DIV || value->op == CCL_VALUE_MOD)
        ccl_value_walk(value->operands[1], CCL_HAS_UNKNOWN, mark_factor, &(struct marking){unknowns, false});
    return true;
}

void ccl_unknowns_note_other(struct ccl_unknowns *unknowns, ccl_value value)
{
    ccl_value_walk(value, CCL_HAS_UNKNOWN, note_part, unknowns);
}

void ccl_unknowns_note_address(struct ccl_unknowns *unknowns, ccl_value address)
{
    unknowns->is_in_address = true;
    ccl_unknowns_note_other(unknowns, address);
    unknowns->is_in_address = false;
}

/* "value" should be small if "sign" is positive, large if it is negative, and hit a target if it is zero. */
static void note_pull(struct ccl_unknowns *unknowns, ccl_value value, int sign)
{
    for (const struct ccl_term *term = value->terms; term < value->terms + value->n_terms; term++) {
        int pull = term->coefficient > 0 ? sign : -sign;

        if (ccl_value_is_unknown_unit(term->factor))
            *(pull >= 0 ? &unknown_of(unknowns, term->factor)->wants_small
                        : &unknown_of(unknowns, term->factor)->wants_large) = true;
        else if (ccl_value_is_wrap(term->factor))
            note_pull(unknowns, term->factor->operands[0], pull);
    }
}

static int64_t chunk_of_term(const struct ccl_term *term)
{
    int64_t chunk = ABS(CLAMP(term->coefficient, -MAX_CHUNK, MAX_CHUNK));

    for (ccl_value rest = term->factor; rest;
         rest = rest->op == CCL_VALUE_PRODUCT ? rest->operands[1] : NULL) {
        ccl_value factor = rest->op == CCL_VALUE_PRODUCT ? rest->operands[0] : rest;

        if (ccl_value_is_unknown_unit(factor))
            chunk = MIN(chunk * SIZE_UNIT, MAX_CHUNK);
    }
    return chunk;
}

static bool find_chunk(ccl_value value, void *data)
{
    int64_t *chunk = data;

    for (const struct ccl_term *term = value->terms; term < value->terms + value->n_terms; term++)
        if (term->factor->flags & CCL_HAS_THREAD)
            *chunk = MAX(*chunk, chunk_of_term(term));
    return !ccl_value_is_unknown_unit(value);
}

struct bounding {
    struct ccl_unknowns *unknowns;
    int64_t chunk;
};

static bool mark_bounds(ccl_value value, void *data)
{
    const struct bounding *bounding = data;
    bool is_unit = ccl_value_is_unknown_unit(value);

    if (is_unit)
        unknown_of(bounding->unknowns, value)->chunk =
            MAX(unknown_of(bounding->unknowns, value)->chunk, bounding->chunk);
    return !is_unit && value->op != CCL_VALUE_PRODUCT && value->op != CCL_VALUE_DIV &&
           value->op != CCL_VALUE_MOD;
}

/* In "lane * chunk + k < n", a size like any other would leave all but the first lanes idle. */
static void note_bounds(struct ccl_unknowns *unknowns, ccl_value condition)
{
    struct bounding bounding = {unknowns, 0};

    ccl_value_walk(condition, condition->flags & CCL_HAS_UNKNOWN ? CCL_HAS_THREAD : 0, find_chunk,
                   &bounding.chunk);
    if (bounding.chunk)
        ccl_value_walk(condition, CCL_HAS_UNKNOWN, mark_bounds, &bounding);
}

void ccl_unknowns_note_guard(struct ccl_unknowns *unknowns, ccl_value condition)
{
    ccl_unknowns_note_other(unknowns, condition);
    note_bounds(unknowns, condition);
    if (condition->op == CCL_VALUE_IS_NEGATIVE || condition->op == CCL_VALUE_IS_ZERO)
        note_pull(unknowns, condition->operands[0], condition->op == CCL_VALUE_IS_NEGATIVE);
}

void ccl_unknowns_limit(struct ccl_unknowns *unknowns, ccl_value condition)
{
    bool is_comparison = condition->op == CCL_VALUE_IS_NEGATIVE || condition->op == CCL_VALUE_IS_ZERO;
    ccl_value sum = is_comparison ? condition->operands[0] : condition;

    if (sum->n_terms != 1 || !ccl_value_is_unknown_unit(sum->terms[0].factor))
        return;
    struct ccl_range *limits = &unknown_of(unknowns, sum->terms[0].factor)->limits;
    int64_t coefficient = sum->terms[0].coefficient;

    if (!is_comparison) /* a flag, or its negation */
        *limits = ccl_range_point(coefficient > 0);
    else if (condition->op == CCL_VALUE_IS_ZERO)
        *limits = ccl_range_point(-sum->constant / coefficient);
    else if (coefficient > 0)
        limits->high = MIN(limits->high, ccl_floor_div(-sum->constant - 1, coefficient));
    else
        limits->low = MAX(limits->low, ccl_floor_div(sum->constant, -coefficient) + 1);
}

static int64_t number_for(const struct ccl_unknowns *unknowns, const struct unknown *unknown, unsigned index,
                          enum ccl_attempt attempt)
{
    int64_t unit = unknowns->max_degree > MAX_DEGREE_OF_LARGE_SIZES ? SMALL_SIZE_UNIT : SIZE_UNIT;
    int64_t number = unit * (4 + index % N_DISTINCT_SIZES);

    if (unknown->value->flags & CCL_HAS_ARRAY)
        number = ARRAY_SPACING_BYTES * (index + 1);
    else if (unknown->wants_small && !unknown->wants_large)
        number =
            (attempt == CCL_ATTEMPT_ZERO_OFFSETS || attempt == CCL_ATTEMPT_WITH_CLAMPS) && !unknown->is_factor
                ? 0
                : SMALL_OFFSET;
    else if (unknown->chunk >= MIN_CHUNK && !unknown->is_pitch)
        number = number / unit * SIZE_UNIT * unknown->chunk;
    else if (unknown->chunk && !unknown->is_in_address)
        number = number / unit * SIZE_UNIT;
    if (number > unknown->limits.high && unknown->limits.high >= SMALL_OFFSET)
        number = unknown->limits.high / SMALL_OFFSET * SMALL_OFFSET;
    return CLAMP(number, unknown->limits.low, MAX(unknown->limits.low, unknown->limits.high));
}

void ccl_unknowns_bind(struct ccl_unknowns *unknowns, struct ccl_scenario *scenario, enum ccl_attempt attempt)
{
    for (unsigned i = 0; i < unknowns->list->len; i++) {
        const struct unknown *unknown = unknowns->list->pdata[i];
        ccl_value value = unknown->value;
        bool is_array = value->flags & CCL_HAS_ARRAY;

        scenario->is_assumed |= !is_array || !(value->is_aligned ||
                                               g_hash_table_contains(scenario->instance->allocations, value));
        scenario->has_assumed_pitch |= unknown->is_pitch;
        if (unknown->is_in_address && !is_array && unknown->limits.high >= SMALL_OFFSET &&
            !ccl_range_is_point(unknown->limits))
            g_ptr_array_insert(scenario->sizes, unknown->is_pitch ? 0 : -1, (gpointer)value);
        if (!g_hash_table_contains(scenario->numbers.results, value))
            ccl_substitution_bind(
                &scenario->numbers, value,
                ccl_value_number(scenario->instance->pool, number_for(unknowns, unknown, i, attempt)));
    }
}
