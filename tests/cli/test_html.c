/* The HTML page holds what the report does, and the user's text stays text. */
#include "tests/support/linter.h"

#define MARKUP "</script><img src=x onerror=\"alert('&')\">"
#define ESCAPED "&lt;/script&gt;&lt;img src=x onerror=&quot;alert(&apos;&amp;&apos;)&quot;&gt;"

static unsigned count(const char *text, const char *part)
{
    unsigned n = 0;

    for (; (text = strstr(text, part)); text++)
        n++;
    return n;
}

static void markup_in_source_and_names_stays_text(void **state G_GNUC_UNUSED)
{
    write_text(MARKUP ".cu", "#include \"</script>.h\"\n" STRIDED_KERNEL "// " MARKUP
                             " caf\xe9\n" KERNEL("broken", "'</script>' + oops"));
    g_autoptr(outcome) run = LINT("--format", "html", ".");

    assert_status(run, 1);
    assert_true(g_utf8_validate(run->out, -1, NULL));
    assert_int_equal(count(run->out, "<script") + count(run->out, "</script") + count(run->out, "<img"), 0);
    assert_non_null(strstr(run->out, "<h3>" ESCAPED ".cu</h3>"));
    assert_non_null(strstr(run->out, "<code>// " ESCAPED));
    assert_matches(run->out, "*<b>1</b> kernel skipped*Not analyzed*<code>broken</code> was skipped*");
}

static void it_ranks_shades_and_draws(void **state G_GNUC_UNUSED)
{
    write_text(
        "k.cu",
        KERNEL("half_wasted", "i * 2") STRIDED_KERNEL COALESCED_KERNEL KERNEL("again", "i") KERNEL(
            "gather",
            "(int)a[i]") "__global__ void banks() { __shared__ int s[8192];\ns[32 * threadIdx.x] = 0; }\n");
    g_autoptr(outcome) run = LINT("--format", "html", "k.cu");

    assert_matches(run->out, "*wasted traffic*clear_column*href=\"#f0-6\"*half_wasted*Sources*id=f0-6>*");
    assert_matches(run->out,
                   "*line costly\"><em>2&times;</em><i id=f0-4>*line worst\"><em>8&times;</em><i id=f0-9>*"
                   "line ideal\"><em>1&times;</em><i id=f0-14>*line undecided\"><em>?</em><i id=f0-24>*");
    assert_matches(
        run->out,
        "*sectors: 8. Bytes used: 128 of 256*sectors: 32. Bytes used: 128 of 1024*>banks<*y=69>32</text>*");
    assert_int_equal(count(run->out, "<use href="), 6);
    assert_int_equal(count(run->out, "<g id="), 4); /* the three coalesced accesses share one */
    assert_int_equal(count(run->out, "href="), count(run->out, "href=\"#"));
    assert_int_equal(count(run->out, "<details"), count(run->out, "</details>"));
}

static void standard_input_has_its_findings_without_its_text(void **state G_GNUC_UNUSED)
{
    g_autoptr(outcome) run =
        run_linter((struct invocation){.arguments = LIST("--format", "html", "-"), .input = STRIDED_KERNEL});

    assert_matches(run->out, "*&lt;stdin&gt;*only line numbers*uncoalesced-access*");
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, markup_in_source_and_names_stays_text);
    add_function(tests, it_ranks_shades_and_draws);
    add_function(tests, standard_input_has_its_findings_without_its_text);
    return run_in_scratch_folders(tests);
}
