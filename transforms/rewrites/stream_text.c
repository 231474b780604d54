#include "transforms/rewrites/stream_text.h"

const char *ccl_plan_plus(struct ccl_plan *plan, const char *text, int64_t number)
{
    return number ? ccl_plan_printf(plan, "%s %c %d", text, number < 0 ? '-' : '+', (int)ABS(number)) : text;
}

const char *ccl_stream_length(const struct ccl_stream_printer *printer, const struct ccl_stream *stream,
                              struct ccl_range range)
{
    return stream->direction ? ccl_plan_plus(printer->plan, printer->count, range.high - range.low) : "1";
}

static const char *pointer_to(const struct ccl_stream_printer *printer, const struct ccl_stream *stream)
{
    return stream->direction ? stream->row : ccl_plan_address(printer->plan, stream->place);
}

void ccl_streams_name(const struct ccl_stream_printer *printer)
{
    struct ccl_plan *plan = printer->plan;
    GPtrArray *streams = printer->streams->streams;

    for (unsigned i = 0; i < streams->len; i++) {
        struct ccl_stream *stream = streams->pdata[i];
        unsigned number = 1;

        for (unsigned j = 0; j < i; j++)
            number += g_str_equal(((const struct ccl_stream *)streams->pdata[j])->anchor->array,
                                  stream->anchor->array);
        const char *stem =
            ccl_plan_printf(plan, "%s%.0u", ccl_plan_stem(plan, stream->anchor), number > 1 ? number : 0);

        stream->row = ccl_plan_name(plan, ccl_plan_printf(plan, "%s_span", stem));
        stream->line =
            ccl_plan_name(plan, ccl_plan_printf(plan, "%s_%s", stem, stream->direction ? "line" : "value"));
    }
}

void ccl_streams_print_count(struct ccl_stream_printer *printer, const char *width)
{
    struct ccl_plan *plan = printer->plan;
    const struct ccl_loop *loop = &printer->streams->loop;
    const struct ccl_function *kernel = plan->behaviour->kernel;
    const char *remaining = ccl_loop_remaining(plan, loop);
    int64_t halo = 0;

    for (unsigned i = 0; i < printer->streams->streams->len; i++) {
        const struct ccl_stream *stream = printer->streams->streams->pdata[i];

        halo = MAX(halo, stream->all.high - stream->all.low);
    }
    const char *most = ccl_plan_plus(plan, width, -halo);

    if (g_str_equal(loop->low->type->name, "int") && g_str_equal(kernel->name, kernel->display_name) &&
        !ccl_plan_declares(plan, "min"))
        ccl_code_line(&printer->code, "const int %s = min(%s, %s);", printer->count, most, remaining);
    else
        ccl_code_line(&printer->code, "const int %s = %s < %s ? %s : %s;", printer->count, remaining, most,
                      remaining, most);
}

void ccl_streams_print_rows(struct ccl_stream_printer *printer)
{
    struct ccl_plan *plan = printer->plan;

    for (unsigned i = 0; i < printer->streams->streams->len; i++) {
        const struct ccl_stream *stream = printer->streams->streams->pdata[i];
        const char *start = ccl_plan_address(plan, stream->place);

        if (stream->direction)
            ccl_code_line(&printer->code, "%s%s *%s = %s;",
                          ccl_range_is_empty(stream->stored) ? "const " : "", stream->type, stream->row,
                          stream->direction > 0
                              ? ccl_plan_plus(plan, start, stream->all.low)
                              : ccl_plan_plus(plan, ccl_plan_printf(plan, "%s - %s", start, printer->count),
                                              stream->all.low + 1));
    }
}

const char *ccl_streams_overlap_condition(const struct ccl_stream_printer *printer, const char *condition)
{
    struct ccl_plan *plan = printer->plan;

    for (unsigned i = 0; i < printer->streams->overlaps->len; i++) {
        struct ccl_overlap overlap = g_array_index(printer->streams->overlaps, struct ccl_overlap, i);
        const struct ccl_stream *other = overlap.other;

        if (other) {
            overlap.first = pointer_to(printer, other);
            overlap.last =
                other->direction
                    ? ccl_plan_plus(plan, ccl_plan_printf(plan, "%s + %s", overlap.first, printer->count),
                                    other->all.high - other->all.low - 1)
                    : overlap.first;
        }
        const char *test = ccl_plan_printf(
            plan, "%s(%s, %s, %s, %s)", ccl_row_overlap_test(plan), pointer_to(printer, overlap.stream),
            ccl_stream_length(printer, overlap.stream, overlap.stream->all), overlap.first, overlap.last);

        condition = condition
                        ? ccl_plan_printf(plan, "%s ||\n%s    %s", condition, printer->code.margin, test)
                        : test;
        plan->checks_overlap = true;
    }
    return condition;
}

const char *ccl_stream_redirect(const struct ccl_stream_printer *printer, const struct ccl_stream *stream,
                                struct ccl_edits *edits)
{
    struct ccl_plan *plan = printer->plan;
    g_autoptr(GHashTable) bumps = g_hash_table_new(NULL, NULL);
    const char *steps = "";

    for (unsigned i = 0; i < stream->accesses->len; i++) {
        const struct ccl_access *access = stream->accesses->pdata[i];
        const struct ccl_expr *bump = ccl_loop_bump(&printer->streams->loop, access->place);
        int64_t offset = ccl_stream_offset(stream, access) - stream->all.low;
        const char *index =
            stream->direction > 0
                ? ccl_plan_plus(plan, printer->position, offset)
                : ccl_plan_printf(plan, "%s - %s", ccl_plan_plus(plan, printer->count, offset - 1),
                                  printer->position);

        ccl_edits_replace(edits, access->span,
                          stream->direction ? ccl_plan_printf(plan, "%s[%s]", stream->line, index)
                                            : stream->line);
        if (bump && g_hash_table_add(bumps, (gpointer)bump)) /* once, even if it is both loaded and stored */
            steps = ccl_plan_printf(plan, "%s, %s", steps, ccl_plan_text(plan, bump->span));
    }
    return steps;
}

const char *ccl_plan_short_name(struct ccl_plan *plan)
{
    static const char *const names[] = {"k", "c", "e", "step"};
    size_t i = 0;

    while (i + 1 < G_N_ELEMENTS(names) && !g_str_equal(ccl_plan_name(plan, names[i]), names[i]))
        i++;
    return ccl_plan_name(plan, names[i]);
}
