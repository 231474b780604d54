/* What an editor needs beyond a lint result's records: ranges, and words for every access. A "place" is a
 * record's "path" and "range". */
#include "cli/lsp/server.h"
#include "rules/phrases.h"

static json_t *add_place(const struct ccl_lint_task *task, struct ccl_span span, json_t *record)
{
    if (!span.source)
        return record;
    json_object_set_new(record, "path", ccl_json_text(span.source->path));
    json_object_set_new(record, "range",
                        ccl_range_of_span(span, g_hash_table_contains(task->overlays, span.source->path)));
    return record;
}

static const char *unit_of(const struct ccl_traffic *traffic, bool is_one)
{
    static const char *const units[][2] = {[CCL_SPACE_GLOBAL] = {"sectors", "sector"},
                                           [CCL_SPACE_SHARED] = {"wavefronts", "wavefront"},
                                           [CCL_SPACE_CONSTANT] = {"addresses", "address"}};

    return units[traffic->access->space][is_one];
}

static const char *cost_of(struct ccl_arena *arena, const struct ccl_traffic *traffic)
{
    if (traffic->pattern == CCL_PATTERN_NEVER)
        return "no thread gets here, given the constants in view";
    if (traffic->pattern == CCL_PATTERN_INDIRECT)
        return "undecided, as the lanes' addresses come from data";
    if (!ccl_traffic_is_decided(traffic))
        return "undecided";
    const char *actual = ccl_arena_printf(arena, "%.3g", traffic->actual),
               *ideal = ccl_arena_printf(arena, "%.3g", traffic->ideal);

    return ccl_arena_printf(arena, "%s %s per request%s", actual, unit_of(traffic, g_str_equal(actual, "1")),
                            g_str_equal(actual, ideal)
                                ? ", which is ideal"
                                : ccl_arena_printf(arena, " where %s would do", ideal));
}

static const char *hint_of(struct ccl_arena *arena, const struct ccl_traffic *traffic)
{
    if (ccl_traffic_is_decided(traffic))
        return ccl_arena_printf(arena, "%.3g/%.3g %s", traffic->actual, traffic->ideal,
                                unit_of(traffic, false));
    return traffic->pattern == CCL_PATTERN_NEVER ? NULL : ccl_pattern_name(traffic->pattern);
}

/* Of the accesses at one place, waste comes first, and then what is undecided. */
static double concern_of(const struct ccl_traffic *traffic)
{
    if (!ccl_traffic_is_decided(traffic))
        return traffic->pattern == CCL_PATTERN_NEVER ? 0 : 100;
    return (ccl_traffic_is_wasteful(traffic) ? 200 : 1) + traffic->actual / MAX(traffic->ideal, 1);
}

static const char *picture_of(struct ccl_arena *arena, const struct ccl_traffic *traffic)
{
    if (!ccl_traffic_is_decided(traffic) || !traffic->example.lanes)
        return NULL;
    if (traffic->access->space == CCL_SPACE_CONSTANT)
        return NULL; /* which has neither sectors nor banks */
    return (traffic->access->space == CCL_SPACE_SHARED ? ccl_picture_banks : ccl_picture_sectors)(arena,
                                                                                                  traffic);
}

static const char *cause_of(struct ccl_arena *arena, const struct ccl_traffic *traffic)
{
    if (!ccl_traffic_is_decided(traffic))
        return traffic->pattern == CCL_PATTERN_UNKNOWN ? traffic->obstacle : NULL;
    return traffic->actual > traffic->ideal ? ccl_phrase_distance(arena, traffic) : NULL;
}

static const char *setting_of(struct ccl_arena *arena, const struct ccl_kernel_facts *kernel,
                              const struct ccl_traffic *traffic)
{
    const struct ccl_function *function = kernel->behaviour->kernel;
    const int *block = traffic->instance->block;

    return ccl_arena_printf(arena, "`%s`%s, in blocks of %dx%dx%d threads%s", function->display_name,
                            function->guess_group ? " (with plausible template arguments)" : "", block[0],
                            block[1], block[2],
                            kernel->shapes.source == CCL_BLOCK_INFERRED ? " (inferred)" : "");
}

