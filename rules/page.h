/* A rule's explanation and examples as one text, for `explain`, SARIF and the manual. */
#ifndef CCL_RULES_PAGE_H
#define CCL_RULES_PAGE_H
#include "rules/rule.h"

/* The caller frees it. */
char *ccl_rule_page(const struct ccl_rule *rule, bool is_markdown);
#endif
