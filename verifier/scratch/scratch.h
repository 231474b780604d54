/* Temporary folders that do not outlive the program, however it ends. */
#ifndef CCL_VERIFIER_SCRATCH_SCRATCH_H
#define CCL_VERIFIER_SCRATCH_SCRATCH_H
#include <glib.h>

/* Start a process that waits for this one and its forks to end, and then removes all their scratch folders.
 * A signal handler would not do, as workers are killed outright. Call it once, before any thread starts. */
void ccl_scratch_guard(void);

/* An empty folder, for the caller to remove; NULL on error. */
char *ccl_scratch_new(GError **error);

/* Links are not followed. */
void ccl_scratch_remove(const char *folder);

/* The environment for a compiler that works in "folder": plain messages, and its own temporary files there.
 */
char **ccl_scratch_environment(const char *folder);
#endif
