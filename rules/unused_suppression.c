#include "rules/spelling.h"
#include "rules/suppression.h"

enum { MAX_TYPOS = 2 };

/* What the analysis saw on a suppression's lines. */
struct sighting {
    bool has_decided_access, has_undecided_access, has_launch;
};

static bool covers(const struct ccl_suppression *suppression, struct ccl_span span)
{
    return span.source == suppression->span.source &&
           ccl_span_position(span).line <= suppression->last_line &&
           ccl_source_position(span.source, span.end).line >= suppression->first_line;
}

static bool covers_access(const struct ccl_suppression *suppression, const struct ccl_access *access)
{
    const struct ccl_call *call = access->call;

    while (call && !covers(suppression, call->span))
        call = call->caller;
    return call || covers(suppression, access->span);
}

static void look_at_kernel(const struct ccl_suppression *suppression, const struct ccl_kernel_facts *kernel,
                           struct sighting *seen)
{
    bool is_guessed = kernel->behaviour->kernel->guess_group || kernel->shapes.n_blocks > 1;

    for (unsigned i = 0; i < kernel->launches->len; i++)
        seen->has_launch |=
            covers(suppression, ((const struct ccl_launch *)kernel->launches->pdata[i])->expr->span);
    for (unsigned i = 0; i < kernel->traffic->len; i++) {
        const struct ccl_traffic *traffic = &g_array_index(kernel->traffic, struct ccl_traffic, i);

        if (traffic->pattern == CCL_PATTERN_NEVER || !covers_access(suppression, traffic->access))
            continue;
        if (!ccl_traffic_is_decided(traffic))
            seen->has_undecided_access = true;
        else if (!is_guessed)
            seen->has_decided_access = true;
    }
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
                         struct sighting seen)
{
    if (seen.has_undecided_access || !(rule->check_access || rule->check_launch || rule->check_kernel))
        return false;
    return seen.has_decided_access || seen.has_launch || !may_touch_memory(suppression);
}

static char *fault_of(const struct ccl_suppression *suppression, struct sighting seen)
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

char *ccl_suppression_fault(const struct ccl_suppression *suppression, const struct ccl_analysis *analysis,
                            bool sees_all_users, bool *is_needed)
{
    struct sighting seen = {0};

    for (unsigned i = 0; !suppression->is_used && i < analysis->kernels->len; i++)
        look_at_kernel(suppression, analysis->kernels->pdata[i], &seen);
    *is_needed = suppression->is_used || seen.has_undecided_access;
    seen.has_decided_access &= sees_all_users;
    seen.has_launch &= sees_all_users;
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
