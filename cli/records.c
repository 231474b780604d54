#include "cli/records.h"
#include <math.h>
#include "rules/suppression.h"
#include "transforms/steps/tokens.h"

enum { MAX_CONTEXT_BYTES = 160 };

json_t *ccl_record_locate(const struct ccl_inputs *inputs, struct ccl_span span, json_t *record)
{
    struct ccl_position at = ccl_span_position(span);

    json_object_set_new(
        record, "file",
        ccl_json_take_text(span.source ? ccl_inputs_show(inputs, span.source->path) : g_strdup("")));
    json_object_set_new(record, "line", json_integer(at.line));
    json_object_set_new(record, "column", json_integer(at.column));
    return record;
}

/* Whole numbers are written as such, and means to four decimals. */
static json_t *figure(bool is_known, double number)
{
    number = round(number * 1e4) / 1e4;
    return !is_known                                          ? json_null()
           : number == floor(number) && fabs(number) < 0x1p53 ? json_integer((json_int_t)number)
                                                              : json_real(number);
}

/* Each lane's address in a typical request, from a multiple of 128 bytes on; "-" for a lane that is off. */
static json_t *example_of(const struct ccl_request *request)
{
    GString *text = g_string_new("");
    int64_t origin = INT64_MAX;

    for (uint32_t lanes = request->lanes; lanes; lanes &= lanes - 1)
        origin = MIN(origin, request->addresses[__builtin_ctz(lanes)]);
    origin -= ccl_floor_mod(origin, CCL_N_BANKS * CCL_BANK_BYTES);
    for (int lane = 0; lane < CCL_WARP_SIZE; lane++)
        if (request->lanes >> lane & 1)
            g_string_append_printf(text, "%" G_GUINT64_FORMAT " ",
                                   (uint64_t)request->addresses[lane] - (uint64_t)origin);
        else
            g_string_append(text, "- ");
    return ccl_json_take_text(g_strchomp(g_string_free(text, FALSE)));
}

static json_t *record_access(const struct ccl_inputs *inputs, const struct ccl_function *kernel,
                             const struct ccl_traffic *traffic)
{
    static const char *const units[][2] = {[CCL_SPACE_GLOBAL] = {"sectors", "ideal_sectors"},
                                           [CCL_SPACE_SHARED] = {"wavefronts", "ideal_wavefronts"},
                                           [CCL_SPACE_CONSTANT] = {"addresses", "ideal_addresses"}};
    const struct ccl_access *access = traffic->access;
    bool is_known = ccl_traffic_is_decided(traffic);
    json_t *record = ccl_record_locate(inputs, ccl_access_reported_span(access, kernel), json_object());

    json_object_update_new(
        record, json_pack("{so ss ss si ss ss so so so so so}", "array", ccl_json_text(access->array),
                          "space", ccl_space_name(access->space), "op", ccl_access_op_name(access->op),
                          "bytes", access->n_bytes, "pattern", ccl_pattern_name(traffic->pattern),
                          "certainty", ccl_certainty_name(traffic->certainty), units[access->space][0],
                          figure(is_known, traffic->actual), units[access->space][1],
                          figure(is_known, traffic->ideal), "stride_bytes",
                          figure(is_known && traffic->stride.n_pairs && !traffic->has_assumed_pitch,
                                 (double)traffic->stride.distance_bytes),
                          "active_lanes", figure(is_known, traffic->n_lanes), "requests",
                          figure(is_known, traffic->n_requests)));
    json_object_set_new(record, "example",
                        is_known && traffic->example.lanes ? example_of(&traffic->example) : json_null());
    return record;
}

json_t *ccl_record_kernel(const struct ccl_inputs *inputs, const struct ccl_kernel_facts *kernel)
{
    const struct ccl_function *function = kernel->behaviour->kernel;
    const int *block = kernel->shapes.blocks[0];
    json_t *record = ccl_record_locate(inputs, function->name_span,
                                       json_pack("{so}", "name", ccl_json_text(function->name))),
           *accesses = json_array();

    for (unsigned i = 0; i < kernel->traffic->len; i++)
        if (g_array_index(kernel->traffic, struct ccl_traffic, i).pattern != CCL_PATTERN_NEVER)
            json_array_append_new(
                accesses,
                record_access(inputs, function, &g_array_index(kernel->traffic, struct ccl_traffic, i)));
    json_object_update_new(
        record, json_pack("{so sb sb s[iii] ss so}", "instantiation", ccl_json_text(function->display_name),
                          "plausible_arguments", function->guess_group != NULL, "launched",
                          kernel->launches->len > 0, "block", block[0], block[1], block[2], "block_source",
                          ccl_block_source_name(kernel->shapes.source), "accesses", accesses));
    json_object_set_new(record, "occupancy", ccl_record_occupancy(inputs, kernel));
    json_object_set_new(record, "loops", ccl_record_loops(inputs, kernel));
    return record;
}

