/* Source text as words and punctuation, for what the tree does not show: comments, macros and inactive code.
 */
#ifndef CCL_TRANSFORMS_STEPS_TOKENS_H
#define CCL_TRANSFORMS_STEPS_TOKENS_H
#include "analyzer/model/source.h"

/* Start with only "rest" set. Comments are passed over, and a string or a number is one token. */
struct ccl_tokens {
    struct ccl_span rest;
    struct ccl_span token, previous;
    unsigned directive_end; /* of the latest preprocessor line */
};

bool ccl_tokens_next(struct ccl_tokens *tokens);

static inline bool ccl_tokens_in_directive(const struct ccl_tokens *tokens)
{
    return tokens->token.begin < tokens->directive_end;
}

static inline struct ccl_span ccl_span_between(const struct ccl_source *source, unsigned begin, unsigned end)
{
    return (struct ccl_span){source, begin, end, false};
}

static inline struct ccl_span ccl_span_of_source(const struct ccl_source *source)
{
    return ccl_span_between(source, 0, source->n_bytes);
}

static inline bool ccl_span_equal(struct ccl_span a, struct ccl_span b)
{
    return a.source == b.source && a.begin == b.begin && a.end == b.end;
}

bool ccl_span_is(struct ccl_span span, const char *text);
bool ccl_span_is_word(struct ccl_span span);

/* The first token with that text; its source is NULL if there is none. */
struct ccl_span ccl_span_find(struct ccl_span span, const char *text);
unsigned ccl_span_count(struct ccl_span span, const char *text);
bool ccl_span_has_conditional_code(struct ccl_span span);

/* A statement with its semicolon, and with a comment that ends its line. */
struct ccl_span ccl_span_of_statement(struct ccl_span span);
/* The blanks that start the span's first line. */
struct ccl_span ccl_span_indentation(struct ccl_span span);
bool ccl_span_starts_line(struct ccl_span span);
#endif
