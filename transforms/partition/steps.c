/* Reading a kernel's body as a flat list of steps, each with its text and the comments above it. */
#include "transforms/partition/work.h"
#include "transforms/steps/spine.h"

struct reader {
    struct ccl_work *work;
    unsigned offset; /* where the last step ended */
    const struct ccl_step *parent;
    const struct ccl_stmt *braces;
};

GPtrArray *ccl_work_list(struct ccl_work *work)
{
    g_ptr_array_add(work->lists, g_ptr_array_new());
    return work->lists->pdata[work->lists->len - 1];
}

const char *ccl_text_unindent(struct ccl_plan *plan, const char *text, struct ccl_span at)
{
    g_autoptr(GString) out = g_string_new(text);

    g_string_replace(out, ccl_plan_printf(plan, "\n%s", ccl_plan_text(plan, ccl_span_indentation(at))), "\n",
                     0);
    return ccl_plan_printf(plan, "%s", out->str);
}

static struct ccl_step *new_step(struct ccl_work *work, enum ccl_step_kind kind, const struct ccl_stmt *stmt,
                                 struct ccl_span span)
{
    struct ccl_step *step = CCL_NEW(work->plan->arena, struct ccl_step);

    *step = (struct ccl_step){kind, stmt, span, "",
                              .text = ccl_text_unindent(work->plan, ccl_plan_text(work->plan, span), span)};
    return step;
}

static bool is_declaration(const struct ccl_stmt *stmt)
{
    return stmt->kind == CCL_STMT_BLOCK && !ccl_stmt_is_braces(stmt) && stmt->n_children &&
           stmt->children[0]->kind == CCL_STMT_DECLARE &&
           stmt->children[stmt->n_children - 1]->kind == CCL_STMT_DECLARE;
}

void ccl_steps_of(struct ccl_work *work, const struct ccl_stmt *stmt, GPtrArray *steps)
{
    if (is_declaration(stmt))
        ccl_steps_of_declaration(work, stmt, steps);
    else
        g_ptr_array_add(steps, new_step(work, CCL_STEP_TASK, stmt, ccl_span_of_statement(stmt->span)));
}

/* A macro that stands for nothing in this build may stand for a statement in another. Before a loop, and with
 * no semicolon, it is taken for a pragma. */
static void read_words(struct ccl_plan *plan, struct ccl_step *step, struct ccl_span words)
{
    bool is_pragma = !ccl_span_find(words, ";").source &&
                     (g_str_has_prefix(step->text, "for") || g_str_has_prefix(step->text, "while"));

    if (!is_pragma)
        ccl_plan_refuse(plan, "another build may run code on line %u, where this one has none",
                        ccl_span_position(words).line);
    step->text = ccl_plan_printf(plan, "%s\n%s", g_strchomp((char *)ccl_plan_text(plan, words)), step->text);
}

/* What lies between two steps, but for braces and empty statements. */
static void read_lead(struct reader *reader, struct ccl_step *step)
{
    struct ccl_plan *plan = reader->work->plan;
    struct ccl_span gap = ccl_span_between(step->span.source, MIN(reader->offset, step->span.begin),
                                           step->span.begin),
                    words = {0};
    struct ccl_edits *edits = ccl_edits_new(plan->arena);
    const char *margin = ccl_plan_text(plan, ccl_span_indentation(step->span));

    for (struct ccl_tokens tokens = {.rest = gap}; ccl_tokens_next(&tokens);) {
        if (ccl_tokens_in_directive(&tokens))
            continue;
        ccl_edits_replace(edits, tokens.token, "");
        if (words.source || ccl_span_is_word(tokens.token))
            words = ccl_span_between(gap.source, words.source ? words.begin : tokens.token.begin,
                                     tokens.token.end);
    }
    g_auto(GStrv) lines = g_strsplit(ccl_edits_render(edits, gap), "\n", -1);

    step->follows_gap = g_regex_match_simple("\\n[ \\t]*\\n", ccl_plan_text(plan, gap), G_REGEX_RAW, 0);
    for (char **line = lines; *line; line++) {
        const char *text = *line + strspn(g_strchomp(*line), " \t");

        if (*text)
            step->lead = ccl_plan_printf(
                plan, "%s%s\n", step->lead,
                !strchr("/#", *text) && g_str_has_prefix(*line, margin) ? *line + strlen(margin) : text);
    }
    if (words.source)
        read_words(plan, step, words);
}

/* "effective" is the part of it that the step itself runs. */
static void add_step(struct reader *reader, struct ccl_step *step, const struct ccl_stmt *effective)
{
    read_lead(reader, step);
    reader->offset = step->span.end;
    step->parent = reader->parent;
    step->braces = reader->braces;
    step->effects = ccl_effects_of(reader->work, &effective, effective != NULL, step->span, NULL);
    g_ptr_array_add(reader->work->steps, step);
}

