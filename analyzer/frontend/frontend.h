/* CUDA source to our model. This folder is the only user of libclang. */
#ifndef CCL_FRONTEND_FRONTEND_H
#define CCL_FRONTEND_FRONTEND_H
#include "analyzer/frontend/flags.h"
#include "analyzer/frontend/toolkit.h"
#include "analyzer/model/tree.h"

enum { CCL_MAX_NESTING = 4000 };

struct ccl_input {
    const char *path; /* absolute */
    const char *text; /* followed by a NUL */
    size_t n_bytes;
    const struct ccl_flags *flags;
    const struct ccl_toolkit *toolkit;
    int arch;
    bool uses_cache, wants_outline, reports_all_headers;
    GHashTable *overlays;          /* absolute path -> GString, read in place of that header; may be NULL */
    char *const *reported_folders; /* absolute; headers elsewhere are followed but not reported on */
    const GRegex *excluded;        /* nor are those whose absolute path matches this; may be NULL */
};

#define CCL_FRONTEND_ERROR g_quark_from_static_string("ccl-frontend")

/* Errors in the source are recorded in the functions that they spoil. NULL means no parse at all. */
struct ccl_program *ccl_frontend_read(const struct ccl_input *input, GError **error);

/* The caller frees it. */
char *ccl_frontend_version(void);
#endif
