/* Software pipelining: each iteration loads for the next before it does its own work. */
#include "transforms/hoist/ahead.h"

static const char *next_name(struct ccl_ahead *ahead, const struct ccl_move *move)
{
    return ccl_plan_name(ahead->plan,
                         ccl_plan_printf(ahead->plan, "%.*s_next%s",
                                         (int)(g_strrstr(move->name, "_now") - move->name), move->name,
                                         g_strrstr(move->name, "_now") + strlen("_now")));
}

/* Bumped variables are still at the present iteration, or "n_ahead" behind the one that is loaded for. */
static void print_loads(struct ccl_ahead *ahead, const char *n_ahead, bool declares)
{
    struct ccl_speller speller = ahead->scheme.first;

    speller.n_ahead = n_ahead;
    for (unsigned i = 0; i < ahead->moves.kept->len; i++) {
        const struct ccl_move *move = ahead->moves.kept->pdata[i];

        ccl_code_line(&ahead->code, "%s%s%s = %s;", declares ? move->type : "", declares ? " " : "",
                      next_name(ahead, move), ccl_spell_load(&speller, move->load));
    }
}

static void print_iteration(struct ccl_ahead *ahead, const char *test)
{
    struct ccl_edits *edits = ccl_edits_new(ahead->plan->arena);
    struct ccl_code *code = &ahead->code;
    char sign = ahead->walk.step.is_down ? '-' : '+';

    if (ccl_spell_uses(&ahead->region, "", edits))
        ccl_ahead_print_index(ahead, ahead->index);
    for (unsigned i = 0; i < ahead->moves.kept->len; i++) {
        const struct ccl_move *move = ahead->moves.kept->pdata[i];

        ccl_code_line(code, "%s%s %s = %s;", strchr(move->type, '*') ? "" : "const ", move->type, move->name,
                      next_name(ahead, move));
    }
    if (g_str_equal(ahead->stride, "1"))
        ccl_code_line(code, "%s%c%c;", ahead->index, sign, sign);
    else
        ccl_code_line(code, "%s %c= %s;", ahead->index, sign, ahead->stride);
    ccl_code_line(code, "if (%s)", test);
    ccl_code_open(code);
    print_loads(ahead, "1", false);
    ccl_code_close(code);
    ccl_spell_print(&ahead->region, edits, code);
}

static void print_pipeline(struct ccl_ahead *ahead)
{
    const struct ccl_walk *walk = &ahead->walk;
    const char *test = ccl_plan_printf(ahead->plan, "%s %s %s", ahead->index, walk->sign, walk->bound_text);
    const char *steps = ccl_spell_steps(&ahead->region);

    ccl_ahead_begin(ahead, "Each iteration loads for the next, so that the latency passes while it works.");
    ccl_ahead_declare(ahead);
    ccl_moves_open_check(&ahead->moves, test, &ahead->code);
    print_loads(ahead, NULL, true);
    if (*steps)
        ccl_code_line(&ahead->code, "for (; %s; %s)", test, steps + strlen(", "));
    else
        ccl_code_line(&ahead->code, "while (%s)", test);
    ccl_code_open(&ahead->code);
    print_iteration(ahead, test);
    ccl_code_close(&ahead->code);
    ccl_code_close(&ahead->code);
    if (!ahead->moves.conditions->len && !walk->declares_index)
        ccl_code_line(&ahead->code, "%s = %s;", walk->step.variable->name, ahead->index);
    ccl_ahead_finish(ahead, ahead->moves.conditions->len ? "This runs only if the check above fails." : NULL);
}

bool ccl_loop_prefetch(struct ccl_plan *plan, const struct ccl_stmt *loop)
{
    struct ccl_ahead ahead;
    bool is_legal =
        ccl_ahead_read(plan, loop, (struct ccl_scheme){.n_iterations = 2, .suffix = "now"}, "_next", &ahead);

    if (is_legal)
        print_pipeline(&ahead);
    ccl_ahead_clear(&ahead);
    return is_legal;
}
