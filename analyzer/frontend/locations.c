/* libclang's locations as ranges of the user's text. */
#include "analyzer/frontend/lowering.h"

static bool is_reported(const struct ccl_input *input, const char *path)
{
    if (input->excluded && g_regex_match(input->excluded, path, 0, NULL))
        return false;
    for (char *const *folder = input->reported_folders; folder && *folder; folder++) {
        size_t length = strlen(*folder);

        if (strncmp(path, *folder, length) == 0 && (!path[length] || path[length] == '/' || length == 1))
            return true;
    }
    return false;
}

static const struct ccl_source *source_at(struct ccl_lowering *lowering, const char *path)
{
    GPtrArray *sources = lowering->program->sources;
    size_t n_bytes = 0;

    for (unsigned i = 0; i < sources->len; i++)
        if (strcmp(((const struct ccl_source *)sources->pdata[i])->path, path) == 0)
            return sources->pdata[i];
    g_autofree char *text = NULL;

    const GString *overlay =
        lowering->input->overlays ? g_hash_table_lookup(lowering->input->overlays, path) : NULL;

    if (overlay)
        text = g_memdup2(overlay->str, (n_bytes = overlay->len) + 1);
    else /* libclang may have been given a mended copy */
        g_file_get_contents(path, &text, &n_bytes, NULL);
    struct ccl_source *source = ccl_source_new(lowering->arena, path, text ? text : "", text ? n_bytes : 0);

    source->is_reported = lowering->input->reports_all_headers || is_reported(lowering->input, path);
    g_ptr_array_add(sources, source);
    return source;
}

const struct ccl_source *ccl_source_of(struct ccl_lowering *lowering, CXFile file)
{
    gpointer source = NULL;

    if (!file || g_hash_table_lookup_extended(lowering->sources, file, NULL, &source))
        return source;
    if (!clang_Location_isInSystemHeader(clang_getLocationForOffset(lowering->unit, file, 0))) {
        g_autofree char *path =
            g_canonicalize_filename(ccl_string_keep(lowering, clang_getFileName(file)), NULL);

        source = (gpointer)source_at(lowering, path);
    }
    g_hash_table_insert(lowering->sources, file, source);
    return source;
}

/* Text that we appended to the file has no place in it. */
static struct ccl_span point_in(struct ccl_lowering *lowering, CXFile file, unsigned offset)
{
    const struct ccl_source *source = ccl_source_of(lowering, file);

    return source && offset <= source->n_bytes ? (struct ccl_span){source, offset, offset, false}
                                               : (struct ccl_span){0};
}

struct ccl_span ccl_location_span(struct ccl_lowering *lowering, CXSourceLocation location)
{
    CXFile file;
    unsigned offset;

    clang_getFileLocation(location, &file, NULL, NULL, &offset);
    return point_in(lowering, file, offset);
}

static bool is_balanced(struct ccl_span span)
{
    int depth = 0;

    for (const char *c = span.source->text + span.begin; c < span.source->text + span.end; c++) {
        depth += (*c == '(' || *c == '[') - (*c == ')' || *c == ']');
        if (depth < 0 || (depth == 0 && *c == ','))
            return false;
    }
    return span.begin < span.end && depth == 0;
}

/* A macro's name at the start of "span", with its arguments. */
static struct ccl_span macro_use(struct ccl_span span)
{
    const char *text = span.source->text, *c = text + span.begin;

    while (g_ascii_isalnum(*c) || *c == '_')
        c++;
    for (int depth = 0; *c && (depth > 0 || c[strspn(c, " \t")] == '('); c++) {
        depth += (*c == '(') - (*c == ')');
        if (*c == ')' && depth == 0) {
            c++;
            break;
        }
    }
    span.end = MAX(span.end, (unsigned)(c - text));
    span.is_macro_use = true;
    return span;
}

struct ccl_span ccl_cursor_span(struct ccl_lowering *lowering, CXCursor cursor)
{
    CXSourceRange extent = clang_getCursorExtent(cursor);
    CXSourceLocation start = clang_getRangeStart(extent);
    struct ccl_span span = ccl_location_span(lowering, start),
                    end = ccl_location_span(lowering, clang_getRangeEnd(extent));
    unsigned expanded_at, spelled_at;
    CXFile expanded_in, spelled_in;

    if (!span.source)
        return span;
    clang_getSpellingLocation(clang_getRangeEnd(extent), &spelled_in, NULL, NULL, &spelled_at);
    if (end.source && (spelled_at != end.end || ccl_source_of(lowering, spelled_in) != end.source))
        end = macro_use(end); /* it ends in an argument that one macro hands to another */
    span.end = end.source == span.source ? MAX(end.end, span.begin) : span.begin;
    clang_getExpansionLocation(start, &expanded_in, NULL, NULL, &expanded_at);
    clang_getSpellingLocation(start, &spelled_in, NULL, NULL, &spelled_at);
    if (expanded_at != span.begin &&
        !is_balanced(span)) { /* begins in a macro's argument and ends outside it */
        struct ccl_span use = point_in(lowering, expanded_in, expanded_at);

        use.end = use.source == span.source ? span.end : use.end;
        return use.source ? macro_use(use) : span;
    }
    return spelled_at != span.begin || !clang_File_isEqual(spelled_in, expanded_in) ? macro_use(span) : span;
}

const char *ccl_location_text(struct ccl_lowering *lowering, CXSourceLocation location)
{
    CXFile file;
    unsigned offset;

    clang_getSpellingLocation(location, &file, NULL, NULL, &offset);
    struct ccl_span span = point_in(lowering, file, offset);

    return span.source ? span.source->text + offset : "";
}
