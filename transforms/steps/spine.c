#include "transforms/steps/spine.h"
#include "transforms/steps/code.h"

static bool is_plain_return(const struct ccl_stmt *stmt)
{
    return stmt && stmt->kind == CCL_STMT_RETURN && !stmt->expr && !stmt->span.is_macro_use;
}

const struct ccl_stmt *ccl_guard_exit(const struct ccl_stmt *guard)
{
    const struct ccl_stmt *body = guard->body;

    body = body && body->kind == CCL_STMT_BLOCK && body->n_children == 1 ? body->children[0] : body;
    return is_plain_return(body) ? body : NULL;
}

static bool is_guard(const struct ccl_stmt *stmt)
{
    return stmt->kind == CCL_STMT_IF && !stmt->otherwise && !stmt->span.is_macro_use && stmt->body;
}

static enum ccl_vertebra_kind kind_of(const struct ccl_stmt *stmt)
{
    bool are_declarations = stmt->kind == CCL_STMT_BLOCK && !ccl_stmt_is_braces(stmt);

    for (unsigned i = 0; i < stmt->n_children; i++)
        are_declarations &= stmt->children[i]->kind == CCL_STMT_DECLARE;
    return are_declarations                         ? CCL_DECLARATIONS
           : is_guard(stmt) && ccl_guard_exit(stmt) ? CCL_EXIT_GUARD
                                                    : CCL_OTHER_STATEMENT;
}

static bool descend(const struct ccl_stmt *const *list, unsigned n, struct ccl_span span,
                    struct ccl_spine *spine)
{
    unsigned i = 0;

    n -= n && is_plain_return(list[n - 1]);
    for (; i < n && !ccl_span_contains(list[i]->span, span) && spine->n_before + 1 < CCL_MAX_VERTEBRAE; i++)
        spine->before[spine->n_before++] = (struct ccl_vertebra){kind_of(list[i]), list[i]};
    if (i == n || spine->n_before + 1 >= CCL_MAX_VERTEBRAE)
        return false;
    const struct ccl_stmt *stmt = list[i];

    if (i + 1 == n && is_guard(stmt) && ccl_span_contains(stmt->body->span, span)) {
        spine->before[spine->n_before++] = (struct ccl_vertebra){CCL_ENCLOSING_GUARD, stmt};
        spine->is_in_braces = ccl_stmt_is_braces(stmt->body);
        return spine->is_in_braces ? descend(stmt->body->children, stmt->body->n_children, span, spine)
                                   : descend(&stmt->body, 1, span, spine);
    }
    spine->target = stmt;
    spine->after = list + i + 1;
    spine->n_after = n - i - 1;
    return true;
}

bool ccl_spine_read_within(struct ccl_plan *plan, const struct ccl_stmt *body, struct ccl_span span,
                           struct ccl_spine *spine)
{
    *spine = (struct ccl_spine){.is_in_braces = body == plan->body || ccl_stmt_is_braces(body)};
    return (spine->is_in_braces ? descend(body->children, body->n_children, span, spine)
                                : descend(&body, 1, span, spine)) ||
           ccl_plan_refuse(plan, "too many statements lead to line %u", ccl_span_position(span).line);
}

bool ccl_spine_read(struct ccl_plan *plan, struct ccl_span span, struct ccl_spine *spine)
{
    return ccl_spine_read_within(plan, plan->body, span, spine);
}

bool ccl_spine_is_repeatable(struct ccl_plan *plan, const struct ccl_spine *spine)
{
    struct ccl_span before =
        ccl_span_between(plan->body->span.source, plan->body->span.begin, spine->target->span.begin);
    g_autoptr(GPtrArray) accesses = ccl_plan_accesses(plan, before);
    unsigned line = ccl_span_position(spine->target->span).line;

    for (unsigned i = 0; i < accesses->len; i++)
        if (((const struct ccl_access *)accesses->pdata[i])->op != CCL_LOAD)
            return ccl_plan_refuse(plan, "the kernel stores to memory before line %u", line);
    for (unsigned i = 0; i < spine->n_before; i++)
        if (spine->before[i].kind == CCL_OTHER_STATEMENT)
            return ccl_plan_refuse(
                plan, "line %u is neither a declaration nor a guard, and would run more than once",
                ccl_span_position(spine->before[i].stmt->span).line);
    return !ccl_span_find(before, "printf").source ||
           ccl_plan_refuse(plan, "the kernel prints before line %u", line);
}

struct ccl_span ccl_guard_condition(const struct ccl_stmt *guard)
{
    struct ccl_span open = ccl_span_find(guard->span, "(");
    struct ccl_tokens tokens = {.rest = ccl_span_between(open.source, open.end, guard->span.end)};

