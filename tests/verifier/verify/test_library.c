/* What a rewrite engine asks of the verifier: options, several candidates, and edits to headers. */
#include "tests/verifier/verify/harness.h"

#define KERNEL(name, body)                                                                                   \
    "__global__ void " name "(const float *a, float *b, int n) { " INDEX body " }\n"                         \
    "void run_" name "(const float *a, float *b, int n) { " name "<<<(n + 63) / 64, 64>>>(a, b, n); }\n"

static void test_options(G_GNUC_UNUSED void **state)
{
    static const char source[] =
        KERNEL("hoisted", "if (i >= n) return; {{|float v = a[i];}} b[i] = 1; b[i + n] = {{a[i]|v}};") KERNEL(
            "widened", "if (i < n) {{b[i] = a[2 * i] + a[2 * i + 1];|{ float2 v = ((const float2 "
                       "*)a)[i]; b[i] = v.x + v.y; }}}")
            KERNEL("reordered",
                   "if (i < n) b[i] = {{a[i] + a[i + n] + a[i + 2 * n]|a[i] + (a[i + n] + a[i + 2 * n])}};")
                KERNEL("slightly_off", "if (i < n) b[i] = a[i]{{| + 0.01f}};") KERNEL(
                    "between",
                    "if (i < n) b[i] = a[2 * i]{{|; if (i < n - 1) ((const volatile float *)a)[2 * i + 1]}};")
                    KERNEL("one_shape", "if (i < n) b[{{i|blockIdx.x * 64 + threadIdx.x}}] = 1;");
    static const struct expectation {
        const char *kernel, *usually, *with_options;
    } expectations[] = {
        {"hoisted", "same: *", "differs: *b equal to a*"},
        {"widened", "same: *", "faults: *all pointers misaligned: misaligned*"},
        {"reordered", "differs: *", "same: the results are equal up to rounding*"},
        {"slightly_off", "differs: *", "differs: *"},
        {"between", "same: *", "faults: *out-of-bounds*"},
        {"one_shape", "same: *", "differs: *block 256*"},
    };
    g_autofree char *old = version_of(source, false), *new = version_of(source, true);
    g_autoptr(bench) subject = bench_new(old, NULL);
    g_autoptr(GPtrArray) usual = bench_check(subject, new, (struct ccl_verify_options){0});
    g_autoptr(GPtrArray) optioned = bench_check(subject, new,
                                                (struct ccl_verify_options){.tries_overlap = true,
                                                                            .tries_misalignment = true,
                                                                            .allows_rounding = true,
                                                                            .forbids_gaps = true,
                                                                            .has_unseen_launches = true});

    for (size_t i = 0; i < G_N_ELEMENTS(expectations); i++) {
        assert_verdict(verdict_for(usual, expectations[i].kernel), expectations[i].usually);
        assert_verdict(verdict_for(optioned, expectations[i].kernel), expectations[i].with_options);
    }
}

/* Two warps store 64 floats: to 8 sectors each in the old order, and to 4 in the new. */
static void test_pins_and_costs(G_GNUC_UNUSED void **state)
{
    static const char source[] = KERNEL("mirror", "if (i < n) b[{{i % 8 * 8 + i / 8|i}}] = VALUE;")
        KERNEL("broken", "{{|no_such_call();}}");
    g_autofree char *old = version_of(source, false), *new = version_of(source, true);
    g_autoptr(bench) subject = bench_new(old, LIST("-DVALUE=1", "-DN=3"));

    assert_true(ccl_hints_set_value(&subject->hints, "n=64", NULL));
    assert_true(ccl_hints_set_value(&subject->hints, "misspelt=1", NULL));
    g_autoptr(GPtrArray) verdicts = bench_check(subject, new, (struct ccl_verify_options){0});
    const struct ccl_verdict *verdict = verdict_for(verdicts, "mirror");

    assert_verdict(verdict, "same: *--param was ignored for `misspelt`*");
    assert_int_equal(verdict->before.n_sectors, 16 * verdict->n_launches);
    assert_int_equal(verdict->after.n_sectors, 8 * verdict->n_launches);
    assert_verdict(verdict_for(verdicts, "broken"),
                   "not-compiled: the new version does not compile: *no_such_call*");
}

static void free_string(gpointer string)
{
    g_string_free(string, TRUE);
}

static void test_edited_header(G_GNUC_UNUSED void **state)
{
    static const char source[] = "#include \"parts/fill.cuh\"\nvoid run(int *a, long *b) { fill<<<1, "
                                 "32>>>(a); fill<<<1, 32>>>(b); }\n";
    static const char header[] =
        "#pragma once\ntemplate <class T> __global__ void fill(T *b) { b[threadIdx.x] = {{4|sizeof(T)}}; }\n";
    g_autofree char *old = version_of(header, false), *new = version_of(header, true);
    g_autoptr(GHashTable) overlays = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_string);

    write_text("parts/fill.cuh", old);
    g_hash_table_insert(overlays, g_canonicalize_filename("parts/fill.cuh", NULL), g_string_new(new));
    g_autoptr(bench) subject = bench_new(source, NULL);
    g_autoptr(GPtrArray) verdicts = ccl_verifier_check(
        subject->verifier, (struct ccl_verify_source){subject->path, source, strlen(source), overlays},
        &(struct ccl_verify_options){.backend = CCL_BACKEND_EMULATOR}, NULL);

    assert_verdict(verdict_for(verdicts, "fill<int>"), "same: *");
    assert_verdict(verdict_for(verdicts, "fill<long>"), "differs: *b[0] is 8 where it was 4*");
}

static void assert_with_unseen_launches(const char *text, const char *verdict)
{
    g_autofree char *old = version_of(text, false), *new = version_of(text, true);
    g_autoptr(bench) subject = bench_new(old, NULL);
    g_autoptr(GPtrArray) verdicts =
        bench_check(subject, new, (struct ccl_verify_options){.has_unseen_launches = true});

    assert_verdict(verdict_for(verdicts, "k"), verdict);
}

/* No made-up block suits the kernel, and no arguments pass the host's guard. */
static void test_only_the_programs_block_works(G_GNUC_UNUSED void **state)
{
    assert_with_unseen_launches(
        "__global__ void k(float *b, int n) { __shared__ float s[192{{| + 1}}]; " INDEX
        "s[threadIdx.x] = i; __syncthreads(); if (i < n) b[i] = s[191 - threadIdx.x]; }\n"
        "void run(float *b, int n) { if (n * n == 2) k<<<n, 192>>>(b, n); }",
        "same: *");
}

/* Only a size that is too costly for the usual budget gives the block's last threads any work. */
static void test_fallback_for_upper_threads(G_GNUC_UNUSED void **state)
{
    assert_with_unseen_launches("__global__ void k(int *b, int n) { " INDEX "if (i >= n) return; int s = i;\n"
                                "for (int j = 0; j < 32 * n; j++) s = s * 3 + j;\n"
                                "{{|if (threadIdx.x >= 512)\natomicExch(b + i, s);\nelse}}\nb[i] = s; }\n"
                                "void run(int *b, int n) { k<<<(n + 63) / 64, 64>>>(b, n); }",
                                "same: *");
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, test_options);
    add_function(tests, test_pins_and_costs);
    add_function(tests, test_edited_header);
    add_function(tests, test_only_the_programs_block_works);
    add_function(tests, test_fallback_for_upper_threads);
    return run_in_scratch_folders(tests);
}
