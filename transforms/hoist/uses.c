/* What is left of a region once its loads have been made beforehand. */
#include "transforms/hoist/moves.h"

/* "a[i] op= b" becomes "a[i] = loaded op b". */
static void edit_update(const struct ccl_region *region, struct ccl_edits *edits,
                        const struct ccl_expr *update, const char *loaded)
{
    static const char *const signs[] = {
        [CCL_OP_ADD] = "+",  [CCL_OP_SUB] = "-",  [CCL_OP_MUL] = "*", [CCL_OP_DIV] = "/", [CCL_OP_MOD] = "%",
        [CCL_OP_SHL] = "<<", [CCL_OP_SHR] = ">>", [CCL_OP_AND] = "&", [CCL_OP_OR] = "|",  [CCL_OP_XOR] = "^"};
    struct ccl_plan *plan = region->plan;
    struct ccl_span target = update->operands[0]->span, value = ccl_span_assigned(update->span, target.end);
    const char *right = value.source ? ccl_edits_render(edits, value) : "1";

    right = update->op <= CCL_OP_SUB ? ccl_plan_enclose(plan, right, "<>?&|^=,+-")
                                     : ccl_plan_operand(plan, right);
    ccl_edits_replace(edits, update->span,
                      ccl_plan_printf(plan, "%s = %s %s %s", ccl_edits_render(edits, target), loaded,
                                      signs[update->op], right));
}

/* Whether it is a "p++" that is the loop's only use of p, so that it can as well stand in the header. */
static bool is_lone_bump(const struct ccl_region *region, const struct ccl_expr *expr)
{
    return expr->kind == CCL_EXPR_ASSIGN && region->walk &&
           ccl_stmt_count_uses(region->walk->loop.stmt, ccl_expr_variable(expr->operands[0])) == 1;
}

/* A load that goes has to leave any other "p++" behind. */
static const char *keep_bumps(const struct ccl_region *region, const struct ccl_expr *place, const char *text)
{
    g_autoptr(GPtrArray) parts = ccl_expr_parts(place);

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_expr *part = parts->pdata[i];

        if (part->kind == CCL_EXPR_ASSIGN && !is_lone_bump(region, part))
            text = ccl_plan_printf(region->plan, "(%s, %s)", ccl_plan_text(region->plan, part->span), text);
    }
    return text;
}

static bool goes_with_load(const struct ccl_region *region, const struct ccl_expr *expr)
{
    g_autoptr(GList) moves = g_hash_table_get_values(region->moves);

    for (const GList *link = moves; link; link = link->next) {
        const struct ccl_move *move = link->data;

        if (move->name && move->site->user->kind != CCL_EXPR_ASSIGN &&
            ccl_span_contains(move->load->span, expr->span))
            return true;
    }
    return false;
}

const char *ccl_spell_steps(const struct ccl_region *region)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(region->stmt);
    const char *steps = region->walk->other_steps;

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if (is_lone_bump(region, expr) && goes_with_load(region, expr))
            steps = ccl_plan_printf(region->plan, "%s, %s", steps, ccl_plan_text(region->plan, expr->span));
    }
    return steps;
}

static void replace_loads(const struct ccl_region *region, const char *subscript, struct ccl_edits *edits,
                          GArray *gone)
{
    struct ccl_plan *plan = region->plan;

    for (unsigned i = 0; i < region->accesses->len; i++) { /* an update comes after the loads inside it */
        const struct ccl_access *access = region->accesses->pdata[i];
        const struct ccl_move *move = g_hash_table_lookup(region->moves, access->place);

        if (!move || !move->name || move->load != access)
            continue;
        const char *text = ccl_plan_printf(plan, "%s%s", move->name, subscript);

        if (move->site->user->kind == CCL_EXPR_ASSIGN) {
            edit_update(region, edits, move->site->user, text);
        } else {
            ccl_edits_replace(edits, access->span, keep_bumps(region, access->place, text));
            g_array_append_val(gone, access->span);
        }
    }
}

static bool is_in_any(const GArray *spans, struct ccl_span span)
{
    for (unsigned i = 0; i < spans->len; i++)
        if (ccl_span_contains(g_array_index(spans, struct ccl_span, i), span))
            return true;
    return false;
}

/* The tree misses a name that is folded away, and the text one that a macro brings. */
static bool is_still_used(const struct ccl_stmt *stmt, const struct ccl_variable *variable,
                          const GArray *gone)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if (expr->kind == CCL_EXPR_VARIABLE && expr->variable == variable && !is_in_any(gone, expr->span))
            return true;
    }
    for (struct ccl_tokens tokens = {.rest = stmt->span}; ccl_tokens_next(&tokens);)
        if (ccl_span_is(tokens.token, variable->name) && !ccl_span_contains(variable->span, tokens.token) &&
            tokens.token.begin > variable->span.begin && !is_in_any(gone, tokens.token))
            return true;
    return false;
}

