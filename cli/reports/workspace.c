/* Paths as a CI service wants them: relative to the checkout. */
#include "cli/paths.h"
#include "cli/reports/reports.h"

char *ccl_workspace_folder(void)
{
    const char *given = g_getenv("GITHUB_WORKSPACE");

    return g_canonicalize_filename(given ? given : ".", NULL);
}

char *ccl_workspace_path(const char *shown)
{
    g_autofree char *folder = ccl_workspace_folder(), *path = g_canonicalize_filename(shown, NULL);
    const char *below = ccl_path_below(folder, path);

    return g_strdup(below ? below : path);
}
