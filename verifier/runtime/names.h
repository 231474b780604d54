/* Kernels' names as their authors wrote them. */
#ifndef CCL_VERIFIER_RUNTIME_NAMES_H
#define CCL_VERIFIER_RUNTIME_NAMES_H

/* A PTX entry's name without mangling, scope or parameters, such as "gemv<float, 4>". The caller frees it. */
char *ccl_entry_source_name(const char *entry);
#endif
