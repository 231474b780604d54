#include "verifier/runtime/build.h"
#include "verifier/companions/companions.h"

#include "embedded_sources.h"
#include "verifier/scratch/scratch.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

enum { DEFAULT_TARGET = 80 };

/* The user's flags, sorted out. */
struct recipe {
    GPtrArray *flags;
    GString *macros; /* as #define lines */
    char *target;    /* such as "90a"; may be NULL */
};

/* If flags[*i] is one of "names", with its value attached or following, step to the value and return it. */
static const char *take_option(const char *const *flags, size_t *i, const char *const *names)
{
    for (; *names; names++) {
        const char *rest = g_str_has_prefix(flags[*i], *names) ? flags[*i] + strlen(*names) : NULL;
        if (rest && !*rest && flags[*i + 1])
            return flags[++*i];
        if (rest && (*rest == '=' || (*rest && strchr("DUl", (*names)[1]))))
            return rest + (*rest == '=');
    }
    return NULL;
}

/* Macros that configure the toolkit or the C library must precede their headers. */
static void add_macro(struct recipe *recipe, const char *definition)
{
    int length = (int)strcspn(definition, "=");

    if (g_regex_match_simple("^(_|CUDA_|CCCL_|NDEBUG)", definition, 0, 0))
        g_ptr_array_add(recipe->flags, g_strconcat("-D", definition, NULL));
    else
        g_string_append_printf(recipe->macros, "#define %.*s %s\n", length, definition,
                               definition[length] ? definition + length + 1 : "1");
}

static void note_target(struct recipe *recipe, const char *value)
{
    g_auto(GStrv) parts = g_regex_split_simple("(?:sm|compute)_([0-9]+[af]?)", value, 0, 0);

    if (!recipe->target && parts[0] && parts[1])
        recipe->target = g_strdup(parts[1]);
}

/* NVIDIA's libraries need a real GPU. Left out, their functions are reported by name if they are called. */
static void add_library(struct recipe *recipe, const char *name)
{
    if (!g_regex_match_simple("^(cuda|cudart|cudadevrt|cublas|cublasLt|cudnn|cufft|curand|cusolver|cusparse|"
                              "nccl|npp.*|nvrtc)(_static)?$",
                              name, 0, 0))
        g_ptr_array_add(recipe->flags, g_strconcat("-l", name, NULL));
}

static void sort_flags(struct recipe *recipe, const char *const *flags)
{
    static const char *const targets[] = {"-arch", "--gpu-architecture", "-gencode", "--generate-code",
                                          "-code", "--gpu-code",         NULL};
    static const char *const dropped[] = {"-o", "--output-file", "-cudart", "--cudart", "-rdc", NULL};
    static const char *const forwarding[] = {"-Xcompiler", "-Xlinker", "-Xptxas", NULL};

    for (size_t i = 0; flags && flags[i]; i++) {
        const char *value;
        if (g_strv_contains(forwarding, flags[i]) && flags[i + 1]) {
            g_ptr_array_add(recipe->flags, g_strdup(flags[i++]));
            g_ptr_array_add(recipe->flags, g_strdup(flags[i]));
        } else if (strcmp(flags[i], "-lineinfo") == 0 || strcmp(flags[i], "-c") == 0 ||
                   take_option(flags, &i, dropped))
            continue;
        else if ((value = take_option(flags, &i, targets)))
            note_target(recipe, value);
        else if ((value = take_option(flags, &i, (const char *const[]){"-D", "--define-macro", NULL})))
            add_macro(recipe, value);
        else if ((value = take_option(flags, &i, (const char *const[]){"-U", NULL})))
            g_string_append_printf(recipe->macros, "#undef %s\n", value);
        else if ((value = take_option(flags, &i, (const char *const[]){"-l", NULL})))
            add_library(recipe, value);
        else
            g_ptr_array_add(recipe->flags, g_strdup(flags[i]));
    }
}

/* nvcc splits a linker's argument at spaces and commas, which the installation's path may have. */
static bool link_runtime(const char *link, GError **error)
{
    g_autofree char *runtime = ccl_companion_folder("libccl_cudart.so");

    if (symlink(runtime, link) == 0)
        return true;
    g_set_error(error, CCL_TRACE_ERROR, CCL_TRACE_ERROR_BUILD, "%s: %s", link, g_strerror(errno));
    return false;
}

