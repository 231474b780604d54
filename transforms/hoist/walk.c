#include "transforms/hoist/walk.h"

static const char *stripped_text(struct ccl_plan *plan, const struct ccl_source *source, unsigned begin,
                                 unsigned end)
{
    struct ccl_span all = {0};

    for (struct ccl_tokens tokens = {.rest = ccl_span_between(source, begin, MAX(begin, end))};
         ccl_tokens_next(&tokens);)
        all = ccl_span_between(source, all.source ? all.begin : tokens.token.begin, tokens.token.end);
    return all.source ? ccl_plan_text(plan, all) : "";
}

struct ccl_span ccl_span_assigned(struct ccl_span span, unsigned target_end)
{
    struct ccl_span value = {0};
    bool is_past_sign = false;

    for (struct ccl_tokens tokens = {.rest =
                                         ccl_span_between(span.source, MIN(target_end, span.end), span.end)};
         span.source && !span.is_macro_use && ccl_tokens_next(&tokens);) {
        if (is_past_sign && !ccl_span_is(tokens.token, ";"))
            value = ccl_span_between(span.source, value.source ? value.begin : tokens.token.begin,
                                     tokens.token.end);
        is_past_sign |= span.source->text[tokens.token.end - 1] == '=';
    }
    return value;
}

/* In "int a, b" only the text of the first has the type. */
static const struct ccl_variable *first_declared_with(const struct ccl_plan *plan,
                                                      const struct ccl_variable *variable)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_stmt *group = stmts->pdata[i];
        const struct ccl_variable *first = group->n_children ? group->children[0]->variable : NULL;

        for (unsigned c = 1;
             first && first->type == variable->type && !ccl_stmt_is_braces(group) && c < group->n_children;
             c++)
            if (group->children[c]->variable == variable)
                return first;
    }
    return variable;
}

const char *ccl_plan_type_words(struct ccl_plan *plan, const struct ccl_variable *variable)
{
    variable = first_declared_with(plan, variable);
    struct ccl_tokens tokens = {.rest = variable->span};
    const char *words = NULL;

    if (!variable->span.source || variable->span.is_macro_use || variable->type->kind == CCL_TYPE_POINTER)
        return NULL;
    while (ccl_tokens_next(&tokens) && (ccl_span_is_word(tokens.token) || ccl_span_is(tokens.token, ":"))) {
        const char *word = tokens.previous.source ? ccl_plan_text(plan, tokens.previous) : "const";

        if (!g_strv_contains((const char *const[]){"const", "constexpr", "register", NULL}, word))
            words = ccl_plan_printf(plan, "%s%s%s", words ? words : "",
                                    !words || *word == ':' || g_str_has_suffix(words, ":") ? "" : " ", word);
    }
    bool is_plain = !tokens.token.source || ccl_span_is_word(tokens.token) ||
                    strchr("=,;", variable->span.source->text[tokens.token.begin]);

    return words && is_plain && !g_str_equal(words, "auto") ? words : NULL;
}

static const struct ccl_variable *changed_by(const struct ccl_expr *expr)
{
    const struct ccl_expr *place =
        expr->kind == CCL_EXPR_ASSIGN || expr->kind == CCL_EXPR_ADDRESS ? expr->operands[0] : NULL;

    while (place && place->kind == CCL_EXPR_MEMBER)
        place = place->operands[0];
    return place && place->kind == CCL_EXPR_VARIABLE ? place->variable : NULL;
}

unsigned ccl_stmt_count_changes(const struct ccl_stmt *stmt, const struct ccl_variable *variable,
                                const struct ccl_expr **last)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);
    unsigned count = 0;

    for (unsigned i = 0; i < exprs->len; i++)
        if (changed_by(exprs->pdata[i]) == variable) {
            *last = exprs->pdata[i];
            count++;
        }
    return count;
}

/* The tree reads "c ? a : b" through the addresses of two variables, which go no further. */
static int count_arms_read(const struct ccl_expr *expr, const struct ccl_variable *variable)
{
    const struct ccl_expr *place = expr->kind == CCL_EXPR_LOAD ? expr->operands[0] : NULL,
                          *choice = place && place->kind == CCL_EXPR_DEREF ? place->operands[0] : NULL;
    int count = 0;

    for (int i = 1; choice && choice->kind == CCL_EXPR_CONDITIONAL && i < 3; i++)
        count += choice->operands[i]->kind == CCL_EXPR_ADDRESS && changed_by(choice->operands[i]) == variable;
    return count;
}

bool ccl_plan_takes_address(const struct ccl_plan *plan, const struct ccl_variable *variable)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(plan->body);
    int count = 0;

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        count += (expr->kind == CCL_EXPR_ADDRESS && changed_by(expr) == variable) -
                 count_arms_read(expr, variable);
    }
    return count;
}