static void append_shape(GString *text, const int block[3])
{
    g_string_append_printf(text, "%d", block[0]);
    for (int axis = 1; axis < 3 && block[axis] * block[2] > 1; axis++)
        g_string_append_printf(text, "x%d", block[axis]);
}

static void append_place(GString *text, const struct ccl_inputs *inputs, struct ccl_span span)
{
    g_autofree char *path = span.source ? ccl_inputs_show(inputs, span.source->path) : g_strdup("?");

    g_string_append_printf(text, "%s:%u", path, ccl_span_position(span).line);
}

static char *describe_block(const struct ccl_inputs *inputs, const struct ccl_kernel_facts *kernel)
{
    static const char *const sources[] = {"from the launch at ", "from --block", "from the comment above it",
                                          "from its __launch_bounds__", "from the configuration"};
    const struct ccl_shapes *shapes = &kernel->shapes;
    GString *text = g_string_new("");

    g_string_append_printf(text, "`%s` in blocks of ", kernel->behaviour->kernel->display_name);
    for (unsigned i = 0; i < shapes->n_blocks; i++)
        append_shape(g_string_append(text, i ? " or " : ""), shapes->blocks[i]);
    if (shapes->source == CCL_BLOCK_LAUNCH && !kernel->launches->len)
        return g_string_free(g_string_append(text, " threads, as the program launched it"), FALSE);
    g_string_append_printf(text, " threads, %s",
                           shapes->source != CCL_BLOCK_INFERRED ? sources[shapes->source]
                           : kernel->launches->len
                               ? "inferred as the shape is known only at run time (--block sets it)"
                               : "inferred as no launch is in view (--block sets it)");
    if (shapes->source == CCL_BLOCK_LAUNCH)
        append_place(text, inputs, ((const struct ccl_launch *)kernel->launches->pdata[0])->expr->span);
    return g_string_free(text, FALSE);
}

static json_t *notes_of(const struct ccl_inputs *inputs, const struct ccl_finding *finding)
{
    const struct ccl_function *kernel = finding->kernel->behaviour->kernel;
    json_t *notes = json_array();

    if (!finding->traffic)
        return notes;
    for (const struct ccl_call *call = finding->traffic->access->call; call; call = call->caller) {
        GString *text = g_string_new("");

        g_string_printf(text, "in `%s`, called from `%s` at ", call->function->name,
                        (call->caller ? call->caller->function : kernel)->name);
        append_place(text, inputs, call->span);
        json_array_append_new(notes, ccl_json_take_text(g_string_free(text, FALSE)));
    }
    json_array_append_new(notes, ccl_json_take_text(describe_block(inputs, finding->kernel)));
    if (kernel->guess_group)
        json_array_append_new(
            notes,
            json_string("nothing in view instantiates this template, so its arguments are plausible ones"));
    return notes;
}

/* The first line of the span in three parts, cut short if the line is very long. */
static json_t *excerpt_of(struct ccl_span span)
{
    struct ccl_span line = ccl_source_line(span.source, ccl_span_position(span).line);
    unsigned begin = CLAMP(span.begin, line.begin, line.end),
             end = MIN(CLAMP(span.end, begin, line.end), begin + MAX_CONTEXT_BYTES);
    unsigned cuts[] = {begin - MIN(begin - line.begin, MAX_CONTEXT_BYTES), begin, end,
                       MIN(line.end, end + MAX_CONTEXT_BYTES)};
    json_t *parts = json_array();

    for (int i = 0; i < 3; i++)
        json_array_append_new(
            parts, ccl_json_take_text(g_strndup(span.source->text + cuts[i], cuts[i + 1] - cuts[i])));
    return parts;
}

/* The span's tokens, so that layout and comments make no difference. */
static json_t *expression_of(struct ccl_span span)
{
    GString *text = g_string_new("");

    for (struct ccl_tokens tokens = {.rest = span};
         text->len < MAX_CONTEXT_BYTES && ccl_tokens_next(&tokens);) {
        if (text->len && ccl_span_is_word(tokens.previous) && ccl_span_is_word(tokens.token))
            g_string_append_c(text, ' ');
        g_string_append_len(text, span.source->text + tokens.token.begin,
                            MIN(tokens.token.end - tokens.token.begin, MAX_CONTEXT_BYTES));
    }
    return ccl_json_take_text(g_string_free(text, FALSE));
}

