/* stage-shared for loops that walk a row per thread: the loop runs a tile's width at a time, between a
 * cooperative load and a cooperative store. Each thread does its own operations in its own order. */
#include "transforms/rewrites/row_tiles.h"
#include "transforms/steps/code.h"
#include "transforms/transform.h"

struct printer {
    struct ccl_plan *plan;
    GPtrArray *loops;
    const struct ccl_row_tiles *tiles;
    const struct ccl_streams *streams;
    const char *count, *position;
    struct ccl_code code;
};

static const char *plus(struct ccl_plan *plan, const char *text, int64_t number)
{
    return number ? ccl_plan_printf(plan, "%s %c %d", text, number < 0 ? '-' : '+', (int)ABS(number)) : text;
}

static const char *length_of(const struct printer *printer, const struct ccl_stream *stream,
                             struct ccl_range range)
{
    return stream->direction ? plus(printer->plan, printer->count, range.high - range.low) : "1";
}

static const char *pointer_to(const struct printer *printer, const struct ccl_stream *stream)
{
    return stream->direction ? stream->row : ccl_plan_address(printer->plan, stream->place);
}

static void name_streams(const struct printer *printer)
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

static void print_count(struct printer *printer)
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
    const char *most = plus(plan, printer->tiles->width, -halo);

    if (g_str_equal(loop->low->type->name, "int") && g_str_equal(kernel->name, kernel->display_name) &&
        !ccl_plan_declares(plan, "min"))
        ccl_code_line(&printer->code, "const int %s = min(%s, %s);", printer->count, most, remaining);
    else
        ccl_code_line(&printer->code, "const int %s = %s < %s ? %s : %s;", printer->count, remaining, most,
                      remaining, most);
}

/* Each row's pointer is to the lowest element of the run. */
static void print_rows(struct printer *printer)
{
    struct ccl_plan *plan = printer->plan;

    for (unsigned i = 0; i < printer->streams->streams->len; i++) {
        const struct ccl_stream *stream = printer->streams->streams->pdata[i];
        const char *start = ccl_plan_address(plan, stream->place);

        if (stream->direction)
            ccl_code_line(&printer->code, "%s%s *%s = %s;",
                          ccl_range_is_empty(stream->stored) ? "const " : "", stream->type, stream->row,
                          stream->direction > 0
                              ? plus(plan, start, stream->all.low)
                              : plus(plan, ccl_plan_printf(plan, "%s - %s", start, printer->count),
                                     stream->all.low + 1));
    }
}

static void print_run(struct printer *printer, const struct ccl_edits *edits, const char *more_steps)
{
    const struct ccl_loop *loop = &printer->streams->loop;
    const char *step = ccl_plan_text(printer->plan, loop->step), *position = printer->position;

    ccl_code_line(&printer->code, "for (int %s = 0; %s < %s; %s++%s%s%s)", position, position, printer->count,
                  position, *step ? ", " : "", step, more_steps);
    ccl_code_append(&printer->code, ccl_edits_render(edits, loop->tail), loop->span);
}

static const char *fallback_condition(const struct printer *printer)
{
    struct ccl_plan *plan = printer->plan;
    const char *condition = printer->tiles->lacks_line;

    for (unsigned i = 0; i < printer->streams->overlaps->len; i++) {
        struct ccl_overlap overlap = g_array_index(printer->streams->overlaps, struct ccl_overlap, i);
        const struct ccl_stream *other = overlap.other;

        if (other) {
            overlap.first = pointer_to(printer, other);
            overlap.last = other->direction
                               ? plus(plan, ccl_plan_printf(plan, "%s + %s", overlap.first, printer->count),
                                      other->all.high - other->all.low - 1)
                               : overlap.first;
        }
        const char *test = ccl_plan_printf(
            plan, "%s(%s, %s, %s, %s)", ccl_row_overlap_test(plan), pointer_to(printer, overlap.stream),
            length_of(printer, overlap.stream, overlap.stream->all), overlap.first, overlap.last);

        condition = condition
                        ? ccl_plan_printf(plan, "%s ||\n%s    %s", condition, printer->code.margin, test)
                        : test;
        plan->checks_overlap = true;
    }
    return condition;
}

/* Return whether there is one, and so an "else" is open. */
static bool print_fallback(struct printer *printer)
{
    const char *condition = fallback_condition(printer);
    bool is_for_size = printer->tiles->lacks_line, is_for_overlap = printer->streams->overlaps->len;

    if (!condition)
        return false;
    ccl_code_line(&printer->code, "if (%s)", condition);
    ccl_code_open(&printer->code);
    ccl_code_line(&printer->code, "// NOLINTBEGIN(uncoalesced-access): the plain loop, for %s%s%s",
                  is_for_size ? "larger blocks" : "", is_for_size && is_for_overlap ? " and " : "",
                  is_for_overlap ? "arrays that overlap" : "");
    print_run(printer, ccl_edits_new(printer->plan->arena), "");
    ccl_code_line(&printer->code, "// NOLINTEND(uncoalesced-access)");
    ccl_code_else(&printer->code);
    return true;
}

