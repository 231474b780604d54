#include "transforms/rewrites/twin.h"

struct ccl_twin ccl_twin_new(struct ccl_plan *plan, const struct ccl_variable *index)
{
    return (struct ccl_twin){plan, index, ccl_edits_new(plan->arena), g_ptr_array_new(), NULL};
}

void ccl_twin_clear(struct ccl_twin *twin)
{
    g_ptr_array_unref(twin->declarations);
}

static bool need_declaration(struct ccl_twin *twin, const struct ccl_stmt *declaration, struct ccl_span use)
{
    struct ccl_plan *plan = twin->plan;
    const struct ccl_variable *variable = declaration->variable;

    if (!declaration->expr || !ccl_span_is(use, variable->name) || variable->type->is_reference ||
        ccl_span_contains(declaration->expr->span, use) || !ccl_twin_need(twin, declaration->expr))
        return false;
    ccl_edits_replace(twin->edits, use, ccl_plan_name(plan, ccl_plan_printf(plan, "%s_t", variable->name)));
    for (unsigned i = 0; i < twin->declarations->len; i++) {
        const struct ccl_stmt *known = twin->declarations->pdata[i];

        if (g_str_equal(known->variable->name, variable->name))
            return known == declaration; /* the copies share one scope */
    }
    g_ptr_array_add(twin->declarations, (gpointer)declaration);
    return true;
}

/* The tree shows the kernel's own constants as numbers, but their names are not known where the copies go. */
static bool need_constants(struct ccl_twin *twin, struct ccl_span span)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(twin->plan->body);

    for (struct ccl_tokens tokens = {.rest = span}; span.source && ccl_tokens_next(&tokens);)
        for (unsigned i = 0; i < stmts->len; i++) {
            const struct ccl_stmt *stmt = stmts->pdata[i];

            if (stmt->variable && stmt->variable != twin->index && stmt->span.end <= span.begin &&
                ccl_span_is(tokens.token, stmt->variable->name) &&
                !need_declaration(twin, stmt, tokens.token))
                return false;
        }
    return true;
}

static bool need_part(struct ccl_twin *twin, const struct ccl_expr *part)
{
    struct ccl_plan *plan = twin->plan;

    if (part->kind == CCL_EXPR_INT || part->kind == CCL_EXPR_REAL)
        return need_constants(twin, part->span);
    if (part->kind == CCL_EXPR_BUILTIN && part->builtin == CCL_THREAD_INDEX && part->axis < 2)
        return ccl_builtin_replace(plan, twin->edits, plan->body->span, CCL_THREAD_INDEX, part->axis,
                                   ccl_plan_name(plan, part->axis ? "thread_y" : "thread_x"));
    if (part->kind != CCL_EXPR_VARIABLE || part->variable->space != CCL_SPACE_LOCAL ||
        part->variable == twin->index)
        return true;
    const struct ccl_stmt *declaration = ccl_stmt_declaration(plan->body, part->variable);

    return !ccl_stmt_first_change(plan->body, part->variable) &&
           (!declaration || need_declaration(twin, declaration, part->span));
}

bool ccl_twin_need(struct ccl_twin *twin, const struct ccl_expr *expr)
{
    g_autoptr(GPtrArray) parts = ccl_expr_parts(expr);
    bool is_possible = ccl_plan_is_pure(twin->plan, expr, NULL);

    for (unsigned i = 0; is_possible && i < parts->len; i++)
        is_possible = need_part(twin, parts->pdata[i]);
    return is_possible;
}

static bool pass_guard(struct ccl_twin *twin, const struct ccl_vertebra *guard)
{
    struct ccl_plan *plan = twin->plan;

    if (!ccl_twin_need(twin, guard->stmt->expr))
        return false;
    const char *test = ccl_plan_enclose(plan,
                                        guard->kind == CCL_EXIT_GUARD
                                            ? ccl_guard_negation(plan, guard->stmt, twin->edits)
                                            : ccl_edits_render(twin->edits, ccl_guard_condition(guard->stmt)),
                                        "|?,");

    twin->condition = twin->condition ? ccl_plan_printf(plan, "%s && %s", twin->condition, test) : test;
    return true;
}

bool ccl_twin_follow(struct ccl_twin *twin, const struct ccl_spine *spine)
{
    for (const struct ccl_vertebra *part = spine->before; part < spine->before + spine->n_before; part++)
        if (ccl_vertebra_is_guard(part) ? !pass_guard(twin, part) : ccl_stmt_may_leave(part->stmt))
            return false;
    return true;
}

void ccl_twin_print_indices(const struct ccl_twin *twin, struct ccl_code *code, const char *rank)
{
    ccl_code_line(code, "const unsigned %s = %s / blockDim.y %% blockDim.x, %s = %s %% blockDim.y;",
                  ccl_plan_name(twin->plan, "thread_x"), rank, ccl_plan_name(twin->plan, "thread_y"), rank);
}

static struct ccl_span up_to_name(struct ccl_span span, const struct ccl_variable *variable)
{
    return ccl_span_between(span.source, span.begin,
                            MAX(ccl_span_find(span, variable->name).begin, span.begin));
}

/* The type as it is spelled. A declaration of several variables shares all of it but the stars. */
static const char *declared_type(struct ccl_plan *plan, const struct ccl_stmt *declaration)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);
    const struct ccl_stmt *first = declaration, *previous = NULL;

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        for (unsigned c = 1; c < stmt->n_children; c++) {
            first = stmt->children[c] == declaration ? stmt->children[0] : first;
            previous = stmt->children[c] == declaration ? stmt->children[c - 1] : previous;
        }
    }
    struct ccl_span type = up_to_name(first->span, first->variable), star = ccl_span_find(type, "*");

    if (!previous)
        return ccl_plan_text(plan, type);
    struct ccl_span stars = ccl_span_between(type.source, previous->span.end, declaration->span.end);

    type.end = star.source ? star.begin : type.end;
    stars.begin = ccl_span_find(stars, ",").end;
    return ccl_plan_printf(plan, "%s %s", g_strchomp((char *)ccl_plan_text(plan, type)),
                           g_strchug((char *)ccl_plan_text(plan, up_to_name(stars, declaration->variable))));
}

void ccl_twin_print_declarations(const struct ccl_twin *twin, struct ccl_code *code, struct ccl_span span,
                                 bool are_inside)
{
    struct ccl_plan *plan = twin->plan;

    for (unsigned i = 0; i < twin->declarations->len; i++) {
        const struct ccl_stmt *declaration = twin->declarations->pdata[i];
        struct ccl_span value = declaration->span;

        if (ccl_span_contains(span, value) != are_inside)
            continue;
        value.begin = ccl_span_find(value, declaration->variable->name).end;
        /* The span of "int x(1)" is cut short. */
        bool is_open = ccl_span_count(value, "(") > ccl_span_count(value, ")");

        ccl_code_line(code, "%s%s%s%s;", declared_type(plan, declaration),
                      ccl_plan_name(plan, ccl_plan_printf(plan, "%s_t", declaration->variable->name)),
                      ccl_edits_render(twin->edits, value), is_open ? ")" : "");
    }
}
