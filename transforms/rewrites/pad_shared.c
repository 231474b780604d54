/* pad-shared: one more element in each row of a shared array, which moves a column across the banks.
 * Legal when every use of the array is a full set of subscripts, so that nothing sees its layout. */
#include "analyzer/symbolic/substitute.h"
#include "transforms/transform.h"

static unsigned rank_of(const struct ccl_type *type)
{
    return type->kind == CCL_TYPE_ARRAY ? 1 + rank_of(type->element) : 0;
}

/* The variable of "a[i][j]", if there is a subscript for each dimension. */
static const struct ccl_expr *subscripted(const struct ccl_expr *place)
{
    unsigned n_subscripts = 0;

    for (; place->kind == CCL_EXPR_DEREF && place->operands[0]->kind == CCL_EXPR_BINARY; n_subscripts++) {
        const struct ccl_expr *pointer = place->operands[0]->operands[0];

        if (pointer->kind != CCL_EXPR_CAST || pointer->operands[0]->kind != CCL_EXPR_ADDRESS)
            return NULL;
        place = pointer->operands[0]->operands[0];
    }
    return place->kind == CCL_EXPR_VARIABLE && n_subscripts == rank_of(place->type) ? place : NULL;
}

static bool hides_layout(const struct ccl_plan *plan, const struct ccl_variable *array)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);
    g_autoptr(GHashTable) spelled = g_hash_table_new(NULL, NULL);
    unsigned n_uses = 0;

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        bool is_access = expr->kind == CCL_EXPR_LOAD || expr->kind == CCL_EXPR_ASSIGN;
        const struct ccl_expr *place = is_access ? expr->operands[0] : expr;

        while (is_access && place->kind == CCL_EXPR_MEMBER &&
               place->type->size_bytes <= place->operands[0]->type->size_bytes)
            place = place->operands[0];
        const struct ccl_expr *use = is_access ? subscripted(place) : NULL;

        n_uses += use && use->variable == array;
        if (use && use->variable == array && ccl_span_is(use->span, array->name))
            g_hash_table_add(spelled, GUINT_TO_POINTER(use->span.begin));
    }
    /* The text also shows sizeof and inactive code. */
    return n_uses == ccl_stmt_count_uses(plan->body, array) &&
           g_hash_table_size(spelled) + 1 == ccl_span_count(plan->body->span, array->name);
}

static bool is_measured_by_macro(const struct ccl_plan *plan, const struct ccl_variable *array)
{
    GPtrArray *sources = plan->subject->analysis->program->sources;

    for (unsigned i = 0; i < sources->len; i++)
        for (struct ccl_tokens tokens = {.rest = ccl_span_of_source(sources->pdata[i])};
             ccl_tokens_next(&tokens);)
            if (ccl_tokens_in_directive(&tokens) && ccl_span_is(tokens.token, "sizeof") &&
                ccl_span_find(ccl_span_between(tokens.token.source, tokens.token.end, tokens.directive_end),
                              array->name)
                    .source)
                return true;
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

    if (rank_of(array->type) < 2)
        return ccl_plan_refuse(
            plan, "`%s` is indexed flat; declare it with rows and columns, which can then be padded",
            array->name);
    if (!ccl_span_contains(plan->body->span, array->span) ||
        !ccl_span_find(array->span, array->name).source || text[array->span.end - 1] != ']')
        return ccl_plan_refuse(plan, "`%s` is not declared in the kernel's own text", array->name);
    if (!hides_layout(plan, array) || is_measured_by_macro(plan, array))
        return ccl_plan_refuse(
            plan, "`%s` is also used through a pointer or `sizeof`, which padding would upset", array->name);
    const struct ccl_type *row = array->type;

    while (rank_of(row) > 1)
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
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    int64_t spare_bytes = ccl_plan_spare_shared_bytes(plan);
    bool is_padded = false;

    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];
        ccl_value array = ccl_value_array(access->address);

        if (array && array->owner && ccl_subject_wants(plan->subject, access, "bank-conflict") &&
            g_hash_table_add(seen, (gpointer)array))
            is_padded |= pad(plan, array->owner, &spare_bytes);
    }
    return is_padded;
}
