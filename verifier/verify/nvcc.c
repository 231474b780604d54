/* The excerpts are laid out in a scratch folder that mirrors their absolute paths, so that includes find each
 * other as they do at home. "#line" gives each its real name back. */
#include "verifier/verify/nvcc.h"
#include "analyzer/frontend/includes.h"
#include "verifier/scratch/scratch.h"

enum { OLDEST_TARGET = 75 };

#define MAIN_FILE "kernels.cu"

/* Warp functions of older toolkits, which had no mask. Library headers use these names for other things. */
static const char *const maskless[] = {"__shfl",   "__shfl_up", "__shfl_down", "__shfl_xor",
                                       "__ballot", "__any",     "__all"};

static bool write_file(const char *folder, const char *name, const char *text, GError **error)
{
    g_autofree char *path = g_build_filename(folder, name, NULL), *parent = g_path_get_dirname(path);

    g_mkdir_with_parents(parent, 0700);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, error);
}

static bool write_excerpts(const char *folder, const struct ccl_program *program, const GPtrArray *texts,
                           GError **error)
{
    for (unsigned i = 0; i < texts->len; i++) {
        const char *path = ((const struct ccl_source *)program->sources->pdata[i])->path;
        g_autofree char *escaped = g_strescape(path, NULL), *name = g_strconcat("tree", path, NULL);
        g_autofree char *text =
            g_strdup_printf("#line 1 \"%s\"\n%s\n", escaped, (const char *)texts->pdata[i]);

        if (!write_file(folder, name, text, error))
            return false;
    }
    return true;
}

static bool is_source(const struct ccl_program *program, const char *path)
{
    for (unsigned i = 0; i < program->sources->len; i++)
        if (g_str_equal(((const struct ccl_source *)program->sources->pdata[i])->path, path))
            return true;
    return false;
}

/* As in the front end, the user's macros come after the toolkit's headers. */
static void append_macros(GString *text, const GPtrArray *macros)
{
    for (unsigned i = 0; i < macros->len; i++) {
        const char *flag = macros->pdata[i], *name = flag + 2, *equals = strchrnul(name, '=');

        g_string_append_printf(text, "#undef %.*s\n", (int)(equals - name), name);
        if (flag[1] == 'D')
            g_string_append_printf(text, "#define %.*s %s\n", (int)(equals - name), name,
                                   *equals ? equals + 1 : "1");
    }
}

static void append_legacy_names(GString *text, const GPtrArray *excerpts)
{
    g_string_append(text, "#define cudaThreadSynchronize cudaDeviceSynchronize\n");
    for (size_t i = 0; i < G_N_ELEMENTS(maskless); i++) {
        g_autofree char *call = g_strdup_printf("\\b%s\\s*\\(", maskless[i]);
        bool is_called = false;

        for (unsigned e = 0; e < excerpts->len; e++)
            is_called |= g_regex_match_simple(call, excerpts->pdata[e], G_REGEX_RAW, 0);
        if (is_called)
            g_string_append_printf(text, "#define %s(...) %s_sync(__activemask(), __VA_ARGS__)\n",
                                   maskless[i], maskless[i]);
    }
}

/* nvcc includes the runtime's header ahead of the macros, but not the driver's, which has parameters named N.
 */
static void append_driver_header(GString *text, const GPtrArray *excerpts)
{
    for (unsigned i = 0; i < excerpts->len; i++)
        if (g_regex_match_simple("#\\s*include\\s*[<\"]cuda\\.h", excerpts->pdata[i], G_REGEX_RAW, 0))
            g_string_append(text, "#include <cuda.h>\n");
}

static char *main_text(const struct ccl_version *version, const GPtrArray *kernels, const GPtrArray *excerpts)
{
    const struct ccl_flags *flags = version->setup->flags;
    GString *text = g_string_new("");

    if (flags->macros->len)
        append_driver_header(text, excerpts);
    append_legacy_names(text, excerpts);
    append_macros(text, flags->macros);
    for (unsigned i = 0; i < flags->forced_includes->len; i++) {
        const char *path = flags->forced_includes->pdata[i];

        g_string_append_printf(text, "#include \"%s%s\"\n", is_source(version->program, path) ? "tree" : "",
                               path);
    }
    g_string_append_printf(text, "#include \"tree%s\"\n",
                           ((const struct ccl_source *)version->program->sources->pdata[0])->path);
    for (unsigned i = 0; i < kernels->len; i++)
        g_string_append_printf(text, "__device__ void *" CCL_ENTRY_PREFIX "%u = (void *)%s;\n", i,
                               ((const struct ccl_function *)kernels->pdata[i])->address);
    return g_string_free(text, FALSE);
}

static void add_folders(GPtrArray *command, const char *option, const char *prefix, const GPtrArray *folders)
{
    for (unsigned i = 0; i < folders->len; i++)
        g_ptr_array_add(command, g_strconcat(option, prefix, folders->pdata[i], NULL));
}

