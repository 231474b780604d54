#include "transforms/steps/loop.h"
#include "analyzer/symbolic/substitute.h"

const struct ccl_stmt *ccl_loop_around(const struct ccl_plan *plan, const struct ccl_access *access)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(plan->body);

    for (const struct ccl_path *step = access->path; step; step = step->outer)
        for (unsigned i = 0; step->counter && i < parts->len; i++) {
            const struct ccl_iteration *iteration =
                g_hash_table_lookup(plan->behaviour->iterations, parts->pdata[i]);

            if (iteration && iteration->counter == step->counter)
                return parts->pdata[i];
        }
    return NULL;
}

const struct ccl_stmt *ccl_loop_walked_by(struct ccl_plan *plan, const struct ccl_access *access)
{
    const struct ccl_path *step = access->path;

    while (step && (!step->counter || step->counter == access->piece))
        step = step->outer;
    if (!step || !ccl_subject_wants(plan->subject, access, NULL) ||
        ABS(ccl_value_coefficient(access->address, step->counter)) != access->type->size_bytes)
        return NULL;
    const struct ccl_stmt *loop = ccl_loop_around(plan, access);

    if (loop &&
        ((const struct ccl_iteration *)g_hash_table_lookup(plan->behaviour->iterations, loop))->counter ==
            step->counter)
        return loop;
    ccl_plan_refuse(plan, "the loop is in `%s`, which other code may call; move it into the kernel",
                    access->call ? access->call->function->name : "a macro");
    return NULL;
}

static struct ccl_span trimmed(const struct ccl_source *source, unsigned begin, unsigned end)
{
    while (begin < end && g_ascii_isspace(source->text[begin]))
        begin++;
    return ccl_span_between(source, begin, end);
}

static bool read_header(struct ccl_loop *loop)
{
    struct ccl_tokens tokens = {.rest = loop->span};
    unsigned cuts[4], n_cuts = 0;

    ccl_tokens_next(&tokens);
    loop->is_for = ccl_span_is(tokens.token, "for");
    if (!loop->is_for && !ccl_span_is(tokens.token, "while"))
        return false;
    for (int depth = 0; n_cuts < G_N_ELEMENTS(cuts) && (depth || !n_cuts) && ccl_tokens_next(&tokens);) {
        char c = loop->span.source->text[tokens.token.begin];

        depth += (c == '(') - (c == ')');
        if ((c == '(' && depth == 1) || (c == ';' && depth == 1) || (c == ')' && depth == 0))
            cuts[n_cuts++] = tokens.token.begin;
    }
    if (n_cuts != (loop->is_for ? 4 : 2))
        return false;
    struct ccl_span *parts[] = {loop->is_for ? &loop->start : &loop->test, &loop->test, &loop->step};

    loop->start = loop->step = ccl_span_between(loop->span.source, cuts[0], cuts[0]);
    for (unsigned i = 0; i + 1 < n_cuts; i++)
        *parts[i] = trimmed(loop->span.source, cuts[i] + 1, cuts[i + 1]);
    loop->tail = ccl_span_between(loop->span.source, cuts[n_cuts - 1] + 1, loop->span.end);
    return true;
}

bool ccl_loop_step(const struct ccl_plan *plan, const struct ccl_loop *loop, ccl_value value, int64_t *step)
{
    ccl_value counter = loop->iteration->counter;

    *step = value ? ccl_value_coefficient(value, counter) : 0;
    return value && !ccl_value_contains(ccl_value_add_scaled(plan->pool, value, -*step, counter), counter);
}

bool ccl_loop_is_linear(const struct ccl_plan *plan, const struct ccl_loop *loop, ccl_value value)
{
    ccl_value counter = loop->iteration->counter;
    ccl_value next = ccl_substitute_one(plan->pool, value, counter, ccl_value_offset(plan->pool, counter, 1));

    return !ccl_value_contains(ccl_value_sub(plan->pool, next, value), counter);
}

/* The first character of a comparison's operator; NULL if a macro or a word spells it. */
static const char *sign_of(const struct ccl_expr *test)
{
    struct ccl_span left = test->operands[0]->span, right = test->operands[1]->span;

    for (struct ccl_tokens tokens = {.rest = ccl_span_between(test->span.source, left.end, right.begin)};
         left.source && right.source && !test->span.is_macro_use && ccl_tokens_next(&tokens);)
        if (!ccl_span_is(tokens.token, ")"))
            return strchr("<>!", left.source->text[tokens.token.begin])
                       ? left.source->text + tokens.token.begin
                       : NULL;
    return NULL;
}

