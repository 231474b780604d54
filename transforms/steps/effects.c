#include "transforms/steps/effects.h"
#include "transforms/steps/tokens.h"

const struct ccl_expr *ccl_expr_strip(const struct ccl_expr *expr)
{
    for (;;) {
        const struct ccl_expr *inner = expr->n_operands == 1 ? expr->operands[0] : NULL;

        if (inner && (expr->kind == CCL_EXPR_CAST || expr->kind == CCL_EXPR_TEMPORARY ||
                      (expr->kind == CCL_EXPR_LOAD && inner->kind == CCL_EXPR_TEMPORARY)))
            expr = inner;
        else
            return expr;
    }
}

const struct ccl_variable *ccl_expr_variable(const struct ccl_expr *expr)
{
    expr = ccl_expr_strip(expr);
    expr = expr->kind == CCL_EXPR_LOAD ? expr->operands[0] : expr;
    return expr->kind == CCL_EXPR_VARIABLE ? expr->variable : NULL;
}

static void collect(const struct ccl_expr *expr, void *data)
{
    g_ptr_array_add(data, (gpointer)expr);
}

GPtrArray *ccl_expr_parts(const struct ccl_expr *expr)
{
    GPtrArray *parts = g_ptr_array_new();

    ccl_expr_walk(expr, collect, parts);
    return parts;
}

GPtrArray *ccl_stmt_exprs(const struct ccl_stmt *stmt)
{
    GPtrArray *parts = g_ptr_array_new();

    ccl_stmt_walk(stmt, collect, parts);
    return parts;
}

static void collect_stmts(const struct ccl_stmt *stmt, GPtrArray *parts)
{
    if (!stmt)
        return;
    g_ptr_array_add(parts, (gpointer)stmt);
    collect_stmts(stmt->body, parts);
    collect_stmts(stmt->otherwise, parts);
    for (unsigned i = 0; i < stmt->n_children; i++)
        collect_stmts(stmt->children[i], parts);
}

GPtrArray *ccl_stmt_parts(const struct ccl_stmt *stmt)
{
    GPtrArray *parts = g_ptr_array_new();

    collect_stmts(stmt, parts);
    return parts;
}

bool ccl_stmt_is_braces(const struct ccl_stmt *stmt)
{
    return stmt->kind == CCL_STMT_BLOCK && stmt->span.source &&
           stmt->span.source->text[stmt->span.begin] == '{';
}

bool ccl_stmt_is_in_braces(const struct ccl_stmt *root, struct ccl_span span)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(root);

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_stmt *braces = parts->pdata[i];

        for (unsigned c = 0; ccl_stmt_is_braces(braces) && c < braces->n_children; c++)
            if (braces->children[c]->span.begin == span.begin)
                return true;
    }
    return false;
}

static bool may_leave(const struct ccl_stmt *stmt, bool keeps_breaks, bool keeps_continues)
{
    if (!stmt)
        return false;
    keeps_continues |= stmt->kind == CCL_STMT_LOOP;
    keeps_breaks |= stmt->kind == CCL_STMT_LOOP || stmt->kind == CCL_STMT_SWITCH;
    for (unsigned i = 0; i < stmt->n_children; i++)
        if (may_leave(stmt->children[i], keeps_breaks, keeps_continues))
            return true;
    return stmt->kind == CCL_STMT_RETURN || stmt->kind == CCL_STMT_GOTO ||
           (stmt->kind == CCL_STMT_BREAK && !keeps_breaks) ||
           (stmt->kind == CCL_STMT_CONTINUE && !keeps_continues) ||
           may_leave(stmt->body, keeps_breaks, keeps_continues) ||
           may_leave(stmt->otherwise, keeps_breaks, keeps_continues);
}

bool ccl_stmt_may_leave(const struct ccl_stmt *stmt)
{
    return may_leave(stmt, false, false);
}

unsigned ccl_stmt_count_uses(const struct ccl_stmt *stmt, const struct ccl_variable *variable)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);
    unsigned count = 0;

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        count += expr->kind == CCL_EXPR_VARIABLE && expr->variable == variable;
    }
    return count;
}

const struct ccl_expr *ccl_stmt_first_change(const struct ccl_stmt *stmt, const struct ccl_variable *variable)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        const struct ccl_expr *place =
            expr->kind == CCL_EXPR_ASSIGN || expr->kind == CCL_EXPR_ADDRESS ? expr->operands[0] : NULL;

        while (place && place->kind == CCL_EXPR_MEMBER)
            place = place->operands[0];
        if (place && place->kind == CCL_EXPR_VARIABLE && place->variable == variable)
            return expr;
    }
    return NULL;
}

const struct ccl_stmt *ccl_stmt_declaration(const struct ccl_stmt *stmt, const struct ccl_variable *variable)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(stmt);

    for (unsigned i = 0; i < parts->len; i++)
        if (((const struct ccl_stmt *)parts->pdata[i])->variable == variable)
            return parts->pdata[i];
    return NULL;
}

