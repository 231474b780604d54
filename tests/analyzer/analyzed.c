#include "tests/analyzer/analyzed.h"
#include "analyzer/frontend/frontend.h"

analyzed *analyze(const char *source)
{
    analyzed *file = g_new(analyzed, 1);
    struct ccl_flags *flags = ccl_flags_new();
    struct ccl_input input = {.path = "/tests/kernels.cu",
                              .text = source,
                              .n_bytes = strlen(source),
                              .flags = flags,
                              .toolkit = &(struct ccl_toolkit){0},
                              .arch = 80,
                              .uses_cache = true,
                              .reported_folders = (char *const *)LIST("/tests")};

    file->hints = ccl_hints_new();
    file->program = ccl_frontend_read(&input, NULL);
    assert_non_null(file->program);
    file->analysis = ccl_analysis_new(file->program, &file->hints, NULL);
    ccl_flags_free(flags);
    if (file->program->skipped->len)
        fail_msg("skipped: %s", ((struct ccl_skipped_kernel *)file->program->skipped->pdata[0])->reason);
    return file;
}

void analyzed_free(analyzed *file)
{
    ccl_analysis_free(file->analysis);
    ccl_program_free(file->program);
    ccl_hints_clear(&file->hints);
    g_free(file);
}

const struct ccl_traffic *analyzed_access(const analyzed *file, const char *kernel)
{
    for (unsigned i = 0; i < file->analysis->kernels->len; i++) {
        const struct ccl_kernel_facts *facts = file->analysis->kernels->pdata[i];
        const GArray *traffic = facts->traffic;

        if (g_str_equal(facts->behaviour->kernel->name, kernel))
            return traffic->len ? &g_array_index(traffic, struct ccl_traffic, traffic->len - 1) : NULL;
    }
    fail_msg("there is no kernel %s", kernel);
    return NULL;
}
