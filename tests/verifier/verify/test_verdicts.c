/* One kernel for each thing that the verifier has to get right. All share a file, so nvcc runs only a few
 * times. */
#include "tests/verifier/verify/harness.h"

/* In a row's source, "@" is its name. */
#define MAP(body) "__global__ void @(const float *a, float *b, int n) { " INDEX body " }\n"
#define RUN(launch) "void run_@(const float *a, float *b, int n) { " launch " }\n"
#define USUAL RUN("@<<<(n + 63) / 64, 64>>>(a, b, n);")
#define COPY MAP("if (i < n) b[i] = a[i];")
#define WIDE(body)                                                                                           \
    "__global__ void @(float *b, size_t n) { size_t i = blockIdx.x * (size_t)64 + threadIdx.x; if (i < "     \
    "n) " body " } void run_@(float *b, size_t n) { @<<<(n + 63) / 64, 64>>>(b, n); }"
#define SAME "same: the results are equal bit for bit in *"

static const struct row {
    const char *name, *source, *verdict;
} rows[] = {
    /* Sizes and launches. */
    {"commuted", MAP("if (i < n) b[i] = {{a[i] + 1|1 + a[i]}};") USUAL, SAME "emulated"},
    {"off_by_one", MAP("if (i < n{{| - 1}}) b[i] = a[i];") USUAL,
     "differs: with n=128, grid 2, block 64, b[127] is no longer written*"},
    {"short_grid", COPY RUN("@<<<{{(n + 63)|n}} / 64, 64>>>(a, b, n);"),
     "differs: with n=97, grid 2, block 64, new grid 1, b[64]*"},
    {"whole_blocks_only", COPY RUN("if (n % 64) return; @<<<{{(n + 63)|n}} / 64, 64>>>(a, b, n);"), SAME},
    {"asserted", COPY RUN("assert(n % 64 == 0); @<<<{{(n + 63)|n}} / 64, 64>>>(a, b, n);"), SAME},
    {"no_longer_launched", COPY RUN("{{|if (n > 1)}} @<<<(n + 63) / 64, 64>>>(a, b, n);"),
     "differs: with n=1,*does not launch it"},
    {"dispatched",
     COPY RUN("{{|if (n < 40) @<<<1, 40>>>(a, b, n); else}} @<<<(n + 63) / 64, 64>>>(a, b, n);"), SAME},
    {"launched_twice", COPY RUN("{{|@<<<1, 32>>>(a, b, n);}} @<<<(n + 63) / 64, 64>>>(a, b, n);"),
     "inconclusive: *several launches*"},
    {"launch_removed", COPY "{{" USUAL "|}}", SAME "one version has no launch*"},
    {"launch_added", COPY "{{|" USUAL "}}", SAME "one version has no launch*"},
    {"launch_broken", COPY RUN("@<<<(n + 63) / 64, {{64|no_such_size}}>>>(a, b, n);"),
     "not-compiled: `run_launch_broken`*"},
    {"swapped_buffers",
     COPY "void run_@(float *a, float *b, int n) { @<<<(n + 63) / 64, 64>>>({{a, b|b, a}}, n); }",
     "differs: *"},
    {"renamed_size",
     COPY "void run_@(float *a, float *b, int {{n|m}}) { @<<<({{n|m}} + 63) / 64, 64>>>(a, b, {{n|m}}); }",
     SAME},
    {"last_pass",
     "__global__ void @(float *b, int n, int k) { " INDEX
     "if (i < n) b[i] = k{{| + (k > 0 && k == n - 1)}}; }\n"
     "void run_@(float *b, int n) { for (int k = 0; k < n; k++) @<<<(n + 63) / 64, 64>>>(b, n, k); }",
     "differs: with n=33, k=32,*"},
    {"within_loop",
     "__global__ void @(float *b, int n, int k) { " INDEX "if (i < n) b[i] = {{k|min(k, n - 1)}}; }\n"
     "void run_@(float *b, int n) { for (int k = 0; k < n; k++) @<<<(n + 63) / 64, 64>>>(b, n, k); }",
     SAME},
    {"pitched",
     "__global__ void @(float *b, int w, int pitch) { " INDEX
     "if (i < w) b[blockIdx.y * {{pitch|w}} + i] = 1; }\n"
     "void run_@(float *b, int w, int pitch) { @<<<dim3((w + 63) / 64, 3), 64>>>(b, w, pitch); }",
     "differs: with w=128, pitch=160,*"},
    {"odd_block",
     MAP("if (i < n) b[i] = a[i]{{| * (blockDim.x % 32 ? 2 : 1)}};") "void run_@(float *a, float *b, int n, "
                                                                     "int "
                                                                     "t) { @<<<(n + t - 1) / t, t>>>(a, b, "
                                                                     "n); "
                                                                     "}",
     "differs: *block 50,*"},
    {"large_block",
     MAP("{{|__shared__ float s[512]; s[threadIdx.x] = 1;}} if (i < n) b[i] = {{1|s[threadIdx.x ^ 0]}}; "
         "{{|__syncthreads(); if (i < n) b[i] = s[0];}}") "void run_@(float *a, float *b, int n, int t) { "
                                                          "@<<<(n + t - 1) / t, t>>>(a, b, n); }",
     "faults: *block 1024: out-of-bounds*"},
    {"never_launched", MAP("if (i < n) b[i] = a[i]{{| * (i == 700 ? 2 : 1)}};"), "differs: *b[700]*"},
    {"to_stride_loop", MAP("{{if (i < n)|for (; i < n; i += gridDim.x * blockDim.x)}} b[i] = a[i];"),
     SAME "made up*derived from the kernel's guards"},
    {"wrong_stride",
     MAP("for (; i < n; i += gridDim.x * blockDim.x{{| * 2}}) b[i] = a[i];")
         RUN("@<<<min((n + 255) / 256, 64), 256>>>(a, b, n);"),
     "differs: with n=65809, grid 64,*"},
    {"small_halo",
     "__global__ void @(float *b, int n, int halo) { int i = blockIdx.x * (16 - halo) + threadIdx.x; if (i < "
     "n && threadIdx.x < 16 - halo) b[i] = {{1|2}}; }"
     "void run_@(float *b, int n, int halo) { @<<<dim3(n / (16 - halo) + 1, halo > 1 && halo < 8), 16>>>(b, "
     "n, halo); }",
     "differs: *halo=2,*"},
    {"fixed_tile",
     "__global__ void @(float *b) { __shared__ float s[128]; s[threadIdx.x] = b[threadIdx.x]; "
     "__syncthreads(); "
     "if (blockIdx.x == 0) b[threadIdx.x + 4096] = s[127 - threadIdx.x]; }",
     SAME "undefined were left out*"},
    {"hidden_grid",
     MAP("if (i < n) b[i] = a[i]{{| * (i == 700 ? 2 : 1)}};") "int blocks_for(int);" RUN(
         "@<<<2 * blocks_for(n), 64>>>(a, b, n);"),
     "differs: *b[700]*"},
    {"huge",
     "__global__ void @(float *b) { " INDEX
     "b[i] = {{i + 1|1 + i}}; } void run_@(float *b) { @<<<1 << 20, 256>>>(b); }",
     SAME "(some on sampled blocks)*"},
    {"huge_wrong_end",
     "__global__ void @(float *b) { " INDEX
     "b[i] = i{{| + 99 * (i == (1 << 28) - 1)}}; } void run_@(float *b) { @<<<1 << 20, 256>>>(b); }",
     "differs: *b[268435455]*"},
    {"huge_short",
     "__global__ void @(float *b) { " INDEX
     "b[i] = 1; } void run_@(float *b) { @<<<(1 << 20){{| - 1}}, 256>>>(b); }",
     "inconclusive: *too large to emulate*"},
    {"second_launch",
     "__global__ void @(float *b) { " INDEX "b[i] = 1; } void run_@(float *b) { @<<<2, 256>>>(b); } "
     "void rerun_@(float *b) { @<<<(1 << 20){{| - 1}}, 256>>>(b); }",
     "inconclusive: *too large to emulate*"},
    {"impossible_launch",
     COPY USUAL "void rerun_@(float *b, int n) { if (n * n == 2) @<<<{{1|2}}, 64>>>(b, b, n); }",
     "inconclusive: the host code of the launch on line * has changed*"},
    {"tall_grid",
     "__global__ void @(float *b) { b[blockIdx.{{x|y}}] = 1; } void run_@(float *b) { @<<<{{70000|dim3(1, "
     "70000)}}, 1>>>(b); }",
     "faults: *launch-limit*"},
    {"two_left_over", MAP("if (i < n{{| - (n % 4 == 2)}}) b[i] = a[i];") USUAL, "differs: with n=70,*"},
    {"quotient",
     "__global__ void @(const float *a, float *b, int n, int heads) { " INDEX "if (i >= n * heads) return; "
     "{{|float first = a[i];}} float s = 0; for (int k = 0; k < n / heads; k++) s += {{a[i]|first}}; b[i] = "
     "s; }"
     "void run_@(float *a, float *b, int n, int heads) { @<<<(n * heads + 63) / 64, 64>>>(a, b, n, heads); }",
     SAME "emulated"},
    {"cleared_first", COPY RUN("{{|cudaMemset(b, 0, 4);}} @<<<(n + 63) / 64, 64>>>(a, b, n);"),
     SAME "calls of cudaMemset or cudaMemcpy have changed*"},
    {"by_target", MAP("if (i < n) b[i] = a[i];\n#if __CUDA_ARCH__ >= 900\nb[0] = {{1|2}};\n#endif\n") USUAL,
     SAME "only the code for sm_80 was run*"},

    /* Sizes past what can be emulated. */
    {"narrow_index", MAP("if (i < n) b[i] = a[{{i|(unsigned short)i}}];") USUAL, "differs: with n=2621440,*"},
    {"overflow", WIDE("b[{{i|(int)i}}] = 1;"), "faults: *an index overflows*of `b`"},
    {"overflow_mended", WIDE("b[{{(int)i|i}}] = 1;"), SAME "emulated"},
    {"capped_grid", COPY RUN("@<<<{{(n + 63) / 64|min((n + 63) / 64, 65535)}}, 64>>>(a, b, n);"),
     "inconclusive: *fewer blocks along x*"},
    {"capped_with_loop",
     MAP("{{if (i < n)|for (; i < n; i += 8192 * 64)}} b[i] = a[i];")
         RUN("@<<<{{(n + 63) / 64|min((n + 63) / 64, 8192)}}, 64>>>(a, b, n);"),
     SAME "emulated"},
    {"host_gives_up", COPY RUN("{{|if (n > 4096) return;}} @<<<(n + 63) / 64, 64>>>(a, b, n);"),
     "differs: with n=5120,*does not launch it"},
    {"grid_on_end",
     "__global__ void @(const float *a, float *b, int n) { int i = blockIdx.{{x|y}} * 64 + threadIdx.x; "
     "if (i < n) b[i] = a[i]; }" RUN("@<<<dim3({{|1, }}(n + 63) / 64), 64>>>(a, b, n);"),
     SAME "only the original can be launched with n=41943040*"},

    /* Data. */
    {"band", MAP("if (i < n) b[i] = a[i] > 6000.0f && a[i] < 9000.0f ? {{6000.0f|5000.0f}} : a[i];") USUAL,
     "differs: *near the kernel's constants*"},
    {"tiny_value", MAP("if (i < n) b[i] = {{a[i] == -1e-6f ? 0 :|}} a[i];") USUAL,
     "differs: *near the kernel's constants*"},
    {"band_in_mode",
     "__global__ void @(float *b, int mode) { " INDEX
     "b[i] = mode == 3 ? 0 : b[i] > 6 && b[i] < 9 ? {{6|5}} : b[i]; }",
     "differs: *near the kernel's constants*"},
    {"sentinel", "__global__ void @(int *b) { " INDEX "b[i] = b[i] == 50256 ? {{-1|0}} : b[i]; }",
     "differs: *is 0 where it was -1*"},
    {"negative_factor", "__global__ void @(float *b, float f) { " INDEX "b[i] *= {{f|fabsf(f)}}; }",
     "differs: with f=-2.3,*"},
    {"zero_factor", "__global__ void @(float *b, float f) { " INDEX "b[i] = {{|f == 0 ? 0 :}} f + b[i]; }",
     "differs: with f=0,*"},
    {"private_bins",
     "__global__ void @(const unsigned char *a, int *b, int n) { " INDEX
     "{{if (i < n) atomicAdd(&b[a[i]], 1);|__shared__ int s[256]; s[threadIdx.x] = 0; __syncthreads(); "
     "if (i < n) atomicAdd(&s[a[i]], 1); __syncthreads(); atomicAdd(&b[threadIdx.x], s[threadIdx.x]);}} }"
     "void run_@(unsigned char *a, int *b, int n) { @<<<(n + 255) / 256, 256>>>(a, b, n); }",
     SAME "overruns of it were not looked for"},
    {"not_a_number", MAP("if (i < n) b[i] = {{a[i] > 0 ? a[i] : 0|a[i] <= 0 ? 0 : a[i]}};") USUAL,
     "differs: *special values*"},
    {"ties", MAP("if (i < n) b[i] = a[i] {{>|>=}} a[i + 1];") USUAL, "differs: *special values*"},
    {"reordered", MAP("if (i < n) b[i] = {{a[i] + a[i + 1] + a[i + 2]|a[i] + (a[i + 1] + a[i + 2])}};") USUAL,
     "differs: *"},
    {"parted_product", MAP("if (i < n) b[i] = {{a[i] * a[i]|__fmul_rn(a[i], a[i])}} + b[i];") USUAL,
     SAME "without -fmad=false*"},
    {"atomic_sum", MAP("if (i < n) atomicAdd(b, a[{{i|n - 1 - i}}]);") USUAL,
     "same: the results are equal up to rounding*"},
    {"appended",
     "__global__ void @(int *count, int *b, int n) { " INDEX
     "if (i < n) b[atomicAdd(count, 1) % 4096] = {{i|n - 1 - i}}; }",
     "inconclusive: *order of its atomics*"},
    {"scattered", "__global__ void @(const int *to, float *b, int n) { " INDEX "if (i < n) b[to[i]] = i; }",
     SAME "derived from the kernel's guards"},
    {"histogram",
     "__global__ void @(const int *a, int *b, int n) { __shared__ int s[8]; " INDEX
     "if (threadIdx.x < 8) s[threadIdx.x] = 0; __syncthreads(); if (i < n) atomicAdd(&s[a[i]], 1); "
     "__syncthreads(); "
     "if (threadIdx.x < 8) atomicAdd(&b[threadIdx.x], s[threadIdx.x]); }",
     SAME "launches, emulated; no launch*"},
    {"long_rows",
     "__global__ void @(const int *at, const int *w, int *b, int n) { " INDEX
     "if (i >= n) return; int s = 0; "
     "for (int e = at[i]; e < {{at[i + 1]|min(at[i + 1], at[i] + 32)}}; e++) s += w[e]; b[i] = s; }",
     "differs: *"},
    {"in_struct",
     "struct @_view { float *p; int n; }; __global__ void @(@_view v) { " INDEX
     "if (i < v.n) v.p[i] *= {{2|3}}; }",
     "differs: with v.n=128,*v.p[0]*"},
    {"in_record",
     "struct @_item { int id; double mass; }; __global__ void @(@_item *p) { " INDEX
     "p[i].mass = i == 5 ? {{1|2}} : 0; }",
     "differs: *the field at byte 8 of p[5] is 2 where it was 1"},
    {"in_constant", "__constant__ float @_table[4];" MAP("if (i < n) b[i] = @_table[{{1|2}}];") USUAL,
     "differs: *"},
    {"in_initializer",
     "__device__ float @_table[2] = {1, {{2|3}} };" MAP("if (i < n) b[i] = @_table[i & 1];") USUAL,
     "differs: *b[1] is 3 where it was 2*"},
    {"in_variable", "__device__ int @_total;" MAP("if (i < n) atomicAdd(&@_total, {{1|2}});") USUAL,
     "differs: *_total[0] is 256 where it was 128"},
    {"nested_pointers", "__global__ void @(float **p) { p[0][threadIdx.x] = 1; }",
     "unsupported: the buffer `p` holds pointers*"},

    /* What proves nothing. */
    {"racy", MAP("if (i < n) b[0] += a[i];") USUAL,
     "original-faults: the original itself is racy*race on line*"},
    {"idle", MAP("") USUAL, "inconclusive: there is nothing to compare*"},
    {"unreached",
     MAP("if (i < n) b[i] = a[i];\nif (i < n && a[i] * a[i] == 777)\nb[i + n] = {{1|2}};\n") USUAL,
     "not-reached: *new version*"},
    {"unreached_removed",
     MAP("if (i < n) b[i] = a[i];\n{{if (i < n && a[i] * a[i] == 777) b[i + n] = 1;|}}\n") USUAL,
     "not-reached: *old version*"},
    {"unreached_macro",
     "\n#define @_MARK {{1|2}}\n" MAP(
         "if (i < n) b[i] = a[i];\nif (i < n && a[i] * a[i] == 777)\nb[i + n] = @_MARK;\n") USUAL,
     "not-reached: *"},
    {"load_that_nvcc_drops",
     MAP("if (i >= n) return; float v = a[i + 7]; b[i] = 1 + (__float_as_int(v) & {{0|n >> 31}});") USUAL,
     SAME},
    {"assertion_folded", MAP("\nassert({{blockDim.x|64}} == 64);\nif (i < n) b[i] = a[i];") USUAL, SAME},
    {"overflow_that_nvcc_hides",
     MAP("if (i < n) for (int k = 0; k < 7; k++) { int at = k * n + i; {{|asm volatile(\"\" : \"+r\"(at));}} "
         "b[i] += a[at]; }") USUAL,
     SAME},
    {"sine", MAP("if (i < n) b[i] = sinf({{a[i] + 1|1 + a[i]}});") USUAL, SAME},
    {"threshold", MAP("if (i < n) b[i] = {{1|n > 20000 ? 2 : 1}};") USUAL, "differs: with n=20001,*"},
    {"wrong_fallback",
     MAP("if (i >= n) return;\n{{|if (a == b) { atomicAdd(b + i, 1); return; }}}\nb[i] = a[i];") USUAL,
     "differs: *b equal to a*"},
    {"fallback_across_types",
     "__global__ void @(const float2 *a, double *b, int n) { " INDEX "if (i >= n) return;\n"
     "{{|if ((void *)a == b) {\n*(volatile double *)(b + i) = a[i].y;\nreturn; }\n}}b[i] = a[i].y; }",
     SAME},
    {"tensor_cores",
     MAP("unsigned r = i; {{|asm volatile(\"movmatrix.sync.aligned.m8n8.trans.b16 %0, %0;\" : \"+r\"(r));}} "
         "if (i < n) b[i] = r;") USUAL,
     "unsupported: the emulator lacks *movmatrix*"},
    {"removed", "{{" COPY "|}}", "unmatched: only the old version has this kernel"},
    {"added", "{{|" COPY "}}", "unmatched: only the new version has this kernel"},

    /* What is compiled. */
    {"bad_host_code",
     "\n#include <no_such_header.h>\nno_such_type @_state;\n" COPY USUAL
     "void @_report() { no_such_call(); }",
     SAME},
    {"bad_method",
     "struct @_scale { float f; __device__ float of(float x) { return x + f; } void show() { no_such_call(); "
     "} };"
     "__global__ void @(float *b, @_scale s) { b[blockIdx.x * blockDim.x + threadIdx.x] = s.of(1); }",
     SAME},
    {"old_shuffle", MAP("float v = __shfl_xor(a[i], {{1|2}}); if (i < n) b[i] = v;") USUAL, "differs: *"},
    {"hidden",
     "namespace outer { namespace { enum @_kind { @_one = 1 }; template <class T, @_kind K> __global__ void "
     "@(T *b) { b[threadIdx.x] = K{{| + 1}}; } }"
     "void run_@(double *b) { @<double, @_one><<<1, 32>>>(b); } }",
     "differs: *b[0] is 2 where it was 1*"},
    {"specialized",
     "template <class T> __device__ T @_of() { return 1; } template <> __device__ float @_of<float>() { "
     "return {{2|3}}; }" MAP("if (i < n) b[i] = @_of<float>();") USUAL,
     "differs: *is 3 where it was 2*"},
    {"new_tile_size",
     "template <int T> __global__ void @(float *b, int n) { int i = blockIdx.x * T + threadIdx.x; if (i < n) "
     "b[i] = i; }"
     "void run_@(float *b, int n) { constexpr int t = {{32|64}}; @<t><<<(n + t - 1) / t, t>>>(b, n); }",
     SAME},
    {"plain_linkage", "extern \"C\" " COPY, SAME},
};

static GPtrArray *verdicts;

static void verify_all(void)
{
    g_autoptr(GString) text = g_string_new("#include <cassert>\n");

    for (size_t i = 0; i < G_N_ELEMENTS(rows); i++) {
        g_string_append_printf(text, "%s\n", rows[i].source);
        g_string_replace(text, "@", rows[i].name, 0);
    }
    g_autofree char *old = version_of(text->str, false), *new = version_of(text->str, true);
    g_autoptr(bench) subject = bench_new(old, NULL);

    verdicts = bench_check(subject, new, (struct ccl_verify_options){0});
}

static void test_row(void **state)
{
    const struct row *row = *state;

    if (!verdicts)
        verify_all();
    for (unsigned i = 0; i < verdicts->len; i++)
        if (g_str_equal(((const struct ccl_verdict *)verdicts->pdata[i])->kernel, row->name)) {
            assert_verdict(verdicts->pdata[i], row->verdict);
            return;
        }
    fail_msg("there is no verdict");
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, rows, test_row);
    return run_in_scratch_folders(tests);
}
