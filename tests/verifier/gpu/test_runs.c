/* Cases from the library, through the runner, to the test double and back. */
#include "tests/verifier/gpu/harness.h"
#include "verifier/gpu/runner/driver_api.h"

#define IN_THREAD_5 "setp.eq.u32 %p, %t, 5; @%p "
#define TOTAL ".visible .global .u32 total;|"
#define COUNT(name) "red.global.add.u32 [" name "], 1;"
#define STATIC_A "_ZN5old_a5totalE"
#define STATIC_B "_ZN5new_b5totalE"

static void assert_result(const struct ccl_gpu_result *result, enum ccl_gpu_status status,
                          enum ccl_gpu_version version, const char *message)
{
    if (result->status != status || result->version != version || !strstr(result->message, message))
        fail_msg("%s: %s, %s at fault: %s", result->name, ccl_gpu_status_name(result->status),
                 ccl_gpu_version_name(result->version), result->message);
}

static void check_sample(const sample *pair, enum ccl_gpu_status status, enum ccl_gpu_version version,
                         const char *message)
{
    g_autoptr(gpu_results) results = run_sample(pair, NULL);

    assert_result(results->cases, status, version, message);
}

static const struct verdict {
    const char *name, *old_text, *new_text;
    enum ccl_gpu_status status;
    enum ccl_gpu_version version;
    const char *message, *buffer;
    int64_t offset_bytes;
} verdicts[] = {
    {"same", INCREMENT, "sub.u32 %v, %v, -1;" COPY, CCL_GPU_SAME, CCL_GPU_NEITHER, "", NULL, 0},
    {"a \"name\" with \\, \t and é", COPY, COPY, CCL_GPU_SAME, CCL_GPU_NEITHER, "", NULL, 0},
    {"inputs are restored", "red.global.add.u32 [%from], 1;", "red.global.add.u32 [%from], 1;", CCL_GPU_SAME,
     CCL_GPU_NEITHER, "", NULL, 0},
    {"stored pointers", IN_THREAD_5 "st.global.u64 [%out], %in;", "st.global.u64 [%out], %in;", CCL_GPU_SAME,
     CCL_GPU_NEITHER, "", NULL, 0},
    {"one bit", COPY, IN_THREAD_5 "xor.b32 %v, %v, 256;" COPY, CCL_GPU_DIFFERS, CCL_GPU_NEW,
     "'out' differs at byte 21", "out", 21},
    {"last byte", COPY, COPY "bar.sync 0; st.global.u8 [%out+127], 1;", CCL_GPU_DIFFERS, CCL_GPU_NEW,
     "differs", "out", 127},
    {"nothing written", COPY, "", CCL_GPU_DIFFERS, CCL_GPU_NEW, "differs", "out", 0},
    {"input written", COPY, COPY IN_THREAD_5 "st.global.u32 [%from], 0;", CCL_GPU_DIFFERS, CCL_GPU_NEW,
     "differs", "in", 20},
    {"store past the end", COPY, "st.global.u32 [%to+4], 0;", CCL_GPU_GUARD_OVERWRITTEN, CCL_GPU_NEW,
     "'out' is written out of bounds at byte 128", "out", 128},
    {"store before the start", "st.global.u32 [%from+-8], 0;", COPY, CCL_GPU_GUARD_OVERWRITTEN, CCL_GPU_OLD,
     "out of bounds", "in", -8},
    {"store at the guard's end", COPY, "st.global.u8 [%out+65663], 0;", CCL_GPU_GUARD_OVERWRITTEN,
     CCL_GPU_NEW, "out of bounds", "out", 65663},
    {"both read past the end", "ld.global.u32 %v, [%from+4];" COPY, "ld.global.u32 %v, [%from+4];" COPY,
     CCL_GPU_DIFFERS, CCL_GPU_OLD, "does not repeat its own results", "out", 124},
    {"wild store", COPY, "st.global.u32 [%to+500000], 0;", CCL_GPU_DRIVER_ERROR, CCL_GPU_NEW,
     "cuCtxSynchronize returned CUDA_ERROR_ILLEGAL_ADDRESS (700)", NULL, 0},
    {"trap", "trap;", COPY, CCL_GPU_DRIVER_ERROR, CCL_GPU_OLD, "CUDA_ERROR_LAUNCH_FAILED", NULL, 0},
    {"variable", TOTAL COUNT("total"), TOTAL COUNT("total"), CCL_GPU_SAME, CCL_GPU_NEITHER, "", NULL, 0},
    {"variable differs", TOTAL COUNT("total"), TOTAL, CCL_GPU_DIFFERS, CCL_GPU_NEW, "differs", "total", 0},
    {"variable is gone", TOTAL COUNT("total"), "", CCL_GPU_DIFFERS, CCL_GPU_NEW, "differs", "total", 0},
    {"variable is new", COPY, TOTAL COUNT("total") COPY, CCL_GPU_SAME, CCL_GPU_NEITHER, "", NULL, 0},
    {"variable is mangled anew", ".global .u32 " STATIC_A ";|" COUNT(STATIC_A),
     ".global .u32 " STATIC_B ";|" COUNT(STATIC_B), CCL_GPU_SAME, CCL_GPU_NEITHER, "", NULL, 0},
};

