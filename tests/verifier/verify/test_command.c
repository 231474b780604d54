/* The verify command: formats, exit statuses, and the GPU's part, played by the driver's test double. */
#include "tests/support/linter.h"

#define FILL(name, statement)                                                                                \
    "__global__ void " name "(int *a) { " statement "; }\nvoid run_" name "(int *a) { " name                 \
    "<<<2, 32>>>(a); }\n"
#define OWN "a[blockIdx.x * 32 + threadIdx.x]"
#define WITH_DOUBLE "LD_LIBRARY_PATH=" CCL_DRIVER_DOUBLE_DIR
#define LINT_IN(variables, ...)                                                                              \
    run_linter((struct invocation){.arguments = LIST(__VA_ARGS__), .environment = (variables)})

static void write_pair(void)
{
    write_text("old.cu", FILL("kept", "a[threadIdx.x * 2 + blockIdx.x] = 1") FILL("changed", OWN " = 1")
                             FILL("raced", OWN " = 1") FILL("gone", OWN " = 1"));
    write_text("new.cu",
               FILL("kept", OWN " = 1") FILL("changed", OWN " = 2") FILL("raced", "a[0] = threadIdx.x"));
}

static const struct refusal {
    const char *name;
    const char *const *arguments;
    const char *const *environment;
    const char *message;
} refusals[] = {
    {"one file", LIST("verify", "old.cu"), NULL, "*verify takes two files*"},
    {"a missing file", LIST("verify", "old.cu", "nowhere.cu"), NULL, "*nowhere.cu: No such file*"},
    {"no kernels", LIST("verify", "empty.cu", "empty.cu"), NULL, "*nothing to compare*"},
    {"a misspelt kernel", LIST("verify", "old.cu", "new.cu", "--kernel", "kpet"), NULL,
     "*no kernel named `kpet`*"},
    {"no compiler", LIST("verify", "old.cu", "new.cu"), LIST("CUDA_HOME=none"), "*needs nvcc*"},
    {"an unknown back end", LIST("verify", "old.cu", "new.cu", "--verify", "cpu"), NULL,
     "*choose from auto, gpu, emulator*"},
    {"no GPU", LIST("verify", "old.cu", "new.cu", "--verify", "gpu"),
     LIST(WITH_DOUBLE, "CUDA_VISIBLE_DEVICES="), "*error: *GPU*"},
    {"damaged results", LIST("verify", "old.cu", "new.cu", "--gpu-results", "empty.cu"), NULL,
     "*error: *empty.cu*"},
};

static void test_refusal(void **state)
{
    const struct refusal *refusal = *state;

    write_pair();
    write_text("empty.cu", "int x;\n");
    g_autoptr(outcome) run =
        run_linter((struct invocation){.arguments = refusal->arguments, .environment = refusal->environment});

    assert_status(run, 2);
    assert_matches(run->err, refusal->message);
    assert_string_equal(run->out, "");
}

static void test_text(G_GNUC_UNUSED void **state)
{
    write_pair();
    g_autoptr(outcome) run =
        LINT("verify", "old.cu", "new.cu", "--verify", "emulator", "--kernel", "kept", "--kernel", "gone");

    assert_status(run, 2);
    assert_string_equal(
        run->out, "new.cu:1:17: same: `kept`: the results are equal bit for bit in 3 launches, emulated\n"
                  "  emulated: 48 global sectors before, 24 after; 0 shared wavefronts before, 0 after\n"
                  "old.cu:7:17: unmatched: `gone`: only the old version has this kernel\n"
                  "1 the same, 0 wrong, 1 not verified\n");
}

static void test_gcc(G_GNUC_UNUSED void **state)
{
    write_pair();
    g_autoptr(outcome) run = LINT("verify", "old.cu", "new.cu", "--verify", "emulator", "--format", "gcc");

    assert_status(run, 1);
    assert_matches(run->out,
                   "new.cu:1:17: note: `kept`: * [same]\nnew.cu:3:17: error: `changed`: * [differs]\n"
                   "new.cu:5:*: error: `raced`: * [runtime-fault]\nnew.cu:5:*: note: the other access\n"
                   "old.cu:7:17: warning: `gone`: * [unmatched]\n");
}

