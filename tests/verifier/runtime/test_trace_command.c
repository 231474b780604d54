/* The trace command, as a user runs it. */
#include <glib.h>
#include <glib/gstdio.h>
#include <jansson.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/wait.h>

#include <cmocka.h>

struct run {
    int status;
    char *output, *errors;
};

static struct run trace(const char *arguments)
{
    g_autofree char *line = g_strconcat("tool trace ", arguments, NULL);
    g_auto(GStrv) words = g_strsplit(g_strchomp(line), " ", -1);
    struct run run;

    g_free(words[0]);
    words[0] = g_strdup(CCL_TOOL);
    assert_true(g_spawn_sync(CCL_SOURCE_DIR "/tests/verifier/runtime/programs", words, NULL, 0, NULL, NULL,
                             &run.output, &run.errors, &run.status, NULL));
    assert_true(WIFEXITED(run.status));
    run.status = WEXITSTATUS(run.status);
    return run;
}

/* A line for each record, with the values of those "keys" that it has. */
static void add_rows(GString *rows, const json_t *records, const char *keys)
{
    g_auto(GStrv) names = g_strsplit(keys, " ", -1);

    for (size_t i = 0; i < json_array_size(records); i++, g_string_append_c(rows, '\n'))
        for (char **name = names; *name; name++) {
            const json_t *value = json_object_get(json_array_get(records, i), *name);
            g_autofree char *text = json_is_string(value) ? g_strdup(json_string_value(value))
                                                          : json_dumps(value, JSON_ENCODE_ANY);

            if (text)
                g_string_append_printf(rows, "%s%s", name == names ? "" : " ", text);
        }
}

static void expect_in(const char *text, const char *part)
{
    if (!strstr(text, part))
        fail_msg("\"%s\" is not in:\n%s", part, text);
}

static void expect_accesses(const json_t *kernels)
{
    static const char *const expected[] = {
        "\n10:14 load table broadcast measured 1 1 2 null\n",
        "\n10:25 load table strided measured 32 4 2 false\n",
        "\n19:17 load weights strided measured 32 1 null\n",
        "\n21:16 load a coalesced measured 4 4 32 null\n",
        "\n22:16 load b strided measured 32 4 32 true\n",
        "\n14:60 load a misaligned measured 5 4 1 null\n",
        "\n14:60 load a strided measured 32 4 1 false\n",
        "\n37:5 store tile strided measured 32 1 1 null\n",
        "\n48:5 store out strided measured 32 4 1 false\n",
    };
    g_autoptr(GString) rows = g_string_new("\n");

    for (size_t i = 0; i < json_array_size(kernels); i++)
        add_rows(rows, json_object_get(json_array_get(kernels, i), "accesses"),
                 "line column op array pattern certainty sectors ideal_sectors wavefronts ideal_wavefronts "
                 "addresses requests dense");
    for (size_t i = 0; i < G_N_ELEMENTS(expected); i++) {
        g_autofree char *row = g_strdelimit(g_strdup(expected[i]), ":", ' ');

        expect_in(rows->str, row);
    }
}

/* Each of the kernel's launches is one block, whose loads wait for memory at least once. */
static void expect_timing(const json_t *kernel)
{
    const json_t *model = json_object_get(kernel, "timing_model"), *outcome;
    const char *scheduler;

    assert_true(json_equal(json_object_get(model, "launches"), json_object_get(kernel, "launches")));
    assert_in_range(json_integer_value(json_object_get(model, "registers")), 4, 32);
    assert_int_equal(json_object_size(json_object_get(model, "schedulers")), 2);
    json_object_foreach(json_object_get(model, "schedulers"), scheduler, outcome)
    {
        assert_in_range(json_integer_value(json_object_get(outcome, "cycles")), 600, 3000);
        assert_true(json_real_value(json_object_get(outcome, "loads_in_flight")) > 0.5);
    }
}

/* There are more kernels than ptxas is asked about singly. */
static void expect_registers(const json_t *kernels)
{
    assert_true(json_array_size(kernels) > 3);
    for (size_t i = 0; i < json_array_size(kernels); i++)
        assert_in_range(json_integer_value(json_object_get(
                            json_object_get(json_array_get(kernels, i), "timing_model"), "registers")),
                        4, 32);
}

