#include "verifier/companions/companions.h"
#include <glib.h>

char *ccl_companion_folder(const char *name)
{
    static const char *const places[] = {".", "../lib/cuda-coalesce-lint"};
    g_autofree char *program = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *home = g_path_get_dirname(program ? program : "/");

    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(home, places[i], name, NULL);

        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_canonicalize_filename(places[i], home);
    }
    return g_strdup(CCL_BUILD_DIR);
}
