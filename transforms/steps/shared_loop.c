/* Loops that all the threads of a block run alike, whatever their stride. */
#include "transforms/steps/loop.h"

bool ccl_plan_is_uniform(const struct ccl_plan *plan, const struct ccl_expr *expr,
                         const struct ccl_variable *index)
{
    g_autoptr(GPtrArray) parts = ccl_expr_parts(expr);
    bool holds = ccl_plan_is_pure(plan, expr, NULL);

    for (unsigned i = 0; holds && i < parts->len; i++) {
        const struct ccl_expr *part = parts->pdata[i];
        const struct ccl_variable *variable =
            part->kind == CCL_EXPR_VARIABLE && part->variable != index ? part->variable : NULL;
        const struct ccl_stmt *declaration = variable ? ccl_stmt_declaration(plan->body, variable) : NULL;

        holds = !(part->kind == CCL_EXPR_BUILTIN && part->builtin == CCL_THREAD_INDEX) &&
                !(variable && ccl_stmt_first_change(plan->body, variable)) &&
                (!declaration || (declaration->expr && !ccl_span_contains(declaration->span, part->span) &&
                                  ccl_plan_is_uniform(plan, declaration->expr, index)));
    }
    return holds;
}

bool ccl_loop_read_shared(struct ccl_plan *plan, const struct ccl_stmt *stmt, struct ccl_loop *loop)
{
    const struct ccl_expr *step = stmt->step;
    const struct ccl_variable *index =
        step && step->kind == CCL_EXPR_ASSIGN ? ccl_expr_variable(step->operands[0]) : NULL;
    const struct ccl_stmt *declaration = index ? ccl_stmt_declaration(plan->body, index) : NULL;

    if (!ccl_loop_read_header(plan, stmt, loop))
        return false;
    loop->index = index;
    loop->first = declaration ? declaration->expr : NULL;
    return (loop->first && stmt->expr && ccl_span_contains(loop->start, declaration->span) &&
            !ccl_span_find(loop->start, ",").source && !ccl_stmt_first_change(stmt->body, index) &&
            !ccl_stmt_may_leave(stmt->body) && ccl_plan_is_uniform(plan, loop->first, NULL) &&
            ccl_plan_is_uniform(plan, stmt->expr, index) &&
            ccl_plan_is_uniform(plan, step->operands[1], index)) ||
           ccl_plan_refuse(
               plan, "the threads of a block may not all take the same steps through the loop on line %u",
               ccl_span_position(stmt->span).line);
}

/* A positive constant's text, if it means the same anywhere in the kernel; else NULL. */
static const char *spell_constant(struct ccl_plan *plan, const struct ccl_expr *expr)
{
    if (expr->kind != CCL_EXPR_INT || expr->integer <= 0 || !ccl_expr_owns_text(plan->body, expr))
        return NULL;
    for (struct ccl_tokens tokens = {.rest = expr->span}; ccl_tokens_next(&tokens);)
        if (ccl_plan_declares(plan, ccl_plan_text(plan, tokens.token)))
            return NULL;
    return ccl_plan_operand(plan, ccl_plan_text(plan, expr->span));
}

bool ccl_loop_count_trips(struct ccl_plan *plan, const struct ccl_loop *loop, struct ccl_trips *trips)
{
    const struct ccl_expr *test = loop->stmt->expr, *step = loop->stmt->step;

    if (!ccl_span_is(loop->first->span, "0") || test->kind != CCL_EXPR_BINARY || test->op != CCL_OP_LT ||
        test->operands[0]->kind != CCL_EXPR_LOAD || ccl_expr_variable(test->operands[0]) != loop->index ||
        step->op != CCL_OP_ADD)
        return false;
    const char *bound = spell_constant(plan, test->operands[1]), *name = loop->index->name;
    const char *stride =
        ccl_span_find(loop->step, "=").source ? spell_constant(plan, step->operands[1]) : "1";

    if (!bound || !stride)
        return false;
    *trips =
        (struct ccl_trips){(test->operands[1]->integer - 1) / step->operands[1]->integer + 1, bound, name};
    if (!g_str_equal(stride, "1")) {
        trips->count_text = g_ascii_isdigit(*bound) && g_ascii_isdigit(*stride)
                                ? ccl_plan_printf(plan, "%d", (int)trips->count)
                                : ccl_plan_printf(plan, "(%s + %s - 1) / %s", bound, stride, stride);
        trips->number_text = ccl_plan_printf(plan, "%s / %s", name, stride);
    }
    return true;
}

const char *ccl_loop_header(struct ccl_plan *plan, const struct ccl_loop *loop)
{
    return ccl_plan_text(plan, ccl_span_between(loop->span.source, loop->span.begin, loop->tail.begin));
}

void ccl_loop_print_body(const struct ccl_loop *loop, struct ccl_code *code)
{
    struct ccl_span body = loop->stmt->body->span, inside = loop->tail;

    if (ccl_stmt_is_braces(loop->stmt->body))
        inside = ccl_span_between(body.source, body.begin + 1, body.end - 1);
    while (g_ascii_isspace(inside.source->text[inside.begin]))
        inside.begin++;
    ccl_code_line(code, "%s", "");
    ccl_code_append(code, g_strchomp((char *)ccl_edits_render(code->plan->edits, inside)),
                    ccl_stmt_is_braces(loop->stmt->body) ? loop->stmt->body->children[0]->span : body);
}
