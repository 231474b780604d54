/* Absolute, canonical paths in relation to folders. */
#ifndef CCL_CLI_PATHS_H
#define CCL_CLI_PATHS_H

/* The part of "path" below "folder", or NULL if it is elsewhere. */
const char *ccl_path_below(const char *folder, const char *path);
/* The way from "folder" to "path", through ".." where needed. The caller frees it. */
char *ccl_path_relative(const char *folder, const char *path);
/* The path without symbolic links, as far as it exists. The caller frees it. */
char *ccl_path_real(const char *path);
/* "path" as it is reached from the first of the NULL-terminated "folders" that holds it, if need be through a
 * link; else as it is. The caller frees it. */
char *ccl_path_respell(char *const *folders, const char *path);
#endif