/* The `if` or the loop that a statement is; a loop comes wrapped with its set-up. */
static const struct ccl_stmt *head_of(const struct ccl_stmt *stmt)
{
    const struct ccl_stmt *last = stmt->n_children ? stmt->children[stmt->n_children - 1] : stmt;

    return stmt->kind == CCL_STMT_BLOCK && !ccl_stmt_is_braces(stmt) && last->kind == CCL_STMT_LOOP ? last
                                                                                                    : stmt;
}

/* Lanes may part ways only where those that skip the rest have no barrier left to meet. */
static bool is_worth_entering(const struct reader *reader, const struct ccl_stmt *stmt, bool is_final)
{
    const struct ccl_plan *plan = reader->work->plan;
    const struct ccl_stmt *head = head_of(stmt);

    if ((head->kind != CCL_STMT_IF && head->kind != CCL_STMT_LOOP) || head->otherwise ||
        head->runs_body_first || stmt->span.is_macro_use || !head->expr || !head->body ||
        !ccl_stmt_is_braces(head->body) ||
        2 * (int64_t)ccl_stmt_cost(plan, stmt) <
            ccl_stmt_cost(plan, reader->parent && reader->parent->stmt->body ? reader->parent->stmt->body
                                                                             : plan->body))
        return false;
    ccl_value condition = ccl_plan_value(plan, head->expr);

    if (!condition || (!is_final && condition->flags & (CCL_HAS_THREAD | CCL_HAS_DATA | CCL_HAS_OPAQUE)))
        return false;
    return head->kind == CCL_STMT_IF || reader->work->enters_loops || !ccl_plan_trips(plan, head);
}

static const struct ccl_stmt *without_body(struct ccl_arena *arena, const struct ccl_stmt *stmt)
{
    struct ccl_stmt *copy = ccl_arena_copy(arena, stmt, sizeof *stmt);

    copy->body = NULL;
    if (stmt->n_children) {
        const struct ccl_stmt **children =
            ccl_arena_copy(arena, stmt->children, stmt->n_children * sizeof *children);

        children[stmt->n_children - 1] = without_body(arena, head_of(stmt));
        copy->children = children;
    }
    return copy;
}

static bool read_braces(struct reader *reader, const struct ccl_stmt *braces, bool is_final);

static void add_close(struct reader *reader, const struct ccl_stmt *braces)
{
    struct ccl_span brace = ccl_span_between(braces->span.source, braces->span.end - 1, braces->span.end);

    add_step(
        reader,
        new_step(reader->work, CCL_STEP_CLOSE, NULL, reader->parent ? ccl_span_of_statement(brace) : brace),
        NULL);
}

/* The "i += stride" at the end of a `while` is as much a part of the loop as the step of a `for`. */
static void follow_bump(struct ccl_step *last, const struct ccl_step *open)
{
    const struct ccl_expr *expr = last->stmt && last->stmt->kind == CCL_STMT_EXPR ? last->stmt->expr : NULL;
    const struct ccl_variable *index =
        expr && expr->kind == CCL_EXPR_ASSIGN ? ccl_expr_variable(expr->operands[0]) : NULL;

    CCL_FOR_EACH (const struct ccl_touch, touch, open->effects.touches)
        if (touch->variable == index && open->stmt->kind == CCL_STMT_LOOP && !last->braces)
            last->kind = CCL_STEP_EXIT;
}

static bool enter(struct reader *reader, const struct ccl_stmt *stmt, bool is_final)
{
    const struct ccl_stmt *head = head_of(stmt), *braces = head->body ? head->body : stmt;
    struct ccl_span header = ccl_span_between(stmt->span.source, stmt->span.begin, braces->span.begin + 1);
    struct ccl_step *open = new_step(reader->work, CCL_STEP_OPEN, head, ccl_span_of_statement(header));

    add_step(reader, open, braces == stmt ? NULL : without_body(reader->work->plan->arena, stmt));
    reader->parent = open;
    if (!read_braces(reader, braces, is_final && head->kind != CCL_STMT_LOOP))
        return false;
    follow_bump(reader->work->steps->pdata[reader->work->steps->len - 1], open);
    add_close(reader, braces);
    reader->parent = open->parent;
    return true;
}

