/* Private: compiling and linking the user's program. */
#ifndef CCL_VERIFIER_RUNTIME_BUILD_H
#define CCL_VERIFIER_RUNTIME_BUILD_H
#include "verifier/runtime/trace.h"

/* Build "program", leaving helper files in "folder". */
bool ccl_trace_build(const struct ccl_trace_job *job, const char *folder, const char *program,
                     GError **error);
#endif
