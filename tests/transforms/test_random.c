/* Random kernels through --fix. Verification is the judge, so a rewrite that it rejects is our fault.
 * CCL_TEST_SEED numbers the first kernel, and CCL_TEST_KERNELS says how many there are.
 * G_MESSAGES_DEBUG=random shows each one, with what became of it. */
#define G_LOG_DOMAIN "random"
#include <stdlib.h>
#include "tests/transforms/grammar.h"
#include "tests/transforms/labels.h"

enum { N_KERNELS = 10 };

static unsigned setting(const char *name, unsigned usual)
{
    return g_getenv(name) ? strtoul(g_getenv(name), NULL, 10) : usual;
}

static char *judge_entry(const json_t *entry, const char *source, json_t *counts)
{
    g_autofree char *illegal = labelled(source, "// illegal: ");
    const char *status = string_at(entry, "status"), *reason = json_string_value(json_at(entry, "reason"));
    const char *key = reason ? status : string_at(entry, "transform");

    json_object_set_new(counts, key, json_integer(json_integer_value(json_object_get(counts, key)) + 1));
    g_debug("%s", reason ? reason : key);
    if (reason && (!g_str_equal(status, "refused") || strstr(reason, "could not be verified")))
        return g_strdup_printf("%s: %s", status, reason);
    return g_str_equal(key, illegal) ? g_strdup("an illegal rewrite was made") : NULL;
}

static char *lost_note(const char *source, const char *result)
{
    for (const char *next = source; (next = strstr(next, "note ")); next++) {
        g_autofree char *note = g_strndup(next, strcspn(next, ".") + 1);

        if (!strstr(result, note))
            return g_strdup_printf("lost: %s", note);
    }
    return NULL;
}

static char *judge_result(const char *source)
{
    g_autofree char *first = read_text("random.cu");

    if (g_str_equal(source, first))
        return NULL;
    outcome_free(fix_as_labelled("random.cu"));
    g_autofree char *second = read_text("random.cu");

    return g_str_equal(first, second) ? lost_note(source, first) : g_strdup("a second --fix changed it");
}

/* What is wrong, or NULL. */
static char *judge(const char *source, json_t *counts)
{
    write_text("random.cu", source);
    g_autoptr(outcome) run = fix_as_labelled("random.cu");
    const json_t *entries = json_at(run->report, "fixes");
    char *fault = NULL;

    if (run->status > 1 || !g_str_equal(string_at(run->report, "files/0/status"), "analyzed"))
        return g_strdup_printf("exit status %d: %s%s", run->status, run->err,
                               json_string_value(json_at(run->report, "files/0/messages/0")));
    for (size_t i = 0; !fault && i < json_array_size(entries); i++)
        fault = judge_entry(json_array_get(entries, i), source, counts);
    return fault ? fault : judge_result(source);
}

static void no_rewrite_fails(void **state G_GNUC_UNUSED)
{
    g_autoptr(GHashTable) rules = grammar_read(CCL_SOURCE_DIR "/tests/transforms/grammar");
    unsigned first = setting("CCL_TEST_SEED", 0), n_kernels = setting("CCL_TEST_KERNELS", N_KERNELS);
    json_auto_t *counts = json_object();
    int n_wrong = 0;

    for (unsigned i = 0; i < n_kernels; i++) {
        g_autoptr(GString) source = grammar_expand(rules, first + i);

        g_debug("seed %u:\n%s", first + i, source->str);
        g_autofree char *fault = judge(source->str, counts);

        if (fault)
            g_printerr("// seed %u: %s\n%s\n", first + i, fault, source->str);
        n_wrong += fault != NULL;
    }
    g_autofree char *summary = json_dumps(counts, JSON_SORT_KEYS);

    print_message("%u kernels from seed %u: %s\n", n_kernels, first, summary);
    assert_int_equal(n_wrong, 0);
    json_object_del(counts, "refused");
    assert_true(json_object_size(counts) >= MIN(n_kernels / 3, 6)); /* refusing everything is no pass */
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, no_rewrite_fails);
    return run_in_scratch_folders(tests);
}
