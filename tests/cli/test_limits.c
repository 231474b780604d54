/* Past a limit, a file or a kernel is refused by name, and the others go on. */
#include <unistd.h>
#include "analyzer/frontend/frontend.h"
#include "analyzer/symbolic/behaviour.h"
#include "cli/inputs.h"
#include "cli/workers.h"
#include "tests/support/linter.h"

static void append_padding(GString *text, int n_bytes)
{
    g_autofree char *spaces = g_strnfill(n_bytes, ' ');

    g_string_append(g_string_append(text, spaces), COALESCED_KERNEL);
}

static void append_long_sum(GString *text, int n_terms)
{
    g_string_append(text, "__global__ void k(int *a, int n) { a[threadIdx.x] = n");
    while (--n_terms)
        g_string_append(text, " + n");
    g_string_append(text, "; }\n");
}

static void append_nested_blocks(GString *text, int depth)
{
    g_autofree char *opening = g_strnfill(depth, '{'), *closing = g_strnfill(depth, '}');

    g_string_append_printf(text, "__global__ void k(int *a) %s a[threadIdx.x] = 0; %s\n", opening, closing);
}

static void append_calls(GString *text, int depth, int n_calls_each)
{
    g_string_append(text, "__device__ void f0(int *a) { a[threadIdx.x] = 0; }\n");
    for (int i = 1; i <= depth; i++) {
        g_string_append_printf(text, "__device__ void f%d(int *a) {", i);
        for (int call = 0; call < n_calls_each; call++)
            g_string_append_printf(text, " f%d(a);", i - 1);
        g_string_append(text, " }\n");
    }
    g_string_append_printf(text, "__global__ void k(int *a) { f%d(a); }\n", depth);
}

static void append_call_chain(GString *text, int depth)
{
    append_calls(text, depth, 1);
}

static void append_call_tree(GString *text, int depth)
{
    append_calls(text, depth, 2);
}

static const struct limit {
    const char *name;
    void (*append)(GString *text, int size);
    int within, beyond;
    const char *message;
} limits[] = {
    {"file size", append_padding, 1 << 20, CCL_MAX_FILE_BYTES, "*limit of 16 MiB*"},
    {"nesting of expressions", append_long_sum, 500, CCL_MAX_NESTING + 1, "*nest*"},
    {"nesting of blocks", append_nested_blocks, 100, CCL_MAX_NESTING + 1, "*nest*"},
    {"depth of calls", append_call_chain, 40, CCL_MAX_CALL_DEPTH + 1, "*call*"},
    {"number of calls", append_call_tree, 6, 40, "*too *"},
};

static void write_generated(const char *path, const struct limit *limit, int size)
{
    g_autoptr(GString) text = g_string_new("");

    limit->append(text, size);
    write_text(path, text->str);
}

static void check_limit(void **state)
{
    const struct limit *limit = *state;

    write_generated("beyond.cu", limit, limit->beyond);
    write_generated("within.cu", limit, limit->within);
    g_autoptr(outcome) run = LINT_JSON("beyond.cu", "within.cu");

    assert_status(run, 2);
    assert_matches(run->err, "cuda-coalesce-lint: error: beyond.cu: *");
    assert_matches(run->err, limit->message);
    assert_string_equal(string_at(run->report, "files/1/status"), "analyzed");
    assert_string_equal(string_at(run->report, "kernels/0/accesses/0/pattern"), "coalesced");
}

static void a_crash_in_the_parser_costs_one_file(void **state G_GNUC_UNUSED)
{
    write_text("crash.cu", "#pragma clang __debug crash\n");
    write_text("k.cu", STRIDED_KERNEL);
    g_autoptr(outcome) run = LINT_JSON("crash.cu", "k.cu");

    assert_status(run, 2);
    assert_matches(run->err, "*crash.cu: *crashed*");
    assert_findings(run, "k.cu:4:5 uncoalesced-access");
}

static json_t *do_as_told(void *order)
{
    if (g_str_equal(order, "hang"))
        pause();
    return json_pack("[s]", order);
}

static void a_job_that_hangs_costs_one_file(void **state G_GNUC_UNUSED)
{
    struct ccl_job jobs[] = {{.label = "a.cu", .data = "hang"}, {.label = "b.cu", .data = "answer"}};

    ccl_workers_run(jobs, G_N_ELEMENTS(jobs), do_as_told, 1, 2);
    assert_null(jobs[0].result);
    assert_matches(jobs[0].failure, "*longer than the limit*");
    assert_matches(string_at(jobs[1].result, "0"), "answer");
    json_decref(jobs[1].result);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, limits, check_limit);
    add_function(tests, a_crash_in_the_parser_costs_one_file);
    add_function(tests, a_job_that_hangs_costs_one_file);
    return run_in_scratch_folders(tests);
}
