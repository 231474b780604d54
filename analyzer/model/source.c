#include "analyzer/model/source.h"

struct ccl_source *ccl_source_new(struct ccl_arena *arena, const char *path, const char *text, size_t n_bytes)
{
    struct ccl_source *source = CCL_NEW(arena, struct ccl_source);
    g_autoptr(GArray) starts = g_array_new(FALSE, FALSE, sizeof(unsigned));
    char *copy = memcpy(ccl_arena_alloc(arena, n_bytes + 1), text, n_bytes);
    unsigned first = g_str_has_prefix(copy, "\xef\xbb\xbf") ? 3 : 0;

    g_array_append_val(starts, first);
    for (unsigned next = 1; next <= n_bytes; next++)
        if (copy[next - 1] == '\n' || (copy[next - 1] == '\r' && copy[next] != '\n'))
            g_array_append_val(starts, next);
    source->path = ccl_arena_printf(arena, "%s", path);
    source->text = copy;
    source->n_bytes = n_bytes;
    source->line_starts = ccl_arena_copy(arena, starts->data, starts->len * sizeof(unsigned));
    source->n_lines = starts->len;
    return source;
}

struct ccl_position ccl_source_position(const struct ccl_source *source, unsigned offset)
{
    unsigned low = 0, high = source->n_lines;

    while (high - low > 1) {
        unsigned middle = (low + high) / 2;

        *(source->line_starts[middle] <= offset ? &low : &high) = middle;
    }
    return (struct ccl_position){low + 1,
                                 MAX(offset, source->line_starts[low]) - source->line_starts[low] + 1};
}

struct ccl_span ccl_source_line(const struct ccl_source *source, unsigned line)
{
    unsigned begin = source->line_starts[line - 1];
    unsigned end = line < source->n_lines ? source->line_starts[line] : source->n_bytes;

    while (end > begin && (source->text[end - 1] == '\n' || source->text[end - 1] == '\r'))
        end--;
    return (struct ccl_span){.source = source, .begin = begin, .end = end};
}

struct ccl_position ccl_span_position(struct ccl_span span)
{
    return span.source ? ccl_source_position(span.source, span.begin) : (struct ccl_position){0, 0};
}

bool ccl_span_contains(struct ccl_span outer, struct ccl_span inner)
{
    return outer.source == inner.source && outer.begin <= inner.begin && inner.end <= outer.end;
}

char *ccl_span_text(struct ccl_span span)
{
    return span.source ? g_strndup(span.source->text + span.begin, span.end - span.begin) : g_strdup("");
}
