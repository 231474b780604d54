/* The cache of precompiled headers never changes an answer, whatever state it is in. */
#include <glib/gstdio.h>
#include <unistd.h>
#include <utime.h>
#include "analyzer/frontend/header_cache.h"
#include "tests/support/linter.h"

static outcome *lint_with_cache(const char *option, const char *path)
{
    g_autofree char *here = g_get_current_dir(), *setting = g_strdup_printf("XDG_CACHE_HOME=%s/cache", here);

    return run_linter(
        (struct invocation){.arguments = LIST("--format", "json", option, path, "--", "-isystem", "library"),
                            .environment = LIST(setting)});
}

static void write_project(void)
{
    write_text("library/step.h", "constexpr int STEP = 8;\n");
    write_text("k.cu", "#include <step.h>\n" KERNEL("k", "i * STEP"));
}

static void assert_stride(const char *option, int stride_bytes)
{
    g_autoptr(outcome) run = lint_with_cache(option, "k.cu");

    assert_status(run, 1);
    assert_int_equal(int_at(run->report, "kernels/0/accesses/0/stride_bytes"), stride_bytes);
}

static char *only_entry(const char *suffix)
{
    g_autoptr(GPtrArray) paths = find_files("cache", suffix);

    assert_int_equal(paths->len, 1);
    return g_strdup(paths->pdata[0]);
}

static GStatBuf status_of(const char *path)
{
    GStatBuf status;

    assert_int_equal(g_stat(path, &status), 0);
    return status;
}

static void an_edited_file_reuses_its_entry(void **state G_GNUC_UNUSED)
{
    write_project();
    assert_stride("-j1", 32);
    g_autofree char *entry = only_entry(".pch");

    assert_int_equal(link(entry, "first"), 0); /* keeps its number from being used again */
    write_text("k.cu", "#include <step.h>\n" KERNEL("k", "2 * i * STEP"));
    assert_stride("-j1", 64);
    g_autofree char *same = only_entry(".pch");

    assert_int_equal(status_of(same).st_ino, status_of("first").st_ino);
}

static void a_changed_library_header_is_read_again(void **state G_GNUC_UNUSED)
{
    write_project();
    assert_stride("-j1", 32);
    write_text("library/step.h", "constexpr int STEP = 16;\n");
    assert_stride("-j1", 64);
}

static void a_change_that_keeps_the_size_is_noticed(void **state G_GNUC_UNUSED)
{
    write_project();
    assert_stride("-j1", 32);
    write_text("library/step.h", "constexpr int STEP = 9;\n");
    assert_int_equal(g_utime("library/step.h", &(struct utimbuf){1000, 1000}), 0);
    assert_stride("-j1", 36);
}

static const struct damage {
    const char *name, *suffix;
    double kept, scrambled; /* shares of the file, from its end */
} damages[] = {
    {"empty header", ".pch", 0, 0},
    {"header cut short", ".pch", 0.5, 0},
    {"scrambled header", ".pch", 1, 0.5},
    {"scrambled checksum", ".sum", 1, 1},
};

static void check_damage(void **state)
{
    const struct damage *damage = *state;
    g_autofree char *bytes = NULL, *mended = NULL;
    size_t n_bytes, n_mended;

    write_project();
    assert_stride("-j1", 32);
    g_autofree char *path = only_entry(damage->suffix);

    assert_true(g_file_get_contents(path, &bytes, &n_bytes, NULL));
    for (size_t i = n_bytes * (1 - damage->scrambled); i < n_bytes; i++)
        bytes[i] ^= 0x55;
    n_bytes *= damage->kept;
    write_bytes(path, bytes, n_bytes);
    assert_stride("-j1", 32);
    assert_true(g_file_get_contents(path, &mended, &n_mended, NULL));
    assert_true(n_mended != n_bytes || memcmp(mended, bytes, n_bytes) != 0);
}

static void parallel_workers_share_one_cold_entry(void **state G_GNUC_UNUSED)
{
    enum { N_FILES = 6 };

    write_project();
    for (int i = 1; i < N_FILES; i++)
        write_text((char[]){'a' + i, '.', 'c', 'u', 0}, "#include <step.h>\n" KERNEL("k", "i * STEP"));
    g_autoptr(outcome) run = lint_with_cache("-j6", ".");

    assert_status(run, 1);
    assert_int_equal(int_at(run->report, "summary/warnings"), N_FILES);
    g_free(only_entry(".pch"));
}

static void no_cache_leaves_nothing_behind(void **state G_GNUC_UNUSED)
{
    write_project();
    assert_stride("--no-cache", 32);
    assert_false(g_file_test("cache", G_FILE_TEST_EXISTS));
}

static void a_cache_that_cannot_be_written_costs_only_time(void **state G_GNUC_UNUSED)
{
    write_project();
    write_text("cache", "a file where the folder should be\n");
    assert_stride("-j1", 32);
}

static bool build_ten_bytes(const char *path, void *n_builds)
{
    ++*(int *)n_builds;
    return g_file_set_contents(path, "0123456789", -1, NULL);
}

/* Use an entry as of some time, in a cache with room for two. Return whether it had to be built. */
static bool use_entry(const char *key, time_t when)
{
    int n_builds = 0;
    struct ccl_cache_entry entry = ccl_header_cache_open(key, false, 25, build_ten_bytes, &n_builds);

    assert_int_equal(g_utime(entry.path, &(struct utimbuf){when, when}), 0);
    ccl_header_cache_close(&entry);
    return n_builds;
}

/* The only test to open the cache in this process, as GLib reads XDG_CACHE_HOME once. */
static void the_least_recently_used_entry_makes_room(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = g_canonicalize_filename("cache", NULL);

    g_setenv("XDG_CACHE_HOME", folder, TRUE);
    assert_true(use_entry("a", 1) && use_entry("b", 2));
    assert_false(use_entry("a", 3));
    assert_true(use_entry("c", 4));
    assert_false(use_entry("a", 5));
    assert_true(use_entry("b", 6));
    g_autoptr(GPtrArray) entries = find_files("cache", ".pch");

    assert_int_equal(entries->len, 2);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, an_edited_file_reuses_its_entry);
    add_function(tests, a_changed_library_header_is_read_again);
    add_function(tests, a_change_that_keeps_the_size_is_noticed);
    add_table(tests, damages, check_damage);
    add_function(tests, parallel_workers_share_one_cold_entry);
    add_function(tests, no_cache_leaves_nothing_behind);
    add_function(tests, a_cache_that_cannot_be_written_costs_only_time);
    add_function(tests, the_least_recently_used_entry_makes_room);
    return run_in_scratch_folders(tests);
}
