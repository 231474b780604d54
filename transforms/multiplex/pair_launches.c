/* The launches and the head of a kernel whose blocks are fused: half the grid, twice the block, and the old
 * grid's extent as one more argument. */
#include "transforms/multiplex/pair.h"
#include "transforms/steps/extents.h"

enum { MAX_THREADS = 512 };

static bool read_shape(struct ccl_pair *pair)
{
    const struct ccl_plan *plan = pair->plan;
    const GPtrArray *kernels = plan->subject->analysis->kernels;

    for (unsigned i = 0; i < kernels->len; i++) {
        const struct ccl_kernel_facts *facts = kernels->pdata[i];

        if (facts->behaviour->kernel != plan->behaviour->kernel)
            continue;
        if (facts->shapes.source != CCL_BLOCK_LAUNCH || pair->block[0])
            return false;
        memcpy(pair->block, facts->shapes.blocks[0], sizeof pair->block);
        pair->demand = ccl_demand_of(facts);
    }
    return pair->block[0];
}

static const char *words_of(struct ccl_plan *plan, const struct ccl_expr *extent)
{
    return extent ? ccl_plan_operand(plan, ccl_plan_text(plan, extent->span)) : NULL;
}

/* In the launches' words if they agree and the kernel can use them, and else as numbers. */
static bool spell_extents(struct ccl_pair *pair)
{
    struct ccl_plan *plan = pair->plan;
    const struct ccl_expr *extents[3];

    pair->has_own_words = true;
    for (unsigned i = 0; i < plan->subject->launches->len; i++) {
        const struct ccl_launch *launch = plan->subject->launches->pdata[i];

        if (!ccl_view_block(launch, extents) || extents[2])
            return false;
        for (unsigned axis = 0; axis < 2; axis++) {
            const char *words = words_of(plan, extents[axis]);

            pair->has_own_words &= (!words || ccl_plan_can_spell(plan, launch, extents[axis])) &&
                                   (!i || !g_strcmp0(words, pair->extents[axis]));
            pair->extents[axis] = words;
        }
    }
    for (unsigned axis = 0; !pair->has_own_words && axis < 2; axis++)
        pair->extents[axis] = pair->block[axis] > 1 ? ccl_plan_printf(plan, "%d", pair->block[axis]) : NULL;
    return true;
}

bool ccl_pair_read_block(struct ccl_pair *pair)
{
    struct ccl_plan *plan = pair->plan;

    if (!plan->subject->launches)
        return ccl_plan_refuse(plan, "fusing blocks changes every launch, and not all are in view; make the "
                                     "kernel `static` and launch it in its own file");
    if (!read_shape(pair) || !spell_extents(pair))
        return ccl_plan_refuse(
            plan, "fusing blocks needs one block of one or two dimensions at every launch, written with "
                  "literals, macros or `const` integers in a function with no preprocessor lines");
    return (pair->demand.n_threads % CCL_WARP_SIZE == 0 && pair->demand.n_threads <= MAX_THREADS) ||
           ccl_plan_refuse(plan, "fusing needs blocks of whole warps and at most %d threads, not %d",
                           MAX_THREADS, pair->demand.n_threads);
}

const char *ccl_pair_threads(const struct ccl_pair *pair)
{
    const char *x = pair->extents[0], *y = pair->extents[1];

    return x && y ? ccl_plan_printf(pair->plan, "%s * %s", x, y) : x ? x : y;
}

/* The grid or the block as it is written, without a conversion to dim3 that the compiler has added. */
static const struct ccl_expr *written(const struct ccl_launch *launch, unsigned operand)
{
    const struct ccl_expr *expr = launch->expr->operands[operand];

    while (!expr->span.source && expr->n_operands)
        expr = expr->operands[0];
    return expr;
}

static bool has_own_parts(const struct ccl_launch *launch, const struct ccl_expr *extents)
{
    bool holds = extents->kind == CCL_EXPR_AGGREGATE;

    for (unsigned axis = 0; holds && axis < extents->n_operands; axis++)
        holds = (axis && !extents->operands[axis]->span.source) ||
                ccl_expr_owns_text(launch->root->body, extents->operands[axis]);
    return holds;
}

static const char *extent_text(struct ccl_plan *plan, const struct ccl_expr *extent)
{
    const char *text = extent->span.source ? ccl_plan_text(plan, extent->span) : NULL;

    return ccl_expr_strip(extent)->type->kind == CCL_TYPE_REAL
               ? ccl_plan_printf(plan, "(unsigned)%s", ccl_plan_operand(plan, text))
               : text;
}

/* A grid or a block as the text of each extent, with NULL for those that are left out. */
static bool take_apart(struct ccl_plan *plan, const struct ccl_launch *launch, unsigned operand,
                       const char *texts[3])
{
    const struct ccl_expr *whole = written(launch, operand), *inner = ccl_expr_strip(whole);

    if (!ccl_expr_owns_text(launch->root->body, whole) || !ccl_plan_is_pure(plan, whole, NULL))
        return false;
    for (unsigned axis = 0; axis < 3; axis++)
        if (whole->type->kind != CCL_TYPE_RECORD)
            texts[axis] = axis ? NULL : extent_text(plan, whole);
        else if (has_own_parts(launch, inner))
            texts[axis] = extent_text(plan, inner->operands[axis]);
        else
            texts[axis] = ccl_plan_printf(
                plan, "%s.%c", ccl_plan_operand(plan, ccl_plan_text(plan, whole->span)), "xyz"[axis]);
    return true;
}

static const char *halved(struct ccl_plan *plan, const char *const grid[3])
{
    const char *text = ccl_plan_printf(plan, "(%s + 1) / 2", ccl_plan_term(plan, grid[0]));

    for (unsigned axis = 1; axis < 3 && grid[axis]; axis++)
        text = ccl_plan_printf(plan, "%s, %s", text, grid[axis]);
    return grid[1] ? ccl_plan_printf(plan, "dim3(%s)", text) : text;
}

/* Where the kernel has numbers for the launch's words, the two must not drift apart. */
static bool assert_block(const struct ccl_pair *pair, const struct ccl_launch *launch)
{
    struct ccl_code code = ccl_code_new(pair->plan, launch->expr->span);
    const struct ccl_expr *extents[3];

    ccl_view_block(launch, extents);
    for (unsigned axis = 0; !pair->has_own_words && axis < 2; axis++)
        if (extents[axis] && g_strcmp0(words_of(pair->plan, extents[axis]), pair->extents[axis]) != 0)
            ccl_code_line(&code, "static_assert(%s == %d, \"`%s` is written for this block\");",
                          words_of(pair->plan, extents[axis]), pair->block[axis], pair->plan->subject->name);
    if (code.text)
        ccl_code_insert_above(&code, launch->expr->span);
    return !code.text || ccl_stmt_is_in_braces(launch->root->body, launch->expr->span);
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
        !take_apart(plan, launch, CCL_LAUNCH_GRID, grid) ||
        !take_apart(plan, launch, CCL_LAUNCH_BLOCK, block) || !assert_block(pair, launch))
        return ccl_plan_refuse(plan,
                               "the launch on line %u has to be a plain statement in braces, outside any "
                               "macro, with no side effect in its grid",
                               ccl_span_position(launch->expr->span).line);
    ccl_edits_replace(plan->edits, written(launch, CCL_LAUNCH_GRID)->span, halved(plan, grid));
    ccl_edits_replace(plan->edits, written(launch, CCL_LAUNCH_BLOCK)->span,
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
