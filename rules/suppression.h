/* Comments that silence findings, spelled as for clang-tidy. */
#ifndef CCL_RULES_SUPPRESSION_H
#define CCL_RULES_SUPPRESSION_H
#include "analyzer/model/source.h"

struct ccl_suppressions;

struct ccl_suppressions *ccl_suppressions_new(const struct ccl_source *source);
void ccl_suppressions_free(struct ccl_suppressions *suppressions);
bool ccl_suppressions_cover(const struct ccl_suppressions *suppressions, const char *rule, unsigned line);
#endif
