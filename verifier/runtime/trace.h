/* Build a whole CUDA program against the stand-in runtime, and run it with its kernels on the emulator. */
#ifndef CCL_VERIFIER_RUNTIME_TRACE_H
#define CCL_VERIFIER_RUNTIME_TRACE_H
#include "verifier/emulator/results.h"

#define CCL_TRACE_ERROR (g_quark_from_static_string("ccl-trace-error"))
enum { CCL_TRACE_ERROR_BUILD, CCL_TRACE_ERROR_MISSING_FUNCTION, CCL_TRACE_ERROR_RESULTS };

/* Of the device that a traced program sees. They are few, so that a small input fills them. */
enum { CCL_TRACE_MULTIPROCESSORS = 4 };

/* Lists end with NULL; all but "sources" may be NULL. */
struct ccl_trace_job {
    const char *nvcc;           /* NULL searches PATH */
    const char *const *sources; /* .cu, .cpp, .c, objects and archives */
    const char *const
        *flags; /* for nvcc, such as -D, -I and -l; those that choose a GPU or an output are dropped */
    const char *const *arguments;
    unsigned target;         /* the NN of sm_NN; 0 takes it from "flags", */
    unsigned default_target; /* or else from here; 0 means 80 */
    bool show_progress;
};

struct ccl_trace_outcome {
    int exit_status; /* 128 plus the signal, if one ended the program */
    int signal;      /* or 0 */
    struct ccl_emu_results
        *results; /* for the caller to free; NULL if the program ended without writing them */
};

/* The program reads our standard input, and all its output goes to our standard error. Return false if it
 * could not be built or started; a program that runs and fails is an outcome, not an error. */
bool ccl_trace_run(const struct ccl_trace_job *job, struct ccl_trace_outcome *out, GError **error);
#endif
