#include "cli/paths.h"
#include <glib.h>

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
