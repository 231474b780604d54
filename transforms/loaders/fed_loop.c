#include "transforms/loaders/fed_loop.h"
#include "transforms/loaders/roles.h"

/* A thread holds its lines in registers, so together they get no more than the longest. */
enum { LONGEST_LINE_BYTES = 128, PADDED_FROM_BYTES = 64, PAD_BYTES = 16 };

static bool take_rows(struct ccl_fed_loop *loop)
{
    const GPtrArray *streams = loop->streams->streams;

    loop->first = streams->pdata[0];
    for (unsigned i = 0; i < streams->len; i++) {
        const struct ccl_stream *row = streams->pdata[i];
        const struct ccl_type *type = row->anchor->type;

        if (!row->direction)
            continue;
        if (row->direction < 0 || !ccl_range_is_point(row->all))
            return ccl_plan_refuse(
                loop->plan, "`%s` is walked backwards or with its neighbours, which only plain staging takes",
                row->anchor->array);
        if (type->size_bytes < 4 || ccl_type_is_aggregate(type))
            return ccl_plan_refuse(loop->plan, "the elements of `%s` have to be scalars of 4 or 8 bytes",
                                   row->anchor->array);
        loop->loaded |= (unsigned)!ccl_range_is_empty(row->loaded) << loop->n_rows;
        loop->stored |= (unsigned)!ccl_range_is_empty(row->stored) << loop->n_rows++;
    }
    return true;
}

bool ccl_fed_loop_read(struct ccl_plan *plan, struct ccl_fed_loop *loop)
{
    const struct ccl_stmt *stmt = NULL;

    *loop =
        (struct ccl_fed_loop){plan, .type = ccl_plan_name(plan, "Feed"), .feed = ccl_plan_name(plan, "feed")};
    for (unsigned i = 0; !stmt && i < plan->behaviour->accesses->len; i++)
        stmt = ccl_loop_walked_by(plan, plan->behaviour->accesses->pdata[i]);
    loop->streams =
        stmt ? ccl_streams_new(plan, stmt, ccl_plan_name(plan, "length"), CCL_HOLD_THE_LOOP) : NULL;
    if (!loop->streams)
        return false;
    for (const struct ccl_path *step = loop->streams->loop.iteration->path; step; step = step->outer)
        if (step->counter && step->counter != loop->streams->loop.iteration->counter)
            return ccl_plan_refuse(
                plan, "the loop on line %u is inside another, and a feed takes one row for each thread",
                ccl_span_position(stmt->span).line);
    return loop->streams->streams->len < 32 && take_rows(loop);
}

void ccl_fed_loop_clear(struct ccl_fed_loop *loop)
{
    g_clear_pointer(&loop->streams, ccl_streams_free);
}

int64_t ccl_fed_loop_line_bytes(const struct ccl_fed_loop *loop, int width_bytes)
{
    return (int64_t)loop->n_rows * (width_bytes + (width_bytes >= PADDED_FROM_BYTES ? PAD_BYTES : 0));
}

int ccl_fed_loop_width_bytes(const struct ccl_fed_loop *loop, int n_lines, int64_t spare_bytes)
{
    for (int width_bytes = LONGEST_LINE_BYTES; width_bytes >= CCL_SECTOR_BYTES; width_bytes /= 2)
        if ((loop->n_rows * width_bytes <= LONGEST_LINE_BYTES || width_bytes == CCL_SECTOR_BYTES) &&
            n_lines * ccl_fed_loop_line_bytes(loop, width_bytes) <= spare_bytes)
            return width_bytes;
    return 0;
}

