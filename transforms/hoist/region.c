#include "transforms/hoist/region.h"
#include "transforms/steps/builds.h"

bool ccl_guard_encloses(const struct ccl_guard *outer, const struct ccl_guard *inner)
{
    while (inner && inner != outer)
        inner = inner->outer;
    return inner == outer;
}

static const struct ccl_guard *guarded(struct ccl_region *region, struct ccl_guard guard, bool is_negated)
{
    guard.is_negated = is_negated;
    return ccl_arena_copy(region->plan->arena, &guard, sizeof guard);
}

/* The text before the operator of "a ? b : c", "a && b" or "a || b"; no source if a macro hides it. */
static struct ccl_span left_of_choice(const struct ccl_expr *expr)
{
    struct ccl_span left = expr->operands[0]->span;
    unsigned end = left.end;

    for (struct ccl_tokens tokens = {.rest = ccl_span_between(left.source, left.end, expr->span.end)};
         left.source && left.end < expr->span.end && !expr->span.is_macro_use && ccl_tokens_next(&tokens);
         end = tokens.token.end)
        if (!ccl_span_is(tokens.token, ")"))
            return ccl_span_between(strchr("?&|", left.source->text[tokens.token.begin]) ? left.source : NULL,
                                    expr->span.begin, end);
    return (struct ccl_span){0};
}

static void read_expr(struct ccl_region *region, const struct ccl_expr *expr, const struct ccl_guard *guard,
                      bool is_statement)
{
    bool is_or = expr->kind == CCL_EXPR_BINARY && expr->op == CCL_OP_LOGICAL_OR;
    bool is_choice = expr->kind == CCL_EXPR_CONDITIONAL || is_or ||
                     (expr->kind == CCL_EXPR_BINARY && expr->op == CCL_OP_LOGICAL_AND);
    struct ccl_guard choice = {guard, is_choice ? expr->operands[0] : NULL,
                               is_choice ? left_of_choice(expr) : (struct ccl_span){0}, false};

    if (expr->kind == CCL_EXPR_LOAD || expr->kind == CCL_EXPR_ASSIGN ||
        (expr->kind == CCL_EXPR_INTRINSIC && expr->intrinsic == CCL_INTRINSIC_ATOMIC))
        g_hash_table_insert(region->sites, (gpointer)expr->operands[0],
                            ccl_arena_copy(region->plan->arena, &(struct ccl_site){guard, expr, is_statement},
                                           sizeof(struct ccl_site)));
    for (unsigned i = 0; expr->kind != CCL_EXPR_STATEMENTS && i < expr->n_operands; i++)
        if (!is_choice || !i)
            read_expr(region, expr->operands[i], guard, false);
        else if (choice.span.source)
            read_expr(region, expr->operands[i], guarded(region, choice, is_or || i == 2), false);
}

static const struct ccl_stmt *scope_of(const struct ccl_region *region)
{
    return region->walk ? region->walk->loop.stmt : region->stmt;
}

static void define(struct ccl_region *region, struct ccl_definition definition, unsigned n_assignments)
{
    const struct ccl_variable *variable = definition.variable;
    const struct ccl_expr *last = NULL;

    if (definition.span.source && variable->space == CCL_SPACE_LOCAL && !variable->type->is_reference &&
        variable->type->kind != CCL_TYPE_ARRAY && !ccl_plan_takes_address(region->plan, variable) &&
        ccl_stmt_count_changes(scope_of(region), variable, &last) == n_assignments)
        g_hash_table_insert(region->definitions, (gpointer)variable,
                            ccl_arena_copy(region->plan->arena, &definition, sizeof definition));
}

static void read_simple(struct ccl_region *region, const struct ccl_stmt *stmt, const struct ccl_guard *guard)
{
    const struct ccl_expr *expr = stmt->expr;
    struct ccl_span name =
        stmt->variable ? ccl_span_find(stmt->span, stmt->variable->name) : (struct ccl_span){0};
    struct ccl_tokens after = {.rest = ccl_span_between(name.source, name.end, stmt->span.end)};

    read_expr(region, expr, guard, stmt->kind == CCL_STMT_EXPR);
    if (name.source && ccl_tokens_next(&after) && ccl_span_is(after.token, "="))
        define(region,
               (struct ccl_definition){stmt->variable, expr, ccl_span_assigned(stmt->span, name.end), guard},
               0);
    else if (!stmt->variable && expr->kind == CCL_EXPR_ASSIGN && expr->op == CCL_OP_NONE &&
             expr->operands[0]->kind == CCL_EXPR_VARIABLE)
        define(region,
               (struct ccl_definition){expr->operands[0]->variable, expr->operands[1],
                                       ccl_span_assigned(expr->span, expr->span.begin), guard},
               1);
}

/* What stands in the parentheses of an `if`; no source unless that is one plain condition. */
static struct ccl_span condition_of(const struct ccl_stmt *stmt)
{
    struct ccl_tokens tokens = {.rest = stmt->span};
    struct ccl_span inside = {0};

    if (stmt->span.is_macro_use || !ccl_tokens_next(&tokens) || !ccl_span_is(tokens.token, "if") ||
        !ccl_tokens_next(&tokens) || !ccl_span_is(tokens.token, "("))
        return inside;
    for (int depth = 1; ccl_tokens_next(&tokens) && !ccl_span_is(tokens.token, ";");) {
        depth += ccl_span_is(tokens.token, "(") - ccl_span_is(tokens.token, ")");
        if (!depth)
            return inside;
        inside = ccl_span_between(stmt->span.source, inside.source ? inside.begin : tokens.token.begin,
                                  tokens.token.end);
    }
    return (struct ccl_span){0};
}

