/* The runner against the real toolkit: its header, its compiler and its assembler. */
#include "tests/verifier/gpu/harness.h"
#include "verifier/gpu/runner/driver_api.h"

/* In C, cuda.h's enumerations are compatible with the unsigned that stands for them in our declarations. */
#define CHECK_CONSTANT(name, value) "_Static_assert((int)" #name " == (int)CCL_" #name ", \"" #name "\");\n"
#define CHECK_CALL(symbol, ...)                                                                              \
    "_Static_assert(__builtin_types_compatible_p(__typeof__(" #symbol "), ccl_" #symbol "_type), \"" #symbol \
    "\");\n"

static int compile_against_cuda_h(const char *checks, char **output)
{
    g_autofree char *ours = read_file(CCL_SOURCE_DIR "/verifier/gpu/runner/driver_api.h");
    g_autofree char *source = g_strconcat("#include <cuda.h>\n", ours, checks, NULL);

    write_file("check.c", source);
    return run_program((const char *[]){CCL_NVCC, "-c", "check.c", NULL}, output);
}

static void test_declarations_match_cuda_h(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = NULL;

    if (compile_against_cuda_h(CCL_DRIVER_CONSTANTS(CHECK_CONSTANT) CCL_DRIVER_CALLS(CHECK_CALL), &output) !=
        0)
        fail_msg("%s", output);
}

static void test_wrong_declaration_is_caught(void **state G_GNUC_UNUSED)
{
    g_autofree char *output = NULL;

    assert_int_not_equal(
        compile_against_cuda_h(
            "typedef unsigned ccl_cuMemFree_v2_type(unsigned address);\n" CHECK_CALL(cuMemFree_v2, ),
            &output),
        0);
    assert_true(g_regex_match_simple("assertion failed.*cuMemFree_v2", output, 0, 0));
}

static char *compile_cuda(const char *body)
{
    g_autofree char *source = g_strdup_printf("__device__ unsigned total;\n"
                                              "extern \"C\" __global__ void k(const int *in, int *out)\n"
                                              "{ int t = threadIdx.x; %s atomicAdd(&total, in[t]); }\n",
                                              body);

    write_file("k.cu", source);
    assert_int_equal(
        run_program((const char *[]){CCL_NVCC, "-ptx", "-lineinfo", "-arch=compute_80", "k.cu", NULL}, NULL),
        0);
    return read_file("k.ptx");
}

static void test_compiled_kernels(void **state G_GNUC_UNUSED)
{
    g_autofree char *direct = compile_cuda("out[t] = in[31 - t];");
    g_autofree char *staged =
        compile_cuda("__shared__ int s[32]; s[t] = in[t]; __syncthreads(); out[t] = s[31 - t];");
    g_autoptr(sample) pair = sample_new("reverse", "", "");

    pair->gpu.old_kernel.ptx = direct;
    pair->gpu.new_kernel.ptx = staged;
    g_autoptr(gpu_results) results = run_sample(pair, NULL);
    assert_int_equal(results->cases->status, CCL_GPU_SAME);
    assert_int_equal(results->cases->n_bytes_changed, 32 + 2);
}

/* The double gives this error only for machine code. */
static void test_nvcc_assembles_for_an_old_driver(void **state G_GNUC_UNUSED)
{
    g_autoptr(sample) pair = sample_new("too new", COPY, COPY);

    g_setenv("CCL_DOUBLE_PTX_VERSION", "7.0", true);
    g_setenv("NVCC", CCL_NVCC, true);
    assert_true(ccl_gpu_bundle_add("bundle", &pair->gpu, NULL));
    g_autofree char *folder = g_canonicalize_filename("bundle", NULL);
    g_autoptr(gpu_results) results = ccl_gpu_bundle_run(folder, NULL, NULL);
    assert_contains(results->cases->message, "CUDA_ERROR_NO_BINARY_FOR_GPU");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(test_declarations_match_cuda_h),
        SCRATCH_TEST(test_wrong_declaration_is_caught),
        SCRATCH_TEST(test_compiled_kernels),
        SCRATCH_TEST(test_nvcc_assembles_for_an_old_driver),
    };

    return cmocka_run_group_tests(tests, NULL, NULL);
}