/* Whether no variable of "expr" changes in the loop. */
static bool is_fixed(const struct ccl_plan *plan, const struct ccl_loop *loop, const struct ccl_expr *expr)
{
    g_autoptr(GPtrArray) parts = ccl_expr_parts(expr);

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_expr *part = parts->pdata[i];

        if (part->kind == CCL_EXPR_VARIABLE &&
            (ccl_stmt_first_change(loop->stmt, part->variable) ||
             ccl_stmt_declaration(loop->stmt, part->variable) ||
             ccl_plan_takes_address(plan, part->variable) || part->variable->type->is_reference))
            return false;
        if (part->kind == CCL_EXPR_DEREF)
            return false;
    }
    return ccl_plan_is_pure(plan, expr, NULL);
}

/* The amount in "v = v + amount". */
static bool read_long_form(struct ccl_plan *plan, struct ccl_span value, struct ccl_bump *bump)
{
    const struct ccl_expr *sum = ccl_expr_strip(bump->amount);
    struct ccl_tokens tokens = {.rest = value};

    if (sum->kind != CCL_EXPR_BINARY || (sum->op != CCL_OP_ADD && sum->op != CCL_OP_SUB) ||
        ccl_expr_variable(sum->operands[0]) != bump->variable || !value.source || !ccl_tokens_next(&tokens) ||
        !ccl_span_is(tokens.token, bump->variable->name) || !ccl_tokens_next(&tokens))
        return false;
    bump->amount = sum->operands[1];
    bump->is_down = sum->op == CCL_OP_SUB;
    bump->text = stripped_text(plan, value.source, tokens.token.end, value.end);
    return true;
}

static bool read_bump(struct ccl_plan *plan, const struct ccl_loop *loop, const struct ccl_expr *expr,
                      struct ccl_bump *bump)
{
    if (expr->kind != CCL_EXPR_ASSIGN || expr->operands[0]->kind != CCL_EXPR_VARIABLE ||
        expr->span.is_macro_use)
        return false;
    struct ccl_span value = ccl_span_assigned(expr->span, expr->span.begin);
    const struct ccl_type *type = expr->operands[0]->type;
    const struct ccl_expr *last = NULL;

    *bump = (struct ccl_bump){expr->operands[0]->variable, expr, expr->operands[1],
                              value.source ? ccl_plan_text(plan, value) : "1", expr->op == CCL_OP_SUB};
    return (expr->op == CCL_OP_NONE ? read_long_form(plan, value, bump)
                                    : expr->op == CCL_OP_ADD || bump->is_down) &&
           (type->kind == CCL_TYPE_POINTER || (type->kind == CCL_TYPE_INT && type->size_bytes >= 4)) &&
           bump->variable->space == CCL_SPACE_LOCAL && bump->amount->type->kind == CCL_TYPE_INT &&
           is_fixed(plan, loop, bump->amount) &&
           ccl_stmt_count_changes(loop->stmt, bump->variable, &last) == 1 &&
           !ccl_stmt_declaration(loop->stmt, bump->variable) && !ccl_plan_takes_address(plan, bump->variable);
}

static bool has_choice(const struct ccl_stmt *stmt)
{
    g_autoptr(GPtrArray) exprs = ccl_stmt_exprs(stmt);

    for (unsigned i = 0; i < exprs->len; i++) {
        const struct ccl_expr *expr = exprs->pdata[i];

        if (expr->kind == CCL_EXPR_CONDITIONAL || expr->kind == CCL_EXPR_STATEMENTS ||
            (expr->kind == CCL_EXPR_BINARY &&
             (expr->op == CCL_OP_LOGICAL_AND || expr->op == CCL_OP_LOGICAL_OR)))
            return true;
    }
    return false;
}

/* Whether every iteration evaluates the one change of a variable that is below "stmt". */
static bool is_sure_to_change(const struct ccl_stmt *stmt, const struct ccl_variable *variable)
{
    for (unsigned i = 0; stmt->kind == CCL_STMT_BLOCK && i < stmt->n_children; i++) {
        if (ccl_stmt_first_change(stmt->children[i], variable))
            return is_sure_to_change(stmt->children[i], variable);
        if (ccl_stmt_may_leave(stmt->children[i]))
            return false;
    }
    return (stmt->kind == CCL_STMT_EXPR || stmt->kind == CCL_STMT_DECLARE) && !has_choice(stmt) &&
           ccl_stmt_count_uses(stmt, variable) ==
               1U + (ccl_stmt_first_change(stmt, variable)->op == CCL_OP_NONE);
}

bool ccl_walk_find_bump(struct ccl_plan *plan, const struct ccl_walk *walk,
                        const struct ccl_variable *variable, struct ccl_bump *bump)
{
    const struct ccl_expr *change = ccl_stmt_first_change(walk->loop.stmt, variable);

    return change && read_bump(plan, &walk->loop, change, bump) &&
           (ccl_span_contains(walk->loop.step, change->span) ||
            is_sure_to_change(walk->loop.stmt->body, variable));
}

