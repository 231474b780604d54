/* Random text from the rules in a folder of ".rules" files.
 *
 *   = name      starts a rule, or goes on with it
 *   | text      starts one of its alternatives, which goes on over the indented lines below
 *   -- text     is a comment
 *
 * In an alternative, $name is a fresh choice from that rule, and $NAME, in capitals, is chosen once for the
 * whole text. Backquotes part an alternative into fields that go together: $NAME.0, $NAME.1 and so on; one
 * that is left out is empty. $# is a new number. What is put in takes on the indentation of its line, and
 * empty lines are dropped. */
#ifndef CCL_TESTS_TRANSFORMS_GRAMMAR_H
#define CCL_TESTS_TRANSFORMS_GRAMMAR_H
#include "tests/support/testing.h"

/* name -> GPtrArray of GString */
GHashTable *grammar_read(const char *folder);

/* Expand the rule "file". Successive seeds take the alternatives of FAMILY in turn. The caller frees it. */
GString *grammar_expand(GHashTable *rules, unsigned seed);
#endif
