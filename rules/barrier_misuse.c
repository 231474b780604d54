#include <inttypes.h>
#include "analyzer/barriers/misuse.h"
#include "rules/rule.h"

enum { MAX_RUNS_NAMED = 3, MAX_THREADS = CCL_MAX_WARPS * CCL_WARP_SIZE };

static bool has_thread(const struct ccl_thread_set *set, int thread)
{
    return thread < MAX_THREADS && set->lanes[thread / CCL_WARP_SIZE] >> thread % CCL_WARP_SIZE & 1;
}

static int count_threads(const struct ccl_thread_set *set)
{
    int n_threads = 0;

    for (int warp = 0; warp < CCL_MAX_WARPS; warp++)
        n_threads += __builtin_popcount(set->lanes[warp]);
    return n_threads;
}

/* "thread 0", "threads 0-31, 64-95", "threads 0, 2, 4 and 29 more" */
static const char *name_threads(struct ccl_arena *arena, const struct ccl_thread_set *set)
{
    int n_left = count_threads(set);
    g_autoptr(GString) text = g_string_new(n_left == 1 ? "thread" : "threads");

    for (int first = 0, end = 0, n_runs = 0; n_left && n_runs < MAX_RUNS_NAMED; n_runs++, first = end) {
        while (!has_thread(set, first))
            first++;
        for (end = first; has_thread(set, end); end++)
            n_left--;
        g_string_append_printf(text, "%s %d", n_runs ? "," : "", first);
        if (end - first > 1)
            g_string_append_printf(text, "-%d", end - 1);
    }
    if (n_left)
        g_string_append_printf(text, " and %d more", n_left);
    return ccl_arena_printf(arena, "%s", text->str);
}

static bool is_straight(const struct ccl_stmt *stmt)
{
    for (unsigned i = 0; i < stmt->n_children; i++)
        if (!is_straight(stmt->children[i]))
            return false;
    return stmt->kind != CCL_STMT_IF && stmt->kind != CCL_STMT_LOOP && stmt->kind != CCL_STMT_SWITCH;
}

/* Where a barrier is reported, and the calls that lead there. */
struct place {
    struct ccl_span span;
    const struct ccl_call *call;
};

/* A function that decides nothing, or is not the user's, only wraps the barrier: its call stands for it. */
static struct place place_of(const struct ccl_barrier *barrier)
{
    struct place place = {barrier->expr->span, barrier->call};

    while (place.call &&
           (!place.span.source || !place.span.source->is_reported || is_straight(place.call->function->body)))
        place = (struct place){place.call->span, place.call->caller};
    return place;
}

static void append_line(GString *text, struct ccl_span span, const struct ccl_source *here)
{
    g_string_append_printf(text, "line %u", span.source ? ccl_span_position(span).line : 0);
    if (span.source && span.source != here) {
        g_autofree char *file = g_path_get_basename(span.source->path);

        g_string_append_printf(text, " of %s", file);
    }
}

static void append_calls(GString *text, const struct ccl_call *call, const struct ccl_source *here)
{
    for (const struct ccl_call *link = call; link; link = link->caller) {
        g_string_append(text, link == call ? " (called from " : ", from ");
        append_line(text, link->span, here);
    }
    g_string_append(text, call ? ")" : "");
}

/* The parts of a message. */
struct words {
    struct ccl_arena *arena;
    const char *threads, *others;
    const char *barrier; /* "barrier 1", and the calls that lead to it */
    const char *other;   /* "line 12" */
};

static struct words words_for(struct ccl_arena *arena, const struct ccl_misuse *misuse)
{
    struct place place = place_of(misuse->barrier);
    g_autoptr(GString) barrier = g_string_new("this barrier");
    g_autoptr(GString) other = g_string_new("");

    if (misuse->kind != CCL_MISUSE_BAD_COUNT && (misuse->id || misuse->count))
        g_string_printf(barrier, "barrier %" PRId64, misuse->id);
    append_calls(barrier, place.call, place.span.source);
    if (misuse->other) {
        append_line(other, place_of(misuse->other).span, place.span.source);
        append_calls(other, place_of(misuse->other).call, place.span.source);
    }
    return (struct words){arena,
                          count_threads(&misuse->threads) ? name_threads(arena, &misuse->threads)
                                                          : "any thread that gets here",
                          name_threads(arena, &misuse->others), ccl_arena_printf(arena, "%s", barrier->str),
                          ccl_arena_printf(arena, "%s", other->str)};
}

static const char *name_count(struct ccl_arena *arena, int64_t count)
{
    return count ? ccl_arena_printf(arena, "%" PRId64 " threads", count) : "the whole block";
}

static const char *summary_of(const struct words *words, const struct ccl_misuse *misuse)
{
    struct ccl_arena *arena = words->arena;
    const char *count = name_count(arena, misuse->count);

    switch (misuse->kind) {
    case CCL_MISUSE_BAD_ID:
        return ccl_arena_printf(arena, "%s does not exist", words->barrier);
    case CCL_MISUSE_BAD_COUNT:
        return ccl_arena_printf(arena, "%s counts on %s, which is no multiple of 32 up to 1024",
                                words->barrier, count);
    case CCL_MISUSE_LARGE_COUNT:
        return ccl_arena_printf(arena, "%s counts on %s, but the block has %d", words->barrier, count,
                                count_threads(&misuse->others));
    case CCL_MISUSE_DIVERGENCE:
        return ccl_arena_printf(arena, "%s is reached by %s, but not by %s", words->barrier, words->threads,
                                words->others);
    case CCL_MISUSE_MIXED_COUNTS:
        return ccl_arena_printf(arena, "%s counts on %s here, but on %s at %s", words->barrier, count,
                                name_count(arena, misuse->other_count), words->other);
    case CCL_MISUSE_REUSE:
        return ccl_arena_printf(arena, "%s can be used again before it completes", words->barrier);
    default:
        return ccl_arena_printf(arena, "%s never opens for %s", words->barrier, words->threads);
    }
}