/* The sides are cut from the text, as the tree does not show their parentheses and casts. */
static bool read_test(struct ccl_plan *plan, struct ccl_walk *walk)
{
    static const char *const signs[] = {"<", "<=", ">", ">=", NULL, "!="};
    const struct ccl_expr *test = walk->loop.stmt->expr ? ccl_expr_strip(walk->loop.stmt->expr) : NULL;

    if (!test || test->kind != CCL_EXPR_BINARY || test->op < CCL_OP_LT || test->op > CCL_OP_NE ||
        test->op == CCL_OP_EQ || test->span.is_macro_use || test->operands[0]->type->kind == CCL_TYPE_REAL)
        return false;
    for (int side = 0; side < 2; side++) {
        const struct ccl_variable *index = ccl_expr_variable(test->operands[side]);
        const char *sign = signs[test->op - CCL_OP_LT], *text = ccl_plan_text(plan, test->span);
        g_autofree char *pattern = index ? g_strdup_printf(side ? "^(.*\\S)\\s*%s\\s*\\Q%s\\E$"
                                                                : "^(?:%.0s)\\Q%s\\E\\s*[<>!]=?\\s*(.*)$",
                                                           sign, index->name)
                                         : NULL;
        g_auto(GStrv) parts =
            index ? g_regex_split_simple(pattern, text, G_REGEX_RAW | G_REGEX_DOTALL, 0) : NULL;

        if (!index || g_strv_length(parts) < 2 || !ccl_walk_find_bump(plan, walk, index, &walk->step))
            continue;
        walk->bound = test->operands[!side];
        walk->bound_text = ccl_plan_printf(plan, "%s", parts[1]);
        walk->sign = side && test->op != CCL_OP_NE ? signs[(test->op - CCL_OP_LT) ^ 2] : sign;
        return *walk->sign == '!' ? g_str_equal(walk->step.text, "1")
                                  : (*walk->sign == '>') == walk->step.is_down;
    }
    return false;
}

static bool read_other_steps(struct ccl_plan *plan, struct ccl_walk *walk, const struct ccl_expr *expr)
{
    struct ccl_bump bump;

    expr = ccl_expr_strip(expr);
    if (expr->kind == CCL_EXPR_BINARY && expr->op == CCL_OP_COMMA)
        return read_other_steps(plan, walk, expr->operands[0]) &&
               read_other_steps(plan, walk, expr->operands[1]);
    if (expr != walk->step.expr)
        walk->other_steps =
            ccl_plan_printf(plan, "%s, %s", walk->other_steps, ccl_plan_text(plan, expr->span));
    return read_bump(plan, &walk->loop, expr, &bump);
}

/* It has to come after every use of the index: in the header, or at the end of the body. */
static bool read_step(struct ccl_plan *plan, struct ccl_walk *walk)
{
    const struct ccl_stmt *stmt = walk->loop.stmt, *body = stmt->body;
    const struct ccl_stmt *last =
        ccl_stmt_is_braces(body) && body->n_children > 1 ? body->children[body->n_children - 1] : NULL;

    walk->last_stmt = last && last->kind == CCL_STMT_EXPR && last->expr == walk->step.expr ? last : NULL;
    return (walk->last_stmt || ccl_span_contains(walk->loop.step, walk->step.expr->span)) &&
           (!stmt->step || read_other_steps(plan, walk, stmt->step));
}

static void read_start(const struct ccl_plan *plan, struct ccl_walk *walk)
{
    const struct ccl_variable *index = walk->step.variable;
    struct ccl_span start = walk->loop.start;
    struct ccl_tokens tokens = {.rest = start};
    int depth = 0;
    bool is_list = false;

    walk->declares_index =
        ccl_span_contains(walk->loop.span, index->span) && ccl_stmt_declaration(plan->body, index);
    while (ccl_tokens_next(&tokens)) {
        char c = start.source->text[tokens.token.begin];

        depth += (c == '(' || c == '[') - (c == ')' || c == ']');
        is_list |= c == ',' && !depth;
        if (c == '=' && !walk->first.source && ccl_span_is(tokens.previous, index->name) &&
            (walk->declares_index || tokens.previous.begin == start.begin))
            walk->first = ccl_span_assigned(start, tokens.previous.end);
    }
    walk->first.source = is_list ? NULL : walk->first.source;
}

bool ccl_walk_read(struct ccl_plan *plan, const struct ccl_stmt *stmt, struct ccl_walk *walk)
{
    *walk = (struct ccl_walk){.other_steps = ""};
    if (!ccl_loop_read_header(plan, stmt, &walk->loop))
        return false;
    if (!read_test(plan, walk) || !read_step(plan, walk))
        return ccl_plan_refuse(
            plan,
            "the loop on line %u does not step towards a bound by a fixed stride, so its next "
            "iterations are not known in advance",
            ccl_span_position(stmt->span).line);
    read_start(plan, walk);
    return true;
}
