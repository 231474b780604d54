/* Finding the CUDA toolkit. */
#ifndef CCL_FRONTEND_TOOLKIT_H
#define CCL_FRONTEND_TOOLKIT_H
#include <glib.h>
#include <stdbool.h>

struct ccl_toolkit {
    char *include_folder; /* NULL if there is no toolkit */
    char *nvcc;           /* NULL if it has no compiler */
};

/* Look in $CUDA_HOME, $CUDA_PATH, beside the nvcc on $PATH, and in the usual places.
 * CUDA_HOME=none finds nothing. */
struct ccl_toolkit ccl_toolkit_find(void);
void ccl_toolkit_clear(struct ccl_toolkit *toolkit);

bool ccl_toolkit_is_include_folder(const char *folder);
#endif
