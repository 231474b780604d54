/* The life of a module, and what can be asked of it once it is parsed. */
#include "verifier/emulator/program.h"

#include <string.h>

static void free_function(void *data)
{
    struct function *function = data;

    g_array_unref(function->parameters);
    g_ptr_array_unref(function->callees);
    g_ptr_array_unref(function->shared);
    g_free(function->unsupported);
    g_free(function);
}

static void free_variable(void *data)
{
    struct variable *variable = data;

    g_byte_array_unref(variable->initializer);
    g_array_unref(variable->relocations);
    g_free(variable);
}

struct ccl_ptx_module *ccl_module_new(void)
{
    struct ccl_ptx_module *module = g_new0(struct ccl_ptx_module, 1);

    module->code = g_array_new(false, false, sizeof(struct instruction));
    module->constants = g_array_new(false, false, sizeof(struct lanes));
    module->functions = g_ptr_array_new_with_free_func(free_function);
    module->kernels = g_ptr_array_new();
    module->variables = g_ptr_array_new_with_free_func(free_variable);
    module->files = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    module->owned = g_ptr_array_new_with_free_func(g_free);
    return module;
}

void ccl_ptx_free(struct ccl_ptx_module *module)
{
    if (!module)
        return;
    g_array_unref(module->code);
    g_array_unref(module->constants);
    g_ptr_array_unref(module->functions);
    g_ptr_array_unref(module->kernels);
    g_ptr_array_unref(module->variables);
    g_hash_table_unref(module->files);
    g_ptr_array_unref(module->owned);
    g_free(module);
}

static const char *keep(struct ccl_ptx_module *module, char *text)
{
    g_ptr_array_add(module->owned, text);
    return text;
}

struct function *ccl_module_add_function(struct ccl_ptx_module *module, const char *name)
{
    struct function *function = g_new0(struct function, 1);

    function->entry.name = keep(module, g_strdup(name));
    function->index = module->functions->len;
    function->parameters = g_array_new(false, false, sizeof(struct ccl_ptx_parameter));
    function->callees = g_ptr_array_new();
    function->shared = g_ptr_array_new();
    g_ptr_array_add(module->functions, function);
    return function;
}

/* A mangled variable ends in <length><name>, then perhaps "E" or a discriminator such as "_0". */
static char *source_name_of(const char *name)
{
    if (!g_str_has_prefix(name, "_Z"))
        return g_strdup(name);
    for (const char *at = name + strlen(name) - 1; at > name; at--) {
        char *start;
        uint64_t length = g_ascii_isdigit(*at) ? g_ascii_strtoull(at, &start, 10) : 0;
        if (length == 0 || length > strlen(start))
            continue;
        const char *rest = start + length;
        if (strcmp(rest, "E") == 0 || !*rest || (*rest == '_' && rest[strspn(rest, "_$0123456789")] == '\0'))
            return g_strndup(start, length);
    }
    return g_strdup(name);
}

struct variable *ccl_module_add_variable(struct ccl_ptx_module *module, const char *name)
{
    struct variable *variable = g_new0(struct variable, 1);

    variable->public.name = keep(module, g_strdup(name));
    variable->public.source_name = keep(module, source_name_of(name));
    variable->index = module->variables->len;
    variable->initializer = g_byte_array_new();
    variable->relocations = g_array_new(false, false, sizeof(struct relocation));
    g_ptr_array_add(module->variables, variable);
    return variable;
}

void ccl_module_add_file(struct ccl_ptx_module *module, uint32_t number, const char *path)
{
    static const char *const toolkit_paths[] = {"*/targets/*-linux/include/*",
                                                "*/bin/../include/*",
                                                "*/bin/..//include/*",
                                                "*/include/c++/*",
                                                "/usr/include/*",
                                                "/usr/lib/*"};
    struct source_file *file = g_new0(struct source_file, 1);

    file->path = g_intern_string(path);
    for (size_t i = 0; i < G_N_ELEMENTS(toolkit_paths); i++)
        file->is_toolkit |= g_pattern_match_simple(toolkit_paths[i], path);
    g_hash_table_insert(module->files, GUINT_TO_POINTER(number), file);
}

void ccl_module_locate(const struct ccl_ptx_module *module, const struct position *position,
                       struct ccl_emu_chain *chain)
{
    for (; position && chain->n_frames < CCL_EMU_MAX_CHAIN; position = position->inlined_at) {
        const struct source_file *file = g_hash_table_lookup(module->files, GUINT_TO_POINTER(position->file));
        if (file && !file->is_toolkit)
            chain->frames[chain->n_frames++] =
                (struct ccl_emu_location){file->path, position->line, position->column};
    }
}

static void add_once(GPtrArray *array, void *item)
{
    if (!g_ptr_array_find(array, item, NULL))
        g_ptr_array_add(array, item);
}

GPtrArray *ccl_module_reachable(const struct ccl_ptx_module *module, const struct function *kernel)
{
    GPtrArray *reached = g_ptr_array_new();

    g_ptr_array_add(reached, (gpointer)kernel);
    for (unsigned i = 0; i < reached->len; i++) {
        const struct function *caller = reached->pdata[i];
        for (unsigned j = 0; j < caller->callees->len; j++)
            add_once(reached, caller->callees->pdata[j]);
        for (unsigned j = 0; caller->calls_indirectly && j < module->functions->len; j++) {
            struct function *callee = module->functions->pdata[j];
            if (callee->is_address_taken && !callee->is_kernel)
                add_once(reached, callee);
        }
    }
    return reached;
}

static void link_kernel(struct ccl_ptx_module *module, struct function *kernel)
{
    g_autoptr(GPtrArray) reached = ccl_module_reachable(module, kernel);
    struct ccl_ptx_entry *entry = &kernel->entry;

    for (unsigned i = 0; i < reached->len; i++) {
        const struct function *function = reached->pdata[i];
        if (!entry->unsupported)
            entry->unsupported = function->is_defined
                                     ? function->unsupported
                                     : keep(module, g_strconcat("a call to the external function ",
                                                                function->entry.name, NULL));
        for (unsigned j = 0; j < function->shared->len; j++)
            add_once(kernel->shared, function->shared->pdata[j]);
    }
    for (unsigned i = 0; i < kernel->shared->len; i++)
        entry->static_shared_bytes += ((struct variable *)kernel->shared->pdata[i])->public.n_bytes;
    entry->parameters = (const void *)kernel->parameters->data;
    entry->n_parameters = kernel->parameters->len;
}

void ccl_module_link(struct ccl_ptx_module *module)
{
    for (unsigned i = 0; i < module->kernels->len; i++)
        link_kernel(module, module->kernels->pdata[i]);
}

unsigned ccl_ptx_target(const struct ccl_ptx_module *module)
{
    return module->target;
}

const struct ccl_ptx_entry *ccl_ptx_entry_at(const struct ccl_ptx_module *module, size_t index)
{
    return index < module->kernels->len ? module->kernels->pdata[index] : NULL;
}

const struct ccl_ptx_entry *ccl_ptx_find_entry(const struct ccl_ptx_module *module, const char *name)
{
    const struct ccl_ptx_entry *entry;

    for (size_t i = 0; (entry = ccl_ptx_entry_at(module, i)); i++)
        if (strcmp(entry->name, name) == 0)
            break;
    return entry;
}

const struct ccl_ptx_variable *ccl_ptx_variable_at(const struct ccl_ptx_module *module, size_t index)
{
    return index < module->variables->len ? module->variables->pdata[index] : NULL;
}
