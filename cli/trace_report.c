#include "cli/trace_report.h"
#include "cli/records.h"
#include "cli/trace_timing.h"

bool ccl_profile_is_abandoned(const struct ccl_emu_profile *profile)
{
    return profile->status == CCL_EMU_UNSUPPORTED || profile->status == CCL_EMU_OUT_OF_STEPS;
}

static bool is_wanted(const struct ccl_function *kernel, char *const *names)
{
    return !names || g_strv_contains((const char *const *)names, kernel->name) ||
           g_strv_contains((const char *const *)names, kernel->display_name);
}

static bool has_footprint(const struct ccl_traffic *traffic)
{
    return traffic->access->space == CCL_SPACE_GLOBAL && ccl_traffic_is_wasteful(traffic);
}

static json_t *record_kernel(const struct ccl_inputs *inputs, const struct ccl_traced_kernel *kernel)
{
    json_t *record = ccl_record_kernel(inputs, &kernel->facts);

    json_object_update_new(record, json_pack("{sb sI so}", "launched", true, "launches",
                                             (json_int_t)kernel->profile->n_launches, "timing_model",
                                             ccl_trace_record_timing(kernel->profile)));
    for (unsigned i = 0; i < kernel->facts.traffic->len; i++) {
        const struct ccl_traffic *traffic = &g_array_index(kernel->facts.traffic, struct ccl_traffic, i);

        json_object_set_new(json_array_get(json_object_get(record, "accesses"), i), "dense",
                            has_footprint(traffic) ? json_boolean(traffic->is_dense) : json_null());
    }
    return record;
}

/* Two sources may include one header. Take "record", and add it unless one at its place has the same "key".
 */
static bool add_once(json_t *records, json_t *record, const char *key)
{
    const char *const keys[] = {"line", "column", "file", key};

    for (size_t i = 0; i < json_array_size(records); i++) {
        size_t k = 0;

        while (k < G_N_ELEMENTS(keys) && json_equal(json_object_get(json_array_get(records, i), keys[k]),
                                                    json_object_get(record, keys[k])))
            k++;
        if (k == G_N_ELEMENTS(keys)) {
            json_decref(record);
            return false;
        }
    }
    return json_array_append_new(records, record) == 0;
}

static void add_footprint(struct ccl_arena *arena, struct ccl_finding *finding)
{
    const char *verdict =
        finding->traffic->is_dense
            ? "the footprint is dense: the launch as a whole uses these sectors, so a remapping could help"
            : "the footprint is sparse: this statement leaves much of these sectors unused in the whole "
              "launch";

    finding->cause = finding->cause ? ccl_arena_printf(arena, "%s; %s", finding->cause, verdict) : verdict;
}

static void add_findings(struct ccl_trace_model *model, const GPtrArray *kernels, const GArray *faults,
                         json_t *records)
{
    g_autoptr(GPtrArray) facts = g_ptr_array_new();

    for (unsigned i = 0; i < kernels->len; i++)
        if (((struct ccl_traced_kernel *)kernels->pdata[i])->instance)
            g_ptr_array_add(facts, &((struct ccl_traced_kernel *)kernels->pdata[i])->facts);
    struct ccl_report *report = ccl_report_new(&(struct ccl_analysis){.pool = model->pool, .kernels = facts});

    for (unsigned i = 0; i < kernels->len; i++)
        ccl_trace_report_faults(model, kernels->pdata[i], faults, report);
    for (unsigned i = 0; i < report->findings->len; i++) {
        struct ccl_finding *finding = report->findings->pdata[i];

        if (finding->traffic && finding->severity > CCL_NOTE && has_footprint(finding->traffic))
            add_footprint(model->arena, finding);
        add_once(records, ccl_record_finding(model->inputs, finding), "rule");
    }
    ccl_report_free(report);
}

static void add_skipped(const struct ccl_trace_model *model, json_t *result,
                        const struct ccl_function *kernel, const char *reason)
{
    struct ccl_skipped_kernel skipped = {kernel->name, reason, kernel->name_span};

    if (add_once(json_object_get(result, "skipped"), ccl_record_skipped(model->inputs, &skipped), "name"))
        json_array_append_new(
            json_object_get(result, "messages"),
            ccl_json_take_text(g_strdup_printf("`%s` was skipped: %s", kernel->name, reason)));
}

static void add_kernel(const struct ccl_trace_model *model, const struct ccl_traced_kernel *kernel,
                       json_t *result)
{
    const struct ccl_emu_profile *profile = kernel->profile;
    const char *reason = ccl_profile_is_abandoned(profile) ? profile->reason
                         : profile->counters->len && !kernel->counters->len
                             ? "it ran, but is written outside the working folder and the sources' folders"
                             : NULL;

    if (reason)
        add_skipped(model, result, kernel->facts.behaviour->kernel, reason);
    if (!reason || kernel->counters->len)
        json_array_append_new(json_object_get(result, "kernels"), record_kernel(model->inputs, kernel));
}

static bool was_launched(const GPtrArray *kernels, const struct ccl_function *function)
{
    for (unsigned i = 0; i < kernels->len; i++) {
        const struct ccl_function *ran =
            ((struct ccl_traced_kernel *)kernels->pdata[i])->facts.behaviour->kernel;

        if (g_str_equal(ran->name, function->name) && ccl_trace_span_meets(function->span, ran->name_span))
            return true;
    }
    return false;
}

/* A kernel that did not run is undecided, not clean. */
static void add_idle_kernels(const struct ccl_trace_model *model, const GPtrArray *kernels,
                             char *const *names, json_t *result)
{
    for (unsigned a = 0; a < model->analyses->len; a++) {
        const GPtrArray *written = ((struct ccl_analysis *)model->analyses->pdata[a])->program->kernels;

        for (unsigned i = 0; i < written->len; i++)
            if (is_wanted(written->pdata[i], names) && !was_launched(kernels, written->pdata[i]))
                add_skipped(model, result, written->pdata[i], "this run never launched it");
    }
}

json_t *ccl_trace_report(struct ccl_trace_model *model, const struct ccl_emu_results *results,
                         char *const *names)
{
    g_autoptr(GPtrArray) kernels = g_ptr_array_new_with_free_func((GDestroyNotify)ccl_traced_kernel_free);
    json_t *result = json_pack("{s[] s[] s[] s[]}", "kernels", "findings", "skipped", "messages");

    for (unsigned i = 0; i < results->profiles->len; i++) {
        struct ccl_traced_kernel *kernel =
            ccl_traced_kernel_new(model, &g_array_index(results->profiles, struct ccl_emu_profile, i));

        if (!is_wanted(kernel->facts.behaviour->kernel, names)) {
            ccl_traced_kernel_free(kernel);
            continue;
        }
        ccl_trace_measure(model, kernel);
        add_kernel(model, kernel, result);
        g_ptr_array_add(kernels, kernel);
    }
    add_idle_kernels(model, kernels, names, result);
    add_findings(model, kernels, results->faults, json_object_get(result, "findings"));
    return result;
}
