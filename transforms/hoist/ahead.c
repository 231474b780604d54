#include "transforms/hoist/ahead.h"
#include "analyzer/loads/distance.h"

/* A loop whose stride is 0, or whose constant makes it run backwards, would never end. */
static bool may_step_backwards(const struct ccl_ahead *ahead)
{
    const struct ccl_expr *amount = ccl_expr_strip(ahead->walk.step.amount);
    ccl_value stride = ccl_plan_value(ahead->plan, ahead->walk.step.amount);

    return amount->kind == CCL_EXPR_INT ? amount->integer < 0
                                        : ccl_value_unwrapped(ahead->plan->pool, stride)->range.low < 0;
}

/* Multiples of the stride must not wrap where the index would not. */
static bool needs_stride_variable(const struct ccl_ahead *ahead)
{
    const struct ccl_expr *amount = ccl_expr_strip(ahead->walk.step.amount);
    const struct ccl_type *index = ahead->walk.step.variable->type;

    if (amount->kind == CCL_EXPR_INT)
        return false;
    return amount->type->size_bytes != index->size_bytes ||
           (!ccl_expr_variable(amount) && amount->kind != CCL_EXPR_BUILTIN) || *ahead->walk.step.text == '(';
}

static void choose_words(struct ccl_ahead *ahead, const char *index_suffix)
{
    struct ccl_plan *plan = ahead->plan;
    const struct ccl_walk *walk = &ahead->walk;
    const char *name = walk->step.variable->name,
               *last = ccl_plan_new_name(plan, ccl_plan_printf(plan, "%s_last", name));

    ahead->index = ccl_plan_new_name(plan, ccl_plan_printf(plan, "%s%s", name, index_suffix));
    ahead->type = ccl_plan_type_words(plan, walk->step.variable);
    ahead->stride = needs_stride_variable(ahead)
                        ? ccl_plan_new_name(plan, ccl_plan_printf(plan, "%s_step", name))
                        : ccl_plan_operand(plan, walk->step.text);
    const char *n_left = walk->step.is_down ? ccl_plan_printf(plan, "(%s - %s)", ahead->index, last)
                                            : ccl_plan_printf(plan, "(%s - %s)", last, ahead->index);

    if (!g_str_equal(ahead->stride, "1"))
        n_left = ccl_plan_printf(plan, "(%s / %s)", n_left, ahead->stride);
    ahead->scheme.first = (struct ccl_speller){&ahead->region, ahead->index, NULL, "", true};
    ahead->scheme.second = (struct ccl_speller){
        &ahead->region,
        ccl_plan_printf(plan, "(%s %c %s)", ahead->index, walk->step.is_down ? '-' : '+', ahead->stride), "1",
        "", true};
    ahead->scheme.last = (struct ccl_speller){&ahead->region, last, n_left, "", true};
}

bool ccl_ahead_read(struct ccl_plan *plan, const struct ccl_stmt *loop, struct ccl_scheme scheme,
                    const char *index_suffix, struct ccl_ahead *ahead)
{
    *ahead = (struct ccl_ahead){plan, .scheme = scheme};
    if (!ccl_plan_forbid(plan, loop, CCL_USES_BARRIER) || !ccl_walk_read(plan, loop, &ahead->walk) ||
        !ccl_region_read(plan, loop->body, &ahead->walk, &ahead->region))
        return false;
    if (!ccl_plan_value(plan, ahead->walk.step.amount)) /* no thread finishes an iteration */
        return false;
    choose_words(ahead, index_suffix);
    if (!ccl_moves_find(&ahead->region, &ahead->scheme, &ahead->moves))
        return false;
    const struct ccl_walk *walk = &ahead->walk;
    struct ccl_condition is_forward = {
        CCL_IS_TRUE, ccl_plan_printf(plan, "%s > 0", ccl_plan_operand(plan, walk->step.text))};

    if (may_step_backwards(ahead) && (scheme.has_stages || ahead->moves.conditions->len))
        ccl_moves_require(&ahead->moves, ccl_arena_copy(plan->arena, &is_forward, sizeof is_forward));
    ahead->needs_braces = !ccl_stmt_is_in_braces(plan->body, loop->span) ||
                          (!walk->first.source && walk->loop.start.begin < walk->loop.start.end);
    return true;
}

void ccl_ahead_clear(struct ccl_ahead *ahead)
{
    ccl_moves_clear(&ahead->moves);
    if (ahead->region.plan)
        ccl_region_clear(&ahead->region);
}

/* The "if (...)", "else" or "for (...)" whose body is the loop, if a brace can end its line; else no source.
 */
static struct ccl_span head_above(const struct ccl_ahead *ahead)
{
    struct ccl_span loop = ahead->walk.loop.span;
    unsigned end = loop.begin;

    while (g_ascii_isspace(loop.source->text[end - 1]))
        end--;
    struct ccl_span last = ccl_span_between(loop.source, end - 1, end),
                    line = ccl_source_line(loop.source, ccl_span_position(last).line);
    g_autofree char *text = ccl_span_text(line);

    return ccl_span_starts_line(loop) && !ccl_stmt_is_in_braces(ahead->plan->body, loop) &&
                   g_regex_match_simple("^\\s*(\\}\\s*)?(else|(if|for|while)\\b[^/]*\\))\\s*$", text,
                                        G_REGEX_RAW, 0)
               ? last
               : (struct ccl_span){0};
}

