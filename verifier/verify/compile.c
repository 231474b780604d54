#include "verifier/verify/compile.h"
#include "verifier/verify/nvcc.h"

struct job {
    GPtrArray *kernels;
    enum ccl_build_kind kind;
};

static gboolean blank_hash(const GMatchInfo *match, GString *out, G_GNUC_UNUSED gpointer data)
{
    g_autofree char *prefix = g_match_info_fetch(match, 1);

    g_string_append_printf(out, "%s00000000_10_kernels_cu_00000000", prefix);
    return FALSE;
}

/* The variables that named the entries have served, and private names hold hashes of the scratch folder,
 * which would make every compile of one kernel look different. */
static char *tidied(const char *ptx)
{
    g_autoptr(GRegex) anchor =
        g_regex_new("^.*\\b" CCL_ENTRY_PREFIX "\\d+ = .*$", G_REGEX_MULTILINE | G_REGEX_RAW, 0, NULL);
    g_autoptr(GRegex) hash =
        g_regex_new("(_GLOBAL__N__|_INTERNAL_)[0-9a-f]{8}_10_kernels_cu_[0-9a-f]{8}", G_REGEX_RAW, 0, NULL);
    g_autofree char *stable = g_regex_replace_eval(hash, ptx, -1, 0, 0, blank_hash, NULL, NULL);

    return g_regex_replace_literal(anchor, stable, -1, 0, "", 0, NULL);
}

static const struct ccl_ptx_entry *find_entry(const struct ccl_module *module, const char *ptx,
                                              unsigned index)
{
    g_autofree char *anchor = g_strdup_printf(CCL_ENTRY_PREFIX "%u = ", index);
    const char *at = strstr(ptx, anchor);
    g_autofree char *name = at ? g_strndup(at + strlen(anchor), strcspn(at + strlen(anchor), ";")) : NULL;
    g_autofree char *stable = name ? tidied(name) : NULL;

    return stable ? ccl_ptx_find_entry(module->parsed, stable) : NULL;
}

static bool adopt(const GPtrArray *kernels, enum ccl_build_kind kind, const char *ptx, GError **error)
{
    struct ccl_module *module = g_atomic_rc_box_new0(struct ccl_module);

    module->ptx = tidied(ptx);
    module->parsed = ccl_ptx_parse(module->ptx, strlen(module->ptx), error);
    bool is_parsed = module->parsed != NULL;

    for (unsigned i = 0; is_parsed && i < kernels->len; i++) {
        struct ccl_build *build = &((struct ccl_kernel *)kernels->pdata[i])->builds[kind];

        build->module = g_atomic_rc_box_acquire(module);
        build->entry = find_entry(module, ptx, i);
        build->error = build->entry ? NULL : g_strdup("nvcc gave no code for it");
    }
    ccl_module_release(module);
    return is_parsed;
}

static bool try_extent(const GPtrArray *kernels, enum ccl_build_kind kind, enum ccl_excerpt_extent extent,
                       GError **error)
{
    const struct ccl_kernel *first = kernels->pdata[0];
    g_autoptr(GPtrArray) functions = g_ptr_array_new();

    for (unsigned i = 0; i < kernels->len; i++)
        g_ptr_array_add(functions, (gpointer)((const struct ccl_kernel *)kernels->pdata[i])->function);
    g_autofree char *ptx = ccl_nvcc_compile(first->version, functions, extent, kind, error);

    return ptx && adopt(kernels, kind, ptx, error);
}

static bool have_one_name(const GPtrArray *kernels)
{
    for (unsigned i = 1; i < kernels->len; i++)
        if (!g_str_equal(((const struct ccl_kernel *)kernels->pdata[i])->function->name,
                         ((const struct ccl_kernel *)kernels->pdata[0])->function->name))
            return false;
    return true;
}

static void build_together(const GPtrArray *kernels, enum ccl_build_kind kind);

static void build_by_name(const GPtrArray *kernels, enum ccl_build_kind kind)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);

    for (unsigned i = 0; i < kernels->len; i++) {
        const char *name = ((const struct ccl_kernel *)kernels->pdata[i])->function->name;
        g_autoptr(GPtrArray) group = g_ptr_array_new();

        if (!g_hash_table_add(seen, (gpointer)name))
            continue;
        for (unsigned j = i; j < kernels->len; j++)
            if (g_str_equal(((const struct ccl_kernel *)kernels->pdata[j])->function->name, name))
                g_ptr_array_add(group, kernels->pdata[j]);
        build_together(group, kind);
    }
}

/* Take in more of the file until it compiles. The smallest excerpt's error is the kernel's own. */
static void build_together(const GPtrArray *kernels, enum ccl_build_kind kind)
{
    g_autoptr(GError) error = NULL;

    if (!kernels->len || try_extent(kernels, kind, CCL_EXCERPT_NAMED, &error) ||
        try_extent(kernels, kind, CCL_EXCERPT_DEVICE, NULL))
        return;
    if (!have_one_name(kernels))
        build_by_name(kernels, kind);
    else if (!try_extent(kernels, kind, CCL_EXCERPT_WHOLE, NULL))
        for (unsigned i = 0; i < kernels->len; i++)
            ((struct ccl_kernel *)kernels->pdata[i])->builds[kind].error = g_strdup(error->message);
}

/* A kernel that the front end found an error in would most likely spoil the others' run. */
static gpointer run_job(gpointer data)
{
    g_autofree struct job *job = data;
    g_autoptr(GPtrArray) kernels = job->kernels;
    g_autoptr(GPtrArray) sound = g_ptr_array_new(), suspect = g_ptr_array_new();

    for (unsigned i = 0; i < kernels->len; i++)
        g_ptr_array_add(((const struct ccl_kernel *)kernels->pdata[i])->function->error ? suspect : sound,
                        kernels->pdata[i]);
    build_together(sound, job->kind);
    build_by_name(suspect, job->kind);
    return NULL;
}

GThread *ccl_compile_start(const GPtrArray *kernels, enum ccl_build_kind kind)
{
    struct job job = {g_ptr_array_new(), kind};

    for (unsigned i = 0; i < kernels->len; i++) {
        struct ccl_kernel *kernel = kernels->pdata[i];
        struct ccl_build *build = &kernel->builds[kind];

        if (!build->error && strstr(kernel->function->address, "(lambda at "))
            build->error =
                g_strdup("its template argument is a lambda, which has no name outside its function");
        if (!build->entry && !build->error)
            g_ptr_array_add(job.kernels, kernel);
    }
    return g_thread_new("compile", run_job, g_memdup2(&job, sizeof job));
}
