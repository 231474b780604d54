#include "tests/verifier/verify/harness.h"

bench *bench_new(const char *old_text, const char *const *flags)
{
    bench *subject = g_new0(bench, 1);

    *subject = (bench){.flags = ccl_flags_new(),
                       .toolkit = ccl_toolkit_find(),
                       .hints = ccl_hints_new(),
                       .path = g_canonicalize_filename("kernels.cu", NULL)};
    subject->setup = (struct ccl_verify_setup){subject->flags, &subject->toolkit, 80, &subject->hints, true};
    assert_true(!flags || ccl_flags_add(subject->flags, (char *const *)flags, NULL, NULL));
    subject->verifier = ccl_verifier_new(
        &subject->setup, (struct ccl_verify_source){subject->path, old_text, strlen(old_text), NULL}, NULL);
    assert_non_null(subject->verifier);
    return subject;
}

void bench_free(bench *subject)
{
    ccl_verifier_free(subject->verifier);
    ccl_hints_clear(&subject->hints);
    ccl_toolkit_clear(&subject->toolkit);
    ccl_flags_free(subject->flags);
    g_free(subject->path);
    g_free(subject);
}

GPtrArray *bench_check(bench *subject, const char *new_text, struct ccl_verify_options options)
{
    options.backend = CCL_BACKEND_EMULATOR;
    GPtrArray *verdicts = ccl_verifier_check(
        subject->verifier, (struct ccl_verify_source){subject->path, new_text, strlen(new_text), NULL},
        &options, NULL);

    assert_non_null(verdicts);
    return verdicts;
}

char *version_of(const char *text, bool is_new)
{
    g_autoptr(GRegex) choice = g_regex_new("\\{\\{(.*?)\\|(.*?)\\}\\}(?!\\})", G_REGEX_DOTALL, 0, NULL);

    return g_regex_replace(choice, text, -1, 0, is_new ? "\\2" : "\\1", 0, NULL);
}

const struct ccl_verdict *verdict_for(const GPtrArray *verdicts, const char *instantiation)
{
    for (unsigned i = 0; i < verdicts->len; i++)
        if (g_pattern_match_simple(instantiation,
                                   ((const struct ccl_verdict *)verdicts->pdata[i])->instantiation))
            return verdicts->pdata[i];
    fail_msg("there is no verdict on %s", instantiation);
    return NULL;
}

void assert_verdict(const struct ccl_verdict *verdict, const char *pattern)
{
    g_autoptr(GString) text = g_string_new("");

    g_string_printf(text, "%s: %s", ccl_outcome_name(verdict->outcome), verdict->reason);
    for (unsigned i = 0; i < verdict->notes->len; i++)
        g_string_append_printf(text, "; %s", (const char *)verdict->notes->pdata[i]);
    assert_matches(text->str, pattern);
}