/* The variable of a declaration that has one, and whose value an early load needs; else NULL. */
static const struct ccl_variable *needed_by_loads(const struct ccl_region *region,
                                                  const struct ccl_stmt *stmt)
{
    const struct ccl_variable *variable =
        stmt->kind == CCL_STMT_BLOCK && stmt->n_children == 1 && !ccl_stmt_is_braces(stmt)
            ? stmt->children[0]->variable
            : NULL;
    g_autoptr(GList) moves = g_hash_table_get_values(region->moves);

    for (const GList *link = moves; variable && link; link = link->next) {
        const struct ccl_move *move = link->data;

        for (const struct ccl_item *item = move->name ? move->needs.definitions : NULL; item;
             item = item->next)
            if (((const struct ccl_definition *)item->data)->variable == variable)
                return variable;
    }
    return NULL;
}

static bool has_assignment(const struct ccl_stmt *stmt)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);

    for (unsigned i = 0; i < exprs->len; i++)
        if (((const struct ccl_expr *)exprs->pdata[i])->kind == CCL_EXPR_ASSIGN)
            return true;
    return false;
}

static void drop(struct ccl_span statement, struct ccl_edits *edits, GArray *gone)
{
    statement.end += statement.source->text[statement.end] == ';';
    statement.end += strspn(statement.source->text + statement.end, " \t\r\n");
    ccl_edits_replace(edits, statement, "");
    g_array_append_val(gone, statement);
}

/* For "int v; ... v = value;", the second statement, if it can be taken out; else NULL. */
static const struct ccl_stmt *late_definition(const struct ccl_region *region, const GPtrArray *stmts,
                                              const struct ccl_variable *variable)
{
    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *stmt = stmts->pdata[i];

        if (stmt->kind == CCL_STMT_EXPR && stmt->expr == ccl_stmt_first_change(stmt, variable) &&
            ccl_stmt_is_in_braces(region->plan->body, stmt->span) &&
            !has_assignment(&(struct ccl_stmt){.expr = stmt->expr->operands[1]}))
            return stmt;
    }
    return NULL;
}

static void drop_declarations(const struct ccl_region *region, struct ccl_edits *edits, GArray *gone)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(region->stmt);

    for (unsigned i = stmts->len; i-- > 0;) {
        const struct ccl_stmt *stmt = stmts->pdata[i];
        const struct ccl_variable *variable = needed_by_loads(region, stmt);

        if (!variable || stmt->span.is_macro_use || has_assignment(stmt))
            continue;
        const struct ccl_stmt *late = late_definition(region, stmts, variable);
        g_autoptr(GArray) others = g_array_copy(gone);

        if (late)
            g_array_append_val(others, late->span);
        if (is_still_used(region->walk ? region->stmt : region->plan->body, variable, others))
            continue;
        drop(stmt->span, edits, gone);
        if (late)
            drop(late->span, edits, gone);
    }
}

bool ccl_spell_uses(const struct ccl_region *region, const char *subscript, struct ccl_edits *edits)
{
    g_autoptr(GArray) gone = g_array_new(FALSE, FALSE, sizeof(struct ccl_span));
    const struct ccl_walk *walk = region->walk;

    replace_loads(region, subscript, edits, gone);
    drop_declarations(region, edits, gone);
    if (walk && walk->last_stmt) {
        struct ccl_span step = walk->last_stmt->span;

        step.end = step.end + strspn(step.source->text + step.end, " \t;");
        ccl_edits_replace(edits, step, "");
        g_array_append_val(gone, step);
    }
    return walk && is_still_used(region->stmt, walk->step.variable, gone);
}

void ccl_spell_print(const struct ccl_region *region, const struct ccl_edits *edits, struct ccl_code *code)
{
    struct ccl_span span = region->stmt->span;

    if (!region->walk)
        span = ccl_span_of_statement(span);
    else if (ccl_stmt_is_braces(region->stmt))
        span = ccl_span_between(span.source, span.begin + 1, span.end - 1);
    else
        span = region->walk->loop.tail;
    ccl_code_line(code, "%s", "");
    ccl_code_append(code, g_strstrip((char *)ccl_edits_render(edits, span)),
                    region->walk && ccl_stmt_is_braces(region->stmt) ? region->stmt->children[0]->span
                                                                     : region->stmt->span);
}