/* The gap between the two sides has to close by one in each iteration. */
static bool read_test(struct ccl_plan *plan, struct ccl_loop *loop)
{
    const struct ccl_expr *test = loop->stmt->expr ? ccl_expr_strip(loop->stmt->expr) : NULL;
    int64_t steps[2];

    if (!test || test->kind != CCL_EXPR_BINARY || test->op < CCL_OP_LT || test->op > CCL_OP_NE ||
        test->op == CCL_OP_EQ || !sign_of(test))
        return false;
    for (int i = 0; i < 2; i++) {
        const struct ccl_type *type = ccl_expr_strip(test->operands[i])->type;

        if (!ccl_loop_step(plan, loop, ccl_plan_value(plan, test->operands[i]), &steps[i]) ||
            (type->kind != CCL_TYPE_POINTER &&
             (type->kind != CCL_TYPE_INT || (steps[i] && type->size_bytes < 4))) ||
            !ccl_expr_owns_text(loop->stmt, ccl_expr_strip(test->operands[i])))
            return false;
    }
    const struct ccl_type *type = test->operands[0]->type;
    bool is_flipped =
        test->op == CCL_OP_NE ? steps[0] < steps[1] : test->op == CCL_OP_GT || test->op == CCL_OP_GE;

    loop->low = test->operands[is_flipped];
    loop->high = test->operands[!is_flipped];
    loop->is_inclusive = test->op == CCL_OP_LE || test->op == CCL_OP_GE;
    return steps[is_flipped] - steps[!is_flipped] ==
           (type->kind == CCL_TYPE_POINTER ? type->element->size_bytes : 1);
}

static void read_index(const struct ccl_plan *plan, struct ccl_loop *loop)
{
    const struct ccl_variable *index = ccl_expr_variable(loop->low);
    const struct ccl_expr *step = loop->stmt->step;
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(plan->body);
    int64_t n_steps;

    if (!index || index->type->kind != CCL_TYPE_INT || !step || step->kind != CCL_EXPR_ASSIGN ||
        ccl_expr_variable(step->operands[0]) != index || ccl_stmt_first_change(loop->stmt->body, index) ||
        !ccl_loop_step(plan, loop, ccl_plan_value(plan, loop->low), &n_steps) || n_steps != 1)
        return;
    loop->index = index;
    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_stmt *stmt = parts->pdata[i];
        bool is_assignment = stmt->kind == CCL_STMT_EXPR && stmt->expr->kind == CCL_EXPR_ASSIGN &&
                             stmt->expr->op == CCL_OP_NONE &&
                             ccl_expr_variable(stmt->expr->operands[0]) == index;

        if (ccl_span_contains(loop->start, stmt->span) &&
            (is_assignment || (stmt->variable == index && stmt->expr)))
            loop->first = is_assignment ? stmt->expr->operands[1] : stmt->expr;
    }
    if (ccl_span_find(loop->start, ",").source || !ccl_span_find(loop->start, "=").source)
        loop->first = NULL;
}

/* Whether nothing in the loop can change what its test reads. */
static bool has_fixed_bound(const struct ccl_plan *plan, const struct ccl_loop *loop)
{
    g_autoptr(GPtrArray) reads = ccl_plan_accesses(plan, loop->test);
    g_autoptr(GPtrArray) all = ccl_plan_accesses(plan, loop->span);
    g_autoptr(GPtrArray) parts = ccl_expr_parts(loop->stmt->expr);

    for (unsigned r = 0; r < reads->len; r++)
        for (unsigned i = 0; i < all->len; i++)
            if (ccl_plan_conflict(plan, reads->pdata[r], all->pdata[i]))
                return false;
    for (unsigned i = 0; i < parts->len; i++)
        if (((const struct ccl_expr *)parts->pdata[i])->kind == CCL_EXPR_ASSIGN)
            return false;
    return true;
}

bool ccl_loop_read_header(struct ccl_plan *plan, const struct ccl_stmt *stmt, struct ccl_loop *loop)
{
    unsigned line = ccl_span_position(stmt->span).line;

    *loop = (struct ccl_loop){stmt, g_hash_table_lookup(plan->behaviour->iterations, stmt),
                              .span = ccl_span_of_statement(stmt->span)};
    if (loop->iteration->has_exit)
        return ccl_plan_refuse(plan,
                               "a thread may leave the loop on line %u early, so working ahead could touch "
                               "memory that it never does",
                               line);
    return (!stmt->span.is_macro_use && read_header(loop)) ||
           ccl_plan_refuse(plan, "the loop on line %u is not a plain `for` or `while`", line);
}

