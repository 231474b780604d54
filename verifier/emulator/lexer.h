/* Private: PTX text as tokens. After the first error every token is TOKEN_END, so parsing loops end by
 * themselves and callers check for an error once. */
#ifndef CCL_VERIFIER_EMULATOR_LEXER_H
#define CCL_VERIFIER_EMULATOR_LEXER_H
#include "verifier/emulator/ptx.h"

enum token_kind {
    TOKEN_END,
    TOKEN_NAME,      /* with its dots: %tid.x, ld.global.f32 */
    TOKEN_DIRECTIVE, /* up to the next dot: .reg */
    TOKEN_NUMBER,
    TOKEN_STRING, /* with its quotes */
    TOKEN_PUNCTUATION
};

struct lexer {
    const char *next, *end;
    unsigned line;
    enum token_kind kind; /* of the current token */
    GString *text;
    GError *error;
};

struct number {
    enum { NUMBER_INTEGER, NUMBER_F32, NUMBER_F64 } kind;
    uint64_t bits;
};

void ccl_lexer_advance(struct lexer *lexer);
void ccl_lexer_fail(struct lexer *lexer, const char *format, ...) G_GNUC_PRINTF(2, 3);
void ccl_lexer_fail_expecting(struct lexer *lexer, const char *what);

bool ccl_lexer_at(const struct lexer *lexer, const char *text);
bool ccl_lexer_accept(struct lexer *lexer, const char *text);
void ccl_lexer_expect(struct lexer *lexer, const char *text);
void ccl_lexer_skip_past(struct lexer *lexer, const char *text);

/* These consume a token of their kind, or fail and return an empty or zero value. The caller frees a name. */
char *ccl_lexer_take_name(struct lexer *lexer);
struct number ccl_lexer_take_number(struct lexer *lexer); /* with an optional minus sign */
uint32_t ccl_lexer_take_count(struct lexer *lexer);

/* The bits of "number" as an operand of "float_bits" (32 or 64) bits; unchanged if that is 0. */
uint64_t ccl_number_bits(struct number number, unsigned float_bits);
#endif