static const char *cause_of_deadlock(const struct words *words, const struct ccl_misuse *misuse)
{
    struct ccl_arena *arena = words->arena;
    g_autoptr(GString) text = g_string_new("");

    g_string_printf(text, "it counts on %s, but gets only the warps of %s", name_count(arena, misuse->count),
                    name_threads(arena, &misuse->arrived));
    if (count_threads(&misuse->exited))
        g_string_append_printf(text, "; it has lost %s to an exit", name_threads(arena, &misuse->exited));
    if (misuse->other)
        g_string_append_printf(text, "; another barrier holds %s, as at %s", words->others, words->other);
    return ccl_arena_printf(arena, "%s", text->str);
}

static const char *cause_of(const struct words *words, const struct ccl_misuse *misuse)
{
    switch (misuse->kind) {
    case CCL_MISUSE_DIVERGENCE:
        return ccl_arena_printf(words->arena, "those go to the barrier at %s instead", words->other);
    case CCL_MISUSE_MIXED_COUNTS:
        return ccl_arena_printf(words->arena, "the first count comes from %s, and the second from %s",
                                words->threads, words->others);
    case CCL_MISUSE_REUSE:
        return ccl_arena_printf(words->arena, "nothing holds %s back after the arrival at %s", words->threads,
                                words->other);
    case CCL_MISUSE_DEADLOCK:
        return cause_of_deadlock(words, misuse);
    default:
        return ccl_arena_printf(words->arena, "it is used by %s", words->threads);
    }
}

static const char *const helps[] = {
    [CCL_MISUSE_BAD_ID] = "use an id from 0 to 15",
    [CCL_MISUSE_BAD_COUNT] = "count 32 threads for each warp that takes part, even a partial one",
    [CCL_MISUSE_LARGE_COUNT] = "count only the warps that are launched, or launch the missing ones",
    [CCL_MISUSE_DIVERGENCE] =
        "move the barrier out of the condition or the uneven loop, and guard only the work around it",
    [CCL_MISUSE_MIXED_COUNTS] = "give one count on both sides: the threads that arrive plus those that wait",
    [CCL_MISUSE_REUSE] = "wait in between, on a second id at which the other side arrives once it has passed",
    [CCL_MISUSE_DEADLOCK] = "keep every counted warp alive, and give each wait one arrival from each of them",
};

static void check_kernel(struct ccl_report *report)
{
    struct ccl_misuse misuse;

    if (!ccl_misuse_find(report->kernel, &misuse) || ccl_report_is_silenced(report, misuse.barrier->call))
        return;
    struct ccl_finding *finding = ccl_report_add(report, CCL_ERROR, place_of(misuse.barrier).span, 0);

    if (!finding)
        return;
    struct words words = words_for(report->arena, &misuse);

    finding->summary = summary_of(&words, &misuse);
    finding->cause = cause_of(&words, &misuse);
    if (*misuse.witness)
        finding->cause = ccl_arena_printf(report->arena, "%s (%s)", finding->cause, misuse.witness);
    finding->help = helps[misuse.kind];
}

#define REVERSE(exchange)                                                                                    \
    "__global__ void reverse(float *a)\n"                                                                    \
    "{\n"                                                                                                    \
    "    __shared__ float row[64];\n"                                                                        \
    "    if (threadIdx.x < 64) {\n"                                                                          \
    "        row[threadIdx.x] = a[threadIdx.x];\n" exchange                                                  \
    "    a[threadIdx.x] = row[63 - threadIdx.x % 64];\n"                                                     \
    "}\n"                                                                                                    \
    "void run(float *a) { reverse<<<1, 128>>>(a); }"

const struct ccl_rule ccl_rule_barrier_misuse = {
    .name = "barrier-misuse",
    .severity = CCL_ERROR,
    .title = "Threads miss a barrier, disagree on it, or wait at it for ever.",
    .explanation =
        "All threads of a block that have not exited must meet at the same __syncthreads. A named barrier\n"
        "(bar.sync, barrier.arrive and their kin) has an id from 0 to 15 and a count: 32 for each warp that\n"
        "arrives or waits. Every use has to give the same count, a warp must not come again before the\n"
        "barrier completes, and a warp that has wholly exited leaves it short. Otherwise the kernel hangs,\n"
        "traps, or goes on too early.\n"
        "\n"
        "The rule runs the barriers of a block, and names the threads and any sizes with which they fail.\n"
        "It needs the block's shape, and stays quiet where loaded data, mbarriers or code that is out of\n"
        "view have a say. So its silence proves nothing; trace checks a real run.",
    .bad_example = REVERSE("        __syncthreads();\n    }\n    __syncthreads();\n"),
    .good_example = REVERSE("    }\n    __syncthreads();\n"),
    .check_kernel = check_kernel,
};
