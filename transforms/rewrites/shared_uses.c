#include "transforms/rewrites/shared_uses.h"
#include "analyzer/symbolic/substitute.h"

unsigned ccl_type_rank(const struct ccl_type *type)
{
    return type->kind == CCL_TYPE_ARRAY ? 1 + ccl_type_rank(type->element) : 0;
}

const struct ccl_expr *ccl_subscripted_array(const struct ccl_expr *place)
{
    unsigned n_subscripts = 0;

    for (; place->kind == CCL_EXPR_DEREF && place->operands[0]->kind == CCL_EXPR_BINARY; n_subscripts++) {
        const struct ccl_expr *pointer = place->operands[0]->operands[0];

        if (pointer->kind != CCL_EXPR_CAST || pointer->operands[0]->kind != CCL_EXPR_ADDRESS)
            return NULL;
        place = pointer->operands[0]->operands[0];
    }
    return place->kind == CCL_EXPR_VARIABLE && n_subscripts == ccl_type_rank(place->type) ? place : NULL;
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

/* The element that an expression loads, stores or updates, or NULL. */
static const struct ccl_expr *accessed_by(const struct ccl_expr *expr)
{
    bool is_access = expr->kind == CCL_EXPR_LOAD || expr->kind == CCL_EXPR_ASSIGN ||
                     (expr->kind == CCL_EXPR_INTRINSIC && expr->intrinsic == CCL_INTRINSIC_ATOMIC);
    const struct ccl_expr *place = is_access ? expr->operands[0] : NULL;

    while (place && place->kind == CCL_EXPR_MEMBER &&
           place->type->size_bytes <= place->operands[0]->type->size_bytes)
        place = place->operands[0];
    return place;
}

static bool is_plain_subscript(const struct ccl_expr *place, const struct ccl_expr *use)
{
    return ccl_span_is(use->span, use->variable->name) && use->span.begin == place->span.begin &&
           place->span.source->text[use->span.end] == '[' && !place->span.is_macro_use &&
           place->span.source->text[place->span.end - 1] == ']';
}

GPtrArray *ccl_shared_elements(const struct ccl_plan *plan, const struct ccl_variable *array,
                               const struct ccl_expr *(*unwrap)(const struct ccl_expr *place))
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);
    g_autoptr(GPtrArray) elements = g_ptr_array_new();
    g_autoptr(GHashTable) spelled = g_hash_table_new(NULL, NULL);
    unsigned n_uses = 0;

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *place = accessed_by(exprs->pdata[i]);

        place = place && unwrap ? unwrap(place) : place;
        const struct ccl_expr *use = place ? ccl_subscripted_array(place) : NULL;

        if (!use || use->variable != array)
            continue;
        n_uses++;
        if (unwrap && !is_plain_subscript(place, use))
            return NULL;
        if (ccl_span_is(use->span, array->name) &&
            g_hash_table_add(spelled, GUINT_TO_POINTER(use->span.begin)))
            g_ptr_array_add(elements, (gpointer)place);
    }
    /* The text also shows sizeof and inactive code. */
    return n_uses == ccl_stmt_count_uses(plan->body, array) && !is_measured_by_macro(plan, array) &&
                   elements->len + 1 == ccl_span_count(plan->body->span, array->name)
               ? g_steal_pointer(&elements)
               : NULL;
}

GPtrArray *ccl_shared_conflicted(const struct ccl_plan *plan)
{
    GPtrArray *arrays = g_ptr_array_new();

    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_access *access = plan->behaviour->accesses->pdata[i];
        ccl_value array = ccl_value_array(access->address);

        if (array && array->owner && ccl_subject_wants(plan->subject, access, "bank-conflict") &&
            !g_ptr_array_find(arrays, array->owner, NULL))
            g_ptr_array_add(arrays, array->owner);
    }
    return arrays;
}
