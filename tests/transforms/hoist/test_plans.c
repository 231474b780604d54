/* What hoist-loads plans, with no compiler: near misses, the checks that it adds, and goldens.
 * With CCL_TEST_REFRESH=1 the whole command writes the goldens afresh, so every one has been verified. */
#include "tests/transforms/labels.h"
#include "tests/transforms/planned.h"

static const struct row {
    const char *name, *body, *pattern;
} refused[] = {
    {"recurrence", "for (int k = 1; k < m; k++) y[k * n + t] = 2 * y[(k - 1) * n + t];",
     "*`y`*may read what line 16 has just stored*"},
    {"recurrence at a fixed distance", "for (int k = 3; k < m; k++) y[k * 64 + t] = y[(k - 3) * 64 + t];",
     "*has just stored*"},
    {"store before the load", "for (int k = 0; k < m; k++) { y[k * n + t] = k; s += y[k * n + t]; }",
     "*has just stored*"},
    {"break", "for (int k = 0; k < m; k++) { s += x[k * n + t]; if (s > 9) break; }", "*may leave the loop*"},
    {"linked list", "for (int k = t; k >= 0; k = map[k]) s += x[k];", "*fixed stride*"},
    {"chain beside a counter", "int p = t; for (int k = 0; k < m; k++) { p = map[p]; y[k * n + t] = p; }",
     "*depends on `p`*"},
    {"growing stride", "for (int k = 1; k < m; k *= 2) y[k * n + t] = x[k * n + t];", "*fixed stride*"},
    {"shrinking bound", "for (int k = 0; k < m; k++) { y[k * n + t] = x[k * n + t]; m -= t; }",
     "*bound*may change*"},
    {"index changed in the body", "for (int k = 0; k < m; k++) { y[k * n + t] = x[k * n + t]; k += t; }",
     "*fixed stride*"},
    {"guard on a running sum", "for (int k = 0; k < m; k++) if (s < 9) y[k * n + t] = s += x[k * n + t];",
     "*depends on `s`*"},
    {"guard with a product", "for (int k = 0; k < m; k++) if (k * s + 1 > 0) y[k * n + t] = x[k * n + t];",
     "*computed twice*"},
    {"barrier", "for (int k = 0; k < m; k++) { y[k * n + t] = x[k * n + t]; __syncthreads(); }",
     "*a barrier*"},
    {"fence", "for (int k = 0; k < m; k++) { y[k * n + t] = x[k * n + t]; __threadfence(); }", "*a fence*"},
    {"volatile", "for (int k = 0; k < m; k++) y[k * n + t] = ((const volatile float *)x)[k * n + t];",
     "*volatile*"},
    {"volatile in a macro", "for (int k = 0; k < m; k++) y[k * n + t] = READ_ONCE(x[k * n + t]);",
     "*volatile*"},
    {"volatile member", "Box box = {y}; for (int k = 0; k < m; k++) box.slots[k * n + t] = x[k * n + t];",
     "*volatile*"},
    {"volatile by __ldcv", "for (int k = 0; k < m; k++) y[k * n + t] = __ldcv(&x[k * n + t]);", "*volatile*"},
    {"assertion",
     "for (int k = 0; k < m; k++) { y[k * n + t] = x[k * n + t]; "
     "k < n ? void() : __assert_fail(\"\", \"\", 0, \"\"); }",
     "*an assertion*"},
    {"store that a macro switches off",
     "for (int k = 0; k < m; k++) if (ON) y[k * 64 + t] += 1; else y[k * 64 + 64 + t] = 0;",
     "*`ON`*switches code off*"},
    {"break that a macro switches off",
     "for (int k = 0; k < m; k++) { y[k * n + t] = x[k * n + t]; if (!ON) break; }", "*switches code off*"},
    {"offset that a macro switches off",
     "int d = ON ? 0 : 64; for (int k = 0; k < m; k++) y[k * 64 + t + d] = y[k * 64 + t];",
     "*switches code off*"},
    {"switch in a callee", "for (int k = 0; k < m; k++) emit(&y[k * 64 + t], y[k * 64 + t]);",
     "*`emit` has code*"},
    {"macro that is empty in this build",
     "for (int k = 0; k < m; k++) { y[k * 64 + t]++; TRACE(&y[k * 64 + 64 + t]); }",
     "*`TRACE` is empty in some builds*"},
    {"distance in a local constant",
     "const int lag = 8; for (int k = 8; k < m; k++) y[k * 64 + t] = y[(k - lag) * 64 + t];",
     "*another value of `lag`*"},
    {"shared array in the body",
     "for (int k = 0; k < m; k++) { __shared__ float a[64]; a[t] = k ? a[t] + x[k * n + t] : 0; y[k * n + t] "
     "= a[t]; }",
     "*a `__shared__` of its own*"},
    {"stores through pointers in a call", "for (int k = t; k < m; k += 256) sincosf(x[k], y + k, &sums[k]);",
     "*may overlap it*"},
    {"load by a library call in a macro", "for (int k = t; k < m; k += 256) y[k] = LDG(x[k]);",
     "*may overlap it*"},
    {"reference", "for (int k = 0; k < m; k++) { float &v = y[k * n + t]; v = 2 * v; }",
     "*through the reference `v`*"},
    {"pointer bumped now and then", "for (int k = 0; k < m; k++) { y[k * n + t] = *x; if (k % 3) x += n; }",
     "*depends on `x`*"},
    {"changed through a pointer",
     "int j = t, *p = &j; for (int k = 0; k < m; k++) { y[k * n + t] = x[j + k * n]; *p += k; }",
     "*depends on `j`*"},
    {"a name with two meanings",
     "for (int k = 0; k < m; k++) { y[k * n + t] = x[k * n + t]; { int t = k; s += t; } }",
     "*`t` names two*"},
    {"swap in a macro", "for (int k = 0; k < m; k++) SWAP(y[k * n + t], y[(k + 1) * n + t]);",
     "*`y`*cannot be made earlier*"},
    {"gather from what is stored", "for (int k = 0; k < m; k++) y[k * n + t] = y[k * k * n + t];",
     "*has just stored*"},
    {"one pass", "for (int k = 0; k < 1; k++) y[k * n + t] = x[k * n + t];", "*runs fewer than 2 times*"},
    {"straight, under a condition", "y[t] = 1; s = t < m ? x[t] : 0;", "*only under a condition*"},
    {"straight, across a barrier", "y[t] = 1; float v = x[t]; __syncthreads(); s = v;",
     "*cannot have two versions*"},
};