/* Generated code often gives each term a pair of braces, to use the same few names again. */
static bool only_limits_names(const struct ccl_stmt *stmt)
{
    bool holds = ccl_stmt_is_braces(stmt) && !stmt->span.is_macro_use && !ccl_stmt_may_leave(stmt) &&
                 !ccl_span_find(stmt->span, "constexpr").source;

    for (unsigned i = 0; holds && i < stmt->n_children; i++) {
        const struct ccl_stmt *child = stmt->children[i];

        holds = child->kind == CCL_STMT_EXPR || child->kind == CCL_STMT_IF ||
                (is_declaration(child) && ccl_stmt_declares_plainly(child));
        for (unsigned c = 0; holds && c < child->n_children; c++)
            holds = child->children[c]->variable->space == CCL_SPACE_LOCAL &&
                    child->children[c]->variable->type->kind < CCL_TYPE_POINTER;
    }
    return holds;
}

/* if (...) { statements; return; } */
static bool is_exit_with_work(const struct ccl_stmt *stmt)
{
    const struct ccl_stmt *body =
        stmt->kind == CCL_STMT_IF && !stmt->otherwise && !stmt->span.is_macro_use ? stmt->body : NULL;
    bool holds = body && ccl_stmt_is_braces(body) && body->n_children > 1;

    for (unsigned i = 0; holds && i < body->n_children; i++)
        holds = i + 1 < body->n_children
                    ? !ccl_stmt_may_leave(body->children[i])
                    : body->children[i]->kind == CCL_STMT_RETURN && !body->children[i]->expr &&
                          !body->children[i]->span.is_macro_use;
    return holds;
}

static bool is_exit(const struct ccl_stmt *stmt)
{
    return (stmt->kind == CCL_STMT_RETURN && !stmt->expr) || is_exit_with_work(stmt) ||
           (stmt->kind == CCL_STMT_IF && !stmt->otherwise && stmt->body && ccl_guard_exit(stmt));
}

static bool read_statement(struct reader *reader, const struct ccl_stmt *stmt, bool is_final)
{
    struct ccl_work *work = reader->work;

    if (!reader->braces && !is_exit(stmt) && is_worth_entering(reader, stmt, is_final))
        return enter(reader, stmt, is_final);
    if (!reader->braces && only_limits_names(stmt)) {
        reader->braces = stmt;
        bool is_read = read_braces(reader, stmt, false);

        reader->braces = NULL;
        return is_read;
    }
    if (is_final && ccl_stmt_is_braces(stmt) && !stmt->span.is_macro_use)
        return enter(reader, stmt, is_final);
    if (!is_exit(stmt) && ccl_stmt_may_leave(stmt))
        return ccl_plan_refuse(
            work->plan,
            "line %u leaves early in a way that only one warp could follow; write `if (...) return;`",
            ccl_span_position(stmt->span).line);
    GPtrArray *steps = ccl_work_list(work);

    ccl_steps_of(work, stmt, steps);
    CCL_FOR_EACH (struct ccl_step, step, steps) {
        step->kind = is_exit(stmt) ? CCL_STEP_EXIT : CCL_STEP_TASK;
        step->has_last_work = is_exit_with_work(stmt);
        add_step(reader, step, step->stmt);
    }
    return true;
}

/* The statements from "first" on that one use of a macro writes, as one. */
static const struct ccl_stmt *take_statement(struct ccl_plan *plan, const struct ccl_stmt *braces,
                                             unsigned *first)
{
    struct ccl_stmt all = {CCL_STMT_BLOCK, braces->children[*first]->span,
                           .children = braces->children + *first, 1};

    for (++*first; *first < braces->n_children && braces->children[*first]->span.begin < all.span.end;
         ++*first) {
        all.span.end = MAX(all.span.end, braces->children[*first]->span.end);
        all.n_children++;
    }
    all.span.is_macro_use = true;
    return all.n_children == 1 ? all.children[0] : ccl_arena_copy(plan->arena, &all, sizeof all);
}

static bool read_braces(struct reader *reader, const struct ccl_stmt *braces, bool is_final)
{
    struct ccl_plan *plan = reader->work->plan;
    unsigned n_children = braces->n_children;

    for (unsigned i = 0; i < n_children;) {
        const struct ccl_stmt *stmt = take_statement(plan, braces, &i);
        bool is_last =
            i == n_children || (i + 1 == n_children && braces->children[i]->kind == CCL_STMT_RETURN);

        if (!ccl_span_contains(braces->span, stmt->span))
            return ccl_plan_refuse(plan, "some of its statements are written in another file");
        if (!read_statement(reader, stmt, is_final && is_last))
            return false;
    }
    return true;
}

bool ccl_work_read_steps(struct ccl_work *work)
{
    struct ccl_span body = work->plan->body->span;
    struct reader reader = {
        work, .offset = ccl_span_of_statement(ccl_span_between(body.source, body.begin, body.begin + 1)).end};

    if (!read_braces(&reader, work->plan->body, true))
        return false;
    add_close(&reader, work->plan->body);
    return !work->plan->refusal;
}
