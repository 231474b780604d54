/* Kernels that a syntax error kept out of the tree altogether, found by their "__global__" in the text. */
#include "analyzer/frontend/lowering.h"

struct declarations {
    struct ccl_lowering *lowering;
    GArray *spans;
};

/* A template's unclosed parameter list swallows whole kernels before the name. */
static unsigned start_of_head(struct ccl_span span, struct ccl_span name)
{
    const char *text = ccl_span_contains(span, name) ? span.source->text : NULL;
    const char *last = text ? g_strrstr_len(text + span.begin, name.begin - span.begin, "__global__") : NULL;

    return last && memchr(text + span.begin, '}', last - text - span.begin) ? (unsigned)(last - text)
                                                                            : span.begin;
}

static enum CXChildVisitResult note_declaration(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                                CXClientData data)
{
    const struct declarations *declarations = data;

    if (cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec)
        return clang_Location_isInSystemHeader(clang_getCursorLocation(cursor)) ? CXChildVisit_Continue
                                                                                : CXChildVisit_Recurse;
    if (ccl_cursor_is_function(cursor) || cursor.kind == CXCursor_FunctionTemplate) {
        struct ccl_span span = ccl_cursor_span(declarations->lowering, cursor);
        struct ccl_span body =
            ccl_cursor_span(declarations->lowering, ccl_cursor_find(cursor, CXCursor_CompoundStmt));

        span.end =
            body.source == span.source ? body.begin : span.end; /* an unclosed body swallows what follows */
        if (span.source)
            span.begin = start_of_head(
                span, ccl_location_span(declarations->lowering, clang_getCursorLocation(cursor)));
        if (span.source && ccl_cursor_has_child(cursor, CXCursor_CUDAGlobalAttr) &&
            (body.source || !clang_isInvalidDeclaration(cursor)))
            g_array_append_val(declarations->spans, span);
    }
    return CXChildVisit_Continue;
}

static bool is_in_any(GArray *spans, struct ccl_span point)
{
    for (unsigned i = 0; i < spans->len; i++)
        if (ccl_span_contains(g_array_index(spans, struct ccl_span, i), point))
            return true;
    return false;
}

const char *ccl_kernel_name_at(struct ccl_lowering *lowering, const char *text)
{
    g_autoptr(GRegex) bounds =
        g_regex_new("__launch_bounds__\\s*(\\((?:[^()]++|(?1))*\\))", G_REGEX_RAW, 0, NULL);
    g_autofree char *whole = g_strndup(text, strcspn(text, ";{"));
    g_autofree char *head = g_regex_replace_literal(bounds, whole, -1, 0, " ", 0, NULL);
    char *open = head ? strchr(head, '(') : NULL;

    if (text[strlen(whole)] != '{' || !open)
        return NULL;
    *open = '\0';
    g_strdelimit(g_strchomp(head), "\t\r\n", ' ');
    return ccl_arena_printf(lowering->arena, "%s", strrchr(head, ' ') ? strrchr(head, ' ') + 1 : head);
}

static int count_in(struct ccl_span span, const char *word)
{
    const char *end = span.source->text + span.end;
    int count = 0;

    for (const char *at = span.source->text + span.begin; (at = g_strstr_len(at, end - at, word)); at++)
        count++;
    return count;
}

/* An error that hides everything up to "point": an unclosed comment, or an #if that cannot be evaluated. */
static const struct ccl_error *find_hiding_error(struct ccl_lowering *lowering, struct ccl_span point)
{
    struct ccl_span before = {point.source, 0, point.begin, false};

    for (const struct ccl_error *error;
         before.begin < before.end && (error = ccl_errors_find(lowering, before));) {
        struct ccl_span line = ccl_source_line(point.source, ccl_span_position(error->span).line);

        before.begin = line.end + 1;
        if (g_str_has_prefix(error->message, "unterminated /*") ||
            (count_in(line, "#if") + count_in(line, "#elif") && before.begin <= before.end &&
             count_in(before, "#if") >= count_in(before, "#endif")))
            return error;
    }
    return NULL;
}

static void add_skipped(struct ccl_lowering *lowering, const struct ccl_error *error, struct ccl_span point)
{
    const char *name = error ? ccl_kernel_name_at(lowering, point.source->text + point.begin) : NULL;

    if (name) {
        struct ccl_skipped_kernel skipped = {name, ccl_error_describe(lowering, error), point};

        g_ptr_array_add(lowering->program->skipped,
                        ccl_arena_copy(lowering->arena, &skipped, sizeof skipped));
    }
}