static char **make_command(const struct ccl_trace_job *job, const struct recipe *recipe, const char *prelude,
                           const char *properties, const char *runtime, const char *program)
{
    g_autoptr(GStrvBuilder) command = g_strv_builder_new();
    g_autofree char *arch =
        !job->target && recipe->target
            ? g_strconcat("-arch=compute_", recipe->target, NULL)
            : g_strdup_printf("-arch=compute_%u", job->target           ? job->target
                                                  : job->default_target ? job->default_target
                                                                        : DEFAULT_TARGET);

    g_strv_builder_add_many(command, job->nvcc ? job->nvcc : "nvcc", arch, "-lineinfo", "--no-compress",
                            "-cudart=none", "--no-device-link", "-include", prelude, "-o", program,
                            properties, NULL);
    g_strv_builder_addv(command, (const char **)job->sources);
    for (unsigned i = 0; i < recipe->flags->len; i++)
        g_strv_builder_add(command, recipe->flags->pdata[i]);
    g_strv_builder_add_many(command, "-L", runtime, "-lccl_cudart", "-Xlinker", "-rpath", "-Xlinker", runtime,
                            NULL);
    return g_strv_builder_end(command);
}

static void explain_failure(const char *log, GError **error)
{
    g_auto(GStrv) parts = g_regex_split_simple(
        "undefined (?:reference to [`']|symbol: )((?:__)?(?:cu|nccl|npp|nv)\\w*[A-Z]\\w*)", log, 0, 0);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GString) names = g_string_new(NULL);

    for (char **part = parts; part[0] && part[1]; part += 2)
        if (g_hash_table_add(seen, part[1]))
            g_string_append_printf(names, "%s%s", names->len ? ", " : "", part[1]);
    if (names->len)
        g_set_error(
            error, CCL_TRACE_ERROR, CCL_TRACE_ERROR_MISSING_FUNCTION,
            "the program calls %s, which the emulated CUDA runtime does not provide; the driver API and "
            "libraries such as cuBLAS need a real GPU",
            names->str);
    else
        g_set_error(error, CCL_TRACE_ERROR, CCL_TRACE_ERROR_BUILD, "nvcc could not build the program:\n%s",
                    log);
}

static bool run_compiler(char **command, const char *folder, GError **error)
{
    g_auto(GStrv) environment = ccl_scratch_environment(folder);
    g_autofree char *output = NULL, *errors = NULL;
    int status;

    if (!g_spawn_sync(NULL, command, environment, G_SPAWN_SEARCH_PATH, NULL, NULL, &output, &errors, &status,
                      error))
        return false;
    if (g_spawn_check_wait_status(status, NULL))
        return true;
    g_autofree char *both = g_strconcat(output, errors, NULL), *log = g_utf8_make_valid(g_strchomp(both), -1);
    explain_failure(log, error);
    return false;
}

/* The prelude reaches our own source too, which has no use for the macros in it. */
static char *without_macros(const char *macros, const char *source)
{
    g_autoptr(GRegex) definition = g_regex_new("^#define (\\w+).*", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *undone = g_regex_replace(definition, macros, -1, 0, "#undef \\1", 0, NULL);

    return g_strconcat(undone ? undone : "", source, NULL);
}

/* nvcc puts them in a shell command, between double quotes, and their last parts in lists. */
static bool has_plain_names(const char *const *sources, GError **error)
{
    for (; *sources; sources++)
        if (strpbrk(*sources, "$`\"\\") || strchr(basename(*sources), ',')) {
            g_set_error(error, CCL_TRACE_ERROR, CCL_TRACE_ERROR_BUILD,
                        "%s: nvcc cannot take a path with a dollar sign, a backquote, a double quote or a "
                        "backslash, nor a file name with a comma",
                        *sources);
            return false;
        }
    return true;
}

bool ccl_trace_build(const struct ccl_trace_job *job, const char *folder, const char *program, GError **error)
{
    g_autofree char *prelude = g_build_filename(folder, "ccl_prelude.h", NULL);
    g_autofree char *properties = g_build_filename(folder, "ccl_properties.c", NULL);
    g_autofree char *runtime = g_build_filename(folder, "runtime", NULL);
    g_autoptr(GPtrArray) flags = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GString) macros = g_string_new(NULL);
    struct recipe recipe = {flags, macros, NULL};

    sort_flags(&recipe, job->flags);
    g_auto(GStrv) command = make_command(job, &recipe, prelude, properties, runtime, program);
    g_free(recipe.target);
    g_autofree char *header = g_strconcat(prelude_source, macros->str, NULL);
    g_autofree char *source = without_macros(macros->str, properties_source);
    return has_plain_names(job->sources, error) && g_file_set_contents(prelude, header, -1, error) &&
           g_file_set_contents(properties, source, -1, error) && link_runtime(runtime, error) &&
           run_compiler(command, folder, error);
}
