/* The timing model's figures in the report of a traced program. */
#ifndef CCL_CLI_TRACE_TIMING_H
#define CCL_CLI_TRACE_TIMING_H
#include "cli/json.h"
#include "verifier/emulator/results.h"

/* Null if no launch was modelled. */
json_t *ccl_trace_record_timing(const struct ccl_emu_profile *profile);

/* A table of those kernels' records that have such figures; nothing if none has. */
void ccl_trace_print_timing(const json_t *kernels, FILE *stream);
#endif
