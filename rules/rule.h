/* Rules turn facts into findings. Each lives in one file with its explanation. */
#ifndef CCL_RULES_RULE_H
#define CCL_RULES_RULE_H
#include "analyzer/analysis.h"

enum ccl_severity { CCL_NOTE, CCL_WARNING, CCL_ERROR };

struct ccl_finding {
    const struct ccl_rule *rule;
    enum ccl_severity severity;
    struct ccl_span span;
    const struct ccl_kernel_facts *kernel;
    const struct ccl_traffic *traffic; /* NULL unless it is about an access */
    const char *summary;               /* the evidence, in numbers */
    const char *cause, *help;          /* each may be NULL */
    const char *picture;               /* lines of text, or NULL */
    const char *ops;                   /* "load", "load and store" */
    double weight;                     /* of findings at one place, the heaviest is kept */
};

struct ccl_report {
    struct ccl_arena *arena;
    GPtrArray *findings;
    const struct ccl_rule *rule; /* being checked */
    const struct ccl_kernel_facts *kernel;
    GHashTable *by_place, *suppressions;
};

struct ccl_rule {
    const char *name;
    enum ccl_severity severity; /* the highest that it gives */
    const char *title, *explanation;
    const char *bad_example, *good_example;
    /* Each may be NULL. */
    void (*check_access)(struct ccl_report *report, const struct ccl_traffic *traffic);
    void (*check_launch)(struct ccl_report *report, const struct ccl_launch *launch);
    void (*check_kernel)(struct ccl_report *report);
};

/* NULL-terminated. */
extern const struct ccl_rule *const ccl_rules[];
const char *const *ccl_rule_names(void);
const struct ccl_rule *ccl_rule_find(const char *name);
extern const char *const ccl_severity_names[];
const char *ccl_severity_name(enum ccl_severity severity);

/* A finding's severity once "chosen" (rule's name -> severity, or NULL) is applied. A finding that is weaker
 * than its rule's usual ones is never raised. */
enum ccl_severity ccl_severity_as_chosen(GHashTable *chosen, const struct ccl_rule *rule,
                                         enum ccl_severity severity);

/* Run every rule. Suppressed findings are left out. */
struct ccl_report *ccl_report_new(const struct ccl_analysis *analysis);
void ccl_report_free(struct ccl_report *report);

/* Start a finding of the current rule, for the rule to fill in. NULL if it is suppressed, or if a heavier one
 * stands at that place. */
struct ccl_finding *ccl_report_add(struct ccl_report *report, enum ccl_severity severity,
                                   struct ccl_span span, double weight);
struct ccl_finding *ccl_report_add_access(struct ccl_report *report, enum ccl_severity severity,
                                          const struct ccl_traffic *traffic);
/* Whether a comment at this call, or at one that leads to it, silences the current rule. */
bool ccl_report_is_silenced(struct ccl_report *report, const struct ccl_call *call);

/* Where an access is reported: where it is written, or else the innermost call in a file of the user's. */
struct ccl_span ccl_access_reported_span(const struct ccl_access *access, const struct ccl_function *kernel);
#endif
