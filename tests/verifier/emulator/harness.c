#include "tests/verifier/emulator/harness.h"

#include <glib/gstdio.h>

static struct ccl_ptx_module *parse_or_fail(const char *text)
{
    GError *error = NULL;
    struct ccl_ptx_module *module = ccl_ptx_parse(text, strlen(text), &error);

    if (!module)
        fail_msg("%s", error->message);
    return module;
}

struct ccl_ptx_module *parse_kernel(const char *prelude, const char *body)
{
    g_autofree char *text = g_strconcat(
        ".version 8.0\n.target sm_90\n.address_size 64\n.file 1 \"k.cu\"\n", prelude,
        ".entry k(.param .u64 in, .param .u64 out) {\n"
        ".reg .pred %p<8>; .reg .b16 %h<8>; .reg .b32 %r<8>, %t, %b, %s; .reg .b64 %d<8>, %in, %out, %mine;\n"
        ".shared .align 16 .b8 tile[4096];\n"
        ".loc 1 1 1\n"
        "ld.param.u64 %in, [in]; ld.param.u64 %out, [out]; mov.u32 %t, %tid.x; mov.u32 %b, %ctaid.x;\n"
        "mad.wide.u32 %mine, %t, 8, %out; mov.u32 %s, tile; mad.lo.u32 %s, %t, 4, %s;\n",
        body, "\n}\n", NULL);

    return parse_or_fail(text);
}

struct ccl_manifest *manifest_for_kernel(uint32_t n_blocks, uint32_t n_threads)
{
    struct ccl_manifest *manifest =
        ccl_manifest_new("k", (struct ccl_xyz){n_blocks, 1, 1}, (struct ccl_xyz){n_threads, 1, 1});
    struct ccl_seed integers = ccl_seed_of_integers(1, 4, 1, 100);

    ccl_manifest_add_pointer_argument(manifest, ccl_manifest_add_buffer(manifest, "in", &integers), 0);
    ccl_manifest_add_pointer_argument(manifest,
                                      ccl_manifest_add_buffer(manifest, "out", &(struct ccl_seed){0}), 0);
    return manifest;
}

struct trial try_kernel(const char *prelude, const char *body, uint32_t n_blocks, uint32_t n_threads)
{
    struct ccl_manifest *manifest = manifest_for_kernel(n_blocks, n_threads);
    struct trial trial = {parse_kernel(prelude, body), NULL};

    trial.run =
        ccl_emu_run_new(trial.module, manifest, &(struct ccl_emu_options){.max_steps = 1000000}, NULL, NULL);
    assert_non_null(trial.run);
    ccl_manifest_free(manifest);
    return trial;
}

void end_trial(struct trial trial)
{
    ccl_emu_run_free(trial.run);
    ccl_ptx_free(trial.module);
}

char *list_fault_kinds(const struct ccl_emu_run *run)
{
    const GArray *faults = ccl_emu_run_results(run)->faults;
    GString *list = g_string_new(NULL);
    unsigned kinds = 0;

    for (unsigned i = 0; i < faults->len; i++)
        kinds |= 1u << g_array_index(faults, struct ccl_emu_fault, i).kind;
    for (int kind = 0; kind < CCL_EMU_N_FAULT_KINDS; kind++)
        if (kinds >> kind & 1)
            g_string_append_printf(list, "%s ", ccl_emu_fault_kind_name(kind));
    return g_string_free(list, false);
}

struct ccl_ptx_module *compile_cuda(const char *source, const char *arch, const char *mode)
{
    static const char includes[] = "-I" CCL_SOURCE_DIR "/tests/verifier/emulator";
    g_autofree char *folder = g_dir_make_tmp("ccl-test-XXXXXX", NULL), *text = NULL;
    g_autofree char *input = g_build_filename(folder, "k.cu", NULL),
                    *output = g_build_filename(folder, "k.ptx", NULL);
    const char *argv[] = {CCL_NVCC, "-ptx", "-fmad=false", arch, mode, includes, input, "-o", output, NULL};

    assert_true(g_file_set_contents(input, source, -1, NULL));
    assert_true(g_spawn_sync(NULL, (char **)argv, NULL, G_SPAWN_DEFAULT, NULL, NULL, NULL, NULL, NULL, NULL));
    assert_true(g_file_get_contents(output, &text, NULL, NULL));
    g_remove(input);
    g_remove(output);
    g_rmdir(folder);
    return parse_or_fail(text);
}
