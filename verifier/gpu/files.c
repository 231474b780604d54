#include "verifier/gpu/files.h"

#include <errno.h>
#include <string.h>
#include <sys/stat.h>

bool ccl_gpu_files_fail(const char *path, GError **error)
{
    g_set_error(error, CCL_GPU_ERROR, CCL_GPU_ERROR_IO, "%s: %s", path, g_strerror(errno));
    return false;
}

bool ccl_gpu_files_write(const char *folder, const char *path, const char *text, GError **error)
{
    g_autofree char *whole = g_build_filename(folder, path, NULL), *parent = g_path_get_dirname(whole);
    GFileSetContentsFlags flags = G_FILE_SET_CONTENTS_CONSISTENT | G_FILE_SET_CONTENTS_ONLY_EXISTING;
    int mode = g_str_has_suffix(path, ".sh") ? 0777 : 0666;
    g_autoptr(GError) cause = NULL;

    if (g_mkdir_with_parents(parent, 0777) != 0)
        return ccl_gpu_files_fail(parent, error);
    if (!g_file_set_contents_full(whole, text, -1, flags, mode, &cause))
        g_set_error_literal(error, CCL_GPU_ERROR, CCL_GPU_ERROR_IO, cause->message);
    return !cause;
}

static int compare_names(const void *first, const void *second)
{
    return strcmp(*(char *const *)first, *(char *const *)second);
}

char **ccl_gpu_files_list(const char *folder)
{
    g_autoptr(GDir) entries = g_dir_open(folder, 0, NULL);
    GPtrArray *names = g_ptr_array_new();

    for (const char *name; entries && (name = g_dir_read_name(entries));)
        g_ptr_array_add(names, g_strdup(name));
    g_ptr_array_sort(names, compare_names);
    g_ptr_array_add(names, NULL);
    return (char **)g_ptr_array_free(names, false);
}

/* Return the bytes in the files at or under "path". */
static uint64_t walk(const char *path, bool is_removing)
{
    struct stat status;

    if (lstat(path, &status) != 0)
        return 0;
    g_auto(GStrv) names = S_ISDIR(status.st_mode) ? ccl_gpu_files_list(path) : NULL;
    uint64_t n_bytes = names ? 0 : status.st_size;
    for (char **name = names; name && *name; name++) {
        g_autofree char *child = g_build_filename(path, *name, NULL);
        n_bytes += walk(child, is_removing);
    }
    if (is_removing)
        remove(path);
    return n_bytes;
}

uint64_t ccl_gpu_files_count_bytes(const char *path)
{
    return walk(path, false);
}

void ccl_gpu_files_remove(const char *path)
{
    walk(path, true);
}
