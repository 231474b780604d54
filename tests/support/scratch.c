/* Lists of tests, and the files that they work on. */
#include <ftw.h>
#include <glib/gstdio.h>
#include <stdlib.h>
#include "tests/support/testing.h"

enum { MAX_OPEN_FOLDERS = 16 };

/* cmocka's state is taken by the table's row. */
static char *scratch_folder;

static int enter_scratch_folder(void **state G_GNUC_UNUSED)
{
    scratch_folder = g_dir_make_tmp("ccl-test-XXXXXX", NULL);
    return scratch_folder ? g_chdir(scratch_folder) : -1;
}

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int kind G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    return g_remove(path);
}

static int leave_scratch_folder(void **state G_GNUC_UNUSED)
{
    g_autofree char *folder = g_steal_pointer(&scratch_folder);

    return g_chdir("/") || nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

GArray *tests_new(void)
{
    return g_array_new(FALSE, FALSE, sizeof(struct CMUnitTest));
}

void add_test(GArray *tests, const char *name, CMUnitTestFunction function, const void *state)
{
    struct CMUnitTest test = {name, function, enter_scratch_folder, leave_scratch_folder, (void *)state};

    g_array_append_val(tests, test);
}

int run_in_scratch_folders(GArray *tests)
{
    g_autoptr(GArray) owned = tests;
    int n_failed = _cmocka_run_group_tests("tests", (struct CMUnitTest *)owned->data, owned->len, NULL, NULL);

    return n_failed || !owned->len ? EXIT_FAILURE : EXIT_SUCCESS;
}

void write_bytes(const char *path, const char *bytes, size_t n_bytes)
{
    g_autofree char *folder = g_path_get_dirname(path);

    assert_int_equal(g_mkdir_with_parents(folder, 0700), 0);
    g_remove(path); /* without a rename, some versions of GLib leave the end of a longer file */
    assert_true(g_file_set_contents_full(path, bytes, (gssize)n_bytes, G_FILE_SET_CONTENTS_NONE, 0600, NULL));
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_text(const char *path)
{
    char *text = NULL;

    assert_true(g_file_get_contents(path, &text, NULL, NULL));
    return text;
}

static int compare_paths(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

GPtrArray *find_files(const char *folder, const char *suffix)
{
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (g_file_test(path, G_FILE_TEST_IS_DIR))
            g_ptr_array_extend_and_steal(paths, find_files(path, suffix));
        else if (g_str_has_suffix(name, suffix))
            g_ptr_array_add(paths, g_steal_pointer(&path));
    }
    g_ptr_array_sort(paths, compare_paths);
    return paths;
}

void assert_matches(const char *text, const char *pattern)
{
    if (!text || !g_pattern_match_simple(pattern, text))
        fail_msg("wanted \"%s\"\ngot \"%s\"", pattern, text ? text : "(nothing)");
}
