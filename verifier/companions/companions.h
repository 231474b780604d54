/* Finding the files that come with the program: the GPU runner and the stand-in runtime. */
#ifndef CCL_VERIFIER_COMPANIONS_COMPANIONS_H
#define CCL_VERIFIER_COMPANIONS_COMPANIONS_H

/* The folder that has "name": the running program's own, its installation's library folder, or else the one
 * where it was built. The caller frees it. */
char *ccl_companion_folder(const char *name);
#endif