static const struct row rewritten[] = {
    {"straight, through one array", "y[t] = 1; s = y[map[t]];",
     "*const int map_early = map[t];*s = y[map_early];*"},
    {"update in place", "for (int k = 0; k < m; k++) y[k * n + t] *= s + 1;",
     "*if (n != 0) {*y[k * n + t] = y_batch[u] * (s + 1);*"},
    {"recurrence past the batch",
     "for (int k = 4; k < m; k++) y[k * 64 + t] = y[(k - 4) * 64 + t] + x[k * n + t];",
     "*y_batch[u] = y[(k - 4) * 64 + t];*"},
    {"recurrence beside a stream",
     "for (int k = 1; k < m; k++) y[k * n + t] = y[(k - 1) * n + t] + x[k * n + t];",
     "*y[k * n + t] = y[(k - 1) * n + t] + x_batch[u];*"},
    {"gather and scatter", "for (int k = 0; k < m; k++) y[map[k]] = x[map[k] + t];",
     "*element_overlaps(&y[map_batch[u]], &map[k0], &map[k_last])*y[map_batch[u]] = x[map_batch[u] + t];*"},
    {"stride of either sign", "for (int k = t; k < m; k += n) y[k] = x[k];", "*n > 0) {*"},
    {"unsigned index", "for (size_t k = t - 1; k < m; k += blockDim.x) y[k] = x[k];",
     "*const size_t k_step = blockDim.x;*k0 < m && k0 + (BATCH - 1LL) * k_step < m*"},
    {"histogram", "for (int k = t; k < m; k += 256) atomicAdd(&y[map[k]], 1);",
     "*element_overlaps(&y[map_batch[u]], *atomicAdd(&y[map_batch[u]], 1);*"},
    {"guard on loaded data", "for (int k = t; k < m; k += 256) y[k] = map[k] ? x[k] : 0;",
     "*if (map_batch[u]) {*x_batch[u] = x[k];*"},
    {"pitch that a guard shows positive", "if (t < n) for (int k = 0; k < m; k++) y[k * n + t]++;",
     "*int k0 = 0;\n        for (; *y[k * n + t] = y_batch[u] + 1;*"},
    {"two halves of one array", "for (int k = t; k < n; k += 256) y[k] = y[k + n];",
     "*!ranges_overlap(&y[k0 + n], &y[k_last + n], &y[k0], &y[k_last])*"},
    {"distance in a macro", "for (int k = 0; k < m; k++) { y[k * 64 + t] = k; s += y[(k + ON) * 64 + t]; }",
     "*if (!ranges_overlap(*ON*"},
    {"division under a guard",
     "for (int k = t; k < m; k += 256) { float v = x[k]; if (n) y[k + m / n] = v; }",
     "*if (n) {*element_overlaps(&y[k + m / n]*"},
    {"bump inside the load", "x += t * m; for (int k = 0; k < m; k++) y[k * n + t] = 2 * *x++;",
     "*u++, x++) {*= 2 * x_batch[u];*"},
    {"bump inside a prefetched load",
     "x += t * m; for (int k = 0; k < m; k++) y[k * n + t] = 2 * *x++; // --prefetch",
     "*k_next < m; x++) {*= 2 * x_now;*"},
    {"bound that is a choice",
     "const int end = m < n ? m : n; for (int k = 0; k < end; k++) y[k * n + t] = x[k * n + t];",
     "*x_batch[u] = x[k * n + t];*"},
    {"unsigned index that wraps outside its guard",
     "for (unsigned k = t; k < m; k += 256) if (k) y[k] = x[k - 1];",
     "*if (k) {*element_overlaps(&x[k - 1], &y[k0], &y[k_last])*"},
    {"list of declarators",
     "for (int k = 0; k < m; k++) { const int j = k * n + t, *q = map + j; y[j] = *q; }",
     "*auto q = map + j;*"},
    {"deeper than nvcc", "for (int k = 0; k < m; k++) s += x[k * n + t];", "*BATCH = 8;*"},
};

