#include "cli/lsp/positions.h"

/* Step over a character, and return its code units. A stray byte is one, as in Latin-1. */
static int advance(const char **at)
{
    gunichar character = g_utf8_get_char_validated(*at, -1);
    bool is_valid = character && g_unichar_validate(character);

    *at = is_valid ? g_utf8_next_char(*at) : *at + 1;
    return is_valid && character > 0xffff ? 2 : 1;
}

static json_t *position_of(unsigned line, const char *line_start, const char *place)
{
    int n_units = 0;

    while (line_start < place)
        n_units += advance(&line_start);
    return json_pack("{si si}", "line", line, "character", n_units);
}

static json_t *position_in_source(const struct ccl_source *source, unsigned offset, bool is_in_buffer)
{
    unsigned line = ccl_source_position(source, offset).line - 1;

    return position_of(line, source->text + (line || !is_in_buffer ? source->line_starts[line] : 0),
                       source->text + offset);
}

json_t *ccl_range_of_span(struct ccl_span span, bool is_in_buffer)
{
    return json_pack("{so so}", "start", position_in_source(span.source, span.begin, is_in_buffer), "end",
                     position_in_source(span.source, span.end, is_in_buffer));
}

json_t *ccl_range_of_bytes(const GString *buffer, size_t begin, size_t end)
{
    struct ccl_arena *arena = ccl_arena_new();
    struct ccl_span span = {ccl_source_new(arena, "", buffer->str, buffer->len), begin, end, false};
    json_t *range = ccl_range_of_span(span, true);

    ccl_arena_free(arena);
    return range;
}

static json_int_t member(const json_t *position, const char *key)
{
    return json_integer_value(json_object_get(position, key));
}

size_t ccl_position_offset(const GString *buffer, const json_t *position)
{
    const char *at = buffer->str, *end = at + buffer->len;

    for (json_int_t n_lines = member(position, "line"); n_lines > 0 && at < end; at++)
        n_lines -= *at == '\n' || (*at == '\r' && at[1] != '\n');
    for (json_int_t n_units = member(position, "character");
         n_units > 0 && at < end && *at != '\r' && *at != '\n';)
        n_units -= advance(&at);
    return at - buffer->str;
}

bool ccl_position_is_valid(const json_t *position)
{
    return json_is_integer(json_object_get(position, "line")) && member(position, "line") >= 0 &&
           json_is_integer(json_object_get(position, "character")) && member(position, "character") >= 0;
}

int ccl_position_compare(const json_t *a, const json_t *b)
{
    const char *key = member(a, "line") != member(b, "line") ? "line" : "character";

    return (member(a, key) > member(b, key)) - (member(a, key) < member(b, key));
}

static bool are_in_order(const json_t *a, const char *side_of_a, const json_t *b, const char *side_of_b)
{
    return ccl_position_compare(json_object_get(a, side_of_a), json_object_get(b, side_of_b)) <= 0;
}

bool ccl_range_overlaps(const json_t *a, const json_t *b)
{
    return are_in_order(a, "start", b, "end") && are_in_order(b, "start", a, "end");
}

bool ccl_range_contains(const json_t *outer, const json_t *inner)
{
    return are_in_order(outer, "start", inner, "start") && are_in_order(inner, "end", outer, "end");
}

/* No position lies inside a character, or inside a CRLF. */
static bool can_cut(const GString *text, size_t at)
{
    return (text->str[at] & 0xc0) != 0x80 && !(at && text->str[at - 1] == '\r' && text->str[at] == '\n');
}

json_t *ccl_text_edit_between(const GString *before, const GString *after)
{
    size_t n_most = MIN(before->len, after->len), n_head = 0, n_tail = 0;

    while (n_tail < n_most && before->str[before->len - 1 - n_tail] == after->str[after->len - 1 - n_tail])
        n_tail++;
    while (n_tail && !(can_cut(before, before->len - n_tail) && can_cut(after, after->len - n_tail)))
        n_tail--;
    while (n_head + n_tail < n_most && before->str[n_head] == after->str[n_head])
        n_head++;
    while (n_head && !(can_cut(before, n_head) && can_cut(after, n_head)))
        n_head--;
    json_t *text = json_stringn(after->str + n_head, after->len - n_tail - n_head);

    return text ? json_pack("{so so}", "range", ccl_range_of_bytes(before, n_head, before->len - n_tail),
                            "newText", text)
                : NULL;
}
