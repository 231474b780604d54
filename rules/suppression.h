/* Comments that silence findings, spelled as for clang-tidy. */
#ifndef CCL_RULES_SUPPRESSION_H
#define CCL_RULES_SUPPRESSION_H
#include "rules/rule.h"

#define CCL_UNUSED_SUPPRESSION "unused-suppression"

struct ccl_suppression {
    struct ccl_span span;           /* the marker and its list of rules */
    unsigned first_line, last_line; /* 0 while a range has no end */
    char **rules;                   /* patterns */
    bool is_used;
};

/* The struct ccl_suppression of a file, in order. */
GArray *ccl_suppressions_new(const struct ccl_source *source);
/* Mark those that cover the line as used. */
bool ccl_suppressions_cover(GArray *suppressions, const char *rule, unsigned line);

/* report.c: the same list, as the report's findings have used it. */
GArray *ccl_report_suppressions(struct ccl_report *report, const struct ccl_source *source);

/* unused_suppression.c: what the analysis saw on each line of the source, for g_free. Without
 * "sees_all_users", other code may launch or call what is there. */
guint8 *ccl_suppressions_survey(const struct ccl_analysis *analysis, const struct ccl_source *source,
                                bool sees_all_users);
/* Why the comment is of no use, for g_free; NULL if it is, or may be in another build. "is_needed" is set if
 * this analysis may need it, whatever another shows. */
char *ccl_suppression_fault(const struct ccl_suppression *suppression, const guint8 *survey, bool *is_needed);
#endif
