/* What ptxas makes of both versions: registers, spills, and the warps that they leave resident. */
#include "verifier/verify/check.h"
#include "verifier/verify/nvcc.h"

enum { USUAL_BLOCK_THREADS = 256 };

bool ccl_kernel_spills(const struct ccl_kernel *kernel)
{
    const struct ccl_build *build = &kernel->builds[CCL_BUILD_OWN];
    g_autofree char *report =
        build->entry ? ccl_nvcc_assemble(kernel->version->setup, build->module->ptx, build->entry->name, NULL)
                     : NULL;

    return report && ccl_assembly_read(report).spilled_bytes;
}

uint64_t ccl_trial_shared_bytes(const struct ccl_trial *trial, int side)
{
    return trial->manifests[side]->dynamic_shared_bytes +
           ccl_trial_build(trial, side, CCL_BUILD_EXACT)->entry->static_shared_bytes;
}

struct ccl_occupancy ccl_check_occupancy(const struct ccl_check *check, const struct ccl_trial *trial,
                                         int side)
{
    const struct ccl_verify_resources *resources =
        side == CCL_OLD ? &check->verdict->old_resources : &check->verdict->new_resources;
    struct ccl_block_needs needs = {(int)ccl_xyz_volume(trial->manifests[side]->block),
                                    resources->n_registers, (int)ccl_trial_shared_bytes(trial, side)};

    return ccl_occupancy_measure(check->kernel->version->setup->arch, needs, resources->n_barriers);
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
    struct ccl_assembly assembly = ccl_assembly_read(report);

    *out = (struct ccl_verify_resources){assembly.n_registers, assembly.spilled_bytes,
                                         .n_barriers = assembly.n_barriers};
    struct ccl_occupancy occupancy = ccl_check_occupancy(check, trial, side);

    out->n_resident_warps = occupancy.n_warps;
    out->limiter = ccl_limiter_name(occupancy.limiter);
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

        verdict->lacks_registers = trial->sites[CCL_NEW]->kernel == usual->sites[CCL_NEW]->kernel &&
                                   ccl_check_occupancy(check, trial, CCL_OLD).n_warps &&
                                   !ccl_check_occupancy(check, trial, CCL_NEW).n_warps;
        if (verdict->lacks_registers)
            ccl_verdict_set(
                verdict, CCL_INCONCLUSIVE,
                "with %s, the new version's %d registers for each thread would make the launch fail",
                trial->description->str, verdict->new_resources.n_registers);
    }
}
