/* Nsight Compute's per-line counters, which a bundle's run.sh leaves in results/counters. */
#ifndef CCL_VERIFIER_GPU_COUNTERS_H
#define CCL_VERIFIER_GPU_COUNTERS_H
#include "verifier/gpu/bundle.h"

/* Totals over one launch for one source line. The strings are interned. */
struct ccl_gpu_line_counters {
    const char *file, *function;
    uint32_t line;
    uint64_t n_sectors, n_sectors_ideal;       /* global */
    uint64_t n_wavefronts, n_wavefronts_ideal; /* shared */
};

/* Parse the output of "ncu --page source --print-source cuda,sass --csv". Return an array of struct
 * ccl_gpu_line_counters for the lines that touch global or shared memory, in the order given, or NULL if the
 * text is damaged or has none of these counters. */
GArray *ccl_gpu_counters_parse(const char *csv, GError **error);

/* Return the records as JSON, the form in which they are kept as fixtures. The caller frees it. */
char *ccl_gpu_counters_to_json(const GArray *counters);
#endif