const struct ccl_stmt *ccl_fixed_declaration(const struct ccl_stmt *stmt, const struct ccl_variable *variable)
{
    const struct ccl_stmt *declaration = ccl_stmt_declaration(stmt, variable);

    return declaration && declaration->expr && !ccl_stmt_first_change(stmt, variable) ? declaration : NULL;
}

bool ccl_expr_owns_text(const struct ccl_stmt *root, const struct ccl_expr *expr)
{
    if (!expr->span.is_macro_use)
        return expr->span.source;
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(root);
    g_autoptr(GPtrArray) own = ccl_expr_parts(expr);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *other = exprs->pdata[i];
        bool is_wrapper = other->kind == CCL_EXPR_LOAD || other->kind == CCL_EXPR_CAST;

        if (!is_wrapper && ccl_span_contains(expr->span, other->span) && !g_ptr_array_find(own, other, NULL))
            return false;
    }
    return true;
}

struct search {
    unsigned kinds;
    GHashTable *seen;
    bool is_in_callee;
    const char *found;
    struct ccl_span root;
};

static void note(struct search *search, unsigned kind, bool is_present, const char *words)
{
    if (is_present && search->kinds & kind && !search->found)
        search->found = words;
}

static bool is_relaxed(const char *atomic)
{
    return g_str_has_prefix(atomic, "atomic") && g_ascii_isupper(atomic[strlen("atomic")]);
}

static void search_intrinsic(struct search *search, const struct ccl_expr *expr)
{
    enum ccl_intrinsic kind = expr->intrinsic;
    bool is_ordering = strstr(expr->name, "sync") || strstr(expr->name, "fence") ||
                       g_str_has_prefix(expr->name, "__pipeline");

    note(search, CCL_USES_BARRIER, kind == CCL_INTRINSIC_BARRIER, "a barrier");
    note(search, CCL_USES_STOP, kind == CCL_INTRINSIC_EXIT || g_str_has_prefix(expr->name, "__assert"),
         "an assertion or a trap, which may be what keeps a later load in bounds");
    note(search, CCL_USES_ATOMIC, kind == CCL_INTRINSIC_ATOMIC, "an atomic");
    /* Only atomicAdd and its kin are sure to be relaxed, and so to order no other access. */
    note(search, CCL_USES_WARP, kind == CCL_INTRINSIC_ATOMIC && !is_relaxed(expr->name),
         "an atomic that may order other accesses");
    note(search, CCL_USES_WARP, kind == CCL_INTRINSIC_SHUFFLE || kind == CCL_INTRINSIC_PER_WARP,
         "a shuffle or a vote");
    note(search, CCL_USES_WARP,
         kind == CCL_INTRINSIC_EXTERNAL || kind == CCL_INTRINSIC_PER_THREAD || kind == CCL_INTRINSIC_COPY,
         "code that we cannot see into");
    note(search, CCL_USES_WARP, kind == CCL_INTRINSIC_PURE && is_ordering,
         "a fence or a warp-wide synchronization");
}

static void search_stmt(struct search *search, const struct ccl_stmt *stmt);

static void search_expr(const struct ccl_expr *expr, void *data)
{
    struct search *search = data;
    bool was_in_callee = search->is_in_callee;
    bool is_default_argument =
        expr->span.source && search->root.source && !ccl_span_contains(search->root, expr->span);

    note(search, CCL_USES_INDEX_IN_CALLEE,
         expr->kind == CCL_EXPR_BUILTIN && (was_in_callee || is_default_argument),
         "a thread or block index inside a called function");
    note(search, CCL_USES_VOLATILE,
         expr->kind == CCL_EXPR_VARIABLE && ccl_span_find(expr->variable->span, "volatile").source,
         "a volatile variable");
    note(search, CCL_USES_VOLATILE, expr->is_volatile, "a volatile type, or `__ldcv`");
    if (expr->kind == CCL_EXPR_INTRINSIC)
        search_intrinsic(search, expr);
    if ((expr->kind != CCL_EXPR_CALL && expr->kind != CCL_EXPR_CONSTRUCT) ||
        !g_hash_table_add(search->seen, (gpointer)expr->function))
        return;
    note(search, CCL_USES_WARP, !expr->function->body, "a function whose body is not in view");
    search->is_in_callee = true;
    if (expr->function->body)
        search_stmt(search, expr->function->body);
    search->is_in_callee = was_in_callee;
}

static void search_stmt(struct search *search, const struct ccl_stmt *stmt)
{
    note(search, CCL_USES_VOLATILE, ccl_span_find(stmt->span, "volatile").source, "`volatile`");
    note(search, CCL_USES_WARP,
         ccl_span_find(stmt->span, "asm").source || ccl_span_find(stmt->span, "__asm__").source,
         "inline assembly");
    note(search, CCL_USES_JUMP, ccl_span_find(stmt->span, "goto").source, "a goto");
    ccl_stmt_walk(stmt, search_expr, search);
}

const char *ccl_stmt_uses(const struct ccl_stmt *stmt, unsigned kinds)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    struct search search = {kinds, seen, false, NULL, stmt->span};

    search_stmt(&search, stmt);
    return search.found;
}