static void test_verdicts_of_one_batch(void **state G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) pairs = g_ptr_array_new_with_free_func((GDestroyNotify)sample_free);
    struct ccl_gpu_case cases[G_N_ELEMENTS(verdicts)];

    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        g_ptr_array_add(pairs, sample_new(verdicts[i].name, verdicts[i].old_text, verdicts[i].new_text));
        cases[i] = ((sample *)pairs->pdata[i])->gpu;
    }
    g_autoptr(gpu_results) results = ccl_gpu_cases_run(cases, G_N_ELEMENTS(cases), NULL, NULL);
    assert_non_null(results);
    assert_string_equal(results->device, "Test double (emulated)");
    assert_int_equal(results->target, 90);
    assert_int_equal(results->driver_version, 13000);
    for (size_t i = 0; i < G_N_ELEMENTS(verdicts); i++) {
        const struct ccl_gpu_result *result = ccl_gpu_results_find(results, &cases[i], NULL);
        assert_result(result, verdicts[i].status, verdicts[i].version, verdicts[i].message);
        assert_string_equal(result->name, verdicts[i].name);
        assert_int_equal(g_strcmp0(result->buffer, verdicts[i].buffer), 0);
        assert_int_equal(result->offset_bytes, verdicts[i].offset_bytes);
        assert_true(result->old_ms == 0 && result->new_ms == 0);
    }
}

static void test_changed_bytes_are_counted(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) busy = sample_new("busy", COPY, COPY), idle = sample_new("idle", "", "");
    g_autoptr(gpu_results) of_busy = run_sample(busy, NULL), of_idle = run_sample(idle, NULL);

    assert_int_equal(of_busy->cases->n_bytes_changed, 32);
    assert_int_equal(of_idle->cases->n_bytes_changed, 0);
}

/* The kernel traps unless offset 0 is aligned and the word before it is what the seed says. */
static void test_buffers_may_begin_anywhere(void **state G_GNUC_UNUSED)
{
    struct ccl_seed seed = ccl_seed_of_integers(1, 4, 1, 100);
    uint32_t expected;

    ccl_seed_fill(&seed, -4, &expected, sizeof expected);
    g_autofree char *text =
        g_strdup_printf("and.b64 %%d, %%in, 255; setp.ne.u64 %%p, %%d, 0; @%%p trap;"
                        "ld.global.u32 %%r, [%%in+-4]; setp.ne.u32 %%p, %%r, %u; @%%p trap;"
                        "st.global.u32 [%%to+1000000], %%v;",
                        expected);
    g_autoptr(sample) pair = sample_new("offsets", text, text);
    pair->manifests[CCL_GPU_NEW]->buffers[0].begin_bytes = -4;
    pair->manifests[CCL_GPU_OLD]->buffers[1].begin_bytes = 1000000;
    pair->manifests[CCL_GPU_OLD]->buffers[1].end_bytes = 1000128;
    pair->manifests[CCL_GPU_NEW]->buffers[1].end_bytes = 0;
    check_sample(pair, CCL_GPU_SAME, CCL_GPU_NEITHER, "");
}

/* The new version finds the input through a pointer in a variable, and has a scratch buffer of its own. */
static void test_variables_and_extra_buffers(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair =
        sample_new("table", COPY,
                   ".const .align 8 .b8 table[24];|ld.const.u64 %d, [table+8]; st.global.u32 [%d], 9;"
                   "ld.const.u32 %r, [table+16]; setp.ne.u32 %p, %r, 7; @%p trap;"
                   "ld.const.u64 %d, [table]; mad.wide.u32 %d, %t, 4, %d; ld.global.u32 %v, [%d];" COPY);
    struct ccl_manifest *manifest = pair->manifests[CCL_GPU_NEW];
    struct ccl_seed sevens = ccl_seed_of_integers(2, 4, 7, 7);
    uint32_t scratch = ccl_manifest_add_buffer(manifest, "scratch", &sevens);
    struct ccl_manifest_value *table = ccl_manifest_add_variable(manifest, "table", &sevens, NULL, 16);

    manifest->buffers[scratch].end_bytes = 4;
    ccl_manifest_value_add_pointer(table, (struct ccl_manifest_pointer){0, 0, 0});
    ccl_manifest_value_add_pointer(table, (struct ccl_manifest_pointer){8, scratch, 0});
    check_sample(pair, CCL_GPU_SAME, CCL_GPU_NEITHER, "");
    manifest->buffers[scratch].end_bytes = 2;
    check_sample(pair, CCL_GPU_GUARD_OVERWRITTEN, CCL_GPU_NEW,
                 "'scratch' is written out of bounds at byte 2");
}