/* Comments and inactive code have no errors, so a kernel counts only with one near its head. */
static void check_head(struct ccl_lowering *lowering, GArray *spans, struct ccl_span point)
{
    const char *text = point.source->text + point.begin;
    struct ccl_span line = ccl_source_line(point.source, ccl_span_position(point).line);
    struct ccl_span head = {point.source, line.begin, point.begin + strcspn(text, ";{") + 1, false};

    if (is_in_any(spans, point) ||
        count_in((struct ccl_span){point.source, line.begin, point.begin, false}, "//"))
        return;
    while (head.begin > 0 && !strchr(";}#", point.source->text[head.begin - 1]))
        head.begin--;
    head.begin =
        head.begin ? MIN(ccl_source_line(point.source, ccl_span_position(head).line).end, line.begin) : 0;
    const struct ccl_error *error = ccl_errors_find(lowering, head);

    error = error ? error : find_hiding_error(lowering, point);
    add_skipped(lowering, error, point);
    if (error)
        g_array_append_val(spans, point);
}

/* Reading on from an error, which is in active code. */
struct reading {
    const struct ccl_error *error;
    unsigned directive_end;
    int n_open_conditions;
};

static void read_directive(struct reading *reading, const char *text, unsigned offset)
{
    const char *word = text + offset + 1 + strspn(text + offset + 1, " \t"), *end = word;

    for (; *end && *end != '\n'; end++)
        if (*end == '\\' && end[1])
            end += end[1] == '\r' && end[2] ? 2 : 1;
    reading->directive_end = end - text;
    if (g_str_has_prefix(word, "if") || (g_str_has_prefix(word, "el") && !reading->n_open_conditions))
        reading->n_open_conditions++;
    else if (g_str_has_prefix(word, "endif") && reading->n_open_conditions)
        reading->n_open_conditions--;
}

static bool was_lowered(struct ccl_lowering *lowering, struct ccl_span point)
{
    for (unsigned i = 0; i < lowering->program->kernels->len; i++)
        if (ccl_span_contains(((const struct ccl_function *)lowering->program->kernels->pdata[i])->span,
                              point))
            return true;
    return false;
}

static void read_token(struct ccl_lowering *lowering, GArray *spans, struct reading *reading,
                       struct ccl_span point)
{
    const char *text = point.source->text + point.begin;

    if (point.begin < reading->directive_end)
        return;
    if (*text == '#')
        read_directive(reading, point.source->text, point.begin);
    else if (g_str_has_prefix(text, "__global__") && !reading->n_open_conditions &&
             !is_in_any(spans, point) && !was_lowered(lowering, point))
        add_skipped(lowering, reading->error, point);
}

/* To recover from an error, the parser may pass over whole kernels without a word. */
static void check_after_errors(struct ccl_lowering *lowering, GArray *spans, const struct ccl_source *source)
{
    const struct ccl_error *next =
        ccl_errors_find(lowering, (struct ccl_span){source, 0, source->n_bytes, false});
    CXFile file = next ? clang_getFile(lowering->unit, source->path) : NULL;
    struct reading reading = {0};
    CXToken *tokens = NULL;
    unsigned n_tokens = 0;

    if (file)
        clang_tokenize(lowering->unit,
                       clang_getRange(clang_getLocationForOffset(lowering->unit, file, 0),
                                      clang_getLocationForOffset(lowering->unit, file, source->n_bytes)),
                       &tokens, &n_tokens);
    for (unsigned i = 0; i < n_tokens; i++) {
        struct ccl_span point =
            ccl_location_span(lowering, clang_getTokenLocation(lowering->unit, tokens[i]));

        if (point.source != source)
            continue;
        if (next && next->span.begin <= point.begin) {
            reading = (struct reading){next, reading.directive_end, 0};
            next =
                ccl_errors_find(lowering, (struct ccl_span){source, point.begin + 1, source->n_bytes, false});
        }
        read_token(lowering, spans, &reading, point);
    }
    clang_disposeTokens(lowering->unit, tokens, n_tokens);
}

void ccl_find_lost_kernels(struct ccl_lowering *lowering)
{
    if (!lowering->errors->len)
        return;
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(struct ccl_span));

    clang_visitChildren(clang_getTranslationUnitCursor(lowering->unit), note_declaration,
                        &(struct declarations){lowering, spans});
    for (unsigned i = 0; i < lowering->program->sources->len; i++) {
        const struct ccl_source *source = lowering->program->sources->pdata[i];

        for (const char *at = source->text; source->is_reported && (at = strstr(at, "__global__")); at++)
            check_head(lowering, spans,
                       (struct ccl_span){source, at - source->text, at - source->text, false});
        if (source->is_reported && strstr(source->text, "__global__"))
            check_after_errors(lowering, spans, source);
    }
}
