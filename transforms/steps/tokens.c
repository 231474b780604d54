#include "transforms/steps/tokens.h"

static bool is_word_byte(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (unsigned char)c > 127;
}

static const char *end_of_logical_line(const char *c)
{
    for (; *c && *c != '\n'; c++)
        if (*c == '\\' && c[1])
            c += c[1] == '\r' && c[2] ? 2 : 1;
    return c;
}

static const char *skip_blanks(const char *c)
{
    for (;;) {
        if (*c == '/' && c[1] == '/')
            c = end_of_logical_line(c);
        else if (*c == '/' && c[1] == '*')
            c = strstr(c + 2, "*/") ? strstr(c + 2, "*/") + 2 : strchr(c, '\0');
        else if (g_ascii_isspace(*c) || *c == '\\')
            c++;
        else
            return c;
    }
}

static const char *end_of_token(const char *start)
{
    const char *c = start + 1;

    if (*start == '"' || *start == '\'') {
        for (; *c && *c != *start && *c != '\n'; c++)
            c += *c == '\\' && c[1];
        return c + (*c == *start);
    }
    while (is_word_byte(*start) &&
           (is_word_byte(*c) || (g_ascii_isdigit(*start) && (*c == '.' || *c == '\''))))
        c++;
    return c;
}

bool ccl_tokens_next(struct ccl_tokens *tokens)
{
    const struct ccl_source *source = tokens->rest.source;
    const char *start = skip_blanks(source->text + tokens->rest.begin);

    if (start >= source->text + tokens->rest.end || !*start)
        return false;
    tokens->previous = tokens->token;
    tokens->token = ccl_span_between(source, start - source->text, end_of_token(start) - source->text);
    tokens->rest.begin = tokens->token.end;
    if (*start == '#' && !ccl_tokens_in_directive(tokens))
        tokens->directive_end = end_of_logical_line(start) - source->text;
    return true;
}

bool ccl_span_is(struct ccl_span span, const char *text)
{
    return span.source && span.end - span.begin == strlen(text) &&
           memcmp(span.source->text + span.begin, text, strlen(text)) == 0;
}

bool ccl_span_is_word(struct ccl_span span)
{
    const char *text = span.source->text + span.begin;

    return is_word_byte(*text) && !g_ascii_isdigit(*text);
}

struct ccl_span ccl_span_find(struct ccl_span span, const char *text)
{
    for (struct ccl_tokens tokens = {.rest = span}; span.source && ccl_tokens_next(&tokens);)
        if (ccl_span_is(tokens.token, text))
            return tokens.token;
    return (struct ccl_span){0};
}

unsigned ccl_span_count(struct ccl_span span, const char *text)
{
    unsigned count = 0;

    for (struct ccl_tokens tokens = {.rest = span}; span.source && ccl_tokens_next(&tokens);)
        count += ccl_span_is(tokens.token, text);
    return count;
}

bool ccl_span_has_conditional_code(struct ccl_span span)
{
    for (struct ccl_tokens tokens = {.rest = span}; ccl_tokens_next(&tokens);)
        if (ccl_span_is(tokens.previous, "#") && !ccl_span_is(tokens.token, "pragma"))
            return true;
    return false;
}

struct ccl_span ccl_span_of_statement(struct ccl_span span)
{
    const char *text = span.source->text, *c = skip_blanks(text + span.end);

    if (*c == ';' && text[span.end - 1] != ';')
        span.end = c + 1 - text;
    c = text + span.end + strspn(text + span.end, " \t");
    const char *line_end = c + strcspn(c, "\r\n");

    if (*c == '/' && (c[1] == '/' || (c[1] == '*' && strstr(c, "*/") == line_end - 2)))
        span.end = line_end - text;
    return span;
}

struct ccl_span ccl_span_indentation(struct ccl_span span)
{
    struct ccl_span line = ccl_source_line(span.source, ccl_span_position(span).line);

    return ccl_span_between(span.source, line.begin,
                            line.begin + strspn(span.source->text + line.begin, " \t"));
}

bool ccl_span_starts_line(struct ccl_span span)
{
    return ccl_span_indentation(span).end == span.begin;
}
