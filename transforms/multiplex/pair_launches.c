/* The launches and the head of a kernel whose blocks are fused: half the grid, twice the block, and the old
 * grid's extent as one more argument. */
#include "transforms/multiplex/pair.h"

/* Some editors put spaces between the three signs. */
static bool is_at_chevrons(struct ccl_tokens tokens, const char *sign)
{
    for (int i = 0; i < 2; i++)
        if (!ccl_span_is(tokens.token, sign) || !ccl_tokens_next(&tokens))
            return false;
    return ccl_span_is(tokens.token, sign);
}

/* The text of the grid or the block; it has no source if a macro hides the commas. */
static struct ccl_span written(const struct ccl_launch *launch, unsigned operand)
{
    struct ccl_tokens tokens = {.rest = launch->expr->span};
    struct ccl_span argument = {0};
    unsigned position = CCL_LAUNCH_GRID;

    while (ccl_tokens_next(&tokens) && !is_at_chevrons(tokens, "<"))
        continue;
    ccl_tokens_next(&tokens);
    ccl_tokens_next(&tokens);
    for (int depth = 0; position <= operand && ccl_tokens_next(&tokens);) {
        char c = tokens.token.source->text[tokens.token.begin];

        if (!depth && is_at_chevrons(tokens, ">"))
            break;
        if (!depth && c == ',')
            position++;
        else if (position == operand)
            argument = ccl_span_between(
                tokens.token.source, argument.source ? argument.begin : tokens.token.begin, tokens.token.end);
        depth += (strchr("([{", c) != NULL) - (strchr(")]}", c) != NULL);
    }
    return argument;
}

/* A comma between template arguments would have cut it short. */
static bool is_within(const struct ccl_expr *expr, struct ccl_span text)
{
    bool holds = text.source && (!expr->span.source || ccl_span_contains(text, expr->span));

    for (unsigned i = 0; holds && !expr->span.source && i < expr->n_operands; i++)
        holds = is_within(expr->operands[i], text);
    return holds;
}

static bool has_own_parts(const struct ccl_launch *launch, const struct ccl_expr *extents)
{
    bool holds = extents->kind == CCL_EXPR_AGGREGATE;

    for (unsigned axis = 0; holds && axis < extents->n_operands; axis++)
        holds = (axis && !extents->operands[axis]->span.source) ||
                ccl_expr_owns_text(launch->root->body, extents->operands[axis]);
    return holds;
}

/* The item that has "part" in it, of a list that is nested to that depth. The tree does not show its casts.
 */
static struct ccl_span item_around(struct ccl_span list, int level, struct ccl_span part)
{
    struct ccl_span item = {0};
    int depth = 0;

    for (struct ccl_tokens tokens = {.rest = list}; ccl_tokens_next(&tokens);) {
        char c = list.source->text[tokens.token.begin];

        depth -= strchr(")]}", c) != NULL;
        if (depth >= level && (depth > level || c != ','))
            item = ccl_span_between(list.source, item.source ? item.begin : tokens.token.begin,
                                    tokens.token.end);
        else if (ccl_span_contains(item, part))
            break;
        else
            item.source = NULL;
        depth += strchr("([{", c) != NULL;
    }
    return ccl_span_contains(item, part) ? item : part;
}

static const char *extent_text(struct ccl_plan *plan, struct ccl_span whole, const struct ccl_expr *extents,
                               unsigned axis)
{
    const struct ccl_expr *extent = extents->operands[axis];

    if (!extent->span.source)
        return NULL;
    bool is_list = extents->operands[1]->span.source || ccl_span_find(whole, "dim3").source ||
                   whole.source->text[whole.begin] == '{';
    struct ccl_span item = item_around(whole, is_list, extent->span);
    const char *text = ccl_plan_text(plan, item);

    return ccl_expr_strip(extent)->type->kind == CCL_TYPE_REAL && item.begin == extent->span.begin
               ? ccl_plan_printf(plan, "(unsigned)%s", ccl_plan_operand(plan, text))
               : text;
}

/* The grid's text is evaluated once more, among the arguments. */
static bool arguments_change_grid(const struct ccl_expr *launch)
{
    g_autoptr(GPtrArray) parts = ccl_expr_parts(launch->operands[CCL_LAUNCH_GRID]);

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_expr *part = parts->pdata[i],
                              *change = part->kind == CCL_EXPR_VARIABLE
                                            ? ccl_stmt_first_change(
                                                  &(struct ccl_stmt){.kind = CCL_STMT_EXPR, .expr = launch},
                                                  part->variable)
                                            : NULL;

        if (change && (change->kind == CCL_EXPR_ASSIGN ||
                       (part->type->kind == CCL_TYPE_INT && !g_ptr_array_find(parts, change, NULL))))
            return true;
    }
    return false;
}

/* A grid or a block as the text of each extent, with NULL for those that are left out. */
static bool take_apart(struct ccl_plan *plan, const struct ccl_launch *launch, unsigned operand,
                       const char *texts[3])
{
    const struct ccl_expr *whole = launch->expr->operands[operand], *inner = ccl_expr_strip(whole);
    struct ccl_span text = written(launch, operand);

    if (!is_within(whole, text) || !ccl_plan_is_pure(plan, whole, NULL))
        return false;
    for (unsigned axis = 0; axis < 3; axis++)
        texts[axis] = has_own_parts(launch, inner)
                          ? extent_text(plan, text, inner, axis)
                          : ccl_plan_printf(plan, "%s.%c", ccl_plan_operand(plan, ccl_plan_text(plan, text)),
                                            "xyz"[axis]);
    return true;
}

