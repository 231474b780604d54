/* Random loops through hoist-loads. Verification is the judge, also with pointers that overlap.
 * CCL_TEST_SEED numbers the first kernel, and CCL_TEST_KERNELS says how many there are. */
#define G_LOG_DOMAIN "random"
#include <stdlib.h>
#include "tests/transforms/grammar.h"
#include "tests/transforms/labels.h"

enum { N_KERNELS = 3 };

static unsigned setting(const char *name, unsigned usual)
{
    return g_getenv(name) ? strtoul(g_getenv(name), NULL, 10) : usual;
}

static bool changes_again(void)
{
    g_autofree char *first = read_text("random.cu");

    outcome_free(fix_as_labelled("random.cu"));
    g_autofree char *second = read_text("random.cu");

    return !g_str_equal(first, second);
}

/* What is wrong, or NULL. */
static char *judge(const char *source, unsigned *n_applied)
{
    write_text("random.cu", source);
    g_autoptr(outcome) run = fix_as_labelled("random.cu");
    const json_t *fixes = json_at(run->report, "fixes");
    const char *reason = json_string_value(json_at(fixes, "0/reason"));

    g_debug("%s", reason ? reason : json_array_size(fixes) ? "applied" : "nothing to do");
    if (run->status > 1 || json_array_size(fixes) > 1)
        return g_strdup_printf("exit status %d, %zu fixes: %s", run->status, json_array_size(fixes),
                               run->err);
    /* An array of indices is never made to overlap, so a fallback that only that leads to is not reached. */
    if (reason && (!g_str_equal(string_at(fixes, "0/status"), "refused") ||
                   (strstr(reason, "could not be verified") && !strstr(reason, "no run reached"))))
        return g_strdup(reason);
    if (reason || !json_array_size(fixes))
        return NULL;
    ++*n_applied;
    return changes_again() ? g_strdup("a second --fix changed it") : NULL;
}

static void no_rewrite_fails(void **state G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) rules = grammar_read(CCL_SOURCE_DIR "/tests/transforms/hoist/grammar");
    unsigned first = setting("CCL_TEST_SEED", 0), n_kernels = setting("CCL_TEST_KERNELS", N_KERNELS);
    unsigned n_applied = 0, n_wrong = 0;

    for (unsigned seed = first; seed < first + n_kernels; seed++) {
        g_autoptr(GString) source = grammar_expand(rules, seed);

        g_debug("seed %u:\n%s", seed, source->str);
        g_autofree char *fault = judge(source->str, &n_applied);

        if (fault)
            g_printerr("// seed %u: %s\n%s\n", seed, fault, source->str);
        n_wrong += fault != NULL;
    }
    print_message("%u kernels from seed %u: %u rewritten\n", n_kernels, first, n_applied);
    assert_int_equal(n_wrong, 0);
    assert_true(n_applied >= n_kernels / 3); /* refusing everything is no pass */
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, no_rewrite_fails);
    return run_in_scratch_folders(tests);
}