static int utf16_column(const struct ccl_source *source, unsigned offset)
{
    unsigned n_bytes = ccl_source_position(source, offset).column - 1;
    g_autofree char *before = g_utf8_make_valid(source->text + offset - n_bytes, n_bytes);
    int column = 1;

    for (const char *c = before; *c; c = g_utf8_next_char(c))
        column += 1 + (g_utf8_get_char(c) > G_MAXUINT16);
    return column;
}

static json_t *start_finding(const struct ccl_inputs *inputs, const char *rule, enum ccl_severity severity,
                             struct ccl_span span)
{
    json_t *record = ccl_record_locate(
        inputs, span, json_pack("{ss ss}", "rule", rule, "severity", ccl_severity_name(severity)));
    struct ccl_position end = ccl_source_position(span.source, span.end);

    json_object_update_new(record,
                           json_pack("{si si s[ii] so so}", "end_line", end.line, "end_column", end.column,
                                     "utf16_columns", utf16_column(span.source, span.begin),
                                     utf16_column(span.source, span.end), "expression", expression_of(span),
                                     "excerpt", excerpt_of(span)));
    return record;
}

/* The outermost, so that a lambda goes by the function that it stands in. */
static const char *function_of(const struct ccl_finding *finding)
{
    const struct ccl_function *kernel = finding->kernel->behaviour->kernel, *function = kernel;

    for (const struct ccl_call *call = finding->traffic ? finding->traffic->access->call : NULL; call;
         call = call->caller)
        if (ccl_span_contains(call->function->span, finding->span) &&
            !ccl_span_contains(kernel->span, finding->span))
            function = call->function;
    return function->name;
}

static char *message_of(const struct ccl_finding *finding, const char *label, const char *assumption)
{
    GString *text = g_string_new("");

    if (label)
        g_string_append_printf(text, "%s: ", label);
    g_string_append(text, finding->summary);
    if (finding->cause)
        g_string_append_printf(text, "; %s", finding->cause);
    if (assumption)
        g_string_append_printf(text, " (assuming %s)", assumption);
    if (finding->kernel->behaviour->kernel->guess_group)
        g_string_append(text, " (with plausible template arguments)");
    return g_string_free(text, FALSE);
}

json_t *ccl_record_finding(const struct ccl_inputs *inputs, const struct ccl_finding *finding)
{
    const struct ccl_traffic *traffic = finding->traffic;
    const char *assumption = traffic ? traffic->assumption : NULL;
    g_autofree char *label =
        traffic ? g_strdup_printf("%s of `%s`", finding->ops, traffic->access->array) : NULL;
    json_t *record = start_finding(inputs, finding->rule->name, finding->severity, finding->span);

    json_object_update_new(
        record, json_pack("{so so so so so so so so so so}", "kernel",
                          ccl_json_text(finding->kernel->behaviour->kernel->name), "message",
                          ccl_json_take_text(message_of(finding, label, assumption)), "summary",
                          ccl_json_text(finding->summary), "label", ccl_json_text(label), "cause",
                          ccl_json_text(finding->cause), "assumption", ccl_json_text(assumption), "notes",
                          notes_of(inputs, finding), "help", ccl_json_text(finding->help), "picture",
                          ccl_json_text(finding->picture), "function", ccl_json_text(function_of(finding))));
    return record;
}

json_t *ccl_record_unused(const struct ccl_inputs *inputs, struct ccl_span comment, const char *fault)
{
    const struct ccl_rule *rule = ccl_rule_find(CCL_UNUSED_SUPPRESSION);
    json_t *record = start_finding(inputs, rule->name, rule->severity, comment);

    json_object_update_new(record, json_pack("{ss so so sn sn sn s[] ss sn ss}", "kernel", "", "message",
                                             ccl_json_text(fault), "summary", ccl_json_text(fault), "label",
                                             "cause", "assumption", "notes", "help",
                                             "remove the comment, or correct it", "picture", "function", ""));
    return record;
}

json_t *ccl_record_skipped(const struct ccl_inputs *inputs, const struct ccl_skipped_kernel *skipped)
{
    return ccl_record_locate(
        inputs, skipped->span,
        json_pack("{so so}", "name", ccl_json_text(skipped->name), "reason", ccl_json_text(skipped->reason)));
}
