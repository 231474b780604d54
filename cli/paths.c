#include "cli/paths.h"
#include <glib.h>
#include <stdlib.h>

const char *ccl_path_below(const char *folder, const char *path)
{
    size_t n_bytes = g_str_equal(folder, "/") ? 0 : strlen(folder);

    return strncmp(path, folder, n_bytes) == 0 && path[n_bytes] == '/' ? path + n_bytes + 1 : NULL;
}

char *ccl_path_relative(const char *folder, const char *path)
{
    if (ccl_path_below(folder, path))
        return g_strdup(ccl_path_below(folder, path));
    g_autofree char *parent = g_path_get_dirname(folder), *rest = ccl_path_relative(parent, path);

    return g_strconcat("../", rest, NULL);
}

char *ccl_path_real(const char *path)
{
    char *real = realpath(path, NULL);

    if (real)
        return real;
    g_autofree char *parent = g_path_get_dirname(path), *name = g_path_get_basename(path);
    g_autofree char *real_parent = g_str_equal(parent, path) ? NULL : ccl_path_real(parent);

    return real_parent ? g_build_filename(real_parent, name, NULL) : g_strdup(path);
}

static const char *rest_of(const char *folder, const char *path)
{
    return g_str_equal(folder, path) ? "" : ccl_path_below(folder, path);
}

char *ccl_path_respell(char *const *folders, const char *path)
{
    g_autofree char *real = ccl_path_real(path);

    for (char *const *folder = folders; *folder && !rest_of(*folder, path); folder++) {
        g_autofree char *real_folder = ccl_path_real(*folder);

        if (rest_of(real_folder, real))
            return g_build_filename(*folder, rest_of(real_folder, real), NULL);
    }
    return g_strdup(path);
}
