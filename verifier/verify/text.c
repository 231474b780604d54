#include "verifier/verify/text.h"

void ccl_text_blank(char *text, unsigned begin, unsigned end)
{
    for (char *c = text + begin; c < text + end; c++)
        if (*c != '\n' && *c != '\r')
            *c = ' ';
}

static bool is_in_word(char c)
{
    return g_ascii_isalnum(c) || c == '_' || (unsigned char)c > 127;
}

const char *ccl_text_next_word(const char *text, unsigned *at, unsigned end)
{
    while (*at < end && !is_in_word(text[*at]))
        ++*at;
    unsigned begin = *at;

    while (*at < end && is_in_word(text[*at]))
        ++*at;
    g_autofree char *word = g_strndup(text + begin, *at - begin);

    return *word ? g_intern_string(word) : NULL;
}

/* A backslash continues a line. */
static const char *line_end(const char *at)
{
    while (*(at += strcspn(at, "\\\n")) == '\\')
        at += g_str_has_prefix(at, "\\\r\n") ? 3 : at[1] ? 2 : 1;
    return at;
}

static const char *after(const char *at, const char *closer)
{
    const char *found = strstr(at, closer);

    return found ? found + strlen(closer) : at + strlen(at);
}

/* An unclosed literal, such as an apostrophe in a skipped block, ends with its line. */
static const char *literal_end(const char *at)
{
    if (*at == 'R') {
        g_autofree char *closer = g_strdup_printf(")%.*s\"", (int)strcspn(at + 2, "(\n"), at + 2);

        return after(at, closer);
    }
    const char *c = at + 1;

    while (*c && *c != *at && *c != '\n')
        c += *c == '\\' && c[1] ? 2 : 1;
    return c + (*c == *at);
}

static bool starts_literal(const char *text, const char *at)
{
    bool follows_word = at > text && is_in_word(at[-1]);

    return *at == '"' || (*at == '\'' && !(follows_word && g_ascii_isxdigit(at[-1]))) ||
           (!follows_word && at[0] == 'R' && at[1] == '"');
}

static void blank_comments_and_literals(struct ccl_text *text, const char *source)
{
    for (const char *at = source, *end; *at; at = end) {
        bool is_comment = at[0] == '/' && (at[1] == '/' || at[1] == '*');

        end = at + 1;
        if (!is_comment && !starts_literal(source, at))
            continue;
        end = !is_comment ? literal_end(at) : at[1] == '/' ? line_end(at) : after(at + 2, "*/");
        ccl_text_blank(text->code, at - source, end - source);
        if (is_comment)
            ccl_text_blank(text->plain, at - source, end - source);
    }
}

/* A comment that begins in a directive may run over lines, and carries the directive with it. */
static unsigned directive_end(const struct ccl_text *text, const char *source, unsigned at)
{
    for (const char *end; (end = line_end(source + at));) {
        const char *comment = g_strstr_len(source + at, end - source - at, "/*");

        if (!comment || text->plain[comment - source] != ' ')
            return end - source;
        at = after(comment + 2, "*/") - source;
    }
    return at;
}

struct ccl_text ccl_text_scan(const struct ccl_source *source)
{
    struct ccl_text text = {g_memdup2(source->text, source->n_bytes + 1),
                            g_memdup2(source->text, source->n_bytes + 1),
                            g_array_new(FALSE, FALSE, sizeof(struct ccl_range_of_text))};
    unsigned n_marks = g_str_has_prefix(source->text, "\xef\xbb\xbf") ? 3 : 0;

    ccl_text_blank(text.code, 0, n_marks);
    ccl_text_blank(text.plain, 0, n_marks);
    blank_comments_and_literals(&text, source->text);
    for (unsigned at = 0; text.code[at += strspn(text.code + at, " \t\r\n\f")];) {
        struct ccl_range_of_text directive = {at, at + strcspn(text.code + at, "\n")};

        if (text.code[at] == '#') {
            directive.end = directive_end(&text, source->text, at);
            ccl_text_blank(text.code, directive.begin, directive.end);
            g_array_append_val(text.directives, directive);
        }
        at = directive.end;
    }
    return text;
}

void ccl_text_clear(struct ccl_text *text)
{
    g_free(text->plain);
    g_free(text->code);
    g_array_unref(text->directives);
}
