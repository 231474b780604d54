#include "analyzer/frontend/toolkit.h"
#include <stdlib.h>

bool ccl_toolkit_is_include_folder(const char *folder)
{
    g_autofree char *runtime = g_build_filename(folder, "cuda_runtime.h", NULL);
    g_autofree char *compiler = g_build_filename(folder, "crt", "host_defines.h", NULL);

    return g_file_test(runtime, G_FILE_TEST_EXISTS) && g_file_test(compiler, G_FILE_TEST_EXISTS);
}

static bool look_in(const char *root, struct ccl_toolkit *toolkit)
{
    static const char *const layouts[] = {"include", "targets/x86_64-linux/include",
                                          "targets/sbsa-linux/include"};

    for (size_t i = 0; root && i < G_N_ELEMENTS(layouts); i++) {
        g_autofree char *folder = g_build_filename(root, layouts[i], NULL);
        g_autofree char *nvcc = g_build_filename(root, "bin", "nvcc", NULL);

        if (ccl_toolkit_is_include_folder(folder)) {
            toolkit->include_folder = g_canonicalize_filename(folder, NULL);
            toolkit->nvcc = g_find_program_in_path(nvcc);
            return true;
        }
    }
    return false;
}

static char *root_of_nvcc(void)
{
    g_autofree char *link = g_find_program_in_path("nvcc");
    g_autofree char *nvcc = link ? realpath(link, NULL) : NULL;

    return nvcc ? g_canonicalize_filename("../..", nvcc) : NULL;
}

struct ccl_toolkit ccl_toolkit_find(void)
{
    g_autofree char *beside_nvcc = root_of_nvcc();
    const char *roots[] = {
        g_getenv("CUDA_HOME"), g_getenv("CUDA_PATH"), beside_nvcc, g_getenv("CONDA_PREFIX"),
        "/usr/local/cuda",     "/opt/cuda",           "/usr"};
    struct ccl_toolkit toolkit = {0};

    for (size_t i = 0; g_strcmp0(roots[0], "none") != 0 && i < G_N_ELEMENTS(roots); i++)
        if (look_in(roots[i], &toolkit))
            break;
    return toolkit;
}

void ccl_toolkit_clear(struct ccl_toolkit *toolkit)
{
    g_clear_pointer(&toolkit->include_folder, g_free);
    g_clear_pointer(&toolkit->nvcc, g_free);
}