static char *kernel_around(const char *body)
{
    return g_strdup_printf(
        "#define SWAP(a, b) do { float kept = a; a = b; b = kept; } while (0)\n"
        "#define READ_ONCE(v) (*(const volatile float *)&(v))\n"
        "#define LDG(v) __ldg(&(v))\n"
        "#define ON 1\n"
        "#ifdef TRACED\n#define TRACE(p) (*(p) = 0)\n#else\n#define TRACE(p) ((void)0)\n#endif\n"
        "struct Box { volatile float *slots; };\n"
        "__device__ void emit(float *p, float v) { if (ON) p[0] = v; else p[64] = v; }\n"
        "__global__ void work(float *y, float *sums, const float *x, const int *map, int m, int n)\n"
        "{\n"
        "    const int t = blockIdx.x * blockDim.x + threadIdx.x;\n"
        "    float s = sums[t];\n"
        "    %s\n"
        "    sums[t] = s;\n"
        "}\n",
        body);
}

static char *rewrite(const char *source)
{
    g_autoptr(planned) file = planned_new(source);

    planned_set_options(file, "--transform hoist-loads");
    file->job.permissions.tuning.prefetches = strstr(source, " --prefetch");
    return g_strdup(planned_rewrite(file));
}

static void is_refused(void **state)
{
    const struct row *row = *state;
    g_autofree char *source = kernel_around(row->body);
    g_autoptr(planned) file = planned_new(source);

    planned_set_options(file, "--transform hoist-loads");
    struct ccl_candidates candidates =
        planned_candidates(file, ccl_draft_key(file->draft, file->draft->program->kernels->pdata[0]));

    assert_int_equal(candidates.list->len, 0);
    assert_int_equal(candidates.reasons->len, 1);
    assert_matches(candidates.reasons->pdata[0], row->pattern);
    ccl_candidates_clear(&candidates);
}

