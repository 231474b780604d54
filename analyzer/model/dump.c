/* The model as text: statements indented, expressions as (head operands...). */
#include <inttypes.h>
#include "analyzer/model/tree.h"

static const char *const operator_names[] = {
    "",
    "+",
    "-",
    "*",
    "/",
    "%",
    "<<",
    ">>",
    "&",
    "|",
    "^",
    "min",
    "max",
    "<",
    "<=",
    ">",
    ">=",
    "==",
    "!=",
    "&&",
    "||",
    ",",
    "library-operator",
    "negate",
    "~",
    "!",
    "abs",
    "ceil",
    "floor",
};
G_STATIC_ASSERT(G_N_ELEMENTS(operator_names) == CCL_OP_FLOOR + 1);

static void dump_stmt(const struct ccl_stmt *stmt, int depth, GString *out);

static char *head_of(const struct ccl_expr *expr)
{
    static const char *const plain[CCL_EXPR_STATEMENTS + 1] = {
        [CCL_EXPR_DEREF] = "at",
        [CCL_EXPR_TEMPORARY] = "temporary",
        [CCL_EXPR_LOAD] = "load",
        [CCL_EXPR_ADDRESS] = "address",
        [CCL_EXPR_CONDITIONAL] = "?:",
        [CCL_EXPR_LAUNCH] = "launch",
        [CCL_EXPR_STATEMENTS] = "statements",
    };

    switch (expr->kind) {
    case CCL_EXPR_VARIABLE:
        return g_strdup(expr->variable->name);
    case CCL_EXPR_MEMBER:
        return g_strdup_printf("member+%" PRId64, expr->offset_bytes);
    case CCL_EXPR_INT:
        return g_strdup_printf("%" PRId64, expr->integer);
    case CCL_EXPR_REAL:
        return g_strdup_printf("%#g", expr->real);
    case CCL_EXPR_BUILTIN:
        return g_strdup(ccl_builtin_name(expr->builtin, expr->axis));
    case CCL_EXPR_FUNCTION:
    case CCL_EXPR_CALL:
    case CCL_EXPR_CONSTRUCT:
        return g_strdup(expr->function->display_name);
    case CCL_EXPR_ASSIGN:
        return g_strdup_printf("%s%s=", expr->is_postfix ? "post" : "", operator_names[expr->op]);
    case CCL_EXPR_UNARY:
    case CCL_EXPR_BINARY:
        return g_strdup(operator_names[expr->op]);
    case CCL_EXPR_CAST:
    case CCL_EXPR_AGGREGATE:
        return g_strdup_printf("[%s]", expr->type->name);
    case CCL_EXPR_INTRINSIC:
        return g_strconcat("@", expr->name, NULL);
    default:
        return g_strdup(plain[expr->kind]);
    }
}

static void dump_expr(const struct ccl_expr *expr, int depth, GString *out)
{
    if (!expr)
        return;
    g_autofree char *head = head_of(expr);

    g_string_append_printf(out, " %s%s", expr->n_operands ? "(" : "", head);
    if (expr->kind == CCL_EXPR_STATEMENTS)
        dump_stmt(expr->body, depth + 1, out);
    for (unsigned i = 0; i < expr->n_operands; i++)
        dump_expr(expr->operands[i], depth, out);
    if (expr->n_operands)
        g_string_append_c(out, ')');
}

static void dump_stmt(const struct ccl_stmt *stmt, int depth, GString *out)
{
    static const char *const names[] = {"block", "declare", "do",       "if",     "loop", "switch",
                                        "case",  "break",   "continue", "return", "goto", "label"};

    if (!stmt)
        return;
    g_string_append_printf(out, "\n%*s%s", 2 * depth, "",
                           stmt->runs_body_first ? "repeat" : names[stmt->kind]);
    if (stmt->variable)
        g_string_append_printf(out, " %s: %s", stmt->variable->name, stmt->variable->type->name);
    if (stmt->label)
        g_string_append_printf(out, " %s", stmt->label);
    dump_expr(stmt->expr, depth, out);
    if (stmt->step)
        dump_expr(stmt->step, depth, g_string_append(out, " step"));
    dump_stmt(stmt->body, depth + 1, out);
    if (stmt->otherwise) {
        g_string_append_printf(out, "\n%*selse", 2 * depth, "");
        dump_stmt(stmt->otherwise, depth + 1, out);
    }
    for (unsigned i = 0; i < stmt->n_children; i++)
        dump_stmt(stmt->children[i], depth + 1, out);
}

void ccl_program_dump(const struct ccl_program *program, GString *out)
{
    for (unsigned i = 0; i < program->functions->len; i++) {
        const struct ccl_function *function = program->functions->pdata[i];

        g_string_append_printf(out, "%s %s(", function->is_kernel ? "kernel" : "function",
                               function->display_name);
        for (unsigned p = 0; p < function->n_parameters; p++)
            g_string_append_printf(out, "%s%s: %s", p ? ", " : "", function->parameters[p]->name,
                                   function->parameters[p]->type->name);
        g_string_append_c(out, ')');
        if (function->error)
            g_string_append_printf(out, " error: %s", function->error);
        dump_stmt(function->body, 1, out);
        g_string_append_c(out, '\n');
    }
}
