#include "transforms/steps/code.h"

const char *ccl_code_unit(struct ccl_plan *plan)
{
    const char *outer = ccl_plan_text(plan, ccl_span_indentation(plan->subject->span));
    const char *inner = plan->body->n_children
                            ? ccl_plan_text(plan, ccl_span_indentation(plan->body->children[0]->span))
                            : "";

    return strlen(inner) > strlen(outer) && g_str_has_prefix(inner, outer) ? inner + strlen(outer) : "    ";
}

static bool has_braces_on_own_lines(const struct ccl_plan *plan)
{
    g_autoptr(GPtrArray) parts = ccl_stmt_parts(plan->body);

    for (unsigned i = 0; i < parts->len; i++) {
        const struct ccl_stmt *body = ((const struct ccl_stmt *)parts->pdata[i])->body;

        if (body && body->span.source && body->span.source->text[body->span.begin] == '{')
            return ccl_span_starts_line(body->span);
    }
    return false;
}

struct ccl_code ccl_code_new(struct ccl_plan *plan, struct ccl_span at)
{
    return (struct ccl_code){plan, NULL, ccl_plan_text(plan, ccl_span_indentation(at))};
}

void ccl_code_line(struct ccl_code *code, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);

    va_end(arguments);
    code->text = code->text ? ccl_plan_printf(code->plan, "%s\n%s%s", code->text, code->margin, line)
                            : ccl_plan_printf(code->plan, "%s", line);
}

void ccl_code_indent(struct ccl_code *code, int n_levels)
{
    const char *unit = ccl_code_unit(code->plan);

    for (; n_levels > 0; n_levels--)
        code->margin = ccl_plan_printf(code->plan, "%s%s", code->margin, unit);
    code->margin = ccl_plan_printf(
        code->plan, "%.*s", MAX((int)strlen(code->margin) + n_levels * (int)strlen(unit), 0), code->margin);
}

void ccl_code_open(struct ccl_code *code)
{
    if (has_braces_on_own_lines(code->plan))
        ccl_code_line(code, "{");
    else
        code->text = ccl_plan_printf(code->plan, "%s {", code->text);
    ccl_code_indent(code, 1);
}

void ccl_code_close(struct ccl_code *code)
{
    ccl_code_indent(code, -1);
    ccl_code_line(code, "}");
}

void ccl_code_else(struct ccl_code *code)
{
    ccl_code_close(code);
    if (has_braces_on_own_lines(code->plan))
        ccl_code_line(code, "else");
    else
        code->text = ccl_plan_printf(code->plan, "%s else", code->text);
    ccl_code_open(code);
}

void ccl_code_append(struct ccl_code *code, const char *text, struct ccl_span from)
{
    const char *margin = ccl_plan_text(code->plan, ccl_span_indentation(from));
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    g_autoptr(GString) out = g_string_new(code->text);

    for (char **line = lines; *line; line++) {
        bool is_moved = line != lines && **line && **line != '#' && g_str_has_prefix(*line, margin);

        g_string_append_printf(out, "%s%s%s", line != lines ? "\n" : "", is_moved ? code->margin : "",
                               *line + (is_moved ? strlen(margin) : 0));
        while (line[1] && out->len && strchr(" \t", out->str[out->len - 1])) /* git apply warns of these */
            g_string_truncate(out, out->len - 1);
    }
    code->text = ccl_plan_printf(code->plan, "%s", out->str);
}

/* The statement, from the start of the first "#pragma unroll" line that belongs to it. */
static struct ccl_span pragmas_above(struct ccl_span statement)
{
    struct ccl_span hash = {0};

    for (struct ccl_tokens tokens = {.rest = ccl_span_between(statement.source, 0, statement.begin)};
         ccl_tokens_next(&tokens);)
        if (!ccl_tokens_in_directive(&tokens))
            hash.source = NULL;
        else if (!hash.source && ccl_span_is(tokens.token, "pragma"))
            hash = tokens.previous;
    statement.begin = hash.source ? ccl_span_indentation(hash).begin : statement.begin;
    return statement;
}

void ccl_code_insert_before(struct ccl_code *code, struct ccl_span statement)
{
    struct ccl_span pragma = pragmas_above(statement);

    if (pragma.begin < statement.begin)
        ccl_edits_insert(code->plan->edits, statement.source, pragma.begin,
                         ccl_plan_printf(code->plan, "%s%s\n", code->margin, code->text));
    else
        ccl_edits_insert(code->plan->edits, statement.source, statement.begin,
                         ccl_plan_printf(code->plan, "%s\n%s", code->text, code->margin));
}

void ccl_code_replace_loop(struct ccl_code *code, struct ccl_span loop)
{
    struct ccl_span whole = pragmas_above(loop);

    ccl_edits_replace(
        code->plan->edits, whole,
        ccl_plan_printf(code->plan, "%s%s", whole.begin < loop.begin ? code->margin : "", code->text));
}

void ccl_code_insert_after(struct ccl_code *code, struct ccl_span statement)
{
    struct ccl_span whole = ccl_span_of_statement(statement);
    const char *margin = ccl_plan_text(code->plan, ccl_span_indentation(whole)),
               *rest = whole.source->text + whole.end;
    struct ccl_span blanks = ccl_span_between(whole.source, whole.end, whole.end + strspn(rest, " \t"));

    ccl_edits_insert(code->plan->edits, whole.source, whole.end,
                     ccl_plan_printf(code->plan, "\n%s%s", margin, code->text));
    if (!strchr("\r\n", whole.source->text[blanks.end])) /* or a comment of ours would swallow the rest */
        ccl_edits_replace(code->plan->edits, blanks, ccl_plan_printf(code->plan, "\n%s", margin));
}

struct ccl_code ccl_code_for_top(struct ccl_plan *plan)
{
    struct ccl_code code = ccl_code_new(plan, plan->subject->span);

    ccl_code_indent(&code, 1);
    return code;
}

void ccl_code_insert_at_top(struct ccl_code *code)
{
    struct ccl_span brace = code->plan->body->span;

    brace.end = brace.begin + 1;
    unsigned offset = ccl_span_of_statement(brace).end;
    const char *next = brace.source->text + offset + strspn(brace.source->text + offset, " \t\r");

    ccl_edits_insert(code->plan->edits, brace.source, offset,
                     ccl_plan_printf(code->plan, "\n%s%s\n%s", code->margin, code->text,
                                     *next == '\n' ? "" : code->margin));
}

void ccl_code_insert_at_bottom(struct ccl_code *code)
{
    struct ccl_span body = code->plan->body->span;
    unsigned offset = body.end - 1;

    while (g_ascii_isspace(body.source->text[offset - 1]))
        offset--;
    ccl_edits_insert(
        code->plan->edits, body.source, offset,
        ccl_plan_printf(code->plan, "\n\n%s%s", ccl_code_for_top(code->plan).margin, code->text));
}