static json_t *record_access(struct ccl_arena *arena, const struct ccl_kernel_facts *kernel,
                             const struct ccl_traffic *traffic)
{
    const struct ccl_access *access = traffic->access;

    return json_pack(
        "{ss ss so ss ss? sf so so so so}", "op", ccl_access_op_name(access->op), "space",
        ccl_space_name(access->space), "array", ccl_json_text(access->array ? access->array : "?"), "cost",
        cost_of(arena, traffic), "hint", hint_of(arena, traffic), "concern", concern_of(traffic), "picture",
        ccl_json_text(picture_of(arena, traffic)), "cause", ccl_json_text(cause_of(arena, traffic)),
        "assumption", ccl_json_text(traffic->assumption), "setting",
        ccl_json_text(setting_of(arena, kernel, traffic)));
}

static json_t *list_accesses(const struct ccl_lint_task *task, const struct ccl_analysis *analysis,
                             struct ccl_arena *arena)
{
    json_t *accesses = json_array();

    for (unsigned k = 0; k < analysis->kernels->len; k++) {
        const struct ccl_kernel_facts *kernel = analysis->kernels->pdata[k];

        for (unsigned i = 0; i < kernel->traffic->len; i++) {
            const struct ccl_traffic *traffic = &g_array_index(kernel->traffic, struct ccl_traffic, i);
            struct ccl_span span = ccl_access_reported_span(traffic->access, kernel->behaviour->kernel);

            json_array_append_new(accesses, add_place(task, span, record_access(arena, kernel, traffic)));
        }
    }
    return accesses;
}

/* From a record's line and column to its end, or else over the word there; but never past that line. */
static struct ccl_span span_of(const json_t *record, const struct ccl_source *source)
{
    struct ccl_span span = ccl_source_line(source, ccl_json_int(record, "line"));
    unsigned line_start = span.begin;

    span.begin = MIN(line_start + ccl_json_int(record, "column") - 1, span.end);
    if (!json_object_get(record, "end_line"))
        span.end =
            span.begin + strspn(source->text + span.begin, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "_");
    else if (ccl_json_int(record, "end_line") == ccl_json_int(record, "line"))
        span.end = CLAMP(line_start + ccl_json_int(record, "end_column") - 1, span.begin, span.end);
    return span;
}

static void add_places(const struct ccl_lint_task *task, const struct ccl_program *program,
                       const json_t *records)
{
    for (unsigned s = 0; s < program->sources->len; s++) {
        const struct ccl_source *source = program->sources->pdata[s];
        json_auto_t *shown = ccl_json_take_text(ccl_inputs_show(task->inputs, source->path));

        for (size_t i = 0; i < json_array_size(records); i++)
            if (json_equal(json_object_get(json_array_get(records, i), "file"), shown))
                add_place(task, span_of(json_array_get(records, i), source), json_array_get(records, i));
    }
}

static json_t *list_sources(const struct ccl_program *program)
{
    json_t *sources = json_object();

    for (unsigned i = 0; i < program->sources->len; i++) {
        const struct ccl_source *source = program->sources->pdata[i];

        json_object_set_new(sources, source->path, json_boolean(source->is_reported));
    }
    return sources;
}

void ccl_lsp_add_details(const struct ccl_lint_task *task, const struct ccl_analysis *analysis,
                         const struct ccl_report *report, json_t *result)
{
    const json_t *findings = json_object_get(result, "findings");

    for (unsigned i = 0; i < report->findings->len; i++) {
        const struct ccl_finding *finding = report->findings->pdata[i];
        enum ccl_severity severity =
            ccl_severity_as_chosen(task->options->severities, finding->rule, finding->severity);

        json_object_set_new(json_array_get(findings, i), "may_be_fixed",
                            json_boolean(severity > CCL_NOTE && !finding->rule->check_launch &&
                                         finding->rule->severity < CCL_ERROR));
    }
    add_places(task, analysis->program, findings);
    add_places(task, analysis->program, json_object_get(result, "skipped"));
    json_object_set_new(result, "accesses", list_accesses(task, analysis, report->arena));
    json_object_set_new(result, "sources", list_sources(analysis->program));
}
