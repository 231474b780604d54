/* Running the rules, and keeping one finding for each rule and place. */
#include "rules/rule.h"
#include "rules/suppression.h"

struct ccl_span ccl_access_reported_span(const struct ccl_access *access, const struct ccl_function *kernel)
{
    struct ccl_span span = access->span;

    for (const struct ccl_call *call = access->call; !span.source || !span.source->is_reported;
         call = call ? call->caller : NULL)
        span = call ? call->span : kernel->span;
    return span;
}

GArray *ccl_report_suppressions(struct ccl_report *report, const struct ccl_source *source)
{
    GArray *suppressions = g_hash_table_lookup(report->suppressions, source);

    if (!suppressions)
        g_hash_table_insert(report->suppressions, (gpointer)source,
                            suppressions = ccl_suppressions_new(source));
    return suppressions;
}

static bool is_suppressed(struct ccl_report *report, struct ccl_span span)
{
    return span.source && ccl_suppressions_cover(ccl_report_suppressions(report, span.source),
                                                 report->rule->name, ccl_span_position(span).line);
}

static char *place_of(const struct ccl_report *report, struct ccl_span span)
{
    return g_strdup_printf("%s %p %u", report->rule->name, (const void *)span.source, span.begin);
}

struct ccl_finding *ccl_report_add(struct ccl_report *report, enum ccl_severity severity,
                                   struct ccl_span span, double weight)
{
    g_autofree char *place = place_of(report, span);
    struct ccl_finding *finding = g_hash_table_lookup(report->by_place, place);

    if (!span.source || !span.source->is_reported || is_suppressed(report, span) ||
        (finding &&
         (finding->severity != severity ? finding->severity > severity : finding->weight >= weight)))
        return NULL;
    if (!finding) {
        finding = CCL_NEW(report->arena, struct ccl_finding);
        g_hash_table_insert(report->by_place, g_steal_pointer(&place), finding);
        g_ptr_array_add(report->findings, finding);
    }
    *finding = (struct ccl_finding){
        .rule = report->rule, .severity = severity, .span = span, .kernel = report->kernel, .weight = weight};
    return finding;
}

bool ccl_report_is_silenced(struct ccl_report *report, const struct ccl_call *call)
{
    while (call && !is_suppressed(report, call->span))
        call = call->caller;
    return call;
}

struct ccl_finding *ccl_report_add_access(struct ccl_report *report, enum ccl_severity severity,
                                          const struct ccl_traffic *traffic)
{
    const struct ccl_access *access = traffic->access;
    struct ccl_span span = ccl_access_reported_span(access, report->kernel->behaviour->kernel);
    g_autofree char *place = place_of(report, span);
    struct ccl_finding *earlier = g_hash_table_lookup(report->by_place, place);

    if (ccl_report_is_silenced(report, access->call))
        return NULL;
    struct ccl_finding *finding = ccl_report_add(
        report, severity, span, ccl_traffic_is_decided(traffic) ? traffic->actual / traffic->ideal : 0);

    if (finding) {
        finding->traffic = traffic;
        finding->ops = ccl_access_op_name(access->op);
    } else if (earlier && earlier->traffic->access->place == access->place &&
               earlier->traffic->access->op != access->op && !access->obstacle) {
        earlier->ops = "load and store";
    }
    return finding;
}

static void check_kernel(struct ccl_report *report, const struct ccl_rule *rule,
                         const struct ccl_kernel_facts *kernel)
{
    report->rule = rule;
    report->kernel = kernel;
    for (unsigned i = 0; rule->check_access && i < kernel->traffic->len; i++)
        rule->check_access(report, &g_array_index(kernel->traffic, struct ccl_traffic, i));
    for (unsigned i = 0; rule->check_launch && i < kernel->launches->len; i++)
        rule->check_launch(report, kernel->launches->pdata[i]);
    if (rule->check_kernel)
        rule->check_kernel(report);
}

struct ccl_report *ccl_report_new(const struct ccl_analysis *analysis)
{
    struct ccl_report *report = g_new0(struct ccl_report, 1);

    report->arena = ccl_arena_new();
    report->findings = g_ptr_array_new();
    report->by_place = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    report->suppressions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    for (unsigned i = 0; i < analysis->kernels->len; i++)
        for (const struct ccl_rule *const *rule = ccl_rules; *rule; rule++)
            check_kernel(report, *rule, analysis->kernels->pdata[i]);
    return report;
}

void ccl_report_free(struct ccl_report *report)
{
    if (!report)
        return;
    g_hash_table_unref(report->suppressions);
    g_hash_table_unref(report->by_place);
    g_ptr_array_unref(report->findings);
    ccl_arena_free(report->arena);
    g_free(report);
}