/* The double's times come from counts, so they can be compared. */
static void test_json_on_a_gpu(G_GNUC_UNUSED void **state)
{
    write_pair();
    g_autoptr(outcome) run = LINT_IN(LIST(WITH_DOUBLE), "verify", "old.cu", "new.cu", "--format", "json");

    assert_status(run, 1);
    assert_string_equal(string_at(run->report, "verdicts/0/verdict"), "same");
    assert_string_equal(string_at(run->report, "verdicts/0/verified_on"), "gpu");
    assert_true(json_is_true(json_at(run->report, "verdicts/0/races_checked")));
    assert_true(json_real_value(json_at(run->report, "verdicts/0/speedup")) > 1);
    assert_string_equal(string_at(run->report, "verdicts/1/verdict"), "differs");
    assert_string_equal(string_at(run->report, "verdicts/2/fault"), "race");
    assert_int_equal(int_at(run->report, "verdicts/2/other/line"), 5);
    assert_findings(run, "new.cu:5:* runtime-fault");
}

static void test_failing_gpu(G_GNUC_UNUSED void **state)
{
    write_pair();
    g_autoptr(outcome) run = LINT_IN(LIST(WITH_DOUBLE, "CCL_DOUBLE_FAIL=cuMemAlloc_v2"), "verify", "old.cu",
                                     "new.cu", "--kernel", "kept");

    assert_status(run, 2);
    assert_matches(run->out, "*inconclusive: `kept`: the GPU gave no result*cuMemAlloc*");
}

static void test_timing_size(G_GNUC_UNUSED void **state)
{
    write_text(
        "k.cu",
        "__global__ void k(int *a, int n) { int i = blockIdx.x * 256 + threadIdx.x; if (i < n) a[i] = 1; }\n"
        "void run(int *a, int n) { k<<<(n + 255) / 256, 256>>>(a, n); }\n");
    g_autoptr(outcome) run = LINT("verify", "k.cu", "k.cu", "--verify", "emulator", "--bundle", "bundle");
    g_autoptr(GPtrArray) cases = find_files("bundle/cases", "case");
    unsigned n_large = 0;

    assert_status(run, 0);
    for (unsigned i = 0; i < cases->len; i++) {
        g_autofree char *text = read_text(cases->pdata[i]);

        n_large += strstr(text, "k with n=33554432, grid 131072, block 256") != NULL;
    }
    assert_int_equal(n_large, 1);
}

/* The double cannot run what the emulator lacks, so these results are made up. */
static void write_agreeing_results(const char *path)
{
    g_autoptr(GPtrArray) files = find_files("bundle/cases", "case");
    json_t *cases = json_array();
    json_auto_t *results = json_pack("{ss si ss si si so}", "format", "ccl-gpu-results", "version", 1,
                                     "device", "none", "target", 80, "driver_version", 13000, "cases", cases);

    for (unsigned i = 0; i < files->len; i++) {
        g_autofree char *folder = g_path_get_dirname(files->pdata[i]), *id = g_path_get_basename(folder);

        json_array_append_new(cases, json_pack("{ss ss ss ss ss si}", "id", id, "name", "k", "status", "same",
                                               "at_fault", "neither", "message", "", "bytes_changed", 256));
    }
    assert_int_equal(json_dump_file(results, path, 0), 0);
}

static void test_gpu_alone(G_GNUC_UNUSED void **state)
{
    write_text("k.cu", FILL("k", "asm(\"movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;\" : \"+r\"(" OWN "))"));
    g_autoptr(outcome) packed = LINT("verify", "k.cu", "k.cu", "--verify", "emulator", "--bundle", "bundle");

    assert_status(packed, 2);
    assert_matches(packed->out, "*unsupported: *movmatrix*");
    write_agreeing_results("results.json");
    g_autoptr(outcome) run = LINT("verify", "k.cu", "k.cu", "--gpu-results", "results.json");

    assert_status(run, 0);
    assert_matches(run->out, "*same: *on a GPU alone\n*races were not checked*");
}

