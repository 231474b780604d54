/* stage-shared for loops that walk a row per thread: the loop runs a tile's width at a time, between a
 * cooperative load and a cooperative store. Each thread does its own operations in its own order. */
#include "transforms/rewrites/stream_text.h"
#include "transforms/transform.h"

static void print_run(struct ccl_stream_printer *printer, const struct ccl_edits *edits,
                      const char *more_steps)
{
    const struct ccl_loop *loop = &printer->streams->loop;
    const char *step = ccl_plan_text(printer->plan, loop->step), *position = printer->position;

    ccl_code_line(&printer->code, "for (int %s = 0; %s < %s; %s++%s%s%s)", position, position, printer->count,
                  position, *step ? ", " : "", step, more_steps);
    ccl_code_append(&printer->code, ccl_edits_render(edits, loop->tail), loop->span);
}

/* Return whether there is one, and so an "else" is open. */
static bool print_fallback(struct ccl_stream_printer *printer)
{
    const char *condition = ccl_streams_overlap_condition(printer, printer->tiles->lacks_line);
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

static void print_fetch(struct ccl_stream_printer *printer, const struct ccl_stream *stream)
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
                      ccl_plan_plus(plan, stream->line, stream->loaded.low - stream->all.low),
                      ccl_plan_plus(plan, stream->row, stream->loaded.low - stream->all.low),
                      ccl_stream_length(printer, stream, stream->loaded));
}

static void print_write_back(struct ccl_stream_printer *printer, const struct ccl_stream *stream)
{
    struct ccl_plan *plan = printer->plan;

    if (!stream->direction)
        ccl_code_line(&printer->code, "%s = %s;", stream->place, stream->line);
    else if (!ccl_range_is_empty(stream->stored))
        ccl_code_line(&printer->code, "%s<%s>(%s, %s, %s);", ccl_row_storer(plan), printer->tiles->width,
                      ccl_plan_plus(plan, stream->row, stream->stored.low - stream->all.low),
                      ccl_plan_plus(plan, stream->line, stream->stored.low - stream->all.low),
                      ccl_stream_length(printer, stream, stream->stored));
}

static void print_loop(struct ccl_stream_printer *printer)
{
    struct ccl_plan *plan = printer->plan;
    const struct ccl_loop *loop = &printer->streams->loop;
    GPtrArray *streams = printer->streams->streams;
    struct ccl_edits *edits = ccl_edits_new(plan->arena);
    const char *steps = "";

    printer->code = ccl_code_new(plan, loop->span);
    ccl_streams_name(printer);
    if (loop->is_for)
        ccl_code_line(&printer->code, "for (%s; %s;)", ccl_plan_text(plan, loop->start),
                      ccl_plan_text(plan, loop->test));
    else
        ccl_code_line(&printer->code, "while (%s)", ccl_plan_text(plan, loop->test));
    ccl_code_open(&printer->code);
    ccl_streams_print_count(printer, printer->tiles->width);
    ccl_streams_print_rows(printer);
    bool has_fallback = print_fallback(printer);

    for (unsigned i = 0; i < streams->len; i++) {
        print_fetch(printer, streams->pdata[i]);
        steps = ccl_plan_printf(plan, "%s%s", steps, ccl_stream_redirect(printer, streams->pdata[i], edits));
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

bool ccl_plan_stage_rows(struct ccl_plan *plan)
{
    g_autoptr(GPtrArray) loops = g_ptr_array_new_with_free_func((GDestroyNotify)ccl_streams_free);
    struct ccl_row_tiles tiles;
    struct ccl_stream_printer printer = {plan, loops, &tiles, .count = ccl_plan_name(plan, "count"),
                                         .position = ccl_plan_short_name(plan)};

    if (plan->subject->permissions->tuning.buffering > CCL_BUFFERING_SINGLE)
        return false;
    for (unsigned i = 0; i < plan->behaviour->accesses->len; i++) {
        const struct ccl_stmt *loop = ccl_loop_walked_by(plan, plan->behaviour->accesses->pdata[i]);
        struct ccl_streams *streams = loop && !meets_staged_loop(loops, loop)
                                          ? ccl_streams_new(plan, loop, printer.count, CCL_HOLD_A_TILE)
                                          : NULL;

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
