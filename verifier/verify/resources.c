/* What ptxas makes of both versions: registers, spills, and the warps that they leave resident. */
#include "analyzer/cost/occupancy.h"
#include "verifier/verify/check.h"
#include "verifier/verify/nvcc.h"

enum { USUAL_BLOCK_THREADS = 256 };

#define SPILLS "(\\d+) bytes spill stores"

static int figure_in(const char *report, const char *pattern)
{
    g_auto(GStrv) parts = g_regex_split_simple(pattern, report, G_REGEX_RAW, 0);

    return parts[0] && parts[1] ? (int)g_ascii_strtoll(parts[1], NULL, 10) : 0;
}

bool ccl_kernel_spills(const struct ccl_kernel *kernel)
{
    const struct ccl_build *build = &kernel->builds[CCL_BUILD_OWN];
    g_autofree char *report =
        build->entry ? ccl_nvcc_assemble(kernel->version->setup, build->module->ptx, build->entry->name, NULL)
                     : NULL;

    return report && figure_in(report, SPILLS);
}

static int resident_warps(const struct ccl_check *check, const struct ccl_trial *trial, int side,
                          int n_registers)
{
    const struct ccl_manifest *manifest = trial->manifests[side];
    uint64_t shared_bytes = manifest->dynamic_shared_bytes +
                            ccl_trial_build(trial, side, CCL_BUILD_EXACT)->entry->static_shared_bytes;

    return ccl_occupancy_warps(
        check->kernel->version->setup->arch,
        (struct ccl_block_needs){(int)ccl_xyz_volume(manifest->block), n_registers, (int)shared_bytes});
}

static bool assemble(struct ccl_check *check, const struct ccl_trial *trial, int side,
                     struct ccl_verify_resources *out)
{
    const struct ccl_build *build = ccl_trial_build(trial, side, CCL_BUILD_OWN);
    g_autoptr(GError) error = NULL;
    g_autofree char *report =
        ccl_nvcc_assemble(check->kernel->version->setup, build->module->ptx, build->entry->name, &error);

    if (!report) {
        ccl_verdict_set(check->verdict, CCL_NOT_COMPILED, "%s does not assemble: %s",
                        side == CCL_OLD ? "the original" : "the new version", error->message);
        return false;
    }
    out->n_registers = figure_in(report, "Used (\\d+) registers");
    out->spilled_bytes = figure_in(report, SPILLS);
    out->n_resident_warps = resident_warps(check, trial, side, out->n_registers);
    return true;
}

static int64_t distance_from_usual(const struct ccl_trial *trial)
{
    return ABS((int64_t)ccl_xyz_volume(trial->manifests[CCL_OLD]->block) - USUAL_BLOCK_THREADS);
}

/* Of several block sizes, one has to speak for the kernel. */
static const struct ccl_trial *most_usual(const GPtrArray *trials)
{
    const struct ccl_trial *best = NULL;

    for (unsigned i = 0; i < trials->len; i++)
        if (!best || distance_from_usual(trials->pdata[i]) < distance_from_usual(best))
            best = trials->pdata[i];
    return best;
}

void ccl_check_resources(struct ccl_check *check)
{
    struct ccl_verdict *verdict = check->verdict;
    const struct ccl_trial *usual = most_usual(check->passed);

    if (!ccl_check_is_open(check) || !usual || !assemble(check, usual, CCL_OLD, &verdict->old_resources) ||
        !assemble(check, usual, CCL_NEW, &verdict->new_resources))
        return;
    for (unsigned i = 0; i < check->passed->len && ccl_check_is_open(check); i++) {
        const struct ccl_trial *trial = check->passed->pdata[i];

        verdict->lacks_registers =
            trial->sites[CCL_NEW]->kernel == usual->sites[CCL_NEW]->kernel &&
            resident_warps(check, trial, CCL_OLD, verdict->old_resources.n_registers) &&
            !resident_warps(check, trial, CCL_NEW, verdict->new_resources.n_registers);
        if (verdict->lacks_registers)
            ccl_verdict_set(
                verdict, CCL_INCONCLUSIVE,
                "with %s, the new version's %d registers for each thread would make the launch fail",
                trial->description->str, verdict->new_resources.n_registers);
    }
}
