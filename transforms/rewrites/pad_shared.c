/* pad-shared: one more element in each row of a shared array, which moves a column across the banks.
 * Legal when every use of the array is a full set of subscripts, so that nothing sees its layout. */
#include "transforms/rewrites/shared_uses.h"
#include "transforms/transform.h"

/* Whether threads spread along one fixed row and may pass its end, as with a[0][id] for all of the array. */
static bool overruns_row(const struct ccl_traffic *traffic, const struct ccl_variable *array)
{
    const struct ccl_expr *use = ccl_subscripted_array(traffic->access->place);

    if (!use || use->variable != array || ccl_type_rank(array->type) != 2)
        return false;
    const struct ccl_expr *row = traffic->access->place->operands[0]->operands[0]->operands[0]->operands[0];
    ccl_value address = ccl_instance_value(traffic->instance, traffic->access->address);

    if (ccl_expr_strip(row->operands[0]->operands[1])->kind != CCL_EXPR_INT ||
        !(address->flags & CCL_HAS_THREAD))
        return false;
    struct ccl_range reach = ccl_range_point(0);

    for (unsigned i = 0; i < address->n_terms; i++)
        if (!(address->terms[i].factor->flags & CCL_HAS_ARRAY))
            reach = ccl_range_add(
                reach, ccl_range_scale(address->terms[i].factor->range, address->terms[i].coefficient));
    return reach.high >= row->type->size_bytes;
}

static bool is_walked_flat(const struct ccl_plan *plan, const struct ccl_variable *array)
{
    const GPtrArray *kernels = plan->subject->analysis->kernels;

    for (unsigned k = 0; k < kernels->len; k++) {
        const GArray *traffic = ((const struct ccl_kernel_facts *)kernels->pdata[k])->traffic;

        for (unsigned i = 0; i < traffic->len; i++)
            if (overruns_row(&g_array_index(traffic, struct ccl_traffic, i), array))
                return true;
    }
    return false;
}

/* The tokens in a declaration's last pair of brackets. */
static struct ccl_span last_extent(struct ccl_span declaration)
{
    struct ccl_span extent = ccl_span_between(declaration.source, declaration.begin, declaration.end);
    int depth = 0;

    for (struct ccl_tokens tokens = {.rest = declaration}; ccl_tokens_next(&tokens);) {
        if (ccl_span_is(tokens.token, "[") && !depth++)
            extent.begin = tokens.token.end;
        if (ccl_span_is(tokens.token, "]") && !--depth)
            extent.end = tokens.previous.end;
    }
    return extent;
}

static bool pad(struct ccl_plan *plan, const struct ccl_variable *array, int64_t *spare_bytes)
{
    const char *text = array->span.source ? array->span.source->text : NULL;
    g_autoptr(GPtrArray) elements = ccl_shared_elements(plan, array, NULL);

    if (!ccl_span_contains(plan->body->span, array->span) ||
        !ccl_span_find(array->span, array->name).source || text[array->span.end - 1] != ']')
        return ccl_plan_refuse(plan, "`%s` is not declared in the kernel's own text", array->name);
    if (!elements)
        return ccl_plan_refuse(
            plan, "`%s` is also used through a pointer or `sizeof`, which padding would upset", array->name);
    if (is_walked_flat(plan, array))
        return ccl_plan_refuse(plan, "a subscript of `%s` may run on past the end of its row", array->name);
    const struct ccl_type *row = array->type;

    while (ccl_type_rank(row) > 1)
        row = row->element;
    int64_t n_added = MAX(CCL_BANK_BYTES / row->element->size_bytes, 1);
    struct ccl_span extent = last_extent(array->span);
    const char *old = ccl_plan_text(plan, extent);

    if ((*spare_bytes -= array->type->size_bytes / row->n_elements * n_added) < 0)
        return ccl_plan_refuse(plan, "padding `%s` would pass the limit on static shared memory",
                               array->name);
    ccl_edits_replace(plan->edits, extent,
                      ccl_plan_printf(plan, "%s + %d", ccl_plan_term(plan, old), (int)n_added));
    return true;
}

bool ccl_plan_pad_shared(struct ccl_plan *plan)
{
    g_autoptr(GPtrArray) arrays = ccl_shared_conflicted(plan);
    int64_t spare_bytes = ccl_plan_spare_shared_bytes(plan);
    bool is_padded = false;

    for (unsigned i = 0; i < arrays->len; i++)
        if (ccl_type_rank(((const struct ccl_variable *)arrays->pdata[i])->type) > 1)
            is_padded |= pad(plan, arrays->pdata[i], &spare_bytes);
    return is_padded;
}