static bool is_skip(const struct ccl_stmt *stmt)
{
    const struct ccl_stmt *last = stmt->kind == CCL_STMT_IF && !stmt->otherwise ? stmt->body : NULL;

    while (last && last->kind == CCL_STMT_BLOCK && last->n_children)
        last = last->children[last->n_children - 1];
    return last && last->kind == CCL_STMT_CONTINUE && condition_of(stmt).source;
}

static void read_stmt(struct ccl_region *region, const struct ccl_stmt *stmt, const struct ccl_guard *guard);

static void read_block(struct ccl_region *region, const struct ccl_stmt *block, const struct ccl_guard *guard)
{
    for (unsigned i = 0; i < block->n_children; i++) {
        const struct ccl_stmt *stmt = block->children[i];

        read_stmt(region, stmt, guard);
        if (is_skip(stmt))
            guard = guarded(region, (struct ccl_guard){guard, stmt->expr, condition_of(stmt), false}, true);
        else if (ccl_stmt_may_leave(stmt))
            return;
    }
}

static void read_stmt(struct ccl_region *region, const struct ccl_stmt *stmt, const struct ccl_guard *guard)
{
    if (!stmt)
        return;
    if (stmt->kind == CCL_STMT_BLOCK)
        read_block(region, stmt, guard);
    if ((stmt->kind == CCL_STMT_DECLARE || stmt->kind == CCL_STMT_EXPR) && stmt->expr)
        read_simple(region, stmt, guard);
    if (stmt->kind != CCL_STMT_IF || !condition_of(stmt).source)
        return;
    struct ccl_guard choice = {guard, stmt->expr, condition_of(stmt), false};

    read_expr(region, stmt->expr, guard, false);
    read_stmt(region, stmt->body, guarded(region, choice, false));
    read_stmt(region, stmt->otherwise, guarded(region, choice, true));
}

const struct ccl_variable *ccl_region_declared(const struct ccl_region *region, struct ccl_span name)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(region->stmt);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_variable *variable = ((const struct ccl_stmt *)stmts->pdata[i])->variable;

        if (variable && ccl_span_is(name, variable->name))
            return variable;
    }
    return NULL;
}

/* Text that moves to the top has to mean there what it meant in its own scope. */
static bool has_plain_names(const struct ccl_region *region)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(scope_of(region));
    g_autoptr(GHashTable) by_name = g_hash_table_new(g_str_hash, g_str_equal);
    struct ccl_span span = region->stmt->span;

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];
        const struct ccl_variable *variable = expr->kind == CCL_EXPR_VARIABLE ? expr->variable : NULL,
                                  *other = variable ? g_hash_table_lookup(by_name, variable->name) : NULL;

        if (other && other != variable)
            return ccl_plan_refuse(region->plan, "`%s` names two variables in the code from line %u",
                                   variable->name, ccl_span_position(span).line);
        if (variable)
            g_hash_table_insert(by_name, (gpointer)variable->name, (gpointer)variable);
    }
    for (const char *const *word =
             (const char *const[]){"typedef", "using", "enum", "struct", "static", "__shared__", NULL};
         *word; word++)
        if (ccl_span_find(span, *word).source)
            return ccl_plan_refuse(region->plan, "the code from line %u has a `%s` of its own",
                                   ccl_span_position(span).line, *word);
    return true;
}

bool ccl_region_read(struct ccl_plan *plan, const struct ccl_stmt *stmt, const struct ccl_walk *walk,
                     struct ccl_region *region)
{
    *region = (struct ccl_region){plan,
                                  stmt,
                                  walk,
                                  ccl_plan_accesses(plan, walk ? walk->loop.stmt->span : stmt->span),
                                  g_hash_table_new(NULL, NULL),
                                  g_hash_table_new(NULL, NULL),
                                  g_hash_table_new(NULL, NULL)};
    for (unsigned i = region->accesses->len; walk && i-- > 0;)
        if (ccl_loop_around(plan, region->accesses->pdata[i]) != walk->loop.stmt) /* in the header's start */
            g_ptr_array_remove_index(region->accesses, i);
    if (walk)
        read_expr(region, walk->bound, NULL, false);
    read_stmt(region, stmt, NULL);
    return ccl_plan_forbid(plan, scope_of(region),
                           CCL_USES_BARRIER | CCL_USES_WARP | CCL_USES_VOLATILE | CCL_USES_JUMP |
                               CCL_USES_STOP) &&
           ccl_plan_forbid_switches(plan, scope_of(region)) && has_plain_names(region);
}

void ccl_region_clear(struct ccl_region *region)
{
    g_ptr_array_unref(region->accesses);
    g_hash_table_unref(region->sites);
    g_hash_table_unref(region->definitions);
    g_hash_table_unref(region->moves);
}

const struct ccl_access *ccl_region_load(const struct ccl_region *region, const struct ccl_expr *place)
{
    for (unsigned i = 0; i < region->accesses->len; i++) {
        const struct ccl_access *access = region->accesses->pdata[i];

        if (access->place == place && access->op == CCL_LOAD && !access->call)
            return access;
    }
    return NULL;
}

bool ccl_region_keeps(const struct ccl_region *region, const struct ccl_variable *variable)
{
    if (ccl_stmt_declaration(region->stmt, variable))
        return false;
    return variable->space != CCL_SPACE_LOCAL || /* reading it is an access, which is judged as one */
           (!ccl_stmt_first_change(scope_of(region), variable) &&
            !ccl_plan_takes_address(region->plan, variable));
}
