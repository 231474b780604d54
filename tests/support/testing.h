/* cmocka with the headers that it needs first, and a few additions. */
#ifndef CCL_TESTS_SUPPORT_TESTING_H
#define CCL_TESTS_SUPPORT_TESTING_H
#include <glib.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* Make each row of a table a test of its own, named by the row's "name"; the test's state is the row. */
#define add_table(tests, table, function)                                                                    \
    for (size_t row_index = 0; row_index < G_N_ELEMENTS(table); row_index++)                                 \
    add_test(tests, (table)[row_index].name, function, &(table)[row_index])

#define add_function(tests, function) add_test(tests, #function, function, NULL)

GArray *tests_new(void);
void add_test(GArray *tests, const char *name, CMUnitTestFunction function, const void *state);
/* Run and free the tests, each in an empty working folder of its own. Return an exit status. */
int run_in_scratch_folders(GArray *tests);

/* Write a file, and the folders above it. */
void write_text(const char *path, const char *text);
void write_bytes(const char *path, const char *bytes, size_t n_bytes);
char *read_text(const char *path);

/* The sorted paths of the files under "folder" whose names end in "suffix". */
GPtrArray *find_files(const char *folder, const char *suffix);

/* "*" in the pattern stands for any text, and "?" for one character. */
void assert_matches(const char *text, const char *pattern);
#endif
