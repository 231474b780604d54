/* The list of rules. */
#include "rules/rule.h"

extern const struct ccl_rule ccl_rule_uncoalesced_access, ccl_rule_interleaved_access,
    ccl_rule_misaligned_access, ccl_rule_indirect_access, ccl_rule_unanalyzed_access, ccl_rule_bank_conflict,
    ccl_rule_constant_serialization, ccl_rule_redundant_threads, ccl_rule_barrier_misuse,
    ccl_rule_runtime_fault, ccl_rule_shared_memory_occupancy, ccl_rule_serialized_loads,
    ccl_rule_unused_suppression;

const struct ccl_rule *const ccl_rules[] = {
    &ccl_rule_uncoalesced_access,      &ccl_rule_interleaved_access,
    &ccl_rule_misaligned_access,       &ccl_rule_indirect_access,
    &ccl_rule_unanalyzed_access,       &ccl_rule_bank_conflict,
    &ccl_rule_constant_serialization,  &ccl_rule_redundant_threads,
    &ccl_rule_barrier_misuse,          &ccl_rule_runtime_fault,
    &ccl_rule_shared_memory_occupancy, &ccl_rule_serialized_loads,
    &ccl_rule_unused_suppression,      NULL,
};

const char *const *ccl_rule_names(void)
{
    static const char *names[G_N_ELEMENTS(ccl_rules)];

    for (size_t i = 0; ccl_rules[i]; i++)
        names[i] = ccl_rules[i]->name;
    return names;
}

const struct ccl_rule *ccl_rule_find(const char *name)
{
    const struct ccl_rule *const *rule = ccl_rules;

    while (*rule && strcmp((*rule)->name, name) != 0)
        rule++;
    return *rule;
}

const char *const ccl_severity_names[] = {"note", "warning", "error", NULL};

const char *ccl_severity_name(enum ccl_severity severity)
{
    return ccl_severity_names[severity];
}

enum ccl_severity ccl_severity_as_chosen(GHashTable *chosen, const struct ccl_rule *rule,
                                         enum ccl_severity severity)
{
    gpointer value;

    if (!chosen || !g_hash_table_lookup_extended(chosen, rule->name, NULL, &value))
        return severity;
    enum ccl_severity wanted = GPOINTER_TO_INT(value);

    return severity < rule->severity ? MIN(severity, wanted) : wanted;
}