static char *run_suite(const char *devices, int status)
{
    const char *command[] = {CCL_SOURCE_DIR "/scripts/gpu-suite", "suite", "pair", NULL};
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", CCL_DRIVER_DOUBLE_DIR, TRUE);
    g_autofree char *errors = NULL;
    char *output = NULL;
    int wait_status;

    environment = g_environ_setenv(g_steal_pointer(&environment), "CCL", CCL_LINTER, TRUE);
    environment = g_environ_setenv(g_steal_pointer(&environment), "CUDA_VISIBLE_DEVICES", devices, TRUE);
    assert_true(g_spawn_sync(NULL, (char **)command, environment, 0, NULL, NULL, &output, &errors,
                             &wait_status, NULL));
    if (WEXITSTATUS(wait_status) != status)
        fail_msg("exit status %d\n%s%s", WEXITSTATUS(wait_status), output, errors);
    return output;
}

/* The runner that a bundle builds has no sanitizer runtime for the double, so the built one stands in. */
static void test_suite_and_results(G_GNUC_UNUSED void **state)
{
    const char *runner[] = {CCL_RUNNER, "run", "suite", "suite/results/results.json", "60", "0", NULL};
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", CCL_DRIVER_DOUBLE_DIR, TRUE);
    int wait_status;

    write_text("pair/bad.cu", "namespace {" FILL("k", "a[threadIdx.x * 2 + blockIdx.x] = 1") "}");
    write_text("pair/good.cu", "static __device__ int own() { return blockIdx.x * 32 + threadIdx.x; }\n"
                               "namespace {" FILL("k", "a[own()] = 1") "}");
    g_autofree char *packed = run_suite("", 77);

    assert_matches(packed, "*same: `k`: *emulated\n*no GPU*");
    assert_int_equal(g_mkdir_with_parents("suite/results", 0700), 0);
    assert_true(g_spawn_sync(NULL, (char **)runner, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                             NULL, &wait_status, NULL));
    assert_int_equal(wait_status, 0);
    g_autofree char *wanted = read_text("suite/baselines");

    assert_string_equal(wanted, "copy 128 1\n");
    write_text("suite/results/baselines", "copy 128 1 0\n");
    g_autofree char *report = run_suite("", 0);

    assert_matches(report, "*emulated and on a GPU\n*a speedup of*of copy*\npair * good * 0% *\npair * "
                           "restrict * 1.00 * 1.00 *timing model ranks*");
    g_autoptr(outcome) other =
        LINT("verify", "pair/good.cu", "pair/good.cu", "--gpu-results", "suite/results/results.json");

    assert_status(other, 2);
    assert_string_equal(other->out, "");
}

static char *output_of(const char *const *command, int status)
{
    g_auto(GStrv) environment =
        g_environ_setenv(g_get_environ(), "LD_LIBRARY_PATH", CCL_DRIVER_DOUBLE_DIR, TRUE);
    g_autofree char *output = NULL, *errors = NULL;
    int wait_status;

    assert_true(g_spawn_sync(NULL, (char **)command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output,
                             &errors, &wait_status, NULL));
    assert_int_equal(WEXITSTATUS(wait_status), status);
    return g_strconcat(output, errors, NULL);
}

/* The double of cuBLAS has no sgeam. */
static void test_baselines(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *kind, *rows, *cols, *output;
        int status;
    } cases[] = {
        {"copy", "4096", "1", "copy 4096 1 *\n", 0}, {"sgemv", "3", "50", "sgemv 3 50 *\n", 0},
        {"sgemv", "50", "3", "sgemv 50 3 *\n", 0},   {"dgeam", "3", "50", "dgeam 3 50 *\n", 0},
        {"dgeam", "50", "3", "dgeam 50 3 *\n", 0},   {"sgeam", "3", "3", "sgeam: cuBLAS is absent*", 2},
        {"gemm", "3", "3", "*no such baseline*", 2}, {"copy", "-1", "1", "usage:*", 2},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *output = output_of(
            LIST(CCL_RUNNER, "baseline", cases[i].kind, cases[i].rows, cases[i].cols), cases[i].status);

        assert_matches(output, cases[i].output);
    }
}

