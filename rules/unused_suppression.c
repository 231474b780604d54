#include "rules/spelling.h"
#include "rules/suppression.h"

enum { MAX_TYPOS = 2 };

/* What the analysis saw on a line, as bits. */
enum { DECIDED = 1, UNDECIDED = 2 };

struct survey {
    const struct ccl_source *source;
    guint8 *lines;
};

static void mark(struct survey survey, struct ccl_span span, guint8 bits)
{
    if (span.source != survey.source)
        return;
    for (unsigned line = ccl_span_position(span).line;
         line <= ccl_source_position(span.source, span.end).line; line++)
        survey.lines[line] |= bits;
}

/* Under guessed template arguments or block shapes, the absence of a finding shows nothing. */
static void look_at_kernel(struct survey survey, const struct ccl_kernel_facts *kernel, bool sees_all_users)
{
    bool is_guessed = kernel->behaviour->kernel->guess_group || kernel->shapes.n_blocks > 1;

    for (unsigned i = 0; sees_all_users && i < kernel->launches->len; i++)
        mark(survey, ((const struct ccl_launch *)kernel->launches->pdata[i])->expr->span, DECIDED);
    for (unsigned i = 0; i < kernel->traffic->len; i++) {
        const struct ccl_traffic *traffic = &g_array_index(kernel->traffic, struct ccl_traffic, i);
        bool is_evidence = sees_all_users && !is_guessed && traffic->pattern != CCL_PATTERN_NEVER;
        guint8 bits = !ccl_traffic_is_decided(traffic) ? UNDECIDED : is_evidence ? DECIDED : 0;

        mark(survey, traffic->access->span, bits);
        for (const struct ccl_call *call = traffic->access->call; call; call = call->caller)
            mark(survey, call->span, bits);
    }
}

guint8 *ccl_suppressions_survey(const struct ccl_analysis *analysis, const struct ccl_source *source,
                                bool sees_all_users)
{
    struct survey survey = {source, g_new0(guint8, source->n_lines + 1)};

    for (unsigned i = 0; i < analysis->kernels->len; i++)
        look_at_kernel(survey, analysis->kernels->pdata[i], sees_all_users);
    return survey.lines;
}

/* Whether the lines, up to their comments, hold a subscript, a dereference or a call. */
static bool may_touch_memory(const struct ccl_suppression *suppression)
{
    const struct ccl_source *source = suppression->span.source;

    for (unsigned line = suppression->first_line; line <= MIN(suppression->last_line, source->n_lines);
         line++) {
        g_autofree char *text = ccl_span_text(ccl_source_line(source, line));

        if (g_regex_match_simple("^(?:(?!//|/\\*).)*(?:[[(*]|->)", text, G_REGEX_RAW, 0))
            return true;
    }
    return false;
}

/* Code that is switched off, never called or beyond the model may yet need the comment. */
static bool is_ruled_out(const struct ccl_rule *rule, const struct ccl_suppression *suppression,
                         unsigned seen)
{
    if ((seen & UNDECIDED) || !(rule->check_access || rule->check_launch || rule->check_kernel))
        return false;
    return (seen & DECIDED) || !may_touch_memory(suppression);
}

static char *fault_of(const struct ccl_suppression *suppression, unsigned seen)
{
    const struct ccl_rule *named = NULL;

    for (char *const *name = suppression->rules; *name; name++) {
        const char *nearest = ccl_spelling_nearest(*name, ccl_rule_names());
        unsigned n_typos = strchr(*name, '*') ? UINT_MAX : ccl_spelling_distance(*name, nearest);

        if (n_typos > MAX_TYPOS) /* it is some other tool's */
            continue;
        if (!g_str_equal(*name, nearest))
            return g_strdup_printf("there is no rule `%s`; the nearest is `%s`", *name, nearest);
        if (!suppression->last_line)
            return g_strdup("this range has no end with the same rules, so it silences nothing");
        if (!is_ruled_out(named = ccl_rule_find(nearest), suppression, seen))
            return NULL;
    }
    return named ? g_strdup_printf("there is no `%s` here to silence", named->name) : NULL;
}

char *ccl_suppression_fault(const struct ccl_suppression *suppression, const guint8 *survey, bool *is_needed)
{
    unsigned seen = 0;

    for (unsigned line = suppression->first_line;
         line <= MIN(suppression->last_line, suppression->span.source->n_lines); line++)
        seen |= survey[line];
    *is_needed = suppression->is_used || (seen & UNDECIDED);
    return suppression->is_used ? NULL : fault_of(suppression, seen);
}

/* The marker is spelled in two parts, as in suppression.c. */
#define EXAMPLE(index)                                                                                       \
    "__global__ void clear(float *a, int pitch)\n"                                                           \
    "{\n"                                                                                                    \
    "    a[" index "] = 0.0f; // NO"                                                                         \
    "LINT(uncoalesced-access)\n"                                                                             \
    "}"

const struct ccl_rule ccl_rule_unused_suppression = {
    .name = CCL_UNUSED_SUPPRESSION,
    .severity = CCL_WARNING,
    .title = "A comment silences a finding that is not there.",
    .explanation =
        "A suppression that has outlived its finding would hide the next one. This rule is off unless\n"
        "--unused-suppressions, --select or the configuration asks for it. It looks only at comments that\n"
        "name one of these rules, or nearly do, and leaves those on code that was not analyzed.",
    .bad_example = EXAMPLE("threadIdx.x"),
    .good_example = EXAMPLE("threadIdx.x * pitch"),
};
