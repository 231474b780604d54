/* Telling code from comments, literals and preprocessor directives in source text. */
#ifndef CCL_VERIFIER_VERIFY_TEXT_H
#define CCL_VERIFIER_VERIFY_TEXT_H
#include "analyzer/model/source.h"

struct ccl_range_of_text {
    unsigned begin, end;
};

/* Both copies are as long as the source and keep its line ends. */
struct ccl_text {
    char *plain;        /* with comments blanked */
    char *code;         /* with literals and directives blanked too */
    GArray *directives; /* struct ccl_range_of_text, from the "#" to the line end */
};

struct ccl_text ccl_text_scan(const struct ccl_source *source);
void ccl_text_clear(struct ccl_text *text);

/* Overwrite all but the line ends with spaces. */
void ccl_text_blank(char *text, unsigned begin, unsigned end);

/* Return the next identifier in [*at, end), interned, and step past it; NULL if there is none. */
const char *ccl_text_next_word(const char *text, unsigned *at, unsigned end);
#endif
