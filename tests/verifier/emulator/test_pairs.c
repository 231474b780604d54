/* Right and wrong rewrites, as nvcc compiles them: each wrong one must show exactly the flaw that its first
 * comment names, under any order of warps. */
#include "tests/verifier/emulator/harness.h"

enum { ROWS = 77, COLS = 45, ROW_BLOCKS = 2 };

static const struct pair {
    const char *name;
    unsigned n_pointers, n_sizes;
    struct ccl_xyz old_grid, old_block, new_grid, new_block;
    const char *faults;
    bool differs; /* checked only where there is no fault */
} pairs[] = {
#define BY_ROWS(n_threads) {ROW_BLOCKS, 1, 1}, {64, 1, 1}, {ROW_BLOCKS, 1, 1}, {n_threads, 1, 1}
    {"same-async-double-buffer", 3, 2, BY_ROWS(64), "", false},
    {"same-loader-warp", 3, 2, BY_ROWS(96), "", false},
    {"same-axis-swap", 3, 2, {5, 3, 1}, {16, 16, 1}, {10, 2, 1}, {32, 8, 1}, "", false},
    {"same-tile-transpose", 2, 2, {2, 10, 1}, {32, 8, 1}, {2, 3, 1}, {32, 8, 1}, "", false},
    {"differs-grid-not-swapped", 3, 2, {5, 3, 1}, {16, 16, 1}, {5, 3, 1}, {16, 16, 1}, "", true},
    {"differs-ragged-edge", 2, 2, BY_ROWS(64), "", true},
    {"differs-async-read-before-wait", 3, 2, BY_ROWS(64), "copy-in-flight ", false},
    {"differs-named-barrier-count", 3, 2, BY_ROWS(96), "deadlock ", false},
    {"differs-return-before-named-barrier", 3, 2, BY_ROWS(96), "deadlock ", false},
    {"differs-no-barrier-after-load", 2, 2, {2, 10, 1}, {32, 8, 1}, {2, 3, 1}, {32, 8, 1}, "race ", false},
    {"differs-no-barrier-before-refill", 3, 2, BY_ROWS(64), "race ", false},
    {"differs-no-syncwarp", 3, 2, BY_ROWS(64), "race ", false},
    {"differs-overread-times-zero", 3, 2, BY_ROWS(64), "out-of-bounds ", false},
    {"differs-uninitialised-halo",
     2,
     1,
     {1, 1, 1},
     {128, 1, 1},
     {1, 1, 1},
     {128, 1, 1},
     "unwritten-shared ",
     false},
};

/* One compilation serves all pairs: kernel 2 * i is the old version of pair i, and the next is the new. */
static char *source_of_all_pairs(void)
{
    GString *source = g_string_new("#include <cuda_pipeline.h>\n#include <cuda_runtime.h>\n");

    for (size_t i = 0; i < 2 * G_N_ELEMENTS(pairs); i++)
        g_string_append_printf(source, "namespace version%02zu {\n#include \"pairs/%s/%s.cu\"\n}\n", i,
                               pairs[i / 2].name, i % 2 ? "new" : "old");
    return g_string_free(source, false);
}

static struct ccl_emu_run *run_version(const struct ccl_ptx_module *module, const struct pair *pair,
                                       const struct ccl_emu_run *old, uint64_t warp_order)
{
    g_autofree char *scope = g_strdup_printf("version%02td", 2 * (pair - pairs) + (old != NULL));
    const struct ccl_ptx_entry *entry;

    for (size_t i = 0; !strstr((entry = ccl_ptx_entry_at(module, i))->name, scope);)
        i++;
    struct ccl_manifest *manifest = ccl_manifest_new(entry->name, old ? pair->new_grid : pair->old_grid,
                                                     old ? pair->new_block : pair->old_block);
    for (unsigned i = 0; i < pair->n_pointers; i++) {
        struct ccl_seed seed = ccl_seed_of_floats(i, CCL_SEED_F32);
        ccl_manifest_add_pointer_argument(manifest,
                                          ccl_manifest_add_buffer(manifest, (char[]){'a' + i, 0}, &seed), 0);
    }
    for (unsigned i = 0; i < pair->n_sizes; i++)
        ccl_manifest_add_argument(manifest, &(int){i ? COLS : ROWS}, sizeof(int));
    struct ccl_emu_run *run =
        ccl_emu_run_new(module, manifest, &(struct ccl_emu_options){.warp_order = warp_order},
                        old ? &(struct ccl_emu_bounds){old, false, NULL} : NULL, NULL);
    ccl_manifest_free(manifest);
    return run;
}

static void check_pair(const struct ccl_ptx_module *module, const struct pair *pair, uint64_t warp_order)
{
    struct ccl_emu_run *old = run_version(module, pair, NULL, 0),
                       *new = run_version(module, pair, old, warp_order);
    g_autofree char *old_faults = list_fault_kinds(old), *new_faults = list_fault_kinds(new);
    struct ccl_emu_comparison comparison;
    bool differs = !ccl_emu_run_compare(old, new, CCL_EMU_WRITTEN_BY_EITHER, &comparison);

    assert_string_equal(old_faults, "");
    if (strcmp(new_faults, pair->faults) != 0 || (!*new_faults && differs != pair->differs))
        fail_msg("%s: faults \"%s\", %s", pair->name, new_faults, differs ? "differs" : "same");
    assert_true(comparison.n_bytes_compared >= ROWS * sizeof(float));
    ccl_emu_run_free(new);
    ccl_emu_run_free(old);
}

static void each_pair_gets_its_verdict(void **state)
{
    g_autofree char *source = source_of_all_pairs();
    struct ccl_ptx_module *module = compile_cuda(source, "-arch=sm_80", *state);

    for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
        for (uint64_t warp_order = 0; warp_order < 4; warp_order++)
            check_pair(module, &pairs[i], warp_order);
    ccl_ptx_free(module);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_prestate(each_pair_gets_its_verdict, "-lineinfo"),
        cmocka_unit_test_prestate(each_pair_gets_its_verdict, "-G"),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
