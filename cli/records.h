/* Facts and findings as the JSON records of a report, from which every format is printed. */
#ifndef CCL_CLI_RECORDS_H
#define CCL_CLI_RECORDS_H
#include "cli/inputs.h"
#include "cli/json.h"
#include "rules/rule.h"

json_t *ccl_record_kernel(const struct ccl_inputs *inputs, const struct ccl_kernel_facts *kernel);
json_t *ccl_record_finding(const struct ccl_inputs *inputs, const struct ccl_finding *finding);
/* The finding for a suppression that is of no use. */
json_t *ccl_record_unused(const struct ccl_inputs *inputs, struct ccl_span comment, const char *fault);
json_t *ccl_record_skipped(const struct ccl_inputs *inputs, const struct ccl_skipped_kernel *skipped);

/* Members of a kernel's record. */
json_t *ccl_record_occupancy(const struct ccl_inputs *inputs, const struct ccl_kernel_facts *kernel);
json_t *ccl_record_loops(const struct ccl_inputs *inputs, const struct ccl_kernel_facts *kernel);

/* Add "file", "line" and "column" to a record, and return it. */
json_t *ccl_record_locate(const struct ccl_inputs *inputs, struct ccl_span span, json_t *record);
#endif
