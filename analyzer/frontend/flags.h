/* The part of an nvcc or clang command line that changes what the source means. */
#ifndef CCL_FRONTEND_FLAGS_H
#define CCL_FRONTEND_FLAGS_H
#include <glib.h>
#include <stdbool.h>

struct ccl_flags {
    GPtrArray *include_folders, *system_folders, *forced_includes; /* absolute paths */
    GPtrArray *macros;                                             /* "-DNAME=VALUE" and "-UNAME", in order */
    GPtrArray *code_options; /* nvcc's options that change the device code, such as "-use_fast_math" */
    int standard;            /* 17, 20, ...; 0 if not given */
    int arch;                /* 80 for sm_80, the lowest given; or 0 */
    int max_registers;       /* from -maxrregcount, or 0 */
};

struct ccl_flags *ccl_flags_new(void);
void ccl_flags_free(struct ccl_flags *flags);

/* Add a NULL-terminated command line whose paths are relative to "folder". Words that do not matter here,
 * such as a launcher, the compiler and its outputs, are passed over. Fails on an unreadable options file. */
bool ccl_flags_add(struct ccl_flags *flags, char *const *words, const char *folder, GError **error);

/* The number in "sm_86" or "arch=compute_90a,code=...", or 0. */
int ccl_flags_parse_arch(const char *text);
#endif