static void test_table_against_goals(G_GNUC_UNUSED void **state)
{
    static const char report[] = "  on the GPU: 8 ms before, 2 ms after, a speedup of 4\n"
                                 "  note: the timed launch spans 1000 bytes, with rows=10, cols=20, grid 1\n";
    static const char script[] = CCL_SOURCE_DIR "/scripts/gpu-suite.awk";

    write_text("versions/gemv/fixed/report", report);
    write_text("versions/transpose/fixed/report", report);
    write_text("results/baselines", "copy 500 1 1.75\nsgemv 10 20 1.5\n");
    g_autofree char *table = output_of(LIST("env", "BASELINES=results/baselines", "awk", "-f", script,
                                            "versions/gemv/fixed/report", "versions/transpose/fixed/report"),
                                       0);

    assert_matches(table, "*\ngemv * 4.00 * 87% * 75% * -  90% of cuBLAS: missed\ntranspose * 87% * - * -  "
                          "85% of copy: met\n\n* 0 of 0 *");
}

/* Of the 10 pairs among these and the original, `a` and `b` take one time. The model has `c` ahead of both
 * and of the original, wrongly, and cannot tell `d` from the original. */
static void test_table_against_model(G_GNUC_UNUSED void **state)
{
    static const struct {
        const char *path;
        int ms, n_cycles;
    } versions[] = {{"v/fft/a/report", 100, 500},
                    {"v/fft/b/report", 101, 600},
                    {"v/fft/c/report", 400, 400},
                    {"v/fft/d/report", 800, 1000}};
    static const char script[] = CCL_SOURCE_DIR "/scripts/gpu-suite.awk";

    for (size_t i = 0; i < G_N_ELEMENTS(versions); i++) {
        g_autofree char *report = g_strdup_printf(
            "new.cu:1:1: same: `k`: fine\n  on the GPU: 200 ms before, %d ms after, a speedup of 1\n"
            "  note: modelled, not measured: 1000 cycles before, %d after, with grid 1\n"
            "  note: the timed launch spans 1000 bytes, with grid 1\n",
            versions[i].ms, versions[i].n_cycles);

        write_text(versions[i].path, report);
    }
    g_autofree char *table = output_of(LIST("env", "BASELINES=absent", "awk", "-f", script, versions[0].path,
                                            versions[1].path, versions[2].path, versions[3].path),
                                       0);

    assert_matches(table, "*\nfft * c * 0.50 * 2.50 *ranks 5 of 9 pairs *, and 3 the other way round.\n");
}

/* The signal comes while nvcc is at work. */
static void test_no_scratch_after_a_signal(G_GNUC_UNUSED void **state)
{
    static const char script[] = "mkdir scratch; TMPDIR=$PWD/scratch \"$0\" verify k.cu k.cu & "
                                 "until ls scratch/*/*/kernels.cu 2>/dev/null; do kill -0 $! || exit 3; "
                                 "sleep 0.02; done; kill -TERM $!; "
                                 "for i in $(seq 200); do rmdir scratch && exit; sleep 0.05; done; exit 1";

    write_text("k.cu", FILL("k", OWN " = 1"));
    g_free(output_of(LIST("sh", "-c", script, CCL_LINTER), 0));
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, refusals, test_refusal);
    add_function(tests, test_text);
    add_function(tests, test_gcc);
    add_function(tests, test_json_on_a_gpu);
    add_function(tests, test_failing_gpu);
    add_function(tests, test_timing_size);
    add_function(tests, test_gpu_alone);
    add_function(tests, test_suite_and_results);
    add_function(tests, test_baselines);
    add_function(tests, test_table_against_goals);
    add_function(tests, test_table_against_model);
    add_function(tests, test_no_scratch_after_a_signal);
    return run_in_scratch_folders(tests);
}
