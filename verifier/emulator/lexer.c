#include "verifier/emulator/lexer.h"

#include "verifier/emulator/floats.h"

#include <errno.h>

void ccl_lexer_fail(struct lexer *lexer, const char *format, ...)
{
    va_list arguments;

    if (lexer->error)
        return;
    va_start(arguments, format);
    lexer->error = g_error_new_valist(CCL_EMU_ERROR, CCL_EMU_ERROR_SYNTAX, format, arguments);
    va_end(arguments);
    g_prefix_error(&lexer->error, "PTX line %u: ", lexer->line);
    lexer->next = lexer->end;
    lexer->kind = TOKEN_END;
    g_string_truncate(lexer->text, 0);
}

void ccl_lexer_fail_expecting(struct lexer *lexer, const char *what)
{
    g_autofree char *found = g_strescape(lexer->text->str, "\"");

    if (lexer->kind == TOKEN_END)
        ccl_lexer_fail(lexer, "expected %s, but the text ends", what);
    else
        ccl_lexer_fail(lexer, "expected %s, not '%.60s'", what, found);
}

static char peek(const struct lexer *lexer, ptrdiff_t ahead)
{
    return lexer->end - lexer->next > ahead ? lexer->next[ahead] : '\0';
}

static void skip_comment(struct lexer *lexer, const char *closer)
{
    size_t length = strlen(closer);
    const char *found = memmem(lexer->next + 2, lexer->end - lexer->next - 2, closer, length);

    for (const char *stop = found ? found + length : lexer->end; lexer->next < stop; lexer->next++)
        lexer->line += *lexer->next == '\n';
}

static void skip_blanks(struct lexer *lexer)
{
    for (;;)
        if (g_ascii_isspace(peek(lexer, 0)))
            lexer->line += *lexer->next++ == '\n';
        else if (peek(lexer, 0) == '/' && (peek(lexer, 1) == '/' || peek(lexer, 1) == '*'))
            skip_comment(lexer, peek(lexer, 1) == '/' ? "\n" : "*/");
        else
            return;
}

static bool is_name_character(char c)
{
    return g_ascii_isalnum(c) || c == '_' || c == '$' || c == '%';
}

static enum token_kind kind_starting_with(char first, char second)
{
    if (g_ascii_isdigit(first))
        return TOKEN_NUMBER;
    if (is_name_character(first))
        return TOKEN_NAME;
    if (first == '.' && is_name_character(second))
        return TOKEN_DIRECTIVE;
    return first == '"' ? TOKEN_STRING : TOKEN_PUNCTUATION;
}

static ptrdiff_t string_length(const struct lexer *lexer)
{
    ptrdiff_t length = 1;

    for (char c; (c = peek(lexer, length)) && c != '\n'; length += c == '\\' ? 2 : 1)
        if (c == '"')
            return length + 1;
    return 0;
}

static ptrdiff_t word_length(const struct lexer *lexer)
{
    bool is_decimal = lexer->kind == TOKEN_NUMBER && !g_ascii_isalpha(peek(lexer, 1));

    for (ptrdiff_t length = 1;; length++) {
        char c = peek(lexer, length);
        bool is_exponent_sign =
            is_decimal && (c == '-' || c == '+') && g_ascii_tolower(peek(lexer, length - 1)) == 'e';
        if (c == ':' && peek(lexer, length + 1) == ':')
            length++;
        else if (!is_name_character(c) && !is_exponent_sign && (c != '.' || lexer->kind == TOKEN_DIRECTIVE))
            return length;
    }
}

void ccl_lexer_advance(struct lexer *lexer)
{
    skip_blanks(lexer);
    g_string_truncate(lexer->text, 0);
    lexer->kind = lexer->next == lexer->end ? TOKEN_END : kind_starting_with(peek(lexer, 0), peek(lexer, 1));
    if (lexer->kind == TOKEN_END)
        return;
    ptrdiff_t length = lexer->kind == TOKEN_PUNCTUATION ? 1
                       : lexer->kind == TOKEN_STRING    ? string_length(lexer)
                                                        : word_length(lexer);
    if (length == 0)
        ccl_lexer_fail(lexer, "a string is not closed");
    g_string_append_len(lexer->text, lexer->next, length);
    lexer->next += length;
}

bool ccl_lexer_at(const struct lexer *lexer, const char *text)
{
    return strcmp(lexer->text->str, text) == 0;
}

bool ccl_lexer_accept(struct lexer *lexer, const char *text)
{
    if (!ccl_lexer_at(lexer, text))
        return false;
    ccl_lexer_advance(lexer);
    return true;
}

void ccl_lexer_expect(struct lexer *lexer, const char *text)
{
    if (ccl_lexer_accept(lexer, text))
        return;
    g_autofree char *quoted = g_strdup_printf("'%s'", text);
    ccl_lexer_fail_expecting(lexer, quoted);
}

void ccl_lexer_skip_past(struct lexer *lexer, const char *text)
{
    while (lexer->kind != TOKEN_END && !ccl_lexer_at(lexer, text))
        ccl_lexer_advance(lexer);
    ccl_lexer_expect(lexer, text);
}

char *ccl_lexer_take_name(struct lexer *lexer)
{
    if (lexer->kind != TOKEN_NAME)
        ccl_lexer_fail_expecting(lexer, "a name");
    char *name = g_strdup(lexer->text->str);
    ccl_lexer_advance(lexer);
    return name;
}

static bool read_number(const char *text, struct number *out)
{
    char prefix = text[0] == '0' ? g_ascii_tolower(text[1]) : '\0', *end;

    errno = 0;
    if (prefix == 'f' || prefix == 'd')
        *out = (struct number){prefix == 'f' ? NUMBER_F32 : NUMBER_F64, g_ascii_strtoull(text + 2, &end, 16)};
    else if (prefix == 'b')
        *out = (struct number){NUMBER_INTEGER, g_ascii_strtoull(text + 2, &end, 2)};
    else if (prefix != 'x' && strpbrk(text, ".eE"))
        *out = (struct number){NUMBER_F64, bits_of_f64(g_ascii_strtod(text, &end))};
    else
        *out = (struct number){NUMBER_INTEGER, g_ascii_strtoull(text, &end, 0)};
    return errno == 0 && (!*end || strcmp(end, "U") == 0);
}

struct number ccl_lexer_take_number(struct lexer *lexer)
{
    bool is_negative = ccl_lexer_accept(lexer, "-");
    struct number number = {0};

    if (lexer->kind != TOKEN_NUMBER || !read_number(lexer->text->str, &number))
        ccl_lexer_fail_expecting(lexer, "a number");
    ccl_lexer_advance(lexer);
    if (is_negative && number.kind == NUMBER_INTEGER)
        number.bits = -number.bits;
    else if (is_negative)
        number.bits ^= UINT64_C(1) << (number.kind == NUMBER_F32 ? 31 : 63);
    return number;
}

uint32_t ccl_lexer_take_count(struct lexer *lexer)
{
    struct number number = ccl_lexer_take_number(lexer);

    if (number.kind == NUMBER_INTEGER && number.bits <= UINT32_MAX)
        return number.bits;
    ccl_lexer_fail(lexer, "a count is out of range");
    return 0;
}

uint64_t ccl_number_bits(struct number number, unsigned float_bits)
{
    if (number.kind == NUMBER_F64 && float_bits == 32)
        return bits_of_f32((float)f64_of(number.bits));
    if (number.kind == NUMBER_F32 && float_bits == 64)
        return bits_of_f64(f32_of(number.bits));
    return number.bits;
}