static GPtrArray *make_command(const struct ccl_verify_setup *setup, enum ccl_build_kind kind)
{
    static const char *const fixed[] = {
        "-ptx", "-lineinfo",   "-w",     "--expt-relaxed-constexpr", "--extended-lambda",
        "-o",   "kernels.ptx", MAIN_FILE};
    const struct ccl_flags *flags = setup->flags;
    GPtrArray *command = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_add(command, g_strdup(setup->toolkit->nvcc));
    for (size_t i = 0; i < G_N_ELEMENTS(fixed); i++)
        g_ptr_array_add(command, g_strdup(fixed[i]));
    g_ptr_array_add(command, g_strdup_printf("-arch=compute_%d", MAX(setup->arch, OLDEST_TARGET)));
    g_ptr_array_add(command, g_strdup_printf("-std=c++%d", MAX(flags->standard, 17)));
    add_folders(command, "-I", "tree", flags->include_folders);
    add_folders(command, "-I", "", flags->include_folders);
    add_folders(command, "-isystem=", "", flags->system_folders);
    for (unsigned i = 0; i < flags->macros->len; i++)
        if (ccl_macro_configures_libraries((const char *)flags->macros->pdata[i] + 2))
            g_ptr_array_add(command, g_strdup(flags->macros->pdata[i]));
    for (unsigned i = 0; i < flags->code_options->len; i++)
        if (kind == CCL_BUILD_OWN || !strstr(flags->code_options->pdata[i], "-fmad="))
            g_ptr_array_add(command, g_strdup(flags->code_options->pdata[i]));
    if (kind != CCL_BUILD_OWN)
        g_ptr_array_add(command, g_strdup("-fmad=false"));
    if (kind == CCL_BUILD_LITERAL)
        g_ptr_array_add(command, g_strdup("-G"));
    g_ptr_array_add(command, NULL);
    return command;
}

static void explain_failure(const char *log, GError **error)
{
    g_autofree char *valid = g_utf8_make_valid(log, -1);
    g_auto(GStrv) parts = g_regex_split_simple("^(.*(?:error|fatal).*)$", valid, G_REGEX_MULTILINE, 0);

    g_set_error_literal(error, CCL_VERIFY_ERROR, 0,
                        parts[0] && parts[1] ? parts[1]
                        : *valid             ? g_strchomp(valid)
                                             : "nvcc failed without a message");
}

static char *run_in(const char *folder, const GPtrArray *command, GError **error)
{
    g_auto(GStrv) environment = ccl_scratch_environment(folder);
    g_autofree char *output = NULL, *errors = NULL, *path = g_build_filename(folder, "kernels.ptx", NULL);
    char *ptx = NULL;
    int status;

    if (!g_spawn_sync(folder, (char **)command->pdata, environment, 0, NULL, NULL, &output, &errors, &status,
                      error))
        return NULL;
    if (g_spawn_check_wait_status(status, NULL))
        g_file_get_contents(path, &ptx, NULL, error);
    else
        explain_failure(errors, error);
    return ptx;
}

char *ccl_nvcc_compile(const struct ccl_version *version, const GPtrArray *kernels,
                       enum ccl_excerpt_extent extent, enum ccl_build_kind kind, GError **error)
{
    g_autofree char *folder = ccl_scratch_new(error);

    if (!folder)
        return NULL;
    g_autoptr(GPtrArray) texts = ccl_excerpt(version->program, kernels, extent);
    g_autoptr(GPtrArray) command = make_command(version->setup, kind);
    g_autofree char *text = main_text(version, kernels, texts);
    char *ptx =
        write_excerpts(folder, version->program, texts, error) && write_file(folder, MAIN_FILE, text, error)
            ? run_in(folder, command, error)
            : NULL;

    ccl_scratch_remove(folder);
    return ptx;
}

char *ccl_nvcc_assemble(const struct ccl_verify_setup *setup, const char *ptx, const char *entry,
                        GError **error)
{
    g_autofree char *folder = ccl_scratch_new(error), *report = NULL;
    g_autofree char *arch = g_strdup_printf("-arch=sm_%d", MAX(setup->arch, OLDEST_TARGET)),
                    *wishes = g_strconcat("--ptxas-options=-v,-e,", entry, NULL);
    int max_registers = setup->flags->max_registers;
    g_autofree char *limit = max_registers ? g_strdup_printf("-maxrregcount=%d", max_registers) : NULL;
    const char *command[] = {setup->toolkit->nvcc, "-cubin", arch, wishes, "kernels.ptx", limit, NULL};
    int status;

    if (!folder)
        return NULL;
    g_auto(GStrv) environment = ccl_scratch_environment(folder);

    if (write_file(folder, "kernels.ptx", ptx, error) &&
        g_spawn_sync(folder, (char **)command, environment, G_SPAWN_STDOUT_TO_DEV_NULL, NULL, NULL, NULL,
                     &report, &status, error) &&
        !g_spawn_check_wait_status(status, NULL)) {
        explain_failure(report, error);
        g_clear_pointer(&report, g_free);
    }
    ccl_scratch_remove(folder);
    return g_steal_pointer(&report);
}
