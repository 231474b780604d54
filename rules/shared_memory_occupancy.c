#include "rules/phrases.h"

const struct ccl_rule ccl_rule_shared_memory_occupancy = {
    .name = "shared-memory-occupancy",
    .severity = CCL_NOTE,
    .title = "Shared memory limits resident warps, and is live for only part of the kernel.",
    .explanation = "",
    .bad_example = "",
    .good_example = "",
};
