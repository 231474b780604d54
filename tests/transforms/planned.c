#include "tests/transforms/planned.h"

enum { MAX_REWRITES = 8 };

planned *planned_new(const char *source)
{
    static const struct ccl_toolkit no_toolkit;
    planned *file = g_new0(planned, 1);

    file->hints = ccl_hints_new();
    file->flags = ccl_flags_new();
    file->folders[0] = g_get_current_dir();
    file->path = g_build_filename(file->folders[0], "kernel.cu", NULL);
    file->job = (struct ccl_fix_job){.input = {.path = file->path,
                                               .text = source,
                                               .n_bytes = strlen(source),
                                               .flags = file->flags,
                                               .toolkit = &no_toolkit,
                                               .arch = 80,
                                               .uses_cache = true,
                                               .reported_folders = file->folders},
                                     .hints = &file->hints,
                                     .hidden_rules = g_hash_table_new(g_str_hash, g_str_equal)};
    file->draft = ccl_draft_new(&file->job, NULL, NULL, NULL, NULL);
    assert_non_null(file->draft);
    if (file->draft->program->errors->len)
        fail_msg("%s", (const char *)file->draft->program->errors->pdata[0]);
    return file;
}

void planned_free(planned *file)
{
    ccl_draft_free(file->draft);
    g_hash_table_unref(file->job.hidden_rules);
    ccl_flags_free(file->flags);
    ccl_hints_clear(&file->hints);
    g_free(file->folders[0]);
    g_free(file->transforms[0]);
    g_free(file->path);
    g_free(file);
}

void planned_set_options(planned *file, const char *options)
{
    const char *name = strstr(options, "--transform ");

    name = name ? name + strlen("--transform ") : NULL;
    g_free(file->transforms[0]);
    file->transforms[0] = name ? g_strndup(name, strcspn(name, " ")) : NULL;
    file->job.transforms = name ? (const char *const *)file->transforms : NULL;
    file->job.permissions.is_asked = name;
    file->job.permissions.arch = file->job.input.arch;
    file->job.permissions.tuning.buffering =
        strstr(options, "--buffering ring") ? CCL_BUFFERING_RING : CCL_BUFFERING_ANY;
    file->job.permissions.allows_rounding = strstr(options, "--unsafe-fixes");
    file->job.permissions.assumes_no_alias = strstr(options, "--assume-no-alias");
}

static bool has_findings(const planned *file, struct ccl_kernel_key key)
{
    g_autoptr(GPtrArray) findings =
        ccl_draft_findings(file->draft, &file->job, key, file->job.transforms ? CCL_NOTE : CCL_WARNING);

    return findings->len || ccl_fix_job_takes_clean_kernels(file->job.transforms);
}

struct ccl_candidates planned_candidates(const planned *file, struct ccl_kernel_key key)
{
    if (!has_findings(file, key))
        fail_msg("`%s` has no finding", key.name);
    struct ccl_candidates candidates = ccl_candidates_find(&file->job, file->draft, key);

    for (unsigned i = 0; candidates.has_broken_one && i < candidates.reasons->len; i++)
        print_error("%s\n", (const char *)candidates.reasons->pdata[i]);
    assert_false(candidates.has_broken_one);
    return candidates;
}

static bool rewrite_once(planned *file, struct ccl_kernel_key key)
{
    if (!has_findings(file, key))
        return false;
    struct ccl_candidates candidates = planned_candidates(file, key);
    bool is_found = candidates.list->len;

    if (is_found) {
        ccl_draft_free(file->draft);
        file->draft = ccl_draft_new(&file->job, g_array_index(candidates.list, struct ccl_candidate, 0).draft,
                                    NULL, NULL, NULL);
    }
    ccl_candidates_clear(&candidates);
    return is_found;
}

const char *planned_rewrite(planned *file)
{
    for (unsigned i = 0; i < file->draft->program->kernels->len; i++) {
        struct ccl_kernel_key key = ccl_draft_key(file->draft, file->draft->program->kernels->pdata[i]);

        for (int n = 0; rewrite_once(file, key); n++)
            assert_true(n < MAX_REWRITES);
    }
    return ccl_draft_source(file->draft).text;
}
