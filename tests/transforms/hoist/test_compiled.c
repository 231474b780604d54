/* The rewrite and the model, against the code that nvcc makes. */
#include "tests/support/linter.h"
#include "tests/transforms/hoist/machine_code.h"

static const struct entry {
    const char *name, *kernel;
} corpus[] = {
    {"adam-step", "adam_step"}, {"gather", "calibrate"}, {"spmv-csr", "spmv"}, {"leapfrog", "drift"}};

static int measure(const char *path, const char *kernel)
{
    g_autoptr(GBytes) cubin = cubin_of(path);

    return loads_before_first_use(cubin, kernel);
}

static void loads_in_flight_double(void **state)
{
    const struct entry *entry = *state;
    g_autofree char *path = g_strdup_printf(CCL_SOURCE_DIR "/corpus/latency/%s.cu", entry->name),
                    *source = read_text(path);

    write_text("kernel.cu", source);
    g_autoptr(outcome) run =
        LINT_JSON("--fix", "--verify", "emulator", "--transform", "hoist-loads", "kernel.cu");

    assert_int_equal(json_array_size(json_at(run->report, "fixes")), 1);
    assert_string_equal(string_at(run->report, "fixes/0/status"), "applied");
    assert_null(strstr(run->out, "\"rule\": \"serialized-loads\""));
    int before = measure(path, entry->kernel), after = measure("kernel.cu", entry->kernel);

    print_message("%s: %d loads before the first use, then %d\n", entry->name, before, after);
    assert_true(before > 0 && after >= 2 * before);
}

/* A batch of a warp's iterations is longer than the rows that verification usually seeds. */
static void a_warp_per_row_is_verified(void **state G_GNUC_UNUSED)
{
    write_text(
        "kernel.cu",
        "__global__ void spmv(float *parts, const float *v, const int *c, const int *starts, const float "
        "*x)\n"
        "{\n"
        "    float sum = 0;\n"
        "    for (int j = starts[blockIdx.x] + threadIdx.x; j < starts[blockIdx.x + 1]; j += 32)\n"
        "        sum += v[j] * x[c[j]];\n"
        "    parts[blockIdx.x * blockDim.x + threadIdx.x] = sum;\n"
        "}\n"
        "void run(float *parts, const float *v, const int *c, const int *starts, const float *x, int rows)\n"
        "{\n"
        "    spmv<<<rows, 32>>>(parts, v, c, starts, x);\n"
        "}\n");
    g_autoptr(outcome) run =
        LINT_JSON("--fix", "--verify", "emulator", "--transform", "hoist-loads", "kernel.cu");

    assert_string_equal(string_at(run->report, "fixes/0/status"), "applied");
}

/* Each kernel of the rule's fixture has one loop. */
static void the_model_knows_what_nvcc_batches(void **state G_GNUC_UNUSED)
{
    const char *path = CCL_SOURCE_DIR "/tests/rules/fixtures/serialized_loads.cu";
    g_autoptr(outcome) run = LINT_JSON(path);
    g_autoptr(GBytes) cubin = cubin_of(path);
    const json_t *kernels = json_at(run->report, "kernels");

    for (size_t i = 0; i < json_array_size(kernels); i++) {
        const json_t *kernel = json_array_get(kernels, i);
        int modelled = int_at(kernel, "loops/0/loads_in_flight"),
            compiled = loads_before_first_use(cubin, string_at(kernel, "name"));

        if (modelled < 4 ? compiled != modelled : compiled < modelled)
            fail_msg("`%s`: %d modelled, %d compiled", string_at(kernel, "name"), modelled, compiled);
    }
    assert_true(json_array_size(kernels) >= 20);
}

int main(void)
{
    GArray *tests = tests_new();

    for (size_t i = 0; i < (g_getenv("CCL_TEST_ALL") ? G_N_ELEMENTS(corpus) : 2); i++)
        add_test(tests, corpus[i].name, loads_in_flight_double, &corpus[i]);
    add_function(tests, a_warp_per_row_is_verified);
    add_function(tests, the_model_knows_what_nvcc_batches);
    return run_in_scratch_folders(tests);
}