bool ccl_loop_read(struct ccl_plan *plan, const struct ccl_stmt *stmt, struct ccl_loop *loop)
{
    if (!ccl_loop_read_header(plan, stmt, loop))
        return false;
    if (!read_test(plan, loop) || !has_fixed_bound(plan, loop))
        return ccl_plan_refuse(plan, "the loop on line %u does not count by one towards a fixed bound",
                               ccl_span_position(stmt->span).line);
    read_index(plan, loop);
    return true;
}

bool ccl_loop_read_walking(struct ccl_plan *plan, struct ccl_loop *loop)
{
    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_stmt *stmt = ccl_loop_walked_by(plan, plan->behaviour->accesses->pdata[i]);

        if (stmt)
            return ccl_loop_read(plan, stmt, loop);
    }
    return false;
}

bool ccl_loop_is_short(const struct ccl_plan *plan, const struct ccl_loop *loop)
{
    for (unsigned i = 0; i < plan->subject->findings->len; i++) {
        const struct ccl_traffic *traffic =
            ((const struct ccl_finding *)plan->subject->findings->pdata[i])->traffic;
        ccl_value gap = NULL;

        for (const struct ccl_path *step = traffic->access->path; step && !step->counter; step = step->outer)
            gap = step->condition && step->condition->op == CCL_VALUE_IS_NEGATIVE
                      ? ccl_instance_value(traffic->instance, step->condition->operands[0])
                      : NULL;
        if (gap && ccl_span_contains(loop->span, traffic->access->span) && gap->n_terms == 1 &&
            gap->flags == CCL_HAS_COUNTER && -gap->constant < CCL_WARP_SIZE)
            return true;
    }
    return false;
}

/* The two sides are cut from the test's text, as the tree does not show their parentheses and casts. */
void ccl_loop_sides(struct ccl_plan *plan, const struct ccl_loop *loop, const char *sides[2])
{
    const struct ccl_expr *test = ccl_expr_strip(loop->stmt->expr);
    const char *text = test->span.source->text, *sign = sign_of(test);
    bool is_flipped = loop->low != test->operands[0];

    sides[is_flipped] =
        ccl_plan_text(plan, ccl_span_between(test->span.source, test->span.begin, sign - text));
    sides[!is_flipped] = ccl_plan_text(
        plan, ccl_span_between(test->span.source, sign + 1 + (sign[1] == '=') - text, test->span.end));
    for (int i = 0; i < 2; i++)
        g_strstrip((char *)sides[i]);
}

const char *ccl_loop_remaining(struct ccl_plan *plan, const struct ccl_loop *loop)
{
    const char *sides[2];

    ccl_loop_sides(plan, loop, sides);
    const char *high = ccl_plan_term(plan, sides[1]);
    const char *gap = g_str_equal(sides[0], "0")
                          ? high
                          : ccl_plan_printf(plan, "%s - %s", high, ccl_plan_operand(plan, sides[0]));

    return loop->is_inclusive ? ccl_plan_printf(plan, "%s + 1", gap) : gap;
}

const struct ccl_expr *ccl_loop_bump(const struct ccl_loop *loop, const struct ccl_expr *expr)
{
    g_autoptr(GPtrArray) parts = ccl_expr_parts(expr);

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_expr *part = parts->pdata[i];
        const struct ccl_variable *variable =
            part->kind == CCL_EXPR_ASSIGN && part->is_postfix ? ccl_expr_variable(part->operands[0]) : NULL;

        if (variable && !expr->span.is_macro_use && !part->span.is_macro_use &&
            ccl_stmt_count_uses(loop->stmt, variable) == 1 && !ccl_stmt_declaration(loop->stmt, variable))
            return part;
    }
    return NULL;
}

static bool changes_through_pointer(const struct ccl_loop *loop, const struct ccl_variable *variable)
{
    for (unsigned i = 0; i < loop->iteration->n_carried; i++)
        if (g_str_equal(loop->iteration->carried[i], variable->name))
            return !ccl_stmt_first_change(loop->stmt, variable);
    return false;
}

