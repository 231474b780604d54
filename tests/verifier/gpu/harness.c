#include "tests/verifier/gpu/harness.h"

#include "verifier/gpu/files.h"

#include <unistd.h>

static char *make_ptx(const char *text)
{
    const char *bar = strchr(text, '|');

    return g_strdup_printf(
        ".version 8.0\n.target sm_80\n.address_size 64\n%.*s\n"
        ".visible .entry k(.param .u64 in, .param .u64 out)\n{\n"
        ".reg .b64 %%in, %%out, %%from, %%to, %%d; .reg .b32 %%t, %%v, %%r; .reg .pred %%p;\n"
        "ld.param.u64 %%in, [in]; ld.param.u64 %%out, [out]; mov.u32 %%t, %%tid.x;\n"
        "mad.wide.u32 %%from, %%t, 4, %%in; mad.wide.u32 %%to, %%t, 4, %%out;\n"
        "ld.global.u32 %%v, [%%from];\n%s\nret;\n}\n",
        bar ? (int)(bar - text) : 0, text, bar ? bar + 1 : text);
}

static struct ccl_manifest *make_manifest(void)
{
    struct ccl_manifest *manifest =
        ccl_manifest_new("k", (struct ccl_xyz){1, 1, 1}, (struct ccl_xyz){32, 1, 1});
    struct ccl_seed numbers = ccl_seed_of_integers(1, 4, 1, 100);

    ccl_manifest_add_pointer_argument(manifest, ccl_manifest_add_buffer(manifest, "in", &numbers), 0);
    ccl_manifest_add_pointer_argument(manifest,
                                      ccl_manifest_add_buffer(manifest, "out", &(struct ccl_seed){0}), 0);
    manifest->buffers[0].end_bytes = manifest->buffers[1].end_bytes = 128;
    return manifest;
}

sample *sample_new(const char *name, const char *old_text, const char *new_text)
{
    sample pair = {.manifests = {make_manifest(), make_manifest()},
                   .ptx = {make_ptx(old_text), make_ptx(new_text)}};

    pair.gpu = (struct ccl_gpu_case){.name = name,
                                     .old_kernel = {.ptx = pair.ptx[0], .manifest = pair.manifests[0]},
                                     .new_kernel = {.ptx = pair.ptx[1], .manifest = pair.manifests[1]},
                                     .compare = true};
    return g_memdup2(&pair, sizeof pair);
}

void sample_free(sample *pair)
{
    for (int version = 0; version < CCL_GPU_N_VERSIONS; version++) {
        ccl_manifest_free(pair->manifests[version]);
        g_free(pair->ptx[version]);
    }
    g_free(pair);
}

int enter_scratch(void **state)
{
    static const char *const settings[] = {"CCL_DOUBLE_FAIL",
                                           "CCL_DOUBLE_KILL",
                                           "CCL_DOUBLE_PTX_VERSION",
                                           "CUDA_VISIBLE_DEVICES",
                                           "NCU",
                                           "NVCC"};

    for (size_t i = 0; i < G_N_ELEMENTS(settings); i++)
        g_unsetenv(settings[i]);
    g_setenv("LD_LIBRARY_PATH", CCL_DRIVER_DOUBLE_DIR, true);
    *state = g_dir_make_tmp("ccl gpu's $test, é-XXXXXX", NULL);
    return *state ? chdir(*state) : -1;
}

int leave_scratch(void **state)
{
    ccl_gpu_files_remove(*state);
    g_free(*state);
    return chdir("/");
}

void write_file(const char *path, const char *text)
{
    assert_true(ccl_gpu_files_write(".", path, text, NULL));
}

char *read_file(const char *path)
{
    char *text = NULL;

    if (!g_file_get_contents(path, &text, NULL, NULL))
        fail_msg("cannot read %s", path);
    return text;
}

int run_program(const char *const *command, char **output)
{
    g_autofree char *out = NULL, *errors = NULL;
    int status;

    assert_true(g_spawn_sync(NULL, (char **)command, NULL, G_SPAWN_SEARCH_PATH, NULL, NULL, &out, &errors,
                             &status, NULL));
    if (output)
        *output = g_strconcat(out, errors, NULL);
    assert_true(WIFEXITED(status));
    return WEXITSTATUS(status);
}

void assert_contains(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in: %s", part, text);
}

void assert_gpu_error(GError **error, int code, const char *part)
{
    assert_non_null(*error);
    assert_contains((*error)->message, part);
    assert_true(g_error_matches(*error, CCL_GPU_ERROR, code));
    g_clear_error(error);
}

gpu_results *run_sample(const sample *pair, const struct ccl_gpu_options *options)
{
    GError *error = NULL;
    gpu_results *results = ccl_gpu_cases_run(&pair->gpu, 1, options, &error);

    if (!results)
        fail_msg("%s: %s", pair->gpu.name, error->message);
    assert_ptr_equal(ccl_gpu_results_find(results, &pair->gpu, NULL), results->cases);
    return results;
}
