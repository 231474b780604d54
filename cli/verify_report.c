#include "cli/verify_report.h"

static json_t *path_of(const struct ccl_file *files, const char *path)
{
    g_autofree char *folder = g_get_current_dir(), *here = g_strconcat(folder, "/", NULL);

    for (int i = 2; path && i-- > 0;)
        if (g_str_equal(path, files[i].path))
            return ccl_json_text(files[i].shown);
    return ccl_json_text(path && g_str_has_prefix(path, here) ? path + strlen(here)
                         : path                               ? path
                                                              : files[1].shown);
}

static json_t *place_of(const struct ccl_file *files, struct ccl_emu_location location)
{
    return json_pack("{so si si}", "file", path_of(files, location.file), "line", MAX((int)location.line, 1),
                     "column", MAX((int)location.column, 1));
}

static json_t *count_of(const struct ccl_verdict *verdict, uint64_t count)
{
    return verdict->outcome == CCL_SAME && verdict->is_emulated ? json_integer((json_int_t)count)
                                                                : json_null();
}

static json_t *real_of(double number)
{
    return number > 0 ? json_real(number) : json_null();
}

static json_t *record_of(const struct ccl_file *files, const struct ccl_verdict *verdict)
{
    json_t *notes = json_array(), *record = json_pack("{so so}", "kernel", ccl_json_text(verdict->kernel),
                                                      "instantiation", ccl_json_text(verdict->instantiation));

    for (unsigned i = 0; i < verdict->notes->len; i++)
        json_array_append_new(notes, ccl_json_text(verdict->notes->pdata[i]));
    json_object_update_new(record, place_of(files, verdict->location));
    json_object_update_new(
        record, json_pack("{ss so so ss? so}", "verdict", ccl_outcome_name(verdict->outcome), "reason",
                          ccl_json_text(verdict->reason), "notes", notes, "fault", verdict->fault, "other",
                          verdict->other.file ? place_of(files, verdict->other) : json_null()));
    json_object_update_new(record,
                           json_pack("{ss? sb si sb sb}", "verified_on",
                                     verdict->is_on_gpu     ? "gpu"
                                     : verdict->is_emulated ? "emulator"
                                                            : NULL,
                                     "races_checked", verdict->is_emulated, "launches", verdict->n_launches,
                                     "sampled", verdict->is_sampled, "rounded", verdict->is_rounded));
    json_object_update_new(
        record, json_pack("{so so so so}", "sectors_before", count_of(verdict, verdict->before.n_sectors),
                          "sectors_after", count_of(verdict, verdict->after.n_sectors), "wavefronts_before",
                          count_of(verdict, verdict->before.n_wavefronts), "wavefronts_after",
                          count_of(verdict, verdict->after.n_wavefronts)));
    json_object_update_new(record,
                           json_pack("{so so so}", "ms_before", real_of(verdict->old_ms), "ms_after",
                                     real_of(verdict->new_ms), "speedup",
                                     real_of(verdict->new_ms > 0 ? verdict->old_ms / verdict->new_ms : 0)));
    return record;
}

static json_t *finding_of(const struct ccl_file *files, const struct ccl_verdict *verdict)
{
    json_t *finding = json_pack("{ss ss so so}", "rule", "runtime-fault", "severity", "error", "kernel",
                                ccl_json_text(verdict->kernel), "message", ccl_json_text(verdict->reason));

    json_object_update_new(finding, place_of(files, verdict->location));
    return finding;
}

json_t *ccl_verify_report(const struct ccl_file *files, const GPtrArray *verdicts)
{
    json_t *records = json_array(), *findings = json_array();

    for (unsigned i = 0; i < verdicts->len; i++) {
        const struct ccl_verdict *verdict = verdicts->pdata[i];

        json_array_append_new(records, record_of(files, verdict));
        if (verdict->outcome == CCL_FAULTS || verdict->outcome == CCL_ORIGINAL_FAULTS)
            json_array_append_new(findings, finding_of(files, verdict));
    }
    return json_pack("{si so so so so}", "version", 1, "old", ccl_json_text(files[0].shown), "new",
                     ccl_json_text(files[1].shown), "verdicts", records, "findings", findings);
}

static enum ccl_exit_status status_of(const json_t *record)
{
    const char *name = ccl_json_string(record, "verdict");

