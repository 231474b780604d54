#include "cli/inputs.h"
#include <errno.h>
#include <stdio.h>
#include "cli/paths.h"
#include "verifier/gpu/bundle.h"

#define STANDARD_INPUT "<stdin>"

static void free_file(gpointer data)
{
    struct ccl_file *file = data;

    g_free(file->path);
    g_free(file->shown);
    g_free(file->error);
    g_free(file);
}

static struct ccl_file *add_file(struct ccl_inputs *inputs, const char *shown)
{
    g_autofree char *path = g_canonicalize_filename(shown, NULL);
    struct ccl_file *file = g_hash_table_lookup(inputs->by_path, path);

    if (file)
        return file;
    file = g_new0(struct ccl_file, 1);
    file->path = g_steal_pointer(&path);
    file->shown = g_strdup(shown);
    file->is_header =
        g_str_has_suffix(shown, ".cuh") || g_str_has_suffix(shown, ".h") || g_str_has_suffix(shown, ".hpp");
    g_hash_table_insert(inputs->by_path, file->path, file);
    g_ptr_array_add(inputs->files, file);
    return file;
}

static void add_unusable(struct ccl_inputs *inputs, const char *shown, const char *reason)
{
    struct ccl_file *file = add_file(inputs, shown);

    g_free(file->error);
    file->error = g_strdup(reason);
}

static int compare_names(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

/* Hidden folders, links to folders, bundles and CMake's own are passed over. Return how many files were
 * found. */
static unsigned add_folder(struct ccl_inputs *inputs, const char *folder)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(GDir) listing = g_dir_open(folder, 0, &error);
    g_autoptr(GPtrArray) paths = g_ptr_array_new_with_free_func(g_free);
    unsigned n_found = 0;

    if (!listing) {
        add_unusable(inputs, folder, error->message);
        return 1;
    }
    for (const char *name; (name = g_dir_read_name(listing));)
        if (*name != '.' && !g_str_equal(name, "CMakeFiles"))
            g_ptr_array_add(paths,
                            g_str_equal(folder, ".") ? g_strdup(name) : g_build_filename(folder, name, NULL));
    g_ptr_array_sort(paths, compare_names);
    for (unsigned i = 0; i < paths->len; i++) {
        const char *path = paths->pdata[i];

        if (g_file_test(path, G_FILE_TEST_IS_DIR)) {
            n_found += g_file_test(path, G_FILE_TEST_IS_SYMLINK) || ccl_gpu_is_bundle(path)
                           ? 0
                           : add_folder(inputs, path);
        } else if ((g_str_has_suffix(path, ".cu") || g_str_has_suffix(path, ".cuh")) &&
                   g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            add_file(inputs, path);
            n_found++;
        }
    }
    return n_found;
}

static void add_root(struct ccl_inputs *inputs, const char *shown)
{
    if (g_ptr_array_find_with_equal_func(inputs->shown_roots, shown, g_str_equal, NULL))
        return;
    g_ptr_array_add(inputs->roots, g_canonicalize_filename(shown, NULL));
    g_ptr_array_add(inputs->shown_roots, g_strdup(shown));
}

static void add_path(struct ccl_inputs *inputs, const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);

    if (g_str_equal(path, "-")) {
        add_file(inputs, STANDARD_INPUT)->is_standard_input = true;
    } else if (!g_file_test(path, G_FILE_TEST_IS_DIR)) {
        add_file(inputs, path);
        add_root(inputs, parent);
    } else {
        add_root(inputs, path);
        g_ptr_array_add(inputs->folders, g_canonicalize_filename(path, NULL));
        if (!add_folder(inputs, path))
            add_unusable(inputs, path, "this folder holds no .cu or .cuh file");
    }
}

struct ccl_inputs *ccl_inputs_new(char *const *paths)
{
    struct ccl_inputs *inputs = g_new(struct ccl_inputs, 1);

    *inputs =
        (struct ccl_inputs){g_ptr_array_new_with_free_func(free_file), g_ptr_array_new_with_free_func(g_free),
                            g_ptr_array_new_with_free_func(g_free), g_hash_table_new(g_str_hash, g_str_equal),
                            g_ptr_array_new_with_free_func(g_free)};
    for (; *paths; paths++)
        add_path(inputs, *paths);
    add_root(inputs, ".");
    g_ptr_array_add(inputs->roots, NULL);
    return inputs;
}

void ccl_inputs_free(struct ccl_inputs *inputs)
{
    g_hash_table_unref(inputs->by_path);
    g_ptr_array_unref(inputs->files);
    g_ptr_array_unref(inputs->folders);
    g_ptr_array_unref(inputs->roots);
    g_ptr_array_unref(inputs->shown_roots);
    g_free(inputs);
}

void ccl_inputs_add_root(struct ccl_inputs *inputs, const char *folder)
{
    g_ptr_array_set_size(inputs->roots, (int)inputs->shown_roots->len);
    add_root(inputs, folder);
    g_ptr_array_add(inputs->roots, NULL);
}

bool ccl_inputs_hold(const struct ccl_inputs *inputs, const char *path)
{
    for (unsigned i = 0; i < inputs->folders->len; i++)
        if (ccl_path_below(inputs->folders->pdata[i], path))
            return true;
    return false;
}

char *ccl_inputs_show(const struct ccl_inputs *inputs, const char *path)
{
    const struct ccl_file *file = g_hash_table_lookup(inputs->by_path, path);

    for (unsigned i = 0; !file && i < inputs->shown_roots->len; i++) {
        const char *root = inputs->roots->pdata[i], *shown = inputs->shown_roots->pdata[i];

        if (g_str_has_prefix(path, root) && path[strlen(root)] == '/')
            return g_build_filename(g_str_equal(shown, ".") ? "" : shown, path + strlen(root) + 1, NULL);
    }
    return g_strdup(file ? file->shown : path);
}

/* Reading stops just past the limit, so that an endless stream is refused at once. */
static const char *read_all(FILE *stream, GString *text)
{
    char chunk[BUFSIZ];

    for (size_t n = sizeof chunk; n == sizeof chunk && text->len <= CCL_MAX_FILE_BYTES;)
        g_string_append_len(text, chunk, (gssize)(n = fread(chunk, 1, sizeof chunk, stream)));
    if (ferror(stream))
        return g_strerror(errno);
    if (memchr(text->str, 0, text->len))
        return "it holds NUL bytes, so it is binary or UTF-16; CUDA source is read as UTF-8 or another 8-bit "
               "encoding";
    return text->len > CCL_MAX_FILE_BYTES ? "it is larger than the limit of 16 MiB" : NULL;
}

GString *ccl_file_read(const struct ccl_file *file, GError **error)
{
    FILE *stream = file->error               ? NULL
                   : file->text              ? fmemopen(file->text->str, file->text->len, "rb")
                   : file->is_standard_input ? stdin
                                             : fopen(file->path, "rb");
    const char *problem = file->error ? file->error : stream ? NULL : g_strerror(errno);
    g_autoptr(GString) text = g_string_new("");

    if (stream)
        problem = read_all(stream, text);
    if (stream && stream != stdin)
        fclose(stream);
    if (problem)
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_FAILED, problem);
    return problem ? NULL : g_steal_pointer(&text);
}