static void test_limits_of_the_device(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("limits", COPY, COPY);
    struct ccl_manifest *manifest = pair->manifests[CCL_GPU_NEW];

    manifest->dynamic_shared_bytes = 100 << 10;
    check_sample(pair, CCL_GPU_SAME, CCL_GPU_NEITHER, "");
    manifest->block.x = 2048;
    check_sample(pair, CCL_GPU_DRIVER_ERROR, CCL_GPU_NEW, "cuLaunchKernel returned CUDA_ERROR_INVALID_VALUE");
    manifest->dynamic_shared_bytes = 1 << 20;
    check_sample(pair, CCL_GPU_DRIVER_ERROR, CCL_GPU_NEW, "cuFuncSetAttribute returned");
    strstr(pair->ptx[CCL_GPU_OLD], "sm_80")[3] = '9';
    strstr(pair->ptx[CCL_GPU_OLD], "sm_90")[4] = '9';
    check_sample(pair, CCL_GPU_DRIVER_ERROR, CCL_GPU_OLD, "(218): the target is newer than the device");
    manifest->buffers[0].end_bytes = INT64_C(1) << 40;
    check_sample(pair, CCL_GPU_DRIVER_ERROR, CCL_GPU_NEITHER, "CUDA_ERROR_OUT_OF_MEMORY");
    manifest->buffers[0].end_bytes = INT64_MAX;
    check_sample(pair, CCL_GPU_RUNNER_ERROR, CCL_GPU_NEITHER, "'in' is too large");
}

/* On the double's modelled clock, an instruction or a sector takes a microsecond. Copies and stalls take far
 * longer, and must not show. */
static void test_times_are_medians_of_launches_alone(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("timed", COPY, INCREMENT);

    pair->gpu.compare = false;
    pair->gpu.time = true;
    g_autoptr(gpu_results) results = run_sample(pair, NULL);
    assert_result(results->cases, CCL_GPU_TIMED, CCL_GPU_NEITHER, "");
    assert_float_equal(results->cases->old_ms, 0.016, 1e-5);
    assert_float_equal(results->cases->new_ms, 0.017, 1e-5);

    pair->gpu.compare = true;
    g_autoptr(gpu_results) of_unequal = run_sample(pair, NULL);
    assert_result(of_unequal->cases, CCL_GPU_DIFFERS, CCL_GPU_NEW, "");
    assert_true(of_unequal->cases->new_ms == 0);
}

static void test_hang_is_stopped(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("deadlock", COPY, "bar.sync 1, 64;");
    g_autoptr(gpu_results) results = run_sample(pair, &(struct ccl_gpu_options){.timeout_s = 1.5});

    assert_int_equal(results->cases->status, CCL_GPU_TIMEOUT);
    assert_string_equal(results->cases->message, "not finished after 1.5 s");
}

static void test_budget_leaves_cases_not_run(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) first = sample_new("first", ENDLESS, COPY),
                      second = sample_new("second", COPY, ENDLESS);
    g_autoptr(gpu_results) results = ccl_gpu_cases_run((struct ccl_gpu_case[]){first->gpu, second->gpu}, 2,
                                                       &(struct ccl_gpu_options){.budget_s = 0.3}, NULL);

    assert_int_equal(results->n_cases, 2);
    for (size_t i = 0; i < results->n_cases; i++)
        assert_result(&results->cases[i], CCL_GPU_NOT_RUN, CCL_GPU_NEITHER, "budget");
}

static void test_crash_is_no_pass(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("crash", COPY, COPY);

    g_setenv("CCL_DOUBLE_KILL", "cuLaunchKernel:2", true);
    check_sample(pair, CCL_GPU_RUNNER_ERROR, CCL_GPU_NEW, "ended early");
}

/* Return whether the failure of the call's "nth" use was reported. */
static bool failure_is_reported(const sample *pair, const char *call, unsigned nth)
{
    g_autofree char *choice = g_strdup_printf("%s:%u", call, nth);
    g_autofree char *message = g_strconcat(call, " returned CUDA_ERROR_UNKNOWN (999)", NULL);
    g_autoptr(GError) error = NULL;

    g_setenv("CCL_DOUBLE_FAIL", choice, true);
    g_autoptr(gpu_results) results = ccl_gpu_cases_run(&pair->gpu, 1, NULL, &error);
    if (!results)
        return error->code == CCL_GPU_ERROR_NO_GPU && strstr(error->message, message);
    return results->cases->status == CCL_GPU_DRIVER_ERROR && strstr(results->cases->message, message);
}

