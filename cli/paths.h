/* Absolute, canonical paths in relation to folders. */
#ifndef CCL_CLI_PATHS_H
#define CCL_CLI_PATHS_H

/* The part of "path" below "folder", or NULL if it is elsewhere. */
const char *ccl_path_below(const char *folder, const char *path);
/* The way from "folder" to "path", through ".." where needed. The caller frees it. */
char *ccl_path_relative(const char *folder, const char *path);
#endif
