/* Where a finding's expression stands in a file. It goes by the text alone, so it also sees code that is
 * inactive or has errors. */
#ifndef CCL_CLI_OCCURRENCES_H
#define CCL_CLI_OCCURRENCES_H
#include <glib.h>
#include <stdbool.h>

struct ccl_occurrences;

/* An unreadable file has none. */
struct ccl_occurrences *ccl_occurrences_read(const char *path);
void ccl_occurrences_free(struct ccl_occurrences *occurrences);

/* The struct ccl_position of the expression in the bodies of functions of that name. One that holds the name
 * itself, as a launch does, may stand anywhere. The expression may be cut short. */
GArray *ccl_occurrences_find(const struct ccl_occurrences *occurrences, const char *function,
                             const char *expression);
/* Whether a comment silences the rule on that line. */
bool ccl_occurrences_are_silenced(const struct ccl_occurrences *occurrences, const char *rule, unsigned line);
#endif
