#include "transforms/steps/edits.h"

struct edit {
    struct edit *next;
    struct ccl_span span;
    const char *text;
};

struct ccl_edits {
    struct ccl_arena *arena;
    struct edit *first; /* in order of position */
};

struct ccl_edits *ccl_edits_new(struct ccl_arena *arena)
{
    return ccl_arena_copy(arena, &(struct ccl_edits){arena, NULL}, sizeof(struct ccl_edits));
}

static bool comes_before(struct ccl_span a, struct ccl_span b)
{
    return a.begin != b.begin ? a.begin < b.begin : a.begin == a.end || (b.begin != b.end && a.end >= b.end);
}

void ccl_edits_replace(struct ccl_edits *edits, struct ccl_span span, const char *text)
{
    struct edit **link = &edits->first;

    while (*link && comes_before((*link)->span, span))
        link = &(*link)->next;
    *link = ccl_arena_copy(edits->arena, &(struct edit){*link, span, text}, sizeof(struct edit));
}

struct ccl_edits *ccl_edits_copy(const struct ccl_edits *edits)
{
    struct ccl_edits *copy = ccl_edits_new(edits->arena);

    for (const struct edit *edit = edits->first; edit; edit = edit->next)
        ccl_edits_replace(copy, edit->span, edit->text);
    return copy;
}

void ccl_edits_insert(struct ccl_edits *edits, const struct ccl_source *source, unsigned offset,
                      const char *text)
{
    ccl_edits_replace(edits, ccl_span_between(source, offset, offset), text);
}

static bool ends_line_with_return(const struct ccl_source *source, unsigned offset)
{
    const char *end = strchr(source->text + offset, '\n');

    end = end ? end : strrchr(source->text, '\n');
    return end && end > source->text && end[-1] == '\r';
}

static GString *splice(const struct ccl_edits *edits, struct ccl_span span)
{
    GString *out = g_string_new("");

    for (const struct edit *edit = edits->first; edit; edit = edit->next) {
        if (!ccl_span_contains(span, edit->span))
            continue;
        g_autoptr(GString) text = g_string_new(edit->text);

        if (ends_line_with_return(span.source, edit->span.begin))
            g_string_replace(text, "\n", "\r\n", 0);
        g_string_append_len(out, span.source->text + span.begin, edit->span.begin - span.begin);
        g_string_append(out, text->str);
        span.begin = edit->span.end;
    }
    return g_string_append_len(out, span.source->text + span.begin, span.end - span.begin);
}

const char *ccl_edits_render(const struct ccl_edits *edits, struct ccl_span span)
{
    g_autoptr(GString) text = splice(edits, span);

    g_string_replace(text, "\r\n", "\n", 0);
    return ccl_arena_printf(edits->arena, "%s", text->str);
}

GString *ccl_edits_apply(const struct ccl_edits *edits, const struct ccl_source *source)
{
    return splice(edits, ccl_span_of_source(source));
}