void ccl_fed_loop_print_feed(const struct ccl_fed_loop *loop, struct ccl_code *code, const char *class)
{
    struct ccl_plan *plan = loop->plan;
    const struct ccl_function *kernel = plan->behaviour->kernel;
    const char *storage = ccl_plan_name(plan, "storage");

    ccl_code_line(code, "using %s = %s;", loop->type, class);
    ccl_code_line(code, "__shared__ %s%s::%s %s;",
                  g_str_equal(kernel->name, kernel->display_name) ? "" : "typename ", loop->type,
                  ccl_plan_word(plan, "Storage"), storage);
    ccl_code_line(code, "%s %s(%s);", loop->type, loop->feed, storage);
}

static const char *call(const struct ccl_fed_loop *loop, const char *method)
{
    return ccl_plan_printf(loop->plan, "%s.%s", loop->feed, ccl_plan_words(loop->plan, method));
}

static void print_lines(const struct ccl_fed_loop *loop, struct ccl_code *code, const char *width)
{
    for (int i = 0; i < loop->n_rows; i++) {
        const struct ccl_stream *row = loop->streams->streams->pdata[i];
        bool is_loaded = loop->loaded >> i & 1;

        ccl_code_line(code, "%s %s[%s]%s;", row->type, row->line, width, is_loaded ? "" : " = {}");
        if (is_loaded)
            ccl_code_line(code, "%s(%s);", call(loop, ccl_plan_printf(loop->plan, "line(%d).get", i)),
                          row->line);
    }
}

/* The run is unrolled in full, so that the lines stay in registers. */
static void print_run(struct ccl_stream_printer *printer, const char *width)
{
    struct ccl_plan *plan = printer->plan;
    const struct ccl_loop *loop = &printer->streams->loop;
    struct ccl_edits *edits = ccl_edits_new(plan->arena);
    const char *steps = ccl_plan_text(plan, loop->step), *position = printer->position;

    steps = *steps ? ccl_plan_printf(plan, ", %s", steps) : "";
    for (unsigned i = 0; i < printer->streams->streams->len; i++)
        steps = ccl_plan_printf(plan, "%s%s", steps,
                                ccl_stream_redirect(printer, printer->streams->streams->pdata[i], edits));
    printer->code.text = ccl_plan_printf(plan, "%s\n#pragma unroll", printer->code.text);
    ccl_code_line(&printer->code, "for (int %s = 0; %s < %s && %s < %s; %s++%s)", position, position, width,
                  position, printer->count, position, steps);
    ccl_code_append(&printer->code, ccl_edits_render(edits, loop->tail), loop->span);
}

static void print_tiles(const struct ccl_fed_loop *loop, struct ccl_stream_printer *printer)
{
    struct ccl_plan *plan = loop->plan;
    struct ccl_code *code = &printer->code;
    const char *width = ccl_plan_printf(plan, "%s::%s", loop->type, ccl_plan_word(plan, "WIDTH"));

    printer->count = ccl_plan_name(plan, "count");
    ccl_code_line(code, "while (%s)", ccl_plan_text(plan, loop->streams->loop.test));
    ccl_code_open(code);
    ccl_streams_print_count(printer, width);
    ccl_code_line(code, "%s;", call(loop, "acquire()"));
    print_lines(loop, code, width);
    if (!loop->stored)
        ccl_code_line(code, "%s;", call(loop, "release()"));
    print_run(printer, width);
    for (int i = 0; i < loop->n_rows; i++)
        if (loop->stored >> i & 1)
            ccl_code_line(code, "%s(%s);", call(loop, ccl_plan_printf(plan, "line(%d).set", i)),
                          ((const struct ccl_stream *)loop->streams->streams->pdata[i])->line);
    if (loop->stored)
        ccl_code_line(code, "%s;", call(loop, "release()"));
    ccl_code_close(code);
}

static void print_accumulators(const struct ccl_fed_loop *loop, struct ccl_code *code, enum ccl_access_op op)
{
    for (unsigned i = loop->n_rows; i < loop->streams->streams->len; i++) {
        const struct ccl_stream *cell = loop->streams->streams->pdata[i];
        bool is_loaded = !ccl_range_is_empty(cell->loaded);

        if (op == CCL_STORE)
            ccl_code_line(code, "%s = %s;", cell->place, cell->line);
        else
            ccl_code_line(code, "%s %s%s%s;", cell->type, cell->line, is_loaded ? " = " : "",
                          is_loaded ? cell->place : "");
    }
}

