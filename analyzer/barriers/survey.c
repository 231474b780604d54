#include "analyzer/barriers/survey.h"

struct ccl_barrier_form ccl_barrier_form(const struct ccl_barrier *barrier)
{
    const char *name = barrier->expr->name;

    if (g_str_has_prefix(name, "__syncthreads") || g_str_equal(name, "sync"))
        return (struct ccl_barrier_form){.is_read = true, .waits = true, .is_aligned = *name == '_'};
    return (struct ccl_barrier_form){
        .is_read = barrier->operands[0],
        .waits = !strstr(name, ".arrive"),
        .is_aligned = g_str_has_prefix(name, "bar.") || strstr(name, ".aligned"),
        .id = barrier->operands[0],
        .count = barrier->operands[1],
    };
}

/* The innermost step that tells threads apart, or NULL. */
static const struct ccl_path *thread_guard(const struct ccl_path *path)
{
    while (path && !(path->condition && path->condition->flags & CCL_HAS_THREAD))
        path = path->outer;
    return path;
}

bool ccl_barriers_are_plain(const struct ccl_behaviour *behaviour)
{
    if (!behaviour->barriers->len)
        return true;
    const struct ccl_path *guard = thread_guard(((struct ccl_barrier *)behaviour->barriers->pdata[0])->path);

    for (unsigned i = 0; i < behaviour->barriers->len; i++) {
        const struct ccl_barrier *barrier = behaviour->barriers->pdata[i];
        struct ccl_barrier_form form = ccl_barrier_form(barrier);

        if (form.count || (form.id && !ccl_value_is(form.id, 0)) || thread_guard(barrier->path) != guard)
            return false;
    }
    for (unsigned i = 0; i < behaviour->barrier_loops->len; i++) {
        const struct ccl_barrier_loop *loop = behaviour->barrier_loops->pdata[i];

        if (loop->can_finish && thread_guard(loop->onward) != guard)
            return false;
    }
    return true;
}

static unsigned count_guards(const struct ccl_path *path)
{
    unsigned n_guards = 0;

    for (path = thread_guard(path); path; path = thread_guard(path->outer))
        n_guards++;
    return n_guards;
}

const struct ccl_barrier *ccl_barrier_more_guarded(const struct ccl_barrier *a, const struct ccl_barrier *b)
{
    return count_guards(b->path) > count_guards(a->path) ? b : a;
}

/* A library's function that takes only values, such as a group's sync or a wrapper of named barriers. */
static bool sounds_like_waiting(const char *name)
{
    static const char *const words[] = {"sync", "wait", "arrive", "bar_", "barrier"};
    g_autofree char *lower = g_ascii_strdown(name, -1);

    if (g_str_equal(name, "__syncwarp") || g_str_has_prefix(name, "__pipeline_wait") ||
        g_pattern_match_simple("__match_*_sync", name))
        return false;
    for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
        if (strstr(lower, words[i]))
            return true;
    return false;
}

static void survey_intrinsic(struct ccl_survey *survey, const struct ccl_expr *call)
{
    switch (call->intrinsic) {
    case CCL_INTRINSIC_EXTERNAL: /* "asm" is only the output of an instruction */
        survey->has_unseen_waits |= !g_str_equal(call->name, "asm");
        break;
    case CCL_INTRINSIC_PURE:
    case CCL_INTRINSIC_PER_THREAD:
        survey->has_unseen_waits |= sounds_like_waiting(call->name);
        survey->has_unseen_jumps |= g_str_equal(call->name, CCL_UNREAD_ASSEMBLY);
        survey->has_preconditions |= g_str_has_prefix(call->name, "__assert");
        break;
    case CCL_INTRINSIC_EXIT:
        survey->has_preconditions = true;
        break;
    default:
        break;
    }
}

struct walk {
    struct ccl_survey survey;
    GHashTable *entered, *finished; /* functions */
    unsigned depth;
};

static void survey_function(struct walk *walk, const struct ccl_function *function);

static void survey_expr(const struct ccl_expr *expr, void *data)
{
    if (expr->kind == CCL_EXPR_INTRINSIC)
        survey_intrinsic(&((struct walk *)data)->survey, expr);
    else if (expr->kind == CCL_EXPR_CALL || expr->kind == CCL_EXPR_CONSTRUCT)
        survey_function(data, expr->function);
}

static void survey_function(struct walk *walk, const struct ccl_function *function)
{
    if (g_hash_table_contains(walk->finished, function))
        return;
    if (!function->body || walk->depth > CCL_MAX_CALL_DEPTH ||
        !g_hash_table_add(walk->entered, (gpointer)function)) {
        walk->survey.has_unseen_waits = true; /* out of view, or recursive */
        return;
    }
    walk->depth++;
    ccl_stmt_walk(function->body, survey_expr, walk);
    walk->depth--;
    g_hash_table_add(walk->finished, (gpointer)function);
}

struct ccl_survey ccl_survey_kernel(const struct ccl_behaviour *behaviour)
{
    g_autoptr(GHashTable) entered = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) finished = g_hash_table_new(NULL, NULL);
    struct walk walk = {
        {.has_unseen_waits = behaviour->may_spin, .has_unseen_jumps = behaviour->has_loose_jump},
        entered,
        finished,
        0};

    survey_function(&walk, behaviour->kernel);
    for (unsigned i = 0; i < behaviour->barriers->len; i++)
        walk.survey.has_unseen_waits |= !ccl_barrier_form(behaviour->barriers->pdata[i]).is_read;
    return walk.survey;
}
