#include "verifier/verify/runs.h"
#include <inttypes.h>
#include "verifier/verify/compile.h"

enum { LITERAL_FACTOR = 40, LITERAL_STEPS = 20000000 };

/* Race records make a run about eight times as large as what it touches. */
enum { MAX_KEPT_TOUCHED_BYTES = 24 << 20, RUN_OVERHEAD_BYTES = 64 << 10, MAX_UNPROBED_THREADS = 1 << 16 };

struct ccl_runs {
    GHashTable *kept; /* key -> run, or NULL for one past its budget */
    uint64_t n_kept_bytes;
    struct ccl_emu_run *latest; /* if there was no room for it */
};

struct ccl_runs *ccl_runs_new(void)
{
    struct ccl_runs *runs = g_new0(struct ccl_runs, 1);

    runs->kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ccl_emu_run_free);
    return runs;
}

void ccl_runs_free(struct ccl_runs *runs)
{
    ccl_emu_run_free(runs->latest);
    g_hash_table_unref(runs->kept);
    g_free(runs);
}

const struct ccl_build *ccl_trial_build(const struct ccl_trial *trial, int side, enum ccl_build_kind kind)
{
    const struct ccl_build *builds = trial->sites[side]->kernel->builds;

    return kind == CCL_BUILD_OWN && builds[kind].entry ? &builds[kind] : &builds[CCL_BUILD_EXACT];
}

/* Scattered bytes take a page each, or nearly. */
static uint64_t size_of(const struct ccl_emu_run *run, const struct ccl_manifest *manifest)
{
    uint64_t n_bytes = RUN_OVERHEAD_BYTES;

    for (size_t i = 0; i < manifest->n_buffers; i++) {
        struct ccl_emu_extent touched = ccl_emu_run_usage(run, manifest->buffers[i].name).touched;

        n_bytes += MIN((uint64_t)(touched.end_bytes - touched.begin_bytes), 64 * touched.n_bytes);
    }
    return n_bytes;
}

static void keep(struct ccl_runs *runs, const char *key, struct ccl_emu_run *run,
                 const struct ccl_manifest *manifest)
{
    uint64_t n_bytes = run ? size_of(run, manifest) : 0;

    if (runs->n_kept_bytes + n_bytes <= MAX_KEPT_TOUCHED_BYTES) {
        runs->n_kept_bytes += n_bytes;
        g_hash_table_insert(runs->kept, g_strdup(key), run);
    } else {
        runs->latest = run;
    }
}

const struct ccl_emu_run *ccl_runs_get(struct ccl_runs *runs, const struct ccl_trial *trial,
                                       enum ccl_build_kind kind, struct ccl_budget budget, GError **error)
{
    const struct ccl_manifest *manifest = trial->manifests[CCL_OLD];
    const struct ccl_module *module = ccl_trial_build(trial, CCL_OLD, kind)->module;
    g_autofree char *checksum = ccl_manifest_checksum(manifest);
    g_autofree char *key =
        g_strdup_printf("%p %" PRIu64 " %s", (const void *)module, budget.n_steps, checksum);
    struct ccl_emu_options options = {
        .max_steps = budget.n_steps, .max_block_steps = budget.n_block_steps, .max_pages = budget.n_pages};
    gpointer found;

    g_clear_pointer(&runs->latest, ccl_emu_run_free);
    if (g_hash_table_lookup_extended(runs->kept, key, NULL, &found))
        return found;
    struct ccl_emu_run *run = ccl_emu_run_new(module->parsed, manifest, &options, NULL, error);

    if (!run)
        return NULL;
    if (ccl_emu_run_profile(run)->status == CCL_EMU_OUT_OF_STEPS &&
        !ccl_emu_results_first_error(ccl_emu_run_results(run)))
        g_clear_pointer(&run, ccl_emu_run_free);
    keep(runs, key, run, manifest);
    return run;
}

double ccl_trial_estimate_steps(const struct ccl_trial *trial, const struct ccl_emu_run *sample)
{
    const struct ccl_manifest *manifest = trial->manifests[CCL_OLD];

    return (double)ccl_emu_run_profile(sample)->n_warp_instructions * (double)ccl_xyz_volume(manifest->grid) /
           (double)MAX(manifest->n_sampled_blocks, 1);
}

static const struct ccl_emu_run *run_sample(struct ccl_runs *runs, struct ccl_trial *trial,
                                            struct ccl_budget budget, GError **error)
{
    ccl_trial_sample(trial);
    return trial->is_sampled ? ccl_runs_get(runs, trial, CCL_BUILD_EXACT, budget, error) : NULL;
}

const struct ccl_emu_run *ccl_runs_fit(struct ccl_runs *runs, struct ccl_trial *trial,
                                       struct ccl_budget budget, GError **error)
{
    const struct ccl_manifest *manifest = trial->manifests[CCL_OLD];
    bool is_small = manifest->n_sampled_blocks ||
                    (double)ccl_xyz_volume(manifest->grid) * (double)ccl_xyz_volume(manifest->block) <=
                        MAX_UNPROBED_THREADS;
    const struct ccl_emu_run *run =
        is_small ? ccl_runs_get(runs, trial, CCL_BUILD_EXACT, budget, error) : NULL;

    if (run || *error)
        return run;
    run = run_sample(runs, trial, budget, error);
    if (!run || is_small || ccl_emu_results_first_error(ccl_emu_run_results(run)) ||
        ccl_trial_estimate_steps(trial, run) > (double)budget.n_steps)
        return run;
    ccl_trial_take_all_blocks(trial);
    run = ccl_runs_get(runs, trial, CCL_BUILD_EXACT, budget, error);
    return run || *error ? run : run_sample(runs, trial, budget, error);
}

struct ccl_emu_run *ccl_trial_run_literally(const struct ccl_trial *trial,
                                            const struct ccl_emu_run *optimized)
{
    const struct ccl_kernel *kernel = trial->sites[CCL_OLD]->kernel;
    const struct ccl_build *build = &kernel->builds[CCL_BUILD_LITERAL];
    uint64_t n_steps = ccl_emu_run_profile(optimized)->n_warp_instructions;
    g_autoptr(GPtrArray) kernels = g_ptr_array_new();

    for (unsigned i = 0; i < kernel->version->kernels->len;
         i++) { /* the manifest names their variables too */
        struct ccl_kernel *other = kernel->version->kernels->pdata[i];

        if (other->builds[CCL_BUILD_EXACT].module == kernel->builds[CCL_BUILD_EXACT].module)
            g_ptr_array_add(kernels, other);
    }
    g_thread_join(ccl_compile_start(kernels, CCL_BUILD_LITERAL));
    if (!build->entry || build->entry->unsupported) {
        g_debug("no unoptimized build: %s", build->entry ? build->entry->unsupported : build->error);
        return NULL;
    }
    struct ccl_emu_run *run = ccl_emu_run_new(
        build->module->parsed, trial->manifests[CCL_OLD],
        &(struct ccl_emu_options){.max_steps = LITERAL_FACTOR * n_steps + LITERAL_STEPS}, NULL, NULL);

    if (run && ccl_emu_run_profile(run)->status != CCL_EMU_FINISHED)
        g_clear_pointer(&run, ccl_emu_run_free);
    return run;
}
