/* The list of rules. */
#include "rules/rule.h"

extern const struct ccl_rule ccl_rule_uncoalesced_access, ccl_rule_interleaved_access,
    ccl_rule_misaligned_access, ccl_rule_indirect_access, ccl_rule_unanalyzed_access, ccl_rule_bank_conflict,
    ccl_rule_constant_serialization, ccl_rule_redundant_threads, ccl_rule_barrier_misuse,
    ccl_rule_runtime_fault, ccl_rule_shared_memory_occupancy, ccl_rule_serialized_loads;

const struct ccl_rule *const ccl_rules[] = {
    &ccl_rule_uncoalesced_access,
    &ccl_rule_interleaved_access,
    &ccl_rule_misaligned_access,
    &ccl_rule_indirect_access,
    &ccl_rule_unanalyzed_access,
    &ccl_rule_bank_conflict,
    &ccl_rule_constant_serialization,
    &ccl_rule_redundant_threads,
    &ccl_rule_barrier_misuse,
    &ccl_rule_runtime_fault,
    &ccl_rule_shared_memory_occupancy,
    &ccl_rule_serialized_loads,
    NULL,
};

const struct ccl_rule *ccl_rule_find(const char *name)
{
    const struct ccl_rule *const *rule = ccl_rules;

    while (*rule && strcmp((*rule)->name, name) != 0)
        rule++;
    return *rule;
}

const char *ccl_severity_name(enum ccl_severity severity)
{
    static const char *const names[] = {"note", "warning", "error"};

    return names[severity];
}