    if (g_str_equal(name, ccl_outcome_name(CCL_SAME)))
        return CCL_EXIT_CLEAN;
    return g_str_equal(name, ccl_outcome_name(CCL_DIFFERS)) || g_str_equal(name, ccl_outcome_name(CCL_FAULTS))
               ? CCL_EXIT_FINDINGS
               : CCL_EXIT_TROUBLE;
}

static void print_place(const json_t *place)
{
    ccl_print(stdout, CCL_PLAIN, "%s:%d:%d: ", ccl_json_string(place, "file"), ccl_json_int(place, "line"),
              ccl_json_int(place, "column"));
}

/* Under a verdict: indented for people, and with its place for tools. */
static void print_note(const json_t *place, enum ccl_format format, const char *text)
{
    if (format == CCL_FORMAT_GCC)
        print_place(place);
    ccl_print(stdout, CCL_PLAIN, "%snote: %s", format == CCL_FORMAT_GCC ? "" : "  ", text);
    putchar('\n');
}

static void print_figures(const json_t *record)
{
    if (json_is_integer(json_object_get(record, "sectors_before")))
        printf(
            "  emulated: %.0f global sectors before, %.0f after; %.0f shared wavefronts before, %.0f after\n",
            ccl_json_number(record, "sectors_before"), ccl_json_number(record, "sectors_after"),
            ccl_json_number(record, "wavefronts_before"), ccl_json_number(record, "wavefronts_after"));
    if (json_is_real(json_object_get(record, "speedup")))
        printf("  on the GPU: %.4g ms before, %.4g ms after, a speedup of %.3g\n",
               ccl_json_number(record, "ms_before"), ccl_json_number(record, "ms_after"),
               ccl_json_number(record, "speedup"));
}

static void print_verdict(const json_t *record, enum ccl_format format)
{
    static const char *const severities[] = {"note", "error", "warning"};
    const json_t *notes = json_object_get(record, "notes"), *other = json_object_get(record, "other");
    const char *verdict = ccl_json_string(record, "verdict");

    print_place(record);
    if (format == CCL_FORMAT_GCC)
        ccl_print(stdout, CCL_PLAIN, "%s: `%s`: %s [%s]", severities[status_of(record)],
                  ccl_json_string(record, "instantiation"), ccl_json_string(record, "reason"),
                  ccl_json_string(record, "fault") ? "runtime-fault" : verdict);
    else
        ccl_print(stdout, CCL_PLAIN, "%s: `%s`: %s", verdict, ccl_json_string(record, "instantiation"),
                  ccl_json_string(record, "reason"));
    putchar('\n');
    if (format == CCL_FORMAT_TEXT)
        print_figures(record);
    else if (json_is_object(other))
        print_note(other, format, "the other access");
    for (size_t i = 0; i < json_array_size(notes); i++)
        print_note(record, format, json_string_value(json_array_get(notes, i)));
}

/* A kernel that is known to be wrong outweighs one that could not be checked. */
enum ccl_exit_status ccl_verify_print(const struct ccl_options *options, const json_t *report)
{
    const json_t *records = json_object_get(report, "verdicts");
    unsigned counts[3] = {0};

    for (size_t i = 0; i < json_array_size(records); i++) {
        counts[status_of(json_array_get(records, i))]++;
        if (options->format != CCL_FORMAT_JSON)
            print_verdict(json_array_get(records, i),
                          options->format == CCL_FORMAT_TEXT ? CCL_FORMAT_TEXT : CCL_FORMAT_GCC);
    }
    if (options->format == CCL_FORMAT_JSON &&
        json_dumpf(report, stdout, JSON_INDENT(2) | JSON_REAL_PRECISION(12)) == 0)
        putchar('\n');
    if (options->format == CCL_FORMAT_TEXT && json_array_size(records) > 1)
        printf("%u the same, %u wrong, %u not verified\n", counts[CCL_EXIT_CLEAN], counts[CCL_EXIT_FINDINGS],
               counts[CCL_EXIT_TROUBLE]);
    return counts[CCL_EXIT_FINDINGS]  ? CCL_EXIT_FINDINGS
           : counts[CCL_EXIT_TROUBLE] ? CCL_EXIT_TROUBLE
                                      : CCL_EXIT_CLEAN;
}