static const char *halved(struct ccl_plan *plan, const char *const grid[3])
{
    const char *text = ccl_plan_printf(plan, "(%s + 1) / 2", ccl_plan_term(plan, grid[0]));

    for (unsigned axis = 1; axis < 3 && grid[axis]; axis++)
        text = ccl_plan_printf(plan, "%s, %s", text, grid[axis]);
    return grid[1] ? ccl_plan_printf(plan, "dim3(%s)", text) : text;
}

/* Add one more item to a list in parentheses, after its "last" token. */
static void append_item(struct ccl_plan *plan, struct ccl_span last, const char *item)
{
    if (ccl_span_is(last, "void"))
        ccl_edits_replace(plan->edits, last, item);
    else
        ccl_edits_insert(plan->edits, last.source, last.end,
                         ccl_plan_printf(plan, "%s%s", ccl_span_is(last, "(") ? "" : ", ", item));
}

static bool edit_launch(const struct ccl_pair *pair, const struct ccl_launch *launch)
{
    struct ccl_plan *plan = pair->plan;
    struct ccl_tokens tokens = {.rest = launch->expr->span};
    const char *grid[3], *block[3];

    if (tokens.rest.source != plan->subject->span.source)
        return ccl_plan_refuse(plan,
                               "the launch on line %u is in another file than the kernel; move it into a "
                               "function beside the kernel",
                               ccl_span_position(tokens.rest).line);
    while (ccl_tokens_next(&tokens))
        continue;
    if (launch->expr->span.is_macro_use || !ccl_span_is(tokens.token, ")") ||
        arguments_change_grid(launch->expr) || !take_apart(plan, launch, CCL_LAUNCH_GRID, grid) ||
        !take_apart(plan, launch, CCL_LAUNCH_BLOCK, block) || !ccl_pair_assert_block(pair, launch))
        return ccl_plan_refuse(plan,
                               "the launch on line %u has to be a plain statement in braces, outside any "
                               "macro, with no side effect in or on its grid",
                               ccl_span_position(launch->expr->span).line);
    ccl_edits_replace(plan->edits, written(launch, CCL_LAUNCH_GRID), halved(plan, grid));
    ccl_edits_replace(plan->edits, written(launch, CCL_LAUNCH_BLOCK),
                      ccl_plan_printf(plan, "dim3(%s, %s, 2)", block[0], block[1] ? block[1] : "1"));
    append_item(plan, tokens.previous, grid[0]);
    return true;
}

/* The tokens at the parenthesis that closes the first one after "from". */
static struct ccl_tokens closing_after(const struct ccl_plan *plan, unsigned from)
{
    struct ccl_tokens tokens = {.rest =
                                    ccl_span_between(plan->body->span.source, from, plan->body->span.begin)};

    for (int depth = 0; ccl_tokens_next(&tokens);) {
        depth += ccl_span_is(tokens.token, "(") - ccl_span_is(tokens.token, ")");
        if (!depth && ccl_span_is(tokens.token, ")"))
            break;
    }
    return tokens;
}

/* Twice the threads have to find registers. A wish for resident blocks was made for the smaller block. */
static bool edit_head(const struct ccl_pair *pair)
{
    struct ccl_plan *plan = pair->plan;
    struct ccl_span name = plan->behaviour->kernel->name_span,
                    bounds = ccl_span_find(
                        ccl_span_between(name.source, plan->subject->span.begin, plan->body->span.begin),
                        "__launch_bounds__");
    struct ccl_tokens end = closing_after(plan, name.begin);
    const char *all = ccl_plan_printf(plan, "(2 * %s)", ccl_pair_threads(pair));

    if (plan->behaviour->kernel->max_threads && !bounds.source)
        return ccl_plan_refuse(plan, "its `__launch_bounds__` is in a macro");
    if (ccl_span_find(ccl_span_between(name.source, name.begin, end.token.begin), "=").source ||
        ccl_span_is(end.previous, "."))
        return ccl_plan_refuse(
            plan, "it needs one more parameter, which cannot follow a default argument or a pack");
    if (bounds.source)
        ccl_edits_replace(
            plan->edits, ccl_span_between(name.source, bounds.end, closing_after(plan, bounds.end).token.end),
            all);
    else
        ccl_edits_insert(plan->edits, name.source, name.begin,
                         ccl_plan_printf(plan, "__launch_bounds__%s ", all));
    append_item(plan, end.previous, ccl_plan_printf(plan, "unsigned %s", pair->n_blocks));
    return true;
}

bool ccl_pair_edit_launches(const struct ccl_pair *pair)
{
    const struct ccl_subject *subject = pair->plan->subject;
    const GPtrArray *sources = subject->analysis->program->sources;
    g_autoptr(GHashTable) seen =
        g_hash_table_new(NULL, NULL); /* a template's launch comes once for each instantiation */
    unsigned n_mentions = 0;

    for (unsigned i = 0; i < subject->launches->len; i++) {
        const struct ccl_launch *launch = subject->launches->pdata[i];

        if (g_hash_table_add(seen, GUINT_TO_POINTER(launch->expr->span.begin)) && !edit_launch(pair, launch))
            return false;
    }
    for (unsigned i = 0; i < sources->len; i++)
        n_mentions += ccl_span_count(ccl_span_of_source(sources->pdata[i]), subject->name);
    if (n_mentions != g_hash_table_size(seen) + 1)
        return ccl_plan_refuse(pair->plan, "it needs one more parameter, and is declared more than once");
    return edit_head(pair);
}
