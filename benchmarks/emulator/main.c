/* How many warp instructions a second the emulator runs on one core, with every check on. */
#include "verifier/emulator/run.h"

#include <time.h>

enum { N_REPEATS = 3 };

static const struct workload {
    const char *kernel;
    int n;
    struct ccl_xyz block;
} workloads[] = {{"matmul_naive", 256, {32, 8, 1}},
                 {"matmul_tiled", 256, {16, 16, 1}},
                 {"matmul_strided", 256, {32, 8, 1}},
                 {"stencil", 1024, {32, 8, 1}},
                 {"escape_time", 256, {32, 8, 1}}};

static struct ccl_manifest *describe(const struct workload *workload)
{
    static const char *const names[] = {"a", "b", "c"};
    struct ccl_xyz grid = {workload->n / workload->block.x, workload->n / workload->block.y, 1};
    struct ccl_manifest *manifest = ccl_manifest_new(workload->kernel, grid, workload->block);

    for (size_t i = 0; i < G_N_ELEMENTS(names); i++) {
        struct ccl_seed seed = ccl_seed_of_floats(i, CCL_SEED_F32);
        ccl_manifest_add_pointer_argument(manifest, ccl_manifest_add_buffer(manifest, names[i], &seed), 0);
    }
    ccl_manifest_add_argument(manifest, &workload->n, sizeof workload->n);
    return manifest;
}

/* Return the least processor time of a few runs, in seconds. */
static double measure(const struct ccl_ptx_module *module, const struct workload *workload,
                      uint64_t *n_instructions)
{
    struct ccl_manifest *manifest = describe(workload);
    double best = G_MAXDOUBLE;

    for (int i = 0; i < N_REPEATS; i++) {
        clock_t start = clock();
        struct ccl_emu_run *run = ccl_emu_run_new(module, manifest, NULL, NULL, NULL);
        double seconds = (double)(clock() - start) / CLOCKS_PER_SEC;
        g_assert(run && ccl_emu_run_profile(run)->status == CCL_EMU_FINISHED &&
                 ccl_emu_run_results(run)->faults->len == 0);
        best = MIN(best, seconds);
        *n_instructions = ccl_emu_run_profile(run)->n_warp_instructions;
        ccl_emu_run_free(run);
    }
    ccl_manifest_free(manifest);
    return best;
}

static void print_row(const char *name, uint64_t n_instructions, double seconds)
{
    double millions = (double)n_instructions / 1e6;

    printf("%-16s %6.2f M warp instructions  %6.3f s  %5.1f M/s\n", name, millions, seconds,
           millions / seconds);
}

int main(void)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) error = NULL;
    size_t n_bytes;
    struct ccl_ptx_module *module = g_file_get_contents(CCL_KERNELS_PTX, &text, &n_bytes, &error)
                                        ? ccl_ptx_parse(text, n_bytes, &error)
                                        : NULL;
    uint64_t n_total = 0;
    double total_seconds = 0;

    if (!module) {
        g_printerr("%s\n", error->message);
        return 1;
    }
    for (size_t i = 0; i < G_N_ELEMENTS(workloads); i++) {
        uint64_t n_instructions;
        double seconds = measure(module, &workloads[i], &n_instructions);
        print_row(workloads[i].kernel, n_instructions, seconds);
        n_total += n_instructions;
        total_seconds += seconds;
    }
    print_row("all", n_total, total_seconds);
    ccl_ptx_free(module);
    return 0;
}