static void is_rewritten(void **state)
{
    const struct row *row = *state;
    g_autofree char *source = kernel_around(row->body), *result = rewrite(source);

    assert_matches(result, row->pattern);
}

static void refresh(const char *source, const char *golden_path)
{
    write_text("kernel.cu", source);
    g_autoptr(outcome) run = fix_as_labelled("kernel.cu");
    g_autofree char *result = read_text("kernel.cu");

    for (size_t i = 0; i < json_array_size(json_at(run->report, "fixes")); i++)
        if (json_is_string(json_at(json_array_get(json_at(run->report, "fixes"), i), "reason")))
            fail_msg("%s", string_at(json_array_get(json_at(run->report, "fixes"), i), "reason"));
    write_text(golden_path, result);
}

static void becomes_golden(void **state)
{
    const char *path = *state;
    g_autofree char *source = read_text(path),
                    *golden_path = g_strdup_printf("%.*s.fixed", (int)(strlen(path) - strlen(".cu")), path);

    if (g_getenv("CCL_TEST_REFRESH"))
        refresh(source, golden_path);
    g_autofree char *golden = read_text(golden_path), *result = rewrite(source);

    assert_string_not_equal(source, golden);
    assert_string_equal(result, golden);
}

static void holds_are_reported(void **state G_GNUC_UNUSED)
{
    g_autofree char *source =
        kernel_around("for (int k = t; k < m; k += blockDim.x) if (map[k] > 0) y[k] = x[map[k]];");
    static const char *const wanted[][3] = {
        {"store", "map", "y"}, {"dependent-load", "x", "map"}, {"branch", "x", "map"}};

    write_text("kernel.cu", source);
    g_autoptr(outcome) run = LINT_JSON("kernel.cu");
    const json_t *loop = json_at(run->report, "kernels/0/loops/0");

    assert_int_equal(int_at(loop, "line"), 16);
    assert_int_equal(int_at(loop, "loads"), 2);
    assert_int_equal(int_at(loop, "loads_in_flight"), 1);
    for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
        const json_t *hold = json_array_get(json_at(loop, "held_back"), i);

        assert_string_equal(string_at(hold, "cause"), wanted[i][0]);
        assert_string_equal(string_at(hold, "load/array"), wanted[i][1]);
        assert_string_equal(string_at(hold, "by/array"), wanted[i][2]);
    }
    assert_string_equal(string_at(loop, "held_back/3/cause"), "not-unrolled");
}

static void volatile_member_gets_no_note(void **state G_GNUC_UNUSED)
{
    static const char *const stores[] = {"y", "Box{y}.slots"};

    for (size_t i = 0; i < G_N_ELEMENTS(stores); i++) {
        g_autofree char *loop =
            g_strdup_printf("for (int k = 0; k < m; k++) %s[k * n + t] = x[k * n + t];", stores[i]);
        g_autofree char *source = kernel_around(loop);

        write_text("kernel.cu", source);
        g_autoptr(outcome) run = LINT_JSON("--severity", "note", "kernel.cu");

        assert_int_equal(json_array_size(json_at(run->report, "findings")), !i);
    }
}

int main(void)
{
    g_autoptr(GPtrArray) paths = find_files(CCL_SOURCE_DIR "/tests/transforms/hoist/cases", ".cu");
    GArray *tests = tests_new();

    add_table(tests, refused, is_refused);
    add_table(tests, rewritten, is_rewritten);
    for (unsigned i = 0; i < paths->len; i++)
        add_test(tests, strrchr(paths->pdata[i], '/') + 1, becomes_golden, paths->pdata[i]);
    add_function(tests, holds_are_reported);
    add_function(tests, volatile_member_gets_no_note);
    return run_in_scratch_folders(tests);
}