static void costs_are_reported_in_the_users_terms(void **state G_GNUC_UNUSED)
{
    struct run run = trace("costs.cu --arg 16 --format json --ignore constant-serialization");
    json_auto_t *report = json_loads(run.output, 0, NULL);
    g_autoptr(GString) rows = g_string_new("");

    assert_int_equal(run.status, 1);
    assert_true(json_is_integer(json_object_get(json_object_get(report, "program"), "exit_status")));
    expect_accesses(json_object_get(report, "kernels"));
    expect_registers(json_object_get(report, "kernels"));
    expect_timing(json_array_get(json_object_get(report, "kernels"), 0));
    add_rows(rows, json_object_get(report, "kernels"), "name instantiation launches");
    add_rows(rows, json_object_get(report, "skipped"), "name reason");
    add_rows(rows, json_object_get(report, "findings"), "line rule kernel");
    assert_string_equal(rows->str, "gather gather<float, 3u> 2\nrows rows 1\nlengths lengths 1\nflip flip 1\n"
                                   "unparsed unparsed 1\n"
                                   "idle this run never launched it\n"
                                   "10 uncoalesced-access gather\n14 misaligned-access rows\n"
                                   "22 uncoalesced-access rows\n30 interleaved-access lengths\n"
                                   "37 bank-conflict flip\n48 uncoalesced-access unparsed\n");
    g_free(run.output);
    g_free(run.errors);
}

static void each_ending_has_its_exit_status(void **state G_GNUC_UNUSED)
{
    static const struct {
        const char *arguments;
        int status;
        const char *output, *errors;
    } endings[] = {
        {"endings.cu --kernel clear --strict -- -DENDING=succeed", 0, "1 analyzed, 0 skipped", "own words"},
        {"endings.cu --format json -- -DENDING=fail", 1, "\"exit_status\": 3", "failed with exit status 3"},
        {"endings.cu --format gcc -- -DENDING=race", 1,
         "of `values`, which thread (31,0,0) writes at endings.cu:7", ""},
        {"endings.cu -- -DENDING=unsupported", 2, "`allocate` was skipped", "the run is incomplete"},
        {"endings.cu -- -DENDING=vanish", 2, "0 analyzed", "nothing was measured"},
        {"endings.cu -- -DENDING=endless", 2, "`spin` was skipped", "step budget"},
        {"endings.cu --format gcc -- -DENDING=stray", 1, "(at /nowhere/generated.cu:1) [runtime-fault]", ""},
        {"endings.cu --format gcc -- -DENDING=misuse", 1, "it has been freed",
         "may have used a device pointer"},
        {"absent.cu", 2, "", "absent.cu: trace needs source files, and this is missing"},
        {"", 2, "", "trace needs the source files"},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(endings); i++) {
        struct run run = trace(endings[i].arguments);

        expect_in(run.errors, endings[i].errors);
        expect_in(run.output, endings[i].output);
        assert_int_equal(run.status, endings[i].status);
        g_free(run.output);
        g_free(run.errors);
    }
}

static void names_that_nvcc_would_mangle_are_refused(void **state G_GNUC_UNUSED)
{
    static const char *const templates[] = {"a$bXXXXXX.cu", "a,bXXXXXX.cu"};

    for (size_t i = 0; i < G_N_ELEMENTS(templates); i++) {
        g_autofree char *path = NULL;

        g_close(g_file_open_tmp(templates[i], &path, NULL), NULL);
        struct run run = trace(path);

        g_remove(path);
        expect_in(run.errors, "nvcc cannot take a path");
        assert_int_equal(run.status, 2);
        g_free(run.output);
        g_free(run.errors);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(costs_are_reported_in_the_users_terms),
                                       cmocka_unit_test(names_that_nvcc_would_mangle_are_refused),
                                       cmocka_unit_test(each_ending_has_its_exit_status)};

    g_setenv("CCL_TRACE_MAX_STEPS", "100000", TRUE);
    return cmocka_run_group_tests(tests, NULL, NULL);
}