/* What stands for one variable at the top of the iteration; NULL if nothing can. */
static const char *hoist_variable(struct ccl_plan *plan, const struct ccl_loop *loop,
                                  const struct ccl_expr *use, const char *index)
{
    const struct ccl_variable *variable = use->variable;
    const struct ccl_stmt *body = loop->stmt->body, *declaration = ccl_fixed_declaration(body, variable);
    const struct ccl_expr *change = ccl_stmt_first_change(body, variable);

    if (declaration) {
        bool keeps_value = declaration->expr->kind != CCL_EXPR_CAST && !variable->type->is_reference;
        const char *text =
            declaration->expr->span.source ? ccl_loop_hoist(plan, loop, declaration->expr, index) : NULL;

        if (!text || !keeps_value)
            return text && variable->type->kind == CCL_TYPE_INT
                       ? ccl_plan_printf(plan, "(%s)(%s)", variable->type->name, text)
                       : NULL;
        return ccl_plan_operand(plan, text);
    }
    if (index && variable == loop->index)
        return index;
    if (variable->space == CCL_SPACE_GLOBAL && variable->type->kind == CCL_TYPE_ARRAY)
        return ccl_stmt_declaration(body, variable) ? NULL
                                                    : variable->name; /* only its elements can change */
    if (ccl_stmt_declaration(body, variable) || changes_through_pointer(loop, variable) ||
        (index && ccl_stmt_first_change(loop->stmt, variable)) ||
        (change && (change->kind != CCL_EXPR_ASSIGN || change->span.begin < use->span.end)))
        return NULL;
    return variable->name;
}

/* Whether a folded constant may have a name that only the loop's body knows. */
static bool is_local_constant(const struct ccl_loop *loop, const struct ccl_expr *expr)
{
    g_autoptr(GPtrArray) stmts = ccl_stmt_parts(loop->stmt->body);

    if (expr->kind != CCL_EXPR_INT && expr->kind != CCL_EXPR_REAL)
        return false;
    for (unsigned i = 0; i < stmts->len; i++) {
        const struct ccl_variable *variable = ((const struct ccl_stmt *)stmts->pdata[i])->variable;

        if (variable && ccl_span_find(expr->span, variable->name).source)
            return true;
    }
    return false;
}

static bool declares_types(const struct ccl_loop *loop)
{
    return ccl_span_find(loop->tail, "enum").source || ccl_span_find(loop->tail, "typedef").source ||
           ccl_span_find(loop->tail, "using").source;
}

const char *ccl_loop_hoist(struct ccl_plan *plan, const struct ccl_loop *loop, const struct ccl_expr *expr,
                           const char *index)
{
    const struct ccl_expr *bump = index ? NULL : ccl_loop_bump(loop, expr);
    struct ccl_edits *edits = ccl_edits_new(plan->arena);
    g_autoptr(GPtrArray) parts = ccl_expr_parts(expr);

    if (declares_types(loop) || !ccl_plan_is_pure(plan, expr, bump) ||
        !ccl_expr_owns_text(loop->stmt, ccl_expr_strip(expr)))
        return NULL;
    if (bump)
        ccl_edits_replace(edits, bump->span, ccl_expr_variable(bump->operands[0])->name);
    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_expr *part = parts->pdata[i];

        if (is_local_constant(loop, part))
            return NULL;
        if (part->kind != CCL_EXPR_VARIABLE || (bump && part == bump->operands[0]))
            continue;
        const char *text = hoist_variable(plan, loop, part, index);

        if (!text || (text != part->variable->name && !ccl_span_is(part->span, part->variable->name)))
            return NULL;
        if (text != part->variable->name)
            ccl_edits_replace(edits, part->span, text);
    }
    return ccl_edits_render(edits, expr->span);
}

void ccl_loop_spread(struct ccl_plan *plan, const struct ccl_loop *loop, const char *offset,
                     const char *stride)
{
    struct ccl_span value = trimmed(loop->span.source, ccl_span_find(loop->start, "=").end, loop->start.end);
    const char *first = ccl_edits_render(plan->edits, value);

    if (!g_str_equal(first, "0"))
        offset = ccl_plan_printf(plan, "%s + %s", ccl_plan_term(plan, first), offset);
    ccl_edits_replace(plan->edits, value, offset);
    ccl_edits_replace(plan->edits, loop->step, ccl_plan_printf(plan, "%s += %s", loop->index->name, stride));
}