/* Every call fails once; those made from several places, often enough to reach each place. */
static void test_every_call_is_checked(void **state G_GNUC_UNUSED)
{
#define NAME(symbol, ...) #symbol,
    static const char *const calls[] = {CCL_DRIVER_CALLS(NAME)};
    static const struct {
        const char *call;
        unsigned nth;
    } later[] = {{"cuDeviceGetAttribute", 2}, {"cuMemAlloc_v2", 2},   {"cuMemAlloc_v2", 7},
                 {"cuModuleGetGlobal_v2", 2}, {"cuMemcpyHtoD_v2", 5}, {"cuMemcpyDtoH_v2", 3},
                 {"cuMemcpyDtoD_v2", 3},      {"cuLaunchKernel", 30}, {"cuEventCreate", 2},
                 {"cuEventRecord", 2}};
    g_autoptr(sample) pair = sample_new("calls", TOTAL COPY, TOTAL COPY);

    pair->gpu.time = true;
    pair->manifests[CCL_GPU_OLD]->dynamic_shared_bytes = 4;
    ccl_manifest_add_variable(pair->manifests[CCL_GPU_OLD], "total", &(struct ccl_seed){0}, NULL, 0);
    for (size_t i = 0; i < G_N_ELEMENTS(calls); i++)
        if (strcmp(calls[i], "cuGetErrorName") != 0 && !failure_is_reported(pair, calls[i], 1))
            fail_msg("%s is not checked", calls[i]);
    for (size_t i = 0; i < G_N_ELEMENTS(later); i++)
        if (!failure_is_reported(pair, later[i].call, later[i].nth))
            fail_msg("call %u of %s is not checked", later[i].nth, later[i].call);
}

/* The double runs no machine code, so this assembler writes PTX of a version that it takes. */
static void test_old_driver_falls_back_on_nvcc(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("too new", COPY, COPY);

    write_file("my nvcc.sh",
               "#!/bin/sh\n[ \"$3\" = -arch=sm_90 ] && sed 's/version 8.0/version 7.0/' \"$6\" >\"$5\"\n");
    g_setenv("CCL_DOUBLE_PTX_VERSION", "7.0", true);
    g_autoptr(gpu_results) with = run_sample(pair, &(struct ccl_gpu_options){.nvcc = "./my nvcc.sh"});
    assert_result(with->cases, CCL_GPU_SAME, CCL_GPU_NEITHER, "");
    g_autoptr(gpu_results) without = run_sample(pair, &(struct ccl_gpu_options){.nvcc = "./missing"});
    assert_result(without->cases, CCL_GPU_DRIVER_ERROR, CCL_GPU_OLD, "nvcc did not assemble it");
}

static void test_no_gpu(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("none", COPY, COPY);
    GError *error = NULL;

    assert_true(ccl_gpu_is_present(NULL));
    g_setenv("CUDA_VISIBLE_DEVICES", "", true);
    assert_false(ccl_gpu_is_present(&error));
    assert_gpu_error(&error, CCL_GPU_ERROR_NO_GPU, "cuInit returned CUDA_ERROR_NO_DEVICE");
    assert_null(ccl_gpu_cases_run(&pair->gpu, 1, NULL, &error));
    assert_gpu_error(&error, CCL_GPU_ERROR_NO_GPU, "no usable GPU");

    write_file("broken/libcuda.so.1", "not a library");
    g_setenv("LD_LIBRARY_PATH", "broken", true);
    assert_false(ccl_gpu_is_present(&error));
    assert_gpu_error(&error, CCL_GPU_ERROR_NO_GPU, "no CUDA driver");
    assert_int_equal(run_program((const char *[]){CCL_RUNNER, "probe", NULL}, NULL), 77);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_verdicts_of_one_batch),
        SCRATCH_TEST(test_changed_bytes_are_counted),
        SCRATCH_TEST(test_buffers_may_begin_anywhere),
        SCRATCH_TEST(test_variables_and_extra_buffers),
        SCRATCH_TEST(test_limits_of_the_device),
        SCRATCH_TEST(test_times_are_medians_of_launches_alone),
        SCRATCH_TEST(test_hang_is_stopped),
        SCRATCH_TEST(test_budget_leaves_cases_not_run),
        SCRATCH_TEST(test_crash_is_no_pass),
        SCRATCH_TEST(test_every_call_is_checked),
        SCRATCH_TEST(test_old_driver_falls_back_on_nvcc),
        SCRATCH_TEST(test_no_gpu),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
