#include "verifier/verify/verdict.h"

struct ccl_verdict *ccl_verdict_new(const char *kernel, const char *instantiation, struct ccl_span place)
{
    struct ccl_verdict *verdict = g_new0(struct ccl_verdict, 1);

    verdict->kernel = g_strdup(kernel);
    verdict->instantiation = g_strdup(instantiation);
    verdict->notes = g_ptr_array_new_with_free_func(g_free);
    if (place.source)
        verdict->location =
            (struct ccl_emu_location){g_intern_string(place.source->path), ccl_span_position(place).line,
                                      ccl_span_position(place).column};
    return verdict;
}

void ccl_verdict_free(struct ccl_verdict *verdict)
{
    g_free(verdict->kernel);
    g_free(verdict->instantiation);
    g_free(verdict->reason);
    g_ptr_array_unref(verdict->notes);
    g_free(verdict);
}

void ccl_verdict_set(struct ccl_verdict *verdict, enum ccl_outcome outcome, const char *format, ...)
{
    g_autofree char *earlier = verdict->reason;
    va_list arguments;

    va_start(arguments, format);
    verdict->outcome = outcome;
    verdict->reason = g_strdup_vprintf(format, arguments);
    va_end(arguments);
}

char *ccl_fault_describe(const struct ccl_emu_fault *fault)
{
    g_autofree char *other = fault->other.file ? g_strdup_printf(" and line %u", fault->other.line) : NULL;

    return g_strdup_printf("%s on line %u%s: %s", ccl_emu_fault_kind_name(fault->kind), fault->location.line,
                           other ? other : "", fault->message);
}

void ccl_verdict_set_fault(struct ccl_verdict *verdict, enum ccl_outcome outcome,
                           const struct ccl_emu_fault *fault, const char *launch)
{
    g_autofree char *text = ccl_fault_describe(fault);
    const char *subject = outcome == CCL_FAULTS         ? "the new version faults"
                          : fault->kind == CCL_EMU_RACE ? "the original itself is racy"
                                                        : "the original itself faults";

    ccl_verdict_set(verdict, outcome, "%s with %s: %s", subject, launch, text);
    verdict->fault = ccl_emu_fault_kind_name(fault->kind);
    verdict->location = fault->location.file ? fault->location : verdict->location;
    verdict->other = fault->other;
}

void ccl_verdict_note(struct ccl_verdict *verdict, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!g_ptr_array_find_with_equal_func(verdict->notes, note, g_str_equal, NULL))
        g_ptr_array_add(verdict->notes, g_steal_pointer(&note));
}

const char *ccl_outcome_name(enum ccl_outcome outcome)
{
    static const char *const names[] = {"same",        "differs",      "faults",      "original-faults",
                                        "unsupported", "not-compiled", "not-reached", "unmatched",
                                        "inconclusive"};

    return names[outcome];
}
