#include "verifier/gpu/case.h"

#include "verifier/emulator/ptx.h"
#include "verifier/gpu/format.h"

#include <string.h>

typedef struct ccl_ptx_module ptx_module;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ptx_module, ccl_ptx_free)

G_GNUC_PRINTF(2, 3) static bool reject(GError **error, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(CCL_GPU_ERROR, CCL_GPU_ERROR_BAD_CASE, format, arguments));
    va_end(arguments);
    return false;
}

/* A GPU runs every block, so the sampled ones are left out. */
static char *manifest_text(const struct ccl_manifest *manifest)
{
    struct ccl_manifest whole = *manifest;
    char *text;
    size_t n_bytes;
    FILE *out = open_memstream(&text, &n_bytes);

    whole.n_sampled_blocks = 0;
    if (!out || !ccl_manifest_write(&whole, out) || fclose(out) != 0)
        g_error("out of memory");
    return text;
}

/* nvcc names unnamed and internal scopes after the source's path, and at times after its own process id.
 * Return the length of such a mangled scope at "text", with the two digits that lead it, or 0. */
static size_t measure_private_scope(const char *text)
{
    if (!g_ascii_isdigit(text[0]) || !g_ascii_isdigit(text[1]) || text[2] != '_' ||
        !(g_str_has_prefix(text + 2, "_INTERNAL_") || g_str_has_prefix(text + 2, "_GLOBAL__N_")))
        return 0;
    size_t length = 2 + strtoul(text, NULL, 10);
    return MIN(length, strspn(text, G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_"));
}

/* Return the length of the file name or the debugging section that a line begins, or 0. The latter spells out
 * those scopes in numbers, for each function that was inlined. */
static size_t measure_debug_lines(const char *line)
{
    const char *word = line + strspn(line, " \t");

    if (strncmp(word, ".file", strlen(".file")) == 0)
        return strcspn(line, "\n");
    return strncmp(word, ".section\t.debug_", strlen(".section\t.debug_")) == 0 ? strcspn(line, "}") : 0;
}

/* Hash "text" and its terminator, less what changes when one source is compiled twice. */
static void hash_text(GChecksum *hash, const char *text)
{
    g_autoptr(GString) kept = g_string_new(NULL);

    for (const char *at = text; *at;) {
        size_t n_skipped = at == text || at[-1] == '\n' ? measure_debug_lines(at) : 0;

        n_skipped = n_skipped ? n_skipped : measure_private_scope(at);
        g_string_append_c(kept, n_skipped ? '?' : *at);
        at += MAX(n_skipped, 1);
    }
    g_checksum_update(hash, (const guchar *)kept->str, kept->len + 1);
}

static void hash_kernel(GChecksum *hash, const struct ccl_gpu_kernel *kernel)
{
    g_autofree char *manifest = manifest_text(kernel->manifest);

    hash_text(hash, kernel->ptx);
    hash_text(hash, manifest);
}

char *ccl_gpu_case_id(const struct ccl_gpu_case *gpu_case)
{
    g_autoptr(GChecksum) hash = g_checksum_new(G_CHECKSUM_SHA256);
    const guchar asked[] = {gpu_case->compare, gpu_case->time};

    g_checksum_update(hash, asked, sizeof asked);
    hash_kernel(hash, &gpu_case->old_kernel);
    hash_kernel(hash, &gpu_case->new_kernel);
    return g_strndup(g_checksum_get_string(hash), CCL_GPU_ID_DIGITS);
}

static bool check_arguments(const struct ccl_manifest *manifest, const ptx_module *module, GError **error)
{
    const struct ccl_ptx_entry *entry = ccl_ptx_find_entry(module, manifest->entry);

    if (!entry)
        return reject(error, "the PTX has no kernel '%s'", manifest->entry);
    if (entry->n_parameters != manifest->n_arguments)
        return reject(error, "'%s' takes %zu arguments, not %zu", entry->name, entry->n_parameters,
                      manifest->n_arguments);
    for (size_t i = 0; i < entry->n_parameters; i++)
        if (entry->parameters[i].n_bytes != manifest->arguments[i].n_bytes)
            return reject(error, "argument %zu of '%s' has %u bytes, not %zu", i, entry->name,
                          entry->parameters[i].n_bytes, manifest->arguments[i].n_bytes);
    return true;
}

static const struct ccl_ptx_variable *find_variable(const ptx_module *module, const char *name)
{
    const struct ccl_ptx_variable *variable;

    for (size_t i = 0; (variable = ccl_ptx_variable_at(module, i)); i++)
        if (variable->space != CCL_EMU_SHARED && strcmp(variable->name, name) == 0)
            break;
    return variable;
}

static bool check_variables(const struct ccl_manifest *manifest, const ptx_module *module, GError **error)
{
    for (size_t i = 0; i < manifest->n_variables; i++) {
        const struct ccl_manifest_variable *wanted = &manifest->variables[i];
        const struct ccl_ptx_variable *found = find_variable(module, wanted->name);

        if (!found || found->n_bytes < wanted->value.n_bytes)
            return reject(error, "the PTX has no variable '%s' that holds %zu bytes", wanted->name,
                          wanted->value.n_bytes);
    }
    return true;
}

/* The runner's own reader judges the ranges, the seeds and the pointers. */
static bool check_readable(const struct ccl_manifest *manifest, GError **error)
{
    g_autofree char *text = manifest_text(manifest);
    char problem[256] = "out of memory";
    FILE *in = fmemopen(text, strlen(text), "r");
    struct ccl_manifest *copy = in ? ccl_manifest_read(in, problem, sizeof problem) : NULL;
    bool ok = copy || reject(error, "%s", problem);

    ccl_manifest_free(copy);
    if (in)
        fclose(in);
    return ok && (g_utf8_validate(text, -1, NULL) || reject(error, "a name in the manifest is not UTF-8"));
}

static ptx_module *parse_checked(const struct ccl_gpu_kernel *kernel, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(ptx_module) module = ccl_ptx_parse(kernel->ptx, strlen(kernel->ptx), &cause);
    bool ok = (module || reject(error, "%s", cause->message)) &&
              check_arguments(kernel->manifest, module, error) &&
              check_variables(kernel->manifest, module, error) && check_readable(kernel->manifest, error);

    return ok ? g_steal_pointer(&module) : NULL;
}

static bool fields_equal(const struct ccl_seed_field *a, const struct ccl_seed_field *b)
{
    return a->kind == b->kind && a->offset_bytes == b->offset_bytes && a->element_bytes == b->element_bytes &&
           a->count == b->count && a->low == b->low && a->high == b->high && a->length == b->length;
}

static bool seeds_equal(const struct ccl_seed *a, const struct ccl_seed *b)
{
    bool equal = a->key == b->key && a->special == b->special && a->record_bytes == b->record_bytes &&
                 a->n_fields == b->n_fields;

    for (uint32_t i = 0; equal && i < a->n_fields; i++)
        equal = fields_equal(&a->fields[i], &b->fields[i]);
    return equal;
}

/* "seeds" maps the names of the other version's buffers, if it came first, to their seeds. */
static bool check_buffers(const struct ccl_manifest *manifest, GHashTable *seeds, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);

    for (size_t i = 0; i < manifest->n_buffers; i++) {
        struct ccl_manifest_buffer *buffer = &manifest->buffers[i];
        const struct ccl_seed *other = g_hash_table_lookup(seeds, buffer->name);

        if (!g_hash_table_add(names, buffer->name))
            return reject(error, "two buffers are named '%s'", buffer->name);
        if (other && !seeds_equal(other, &buffer->seed))
            return reject(error, "the two versions seed '%s' differently", buffer->name);
        g_hash_table_insert(seeds, buffer->name, &buffer->seed);
    }
    return true;
}

static bool check_case(const struct ccl_gpu_case *gpu_case, GError **error)
{
    g_autoptr(GHashTable) seeds = g_hash_table_new(g_str_hash, g_str_equal);
    const char *name = gpu_case->name;

    if (!name || !*name || g_ascii_isspace(*name) || strpbrk(name, "\r\n") ||
        !g_utf8_validate(name, -1, NULL))
        return reject(error, "a case's name must be one line of UTF-8 that starts with no space");
    if (!gpu_case->compare && !gpu_case->time)
        return reject(error, "'%s' is neither compared nor timed", name);
    return check_buffers(gpu_case->old_kernel.manifest, seeds, error) &&
           check_buffers(gpu_case->new_kernel.manifest, seeds, error);
}

static bool is_writable(const struct ccl_ptx_variable *variable)
{
    return variable->space == CCL_EMU_GLOBAL && variable->n_bytes > 0;
}

/* The PTX name of a variable with internal linkage depends on its file, so the source name is the second
 * choice. "taken" holds the partners chosen that way so far. */
static const char *find_partner(const struct ccl_ptx_variable *variable, const ptx_module *old_module,
                                const ptx_module *new_module, GHashTable *taken)
{
    const struct ccl_ptx_variable *other = find_variable(new_module, variable->name);

    if (other)
        return other->name;
    for (size_t i = 0; (other = ccl_ptx_variable_at(new_module, i)); i++)
        if (is_writable(other) && strcmp(other->source_name, variable->source_name) == 0 &&
            !find_variable(old_module, other->name) && g_hash_table_add(taken, (void *)other))
            return other->name;
    return CCL_GPU_NO_VARIABLE;
}

static void append_variables(GString *text, const ptx_module *old_module, const ptx_module *new_module)
{
    g_autoptr(GHashTable) taken = g_hash_table_new(NULL, NULL);
    const struct ccl_ptx_variable *variable;

    for (size_t i = 0; (variable = ccl_ptx_variable_at(old_module, i)); i++)
        if (is_writable(variable))
            g_string_append_printf(text, "variable %s %s %s\n", variable->name,
                                   find_partner(variable, old_module, new_module, taken),
                                   variable->source_name);
}

char *ccl_gpu_case_describe(const struct ccl_gpu_case *gpu_case, GError **error)
{
    if (!check_case(gpu_case, error))
        return NULL;
    g_autoptr(ptx_module) old_module = parse_checked(&gpu_case->old_kernel, error);
    g_autoptr(ptx_module) new_module = old_module ? parse_checked(&gpu_case->new_kernel, error) : NULL;
    if (!new_module) {
        g_prefix_error(error, "%s, %s version: ", gpu_case->name,
                       ccl_gpu_version_name(old_module ? CCL_GPU_NEW : CCL_GPU_OLD));
        return NULL;
    }
    g_autofree char *old_manifest = manifest_text(gpu_case->old_kernel.manifest);
    g_autofree char *new_manifest = manifest_text(gpu_case->new_kernel.manifest);
    GString *text = g_string_new(NULL);
    g_string_printf(text, "name %s\n%s%s", gpu_case->name, gpu_case->compare ? "compare\n" : "",
                    gpu_case->time ? "time\n" : "");
    append_variables(text, old_module, new_module);
    g_string_append_printf(text, "\n%s%s", old_manifest, new_manifest);
    return g_string_free(text, false);
}
