#include "analyzer/cost/variants.h"
#include "analyzer/cost/unknowns.h"

enum { MAX_VARIANTS = 16, MAX_CHOICE_DEPTH = 4 };

#define INCREMENT "(^|[._])inc_?[a-z]?$"
#define WINDOW_STEP "(^|\\.)(stride_?([dhwxy]|height|width)?|s[hw])$"
#define WINDOW_SIZE "(^|\\.)(pad|dilation|ksize|kernel_?(size|[hw])|k[hw]$)"

struct search {
    struct ccl_instance *instance;
    const struct ccl_access *access;
    ccl_value address; /* in the instance, and without wraps */
    GArray *found;
};

static bool is_named(ccl_value value, const char *pattern)
{
    return value->op == CCL_VALUE_SYMBOL && g_regex_match_simple(pattern, value->name, G_REGEX_CASELESS, 0);
}

/* A name is all that tells the increment of a BLAS vector, or the stride of a convolution, from a pitch. */
static bool is_named_like_step(const struct ccl_behaviour *behaviour, ccl_value value)
{
    for (unsigned i = 0; i < behaviour->parameters->len && is_named(value, WINDOW_STEP); i++)
        if (is_named(behaviour->parameters->pdata[i], WINDOW_SIZE))
            return true;
    return is_named(value, INCREMENT);
}

/* Whether a monomial has "unknown" as a factor; NULL stands for any. */
static bool is_scaled_by(ccl_value monomial, ccl_value unknown)
{
    if (monomial->op == CCL_VALUE_PRODUCT)
        return is_scaled_by(monomial->operands[0], unknown) || is_scaled_by(monomial->operands[1], unknown);
    return unknown ? monomial == unknown
                   : ccl_value_is_unknown_unit(monomial) && !(monomial->flags & CCL_HAS_THREAD);
}

struct strides {
    ccl_value unknown, piece;
    bool scales_lanes, has_other_stride, has_known_stride;
};

static void survey_strides(struct strides *strides, ccl_value address, int depth)
{
    for (const struct ccl_term *term = address->terms; term < address->terms + address->n_terms; term++) {
        ccl_value factor = term->factor;

        if (!(factor->flags & CCL_HAS_INDEX) || factor == strides->piece || ccl_value_is_uncomputable(factor))
            continue;
        if (factor->op == CCL_VALUE_SELECT && depth < MAX_CHOICE_DEPTH) {
            survey_strides(strides, factor->operands[1], depth + 1);
            survey_strides(strides, factor->operands[2], depth + 1);
        } else if (is_scaled_by(factor, strides->unknown)) {
            strides->scales_lanes |= (factor->flags & CCL_HAS_THREAD) != 0;
        } else {
            *(is_scaled_by(factor, NULL) ? &strides->has_other_stride : &strides->has_known_stride) = true;
        }
    }
}

/* In "i * s0 + j * s1", one of the strides is most likely 1, and nothing says which. */
static bool is_tensor_stride(const struct search *search, ccl_value unknown)
{
    struct strides strides = {.unknown = unknown, .piece = search->access->piece};

    survey_strides(&strides, search->address, 0);
    return strides.scales_lanes && strides.has_other_stride && !strides.has_known_stride;
}

static bool is_ruled_out(const struct search *search, struct ccl_variant variant)
{
    struct ccl_pool *pool = search->instance->pool;
    ccl_value number = ccl_value_number(pool, variant.number);

    for (const struct ccl_path *step = search->access->path; step; step = step->outer)
        if (step->condition && !(step->condition->flags & CCL_HAS_INDEX) &&
            ccl_value_is(ccl_instance_value(search->instance, ccl_substitute_one(pool, step->condition,
                                                                                 variant.unknown, number)),
                         0))
            return true;
    return false;
}

static void add_variant(const struct search *search, ccl_value unknown, int64_t number)
{
    struct ccl_variant variant = {unknown, number};

    if (search->found->len < MAX_VARIANTS && !(unknown->flags & (CCL_HAS_ARRAY | CCL_HAS_THREAD)) &&
        !ccl_value_is_number(ccl_instance_value(search->instance, unknown)) && !is_ruled_out(search, variant))
        g_array_append_val(search->found, variant);
}

static bool add_step(ccl_value value, void *data)
{
    const struct search *search = data;

    if (value->op != CCL_VALUE_SYMBOL && value->op != CCL_VALUE_DATA)
        return !ccl_value_is_uncomputable(value);
    if (is_named_like_step(search->instance->behaviour, value) ||
        is_tensor_stride(search, ccl_instance_value(search->instance, value)))
        add_variant(search, value, 1);
    return false;
}

GArray *ccl_variants_find_steps(struct ccl_instance *instance, const struct ccl_access *access)
{
    struct ccl_substitution unwrapped = ccl_substitution_new(instance->pool, CCL_HAS_INDEX);
    struct search search = {instance, access, NULL, g_array_new(FALSE, FALSE, sizeof(struct ccl_variant))};

    unwrapped.drops_wraps = true;
    search.address = ccl_substitute(&unwrapped, ccl_instance_value(instance, access->address));
    ccl_substitution_clear(&unwrapped);
    ccl_value_walk(access->address, CCL_HAS_UNKNOWN, add_step, &search);
    return search.found;
}

static bool add_choice(ccl_value value, void *data)
{
    const struct search *search = data;

    if (value->op != CCL_VALUE_SELECT)
        return !ccl_value_is_uncomputable(value);
    ccl_value test = value->operands[0];

    if (test->n_terms == 1) /* it may be negated */
        test = test->terms[0].factor;
    ccl_value sum = test->op == CCL_VALUE_IS_ZERO ? test->operands[0] : test;

    if (sum->n_terms == 1 && sum->terms[0].factor->op == CCL_VALUE_SYMBOL)
        add_variant(search, sum->terms[0].factor, -sum->constant / sum->terms[0].coefficient);
    return true;
}

GArray *ccl_variants_find_choices(struct ccl_instance *instance, const struct ccl_access *access)
{
    struct search search = {instance, access, NULL, g_array_new(FALSE, FALSE, sizeof(struct ccl_variant))};

    if (access->address->flags & CCL_HAS_THREAD)
        ccl_value_walk(access->address, CCL_HAS_SYMBOL, add_choice, &search);
    return search.found;
}