static const char *beginning(const struct ccl_fed_loop *loop, const char *length)
{
    const char *rows = "";

    for (int i = 0; i < loop->n_rows; i++) {
        const struct ccl_stream *row = loop->streams->streams->pdata[i];

        rows = ccl_plan_printf(
            loop->plan, g_str_equal(row->type, loop->first->type) ? "%s%s%.0s%s" : "%s%s(const %s *)%s", rows,
            i ? ", " : "", loop->first->type, row->row);
    }
    return ccl_plan_printf(loop->plan, "%s({%s}, %s)", call(loop, "begin"), rows, length);
}

/* Return whether there is one, and so an "else" is open. */
static bool print_fallback(const struct ccl_fed_loop *loop, struct ccl_stream_printer *printer)
{
    struct ccl_plan *plan = loop->plan;
    struct ccl_code *code = &printer->code;
    const struct ccl_loop *old = &loop->streams->loop;
    const char *overlaps = ccl_streams_overlap_condition(printer, NULL), *condition = overlaps;

    if (loop->declines)
        condition = ccl_plan_printf(
            plan, "%s!%s", overlaps ? ccl_plan_printf(plan, "%s ||\n%s    ", overlaps, code->margin) : "",
            beginning(loop, printer->count));
    if (!condition)
        return false;
    ccl_code_line(code, "if (%s)", condition);
    ccl_code_open(code);
    ccl_code_line(code, "// NOLINTBEGIN(uncoalesced-access): the plain loop, for %s%s%s",
                  overlaps ? "arrays that overlap" : "", overlaps && loop->declines ? " and " : "",
                  loop->declines ? loop->declines : "");
    ccl_code_line(code, old->is_for ? "for (; %s; %s)" : "while (%s%s)", ccl_plan_text(plan, old->test),
                  ccl_plan_text(plan, old->step));
    ccl_code_append(code, ccl_plan_text(plan, old->tail), old->span);
    ccl_code_line(code, "// NOLINTEND(uncoalesced-access)");
    ccl_code_else(code);
    return true;
}

void ccl_fed_loop_replace(const struct ccl_fed_loop *loop, const char *ending)
{
    struct ccl_plan *plan = loop->plan;
    const struct ccl_loop *old = &loop->streams->loop;
    struct ccl_stream_printer printer = {
        plan, .streams = loop->streams, .count = ccl_plan_name(plan, "length"),
        .position = ccl_plan_short_name(plan), .code = ccl_code_new(plan, old->span)};
    struct ccl_code *code = &printer.code;

    ccl_streams_name(&printer);
    ccl_code_line(code, "{");
    ccl_code_indent(code, 1);
    if (old->start.begin < old->start.end)
        ccl_code_line(code, "%s;", ccl_plan_text(plan, old->start));
    ccl_code_line(code, "if (%s)", ccl_plan_text(plan, old->test));
    ccl_code_open(code);
    ccl_code_line(code, "const auto %s = %s;", printer.count, ccl_loop_remaining(plan, old));
    ccl_streams_print_rows(&printer);
    bool has_fallback = print_fallback(loop, &printer);

    if (!loop->declines)
        ccl_code_line(code, "%s;", beginning(loop, printer.count));
    print_accumulators(loop, code, CCL_LOAD);
    print_tiles(loop, &printer);
    print_accumulators(loop, code, CCL_STORE);
    if (ending)
        ccl_code_line(code, "%s", ending);
    for (int i = 0; i < 2 + has_fallback; i++)
        ccl_code_close(code);
    ccl_code_replace_loop(code, old->span);
}
