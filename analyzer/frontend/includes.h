/* A quick textual look at a file and its own headers, before the real parse. */
#ifndef CCL_FRONTEND_INCLUDES_H
#define CCL_FRONTEND_INCLUDES_H
#include "analyzer/frontend/flags.h"

struct ccl_includes {
    /* Source that includes the library headers which the file is sure to, for precompiling. One that
     * is missed only costs time. */
    GString *libraries;
    /* path -> GString: the overlays, and files with launches spelled "<< <", as Visual Studio saves them,
     * mended in place. */
    GHashTable *mended;
};

struct ccl_includes ccl_includes_scan(const char *path, const char *text, size_t n_bytes,
                                      const struct ccl_flags *flags, GHashTable *overlays);
void ccl_includes_clear(struct ccl_includes *includes);

/* Whether a macro is one that configures library headers, and so has to come before them. */
bool ccl_macro_configures_libraries(const char *name);

/* The folder under "root" in which "header" can be found, or NULL. The search is bounded. */
char *ccl_header_search(const char *root, const char *header);
#endif
