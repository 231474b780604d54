#include "verifier/verify/version.h"
#include "analyzer/model/outline.h"

static void clear_module(gpointer data)
{
    struct ccl_module *module = data;

    ccl_ptx_free(module->parsed);
    g_free(module->ptx);
}

void ccl_module_release(struct ccl_module *module)
{
    if (module)
        g_atomic_rc_box_release_full(module, clear_module);
}

static void free_kernel(gpointer data)
{
    struct ccl_kernel *kernel = data;

    for (int kind = 0; kind < CCL_N_BUILD_KINDS; kind++) {
        ccl_module_release(kernel->builds[kind].module);
        g_free(kernel->builds[kind].error);
    }
    ccl_uses_free(kernel->uses);
    g_clear_pointer(&kernel->leaves, g_array_unref);
    ccl_behaviour_free(kernel->behaviour);
    g_free(kernel);
}

static struct ccl_program *parse(const struct ccl_verify_setup *setup, struct ccl_verify_source source,
                                 GError **error)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *contents = NULL;

    if (!source.text && !g_file_get_contents(source.path, &contents, &source.n_bytes, error))
        return NULL;
    g_autoptr(GString) text = g_string_new_len(source.text ? source.text : contents, (gssize)source.n_bytes);
    struct ccl_input input = {.path = source.path,
                              .text = text->str,
                              .n_bytes = text->len,
                              .flags = setup->flags,
                              .toolkit = setup->toolkit,
                              .arch = setup->arch,
                              .uses_cache = setup->uses_cache,
                              .wants_outline = true,
                              .overlays = source.overlays,
                              .reports_all_headers = true,
                              .reported_folders = (char *const[]){here, NULL}};
    struct ccl_program *program = ccl_frontend_read(&input, error);

    if (!program)
        g_prefix_error(error, "%s: ", source.path);
    return program;
}

static void group_launches(struct ccl_version *version)
{
    for (unsigned i = 0; i < version->analysis->launches->len; i++) {
        const struct ccl_launch *launch = version->analysis->launches->pdata[i];

        if (!g_hash_table_contains(version->launches, launch->root))
            g_hash_table_insert(version->launches, (gpointer)launch->root, g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(version->launches, launch->root), (gpointer)launch);
    }
}

struct ccl_version *ccl_version_new(const struct ccl_verify_setup *setup, struct ccl_verify_source source,
                                    GError **error)
{
    struct ccl_program *program = parse(setup, source, error);

    if (!program)
        return NULL;
    struct ccl_version *version = g_new0(struct ccl_version, 1);

    version->setup = setup;
    version->program = program;
    version->skipped = g_ptr_array_copy(program->skipped, NULL, NULL);
    version->analysis = ccl_analysis_new(program, setup->hints, (const char *const[]){NULL});
    version->kernels = g_ptr_array_new_with_free_func(free_kernel);
    version->launches = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    for (unsigned i = 0; i < program->kernels->len; i++) {
        struct ccl_kernel kernel = {.version = version, .function = program->kernels->pdata[i]};

        g_ptr_array_add(version->kernels, g_memdup2(&kernel, sizeof kernel));
    }
    group_launches(version);
    return version;
}

void ccl_version_free(struct ccl_version *version)
{
    if (!version)
        return;
    g_hash_table_unref(version->launches);
    g_ptr_array_unref(version->kernels);
    g_ptr_array_unref(version->skipped);
    ccl_analysis_free(version->analysis);
    ccl_program_free(version->program);
    g_free(version);
}

struct ccl_kernel *ccl_version_kernel(struct ccl_version *version, const struct ccl_function *function)
{
    for (unsigned i = 0; i < version->kernels->len; i++)
        if (((struct ccl_kernel *)version->kernels->pdata[i])->function == function)
            return version->kernels->pdata[i];
    return NULL;
}

GPtrArray *ccl_version_launches(struct ccl_version *version, const struct ccl_function *root)
{
    GPtrArray *launches = g_hash_table_lookup(version->launches, root);

    if (!launches) {
        g_hash_table_insert(version->launches, (gpointer)root, launches = g_ptr_array_new());
        ccl_launches_find(version->analysis->pool, root, launches);
    }
    return launches;
}

static bool is_broken_host_function(const struct ccl_declaration *declaration)
{
    return declaration->kind == CCL_DECLARATION_HOST_FUNCTION && declaration->has_error;
}

static bool has_broken_function(const struct ccl_version *version, const char *name)
{
    for (unsigned i = 0; i < version->program->outline->len; i++) {
        const struct ccl_declaration *declaration = version->program->outline->pdata[i];

        if (is_broken_host_function(declaration) && g_str_equal(declaration->names[0], name))
            return true;
    }
    return false;
}

const char *ccl_version_broken_launcher(const struct ccl_version *version, const char *kernel,
                                        const struct ccl_version *except)
{
    g_autofree char *word = g_strdup_printf("\\b\\Q%s\\E\\b", kernel);

    for (unsigned i = 0; i < version->program->outline->len; i++) {
        const struct ccl_declaration *declaration = version->program->outline->pdata[i];
        g_autofree char *text =
            is_broken_host_function(declaration) ? ccl_span_text(declaration->span) : NULL;

        if (text && g_regex_match_simple(word, text, G_REGEX_RAW, 0) &&
            !has_broken_function(except, declaration->names[0]))
            return declaration->names[0];
    }
    return NULL;
}

void ccl_kernel_study(struct ccl_kernel *kernel)
{
    if (kernel->behaviour)
        return;
    kernel->behaviour = ccl_behaviour_new(kernel->version->analysis->pool, kernel->function);
    kernel->uses = ccl_uses_new(kernel->behaviour);
    kernel->leaves = g_array_new(FALSE, FALSE, sizeof(struct ccl_parameter_leaf));
    for (unsigned p = 0; p < kernel->function->n_parameters; p++) {
        const struct ccl_type *type = kernel->function->parameters[p]->type;

        for (unsigned i = 0; i < type->n_leaves; i++) {
            struct ccl_parameter_leaf leaf = {p, &type->leaves[i],
                                              kernel->behaviour->parameters->pdata[kernel->leaves->len]};

            g_array_append_val(kernel->leaves, leaf);
        }
    }
}
