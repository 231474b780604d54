/* Which launches the timing model sees, and on what machine. Resident warps depend on registers, which only
 * ptxas knows, so each kernel is assembled when it is first launched. */
#include "analyzer/cost/occupancy.h"
#include "verifier/runtime/cudart.h"
#include "verifier/runtime/results_file.h"

enum { N_FIRST_LAUNCHES = 4, MAX_ASSEMBLED_ALONE = 3, OLDEST_TARGET = 75, MAX_BLOCK_THREADS = 1024 };

/* One entry, or with NULL all. NULL if it cannot be had. The folder is the tool's, which removes it. */
static char *assemble(const struct binary *binary, const char *entry)
{
    const char *nvcc = g_getenv(CCL_NVCC_VARIABLE), *results = g_getenv(CCL_RESULTS_VARIABLE);

    if (!nvcc || !results)
        return NULL;
    g_autofree char *folder = g_path_get_dirname(results),
                    *path = g_build_filename(folder, "kernels.ptx", NULL);
    g_autofree char *arch =
                        g_strdup_printf("-arch=sm_%u", MAX(ccl_ptx_target(binary->module), OLDEST_TARGET)),
                    *wishes = g_strconcat("--ptxas-options=-v", entry ? ",-e," : NULL, entry, NULL);
    g_auto(GStrv) environment = g_environ_setenv(g_get_environ(), "TMPDIR", folder, true);
    const char *command[] = {nvcc, "-cubin", arch, wishes, "kernels.ptx", NULL};
    char *report = NULL;

    if (g_file_set_contents_full(path, binary->ptx, (gssize)binary->ptx_bytes, G_FILE_SET_CONTENTS_NONE, 0600,
                                 NULL))
        g_spawn_sync(folder, (char **)command, environment, G_SPAWN_SEARCH_PATH | G_SPAWN_STDOUT_TO_DEV_NULL,
                     NULL, NULL, NULL, &report, NULL, NULL);
    return report;
}

/* Each run of ptxas reads the whole module, so after a few kernels it is asked about all at once. */
static char *report_on(struct binary *binary, const char *entry)
{
    g_autofree char *heading = g_strdup_printf("entry function '%s'", entry);

    if (binary->n_assembled++ < MAX_ASSEMBLED_ALONE)
        return assemble(binary, entry);
    if (binary->n_assembled == MAX_ASSEMBLED_ALONE + 1)
        binary->assembly_report = assemble(binary, NULL);
    const char *begin = binary->assembly_report ? strstr(binary->assembly_report, heading) : NULL,
               *end = begin ? strstr(begin + 1, "entry function '") : NULL;

    return end ? g_strndup(begin, end - begin) : g_strdup(begin);
}

static struct ccl_assembly assembly_of(struct registration *kernel)
{
    if (!kernel->is_assembled) {
        g_autofree char *report = report_on(kernel->binary, kernel->name);

        kernel->assembly = ccl_assembly_read(report ? report : "");
        kernel->is_assembled = true;
    }
    return kernel->assembly;
}

/* The first few, and then those whose number is a power of two. */
static bool is_sampled(uint64_t n_before)
{
    return n_before < N_FIRST_LAUNCHES || !(n_before & (n_before + 1));
}

bool ccl_runtime_plan_timing(struct runtime *runtime, struct registration *kernel,
                             const struct ccl_emu_launch *launch, struct ccl_timing_setup *out)
{
    struct ccl_emu_profile *profile =
        ccl_emu_results_profile(runtime->results, launch->entry->name, launch->block);
    unsigned target = ccl_ptx_target(kernel->binary->module);
    double n_threads = (double)launch->block.x * launch->block.y * launch->block.z;
    uint64_t shared_bytes = launch->entry->static_shared_bytes + MIN(launch->dynamic_shared_bytes, INT32_MAX);

    if (!is_sampled(profile->n_launches) || launch->entry->unsupported || n_threads > MAX_BLOCK_THREADS ||
        shared_bytes > ccl_emu_target_max_shared_bytes(target))
        return false;
    profile->assembly = assembly_of(kernel);
    struct ccl_block_needs needs = {(int)n_threads, profile->assembly.n_registers, (int)shared_bytes};

    *out = ccl_timing_setup_for(
        target, ccl_occupancy_measure((int)target, needs, profile->assembly.n_barriers).n_blocks,
        shared_bytes);
    out->n_multiprocessors = CCL_TRACE_MULTIPROCESSORS;
    return true;
}
