#include "analyzer/polyhedral/delinearize.h"
#include "analyzer/polyhedral/affine.h"

static ccl_value head_of(ccl_value monomial)
{
    return monomial->op == CCL_VALUE_PRODUCT ? monomial->operands[0] : monomial;
}

static ccl_value tail_of(ccl_value monomial)
{
    return monomial->op == CCL_VALUE_PRODUCT ? monomial->operands[1] : NULL;
}

/* monomial / pitch, or NULL if it does not divide. Both list their factors in the same order. */
static ccl_value quotient_of(struct ccl_pool *pool, ccl_value monomial, ccl_value pitch)
{
    ccl_value quotient = ccl_value_number(pool, 1), wanted = ccl_value_is_number(pitch) ? NULL : pitch;

    for (ccl_value rest = ccl_value_is_number(monomial) ? NULL : monomial; rest; rest = tail_of(rest)) {
        if (wanted && head_of(wanted) == head_of(rest))
            wanted = tail_of(wanted);
        else
            quotient = ccl_value_mul(pool, quotient, head_of(rest));
    }
    return wanted ? NULL : quotient;
}

static ccl_value parameters_of(struct ccl_pool *pool, ccl_value monomial)
{
    ccl_value product = ccl_value_number(pool, 1);

    for (ccl_value rest = monomial; rest; rest = tail_of(rest))
        if (ccl_value_is_parameter(head_of(rest)))
            product = ccl_value_mul(pool, product, head_of(rest));
    return product;
}

/* Keep the pitches ordered so that each divides the one before. */
static bool add_pitch(struct ccl_pool *pool, struct ccl_subscripts *out, ccl_value pitch)
{
    unsigned at = 0;

    while (!quotient_of(pool, pitch, out->pitches[at]))
        at++;
    if (out->pitches[at] == pitch)
        return true;
    if (out->n_subscripts == CCL_MAX_SUBSCRIPTS ||
        (at > 0 && !quotient_of(pool, out->pitches[at - 1], pitch)))
        return false;
    memmove((void *)&out->pitches[at + 1], (const void *)&out->pitches[at],
            (out->n_subscripts++ - at) * sizeof pitch);
    out->pitches[at] = pitch;
    return true;
}

static int64_t unit_of(ccl_value offset, int n_bytes)
{
    for (unsigned i = 0; i < offset->n_terms; i++)
        if (offset->terms[i].coefficient % n_bytes)
            return 1;
    return offset->constant % n_bytes ? 1 : n_bytes;
}

bool ccl_delinearize(struct ccl_pool *pool, ccl_value offset, int n_bytes, struct ccl_subscripts *out)
{
    *out = (struct ccl_subscripts){
        .pitches = {ccl_value_number(pool, 1)}, .n_subscripts = 1, .unit_bytes = unit_of(offset, n_bytes)};
    for (const struct ccl_term *term = offset->terms; term < offset->terms + offset->n_terms; term++)
        if (!ccl_value_is_parameter(term->factor) && !add_pitch(pool, out, parameters_of(pool, term->factor)))
            return false;
    for (unsigned i = 0; i < out->n_subscripts; i++) {
        out->subscripts[i] =
            ccl_value_number(pool, i + 1 == out->n_subscripts ? offset->constant / out->unit_bytes : 0);
        out->extents[i] = i ? quotient_of(pool, out->pitches[i - 1], out->pitches[i]) : NULL;
    }
    for (const struct ccl_term *term = offset->terms; term < offset->terms + offset->n_terms; term++) {
        unsigned i = 0;
        ccl_value part;

        while (!(part = quotient_of(pool, term->factor, out->pitches[i])))
            i++;
        out->subscripts[i] =
            ccl_value_add_scaled(pool, out->subscripts[i], term->coefficient / out->unit_bytes, part);
    }
    return true;
}