static void print_fetch(struct printer *printer, const struct ccl_stream *stream)
{
    struct ccl_plan *plan = printer->plan;
    bool is_loaded = !ccl_range_is_empty(stream->loaded);

    if (!stream->direction) {
        ccl_code_line(&printer->code, "%s %s%s%s;", stream->type, stream->line, is_loaded ? " = " : "",
                      is_loaded ? stream->place : "");
        return;
    }
    ccl_code_line(&printer->code, "%s *%s = %s;", stream->type, stream->line,
                  ccl_row_tiles_line(plan, printer->loops, printer->tiles, stream));
    if (is_loaded)
        ccl_code_line(&printer->code, "%s<%s>(%s, %s, %s);", ccl_row_loader(plan), printer->tiles->width,
                      plus(plan, stream->line, stream->loaded.low - stream->all.low),
                      plus(plan, stream->row, stream->loaded.low - stream->all.low),
                      length_of(printer, stream, stream->loaded));
}

static void print_write_back(struct printer *printer, const struct ccl_stream *stream)
{
    struct ccl_plan *plan = printer->plan;

    if (!stream->direction)
        ccl_code_line(&printer->code, "%s = %s;", stream->place, stream->line);
    else if (!ccl_range_is_empty(stream->stored))
        ccl_code_line(&printer->code, "%s<%s>(%s, %s, %s);", ccl_row_storer(plan), printer->tiles->width,
                      plus(plan, stream->row, stream->stored.low - stream->all.low),
                      plus(plan, stream->line, stream->stored.low - stream->all.low),
                      length_of(printer, stream, stream->stored));
}

/* Point the stream's accesses at what the thread holds. Return the increments that they contained. */
static const char *redirect(const struct printer *printer, const struct ccl_stream *stream,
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
                ? plus(plan, printer->position, offset)
                : ccl_plan_printf(plan, "%s - %s", plus(plan, printer->count, offset - 1), printer->position);

        ccl_edits_replace(edits, access->span,
                          stream->direction ? ccl_plan_printf(plan, "%s[%s]", stream->line, index)
                                            : stream->line);
        if (bump && g_hash_table_add(bumps, (gpointer)bump)) /* once, even if it is both loaded and stored */
            steps = ccl_plan_printf(plan, "%s, %s", steps, ccl_plan_text(plan, bump->span));
    }
    return steps;
}

static void print_loop(struct printer *printer)
{
    struct ccl_plan *plan = printer->plan;
    const struct ccl_loop *loop = &printer->streams->loop;
    GPtrArray *streams = printer->streams->streams;
    struct ccl_edits *edits = ccl_edits_new(plan->arena);
    const char *steps = "";

    printer->code = ccl_code_new(plan, loop->span);
    name_streams(printer);
    if (loop->is_for)
        ccl_code_line(&printer->code, "for (%s; %s;)", ccl_plan_text(plan, loop->start),
                      ccl_plan_text(plan, loop->test));
    else
        ccl_code_line(&printer->code, "while (%s)", ccl_plan_text(plan, loop->test));
    ccl_code_open(&printer->code);
    print_count(printer);
    print_rows(printer);
    bool has_fallback = print_fallback(printer);

    for (unsigned i = 0; i < streams->len; i++) {
        print_fetch(printer, streams->pdata[i]);
        steps = ccl_plan_printf(plan, "%s%s", steps, redirect(printer, streams->pdata[i], edits));
    }
    print_run(printer, edits, steps);
    for (unsigned i = 0; i < streams->len; i++)
        print_write_back(printer, streams->pdata[i]);
    if (has_fallback)
        ccl_code_close(&printer->code);
    ccl_code_close(&printer->code);
    ccl_edits_replace(plan->edits, loop->span, printer->code.text);
}

static bool meets_staged_loop(GPtrArray *loops, const struct ccl_stmt *loop)
{
    for (unsigned i = 0; i < loops->len; i++) {
        struct ccl_span other = ((const struct ccl_streams *)loops->pdata[i])->loop.stmt->span;

        if (ccl_span_contains(other, loop->span) || ccl_span_contains(loop->span, other))
            return true;
    }
    return false;
}

static const char *short_name(struct ccl_plan *plan)
{
    static const char *const names[] = {"k", "c", "e", "step"};
    size_t i = 0;

    while (i + 1 < G_N_ELEMENTS(names) && !g_str_equal(ccl_plan_name(plan, names[i]), names[i]))
        i++;
    return ccl_plan_name(plan, names[i]);
}

bool ccl_plan_stage_rows(struct ccl_plan *plan)
{
    g_autoptr(GPtrArray) loops = g_ptr_array_new_with_free_func((GDestroyNotify)ccl_streams_free);
    struct ccl_row_tiles tiles;
    struct printer printer = {plan, loops, &tiles, .count = ccl_plan_name(plan, "count"),
                              .position = short_name(plan)};

    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_stmt *loop = ccl_loop_walked_by(plan, plan->behaviour->accesses->pdata[i]);
        struct ccl_streams *streams =
            loop && !meets_staged_loop(loops, loop) ? ccl_streams_new(plan, loop, printer.count) : NULL;

        if (streams)
            g_ptr_array_add(loops, streams);
    }
    if (!loops->len)
        return false;
    plan->refusal = NULL; /* the loops that are left keep their warnings */
    if (!ccl_row_tiles_declare(plan, loops, &tiles))
        return false;
    for (unsigned i = 0; i < loops->len; i++) {
        printer.streams = loops->pdata[i];
        print_loop(&printer);
    }
    return true;
}
