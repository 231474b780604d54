#include "rules/phrases.h"

const struct ccl_rule ccl_rule_serialized_loads = {
    .name = "serialized-loads",
    .severity = CCL_NOTE,
    .title = "Independent loads wait on each other, so few are in flight.",
    .explanation = "",
    .bad_example = "",
    .good_example = "",
};