    for (int depth = 1; depth && ccl_tokens_next(&tokens);)
        depth += ccl_span_is(tokens.token, "(") - ccl_span_is(tokens.token, ")");
    return ccl_span_between(open.source, open.end, tokens.token.begin);
}

/* Turn "a >= b || c == d" round in place. Floating-point comparisons have no opposite, because of NaN. */
static bool flip(const struct ccl_expr *expr, struct ccl_edits *edits)
{
    static const char *const signs[][2] = {
        [CCL_OP_LT] = {"<", ">="},          [CCL_OP_LE] = {"<=", ">"},  [CCL_OP_GT] = {">", "<="},
        [CCL_OP_GE] = {">=", "<"},          [CCL_OP_EQ] = {"==", "!="}, [CCL_OP_NE] = {"!=", "=="},
        [CCL_OP_LOGICAL_OR] = {"||", "&&"},
    };

    expr = ccl_expr_strip(expr);
    if (expr->kind != CCL_EXPR_BINARY || expr->op >= G_N_ELEMENTS(signs) || !signs[expr->op][0] ||
        expr->operands[0]->type->kind == CCL_TYPE_REAL)
        return false;
    struct ccl_span left = expr->operands[0]->span, right = expr->operands[1]->span;
    const char *sign =
        left.source && left.end < right.begin
            ? g_strstr_len(left.source->text + left.end, right.begin - left.end, signs[expr->op][0])
            : NULL;

    if (!sign)
        return false;
    ccl_edits_replace(edits,
                      ccl_span_between(left.source, sign - left.source->text,
                                       sign - left.source->text + strlen(signs[expr->op][0])),
                      signs[expr->op][1]);
    return expr->op != CCL_OP_LOGICAL_OR ||
           (flip(expr->operands[0], edits) && flip(expr->operands[1], edits));
}

const char *ccl_guard_negation(struct ccl_plan *plan, const struct ccl_stmt *guard,
                               const struct ccl_edits *edits)
{
    struct ccl_edits *flipped = ccl_edits_copy(edits);

    if (flip(guard->expr, flipped))
        return ccl_edits_render(flipped, ccl_guard_condition(guard));
    return ccl_plan_printf(plan, "!%s",
                           ccl_plan_operand(plan, ccl_edits_render(edits, ccl_guard_condition(guard))));
}

bool ccl_builtin_replace(struct ccl_plan *plan, struct ccl_edits *edits, struct ccl_span span,
                         enum ccl_builtin builtin, unsigned axis, const char *text)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);
    const char *name = ccl_builtin_name(builtin, axis);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if (expr->kind != CCL_EXPR_BUILTIN || expr->builtin != builtin || expr->axis != axis ||
            (expr->span.source && !ccl_span_contains(span, expr->span)))
            continue;
        if (!ccl_span_is(expr->span, name))
            return ccl_plan_refuse(
                plan, "`%s` is read through a macro or a library; spell it out in the kernel", name);
        ccl_edits_replace(edits, expr->span, text);
    }
    return true;
}

void ccl_spine_predicate_exits(struct ccl_plan *plan, const struct ccl_spine *spine)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);
    unsigned end = ccl_span_of_statement(spine->target->span).end;

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        if (stmt->kind == CCL_STMT_RETURN && stmt->span.begin >= end)
            ccl_edits_replace(
                plan->edits,
                ccl_span_between(
                    stmt->span.source, stmt->span.begin,
                    ccl_span_find(ccl_span_between(stmt->span.source, stmt->span.end, plan->body->span.end),
                                  ";")
                        .end),
                "");
    }
    for (const struct ccl_vertebra *part = spine->before + spine->n_before; part-- > spine->before;) {
        struct ccl_span guard = part->stmt->span, whole = ccl_span_of_statement(guard);
        struct ccl_code code = ccl_code_new(plan, guard);

        end = part->kind == CCL_ENCLOSING_GUARD ? whole.end : end;
        if (part->kind != CCL_EXIT_GUARD)
            continue;
        ccl_code_line(&code, "if (%s)", ccl_guard_negation(plan, part->stmt, ccl_edits_new(plan->arena)));
        ccl_code_open(&code);
        ccl_code_append(
            &code,
            ccl_plan_comments(plan,
                              ccl_span_between(guard.source, ccl_guard_condition(part->stmt).end, whole.end)),
            guard);
        ccl_code_append(&code, ccl_edits_render(plan->edits, ccl_span_between(guard.source, whole.end, end)),
                        guard);
        ccl_code_close(&code);
        ccl_edits_replace(plan->edits, ccl_span_between(guard.source, guard.begin, end), code.text);
    }
}
