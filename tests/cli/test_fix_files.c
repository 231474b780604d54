/* Putting a fix on disk: what is kept, and that every failure leaves the original whole. */
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>
#include "cli/fix.h"
#include "tests/support/testing.h"

#define BEFORE "the text that was read\n"
#define AFTER "a new text, which is a good deal longer than the old\n"

/* NULL, or why it failed. */
static char *apply(const char *path, const char *text)
{
    g_autoptr(GString) before = g_string_new(BEFORE), after = g_string_new(text);
    g_autoptr(GError) error = NULL;

    return ccl_patch_apply(path, before, after, &error) ? NULL : g_strdup(error->message);
}

static void assert_holds(const char *path, const char *wanted)
{
    g_autofree char *text = read_text(path);

    assert_string_equal(text, wanted);
}

static void assert_file_count(unsigned count)
{
    g_autoptr(GPtrArray) paths = find_files(".", "");

    assert_int_equal(paths->len, count);
}

static void the_mode_is_kept(void **state G_GNUC_UNUSED)
{
    struct stat status;

    write_text("k.cu", BEFORE);
    assert_int_equal(chmod("k.cu", 0754), 0);
    assert_null(apply("k.cu", AFTER));
    assert_holds("k.cu", AFTER);
    assert_int_equal(stat("k.cu", &status), 0);
    assert_int_equal(status.st_mode & 07777, 0754);
    assert_file_count(1);
}

static void a_symbolic_link_stays_one(void **state G_GNUC_UNUSED)
{
    write_text("real/k.cu", BEFORE);
    assert_int_equal(symlink("real/k.cu", "link.cu"), 0);
    assert_null(apply("link.cu", AFTER));
    assert_true(g_file_test("link.cu", G_FILE_TEST_IS_SYMLINK));
    assert_holds("real/k.cu", AFTER);
}

static const struct new_text {
    const char *name, *text;
} new_texts[] = {{"hard links get a longer text", AFTER}, {"hard links get a shorter text", "short\n"}};

static void check_hard_link(void **state)
{
    const char *text = ((const struct new_text *)*state)->text;

    write_text("k.cu", BEFORE);
    assert_int_equal(link("k.cu", "twin.cu"), 0);
    assert_null(apply("k.cu", text));
    assert_holds("k.cu", text);
    assert_holds("twin.cu", text);
}

static void a_read_only_file_is_left(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", BEFORE);
    assert_int_equal(chmod("k.cu", 0444), 0);
    g_autofree char *reason = apply("k.cu", AFTER);

    assert_matches(reason, "Permission denied");
    assert_holds("k.cu", BEFORE);
}

static void a_file_changed_since_it_was_read_is_left(void **state G_GNUC_UNUSED)
{
    write_text("k.cu", BEFORE "and more\n");
    g_autofree char *reason = apply("k.cu", AFTER);

    assert_matches(reason, "it has changed since it was read");
    assert_holds("k.cu", BEFORE "and more\n");
}

static void a_file_removed_since_it_was_read_stays_away(void **state G_GNUC_UNUSED)
{
    g_autofree char *reason = apply("k.cu", AFTER);

    assert_matches(reason, "*No such file*");
    assert_file_count(0);
}

static const struct limit {
    const char *name;
    rlim_t n_bytes;
    bool has_twin;
} limits[] = {
    {"a write that fails part way", sizeof BEFORE + 4, false},
    {"a write that fails past a linked file's end", sizeof BEFORE + 4, true},
    {"a write that fails inside a linked file", 4, true},
};

static void check_failed_write(void **state)
{
    const struct limit *limit = *state;
    struct rlimit usual;

    write_text("k.cu", BEFORE);
    assert_true(!limit->has_twin || link("k.cu", "twin.cu") == 0);
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){limit->n_bytes, usual.rlim_max}), 0);
    g_autofree char *reason = apply("k.cu", AFTER);

    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    assert_matches(reason, "File too large");
    assert_holds("k.cu", BEFORE);
    assert_file_count(1 + limit->has_twin);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, the_mode_is_kept);
    add_function(tests, a_symbolic_link_stays_one);
    add_table(tests, new_texts, check_hard_link);
    add_function(tests, a_read_only_file_is_left);
    add_function(tests, a_file_changed_since_it_was_read_is_left);
    add_function(tests, a_file_removed_since_it_was_read_stays_away);
    add_table(tests, limits, check_failed_write);
    return run_in_scratch_folders(tests);
}
