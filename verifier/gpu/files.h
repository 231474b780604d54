/* Folder trees, for bundles. Symbolic links are never followed. Errors are CCL_GPU_ERROR_IO. */
#ifndef CCL_VERIFIER_GPU_FILES_H
#define CCL_VERIFIER_GPU_FILES_H
#include "verifier/gpu/bundle.h"

/* Describe errno as the reason why "path" could not be used. Return false. */
bool ccl_gpu_files_fail(const char *path, GError **error);

/* Write "text" to "path" under "folder", making the folders between them. A script is made executable. */
bool ccl_gpu_files_write(const char *folder, const char *path, const char *text, GError **error);

/* Return the sorted names in "folder", hidden ones too, for g_strfreev; none if it cannot be read. */
char **ccl_gpu_files_list(const char *folder);

uint64_t ccl_gpu_files_count_bytes(const char *path);
void ccl_gpu_files_remove(const char *path);
#endif
