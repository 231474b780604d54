/* The emulator's faults as findings, with the user's names and paths in their messages. */
#include "cli/trace_report.h"

static const struct {
    const char *summary, *help;
} wording[CCL_EMU_N_FAULT_KINDS] = {
    [CCL_EMU_RACE] = {"data race", "put a barrier between the two accesses, make both atomic, or give each "
                                   "thread an element of its own"},
    [CCL_EMU_SAME_VALUE_RACE] = {"racing stores of one value", NULL},
    [CCL_EMU_DEADLOCK] = {"deadlock", NULL},
    [CCL_EMU_BARRIER_MISUSE] = {"misused barrier", NULL},
    [CCL_EMU_OUT_OF_BOUNDS] = {"out-of-bounds access", NULL},
    [CCL_EMU_MISALIGNED] = {"misaligned address", NULL},
    [CCL_EMU_UNWRITTEN_SHARED] = {"read of unwritten shared memory", NULL},
    [CCL_EMU_COPY_IN_FLIGHT] = {"access to a copy in flight", "wait for the copy first"},
    [CCL_EMU_LAUNCH_LIMIT] = {"impossible launch", NULL},
    [CCL_EMU_TRAP] = {"trap", NULL},
};

static const char *message_of(struct ccl_trace_model *model, const struct ccl_traced_kernel *kernel,
                              const struct ccl_emu_fault *fault)
{
    g_autoptr(GString) text = g_string_new(fault->message);
    struct ccl_span other = ccl_trace_model_span(model, fault->other);

    if (fault->buffer) {
        const char *name = ccl_traced_kernel_buffer_name(kernel, fault->buffer);
        g_autofree char *plain = g_strconcat("of ", fault->buffer, NULL),
                        *quoted = g_strdup_printf("of '%s'", fault->buffer),
                        *named = g_strdup_printf("of `%s`", name);

        g_string_replace(text, name == fault->buffer ? quoted : plain, named, 1);
    }
    if (other.source) {
        g_autofree char *shown = ccl_inputs_show(model->inputs, other.source->path);

        g_string_replace(text, fault->other.file, shown, 1);
    }
    if (fault->location.line && !ccl_trace_span_is_reported(ccl_trace_model_span(model, fault->location)))
        g_string_append_printf(text, " (at %s:%u)", fault->location.file, fault->location.line);
    return ccl_arena_printf(model->arena, "%s", text->str);
}

/* A fault in code that is not the user's stands at the kernel. */
static struct ccl_span span_of(struct ccl_trace_model *model, const struct ccl_traced_kernel *kernel,
                               const struct ccl_emu_fault *fault)
{
    struct ccl_span span = ccl_trace_model_span(model, fault->location);

    return fault->kind != CCL_EMU_LAUNCH_LIMIT && ccl_trace_span_is_reported(span)
               ? span
               : kernel->facts.behaviour->kernel->name_span;
}

/* A place holds one finding, so a second kind of error there joins the first. */
static void join_earlier(struct ccl_report *report, struct ccl_span span, const char *summary,
                         const char *message)
{
    for (unsigned i = 0; i < report->findings->len; i++) {
        struct ccl_finding *finding = report->findings->pdata[i];

        if (finding->rule != report->rule || finding->span.source != span.source ||
            finding->span.begin != span.begin || strstr(finding->summary, summary))
            continue;
        finding->summary = ccl_arena_printf(report->arena, "%s, and %s", summary, finding->summary);
        finding->cause = ccl_arena_printf(report->arena, "%s; and %s", message, finding->cause);
    }
}

static void report_fault(struct ccl_trace_model *model, const struct ccl_traced_kernel *kernel,
                         const struct ccl_emu_fault *fault, struct ccl_report *report)
{
    struct ccl_span span = span_of(model, kernel, fault);
    enum ccl_severity severity = fault->kind == CCL_EMU_SAME_VALUE_RACE ? CCL_NOTE : CCL_ERROR;
    struct ccl_finding *finding = ccl_report_add(report, severity, span, 0);

    if (finding) {
        finding->summary = ccl_arena_printf(report->arena, "%s in `%s`", wording[fault->kind].summary,
                                            kernel->facts.behaviour->kernel->display_name);
        finding->cause = message_of(model, kernel, fault);
        finding->help = wording[fault->kind].help;
    } else if (severity == CCL_ERROR) {
        join_earlier(report, span, wording[fault->kind].summary, message_of(model, kernel, fault));
    }
}

void ccl_trace_report_faults(struct ccl_trace_model *model, const struct ccl_traced_kernel *kernel,
                             const GArray *faults, struct ccl_report *report)
{
    report->rule = ccl_rule_find("runtime-fault");
    report->kernel = &kernel->facts;
    for (unsigned i = 0; i < faults->len; i++)
        if (g_array_index(faults, struct ccl_emu_fault, i).entry == kernel->profile->entry)
            report_fault(model, kernel, &g_array_index(faults, struct ccl_emu_fault, i), report);
}
