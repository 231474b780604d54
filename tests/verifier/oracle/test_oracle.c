/* Every access that the analysis calls exact must cost what the emulator counts. A failing program is left
 * on disk. CCL_ORACLE_SEED chooses other random kernels. */
#include <glib/gstdio.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include "cli/inputs.h"
#include "tests/verifier/oracle/oracle.h"

#include <cmocka.h>

enum { N_RANDOM_KERNELS = 100 };

static struct agreement compare_text(const char *text)
{
    g_autofree char *path = NULL;

    g_close(g_file_open_tmp("ccl-oracle-XXXXXX.cu", &path, NULL), NULL);
    assert_true(g_file_set_contents(path, text, -1, NULL));
    struct agreement agreement = compare_with_emulator(path);

    assert_int_equal(agreement.n_different, 0);
    g_remove(path);
    return agreement;
}

/* The corpus is built as one program, with a namespace for each file, as nvcc takes seconds to start. */
static void the_corpus_agrees(void **state G_GNUC_UNUSED)
{
    struct ccl_inputs *corpus = ccl_inputs_new((char *[]){CCL_SOURCE_DIR "/corpus", NULL});
    g_autoptr(GString) text = g_string_new("");
    g_autoptr(GString) calls = g_string_new("");
    unsigned n_files = corpus->files->len;

    for (unsigned i = 0; i < n_files; i++) {
        g_string_append_printf(text, "namespace file_%u {\n#include \"%s\"\n}\n", i,
                               ((const struct ccl_file *)corpus->files->pdata[i])->path);
        g_string_append_printf(calls, "    status |= file_%u::main();\n", i);
    }
    ccl_inputs_free(corpus);
    g_string_append_printf(text, "int main()\n{\n    int status = 0;\n%s    return status;\n}\n", calls->str);
    struct agreement agreement = compare_text(text->str);

    assert_true(agreement.n_kernels >= n_files);
    assert_true(agreement.n_equal > 2 * agreement.n_inexact);
}

static void random_kernels_agree(void **state G_GNUC_UNUSED)
{
    const char *seed = g_getenv("CCL_ORACLE_SEED");
    g_autofree char *text = random_program(seed ? g_ascii_strtoull(seed, NULL, 10) : 1, N_RANDOM_KERNELS);
    struct agreement agreement = compare_text(text);

    assert_int_equal(agreement.n_kernels, N_RANDOM_KERNELS);
    assert_true(agreement.n_equal > 2 * agreement.n_inexact);
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_corpus_agrees),
                                       cmocka_unit_test(random_kernels_agree)};

    return cmocka_run_group_tests(tests, NULL, NULL);
}