void ccl_ahead_begin(struct ccl_ahead *ahead, const char *comment)
{
    ahead->code = ccl_code_new(ahead->plan, ahead->walk.loop.span);
    if (ahead->needs_braces && !head_above(ahead).source) {
        ccl_code_line(&ahead->code, "{");
        ccl_code_indent(&ahead->code, 1);
    }
    ccl_code_line(&ahead->code, "// %s", comment);
}

static const char *type_of_index(const struct ccl_ahead *ahead)
{
    return ahead->type ? ahead->type : ccl_plan_printf(ahead->plan, "decltype(%s)", ahead->index);
}

void ccl_ahead_declare(struct ccl_ahead *ahead)
{
    const struct ccl_walk *walk = &ahead->walk;
    struct ccl_plan *plan = ahead->plan;
    struct ccl_span start = walk->loop.start, name = ccl_span_find(start, walk->step.variable->name);
    const char *index = walk->step.variable->name;

    if (walk->first.source && walk->declares_index) {
        ccl_code_line(&ahead->code, "%s%s = %s;",
                      ccl_plan_text(plan, ccl_span_between(start.source, start.begin, name.begin)),
                      ahead->index, ccl_plan_text(plan, walk->first));
    } else {
        if (!walk->first.source && start.begin < start.end)
            ccl_code_line(&ahead->code, "%s;", ccl_plan_text(plan, start));
        ccl_code_line(&ahead->code, "%s %s = %s;",
                      ahead->type ? ahead->type : ccl_plan_printf(plan, "decltype(%s)", index), ahead->index,
                      walk->first.source ? ccl_plan_text(plan, walk->first) : index);
    }
    if (needs_stride_variable(ahead))
        ccl_code_line(&ahead->code, "const %s %s = %s;",
                      walk->step.variable->type->kind == CCL_TYPE_POINTER ? "long long"
                                                                          : type_of_index(ahead),
                      ahead->stride, walk->step.text);
    if (ccl_moves_mention(&ahead->moves, ahead->scheme.last.index))
        ccl_code_line(&ahead->code, "const %s %s = %s%s;", type_of_index(ahead), ahead->scheme.last.index,
                      ccl_plan_term(plan, walk->bound_text),
                      walk->sign[1] && *walk->sign != '!' ? ""
                      : walk->step.is_down                ? " + 1"
                                                          : " - 1");
}

void ccl_ahead_print_index(struct ccl_ahead *ahead, const char *value)
{
    ccl_code_line(&ahead->code, "const %s %s = %s;", type_of_index(ahead), ahead->walk.step.variable->name,
                  value);
}

/* The "#pragma unroll" line above the loop, or "". */
static const char *pragma_of(const struct ccl_ahead *ahead)
{
    struct ccl_span loop = ahead->walk.loop.span;
    unsigned line = ccl_span_position(loop).line;
    const char *above = line > 1 ? ccl_plan_text(ahead->plan, ccl_source_line(loop.source, line - 1)) : "";

    return ccl_span_starts_line(loop) && g_regex_match_simple("^\\s*#\\s*pragma\\b", above, G_REGEX_RAW, 0)
               ? above
               : "";
}

static void print_remainder(struct ccl_ahead *ahead, const char *comment)
{
    const struct ccl_walk *walk = &ahead->walk;
    struct ccl_plan *plan = ahead->plan;
    struct ccl_edits *edits = ccl_edits_new(plan->arena);
    const char *restart = ccl_plan_printf(plan, "%s = %s", walk->step.variable->name, ahead->index);

    ccl_code_line(&ahead->code, "// %s", comment);
    if (walk->first.source)
        ccl_edits_replace(edits, walk->first, ahead->index);
    else if (walk->loop.is_for)
        ccl_edits_replace(edits,
                          ccl_span_between(walk->loop.span.source, ccl_span_find(walk->loop.span, "(").end,
                                           ccl_span_find(walk->loop.span, ";").begin),
                          restart);
    else
        ccl_code_line(&ahead->code, "%s;", restart);
    if (*pragma_of(ahead))
        ahead->code.text = ccl_plan_printf(plan, "%s\n%s", ahead->code.text, pragma_of(ahead));
    ccl_code_line(&ahead->code, "%s", "");
    ccl_code_append(&ahead->code, ccl_edits_render(edits, walk->loop.span), walk->loop.span);
}

void ccl_ahead_finish(struct ccl_ahead *ahead, const char *comment)
{
    struct ccl_span head = head_above(ahead);

    if (comment)
        print_remainder(ahead, comment);
    if (head.source) {
        ccl_edits_insert(ahead->plan->edits, head.source, head.end, " {");
        ahead->code.text = ccl_plan_printf(ahead->plan, "%s\n%s}", ahead->code.text,
                                           ccl_plan_text(ahead->plan, ccl_span_indentation(head)));
    } else if (ahead->needs_braces) {
        ccl_code_close(&ahead->code);
    }
    ahead->code.margin = ccl_code_new(ahead->plan, ahead->walk.loop.span).margin;
    ccl_code_replace_loop(&ahead->code, ahead->walk.loop.span);
}
