/* A specialized kernel that loses any one barrier, wait or edge guard has to fail verification.
 * By default every third mutant is tried, and with CCL_TEST_ALL=1 each one. */
#include "tests/support/linter.h"
#include "tests/transforms/planned.h"

#define ROWS "running-sum", "--transform warp-specialize"
#define TILES "matmul", "--transform warp-specialize"
#define PIPELINE "matvec", "--transform stage-shared --buffering ring"

static const struct mutant {
    const char *name, *kernel, *options, *target;
    const char *lost, *left; /* the first occurrence of the one becomes the other */
} mutants[] = {
    {"wait for a full buffer", ROWS, "sm_80", "barrier_at<FULL, BUFFERS, COMPUTE + TEAM, true>(buffer());",
     ""},
    {"arrival at a full buffer", ROWS, "sm_80", "barrier_at<FULL, BUFFERS, COMPUTE + TEAM, false>(buffer());",
     ""},
    {"wait for an empty buffer", ROWS, "sm_80", "barrier_at<EMPTY, BUFFERS, COMPUTE + TEAM, true>(buffer());",
     ";"},
    {"arrival at an empty buffer", ROWS, "sm_80",
     "barrier_at<EMPTY, BUFFERS, COMPUTE + TEAM, false>(buffer());", ""},
    {"wait for the copies", ROWS, "sm_80", "cp.async.wait_all;", ""},
    {"meeting after the rows are posted", ROWS, "sm_75", "Roles::sync_everyone();\n        has_begun",
     "has_begun"},
    {"meeting before the rows are read", ROWS, "sm_75", "Roles::sync_everyone();\n        const int",
     "const int"},
    {"wait for the stores", ROWS, "sm_75", "Roles::sync_everyone();\n        has_finished",
     ";\n        has_finished"},
    {"signal after the stores", ROWS, "sm_75", "Roles::sync_everyone();\n    }\n\nprivate",
     ";\n    }\n\nprivate"},
    {"barrier between store and refill", ROWS, "sm_90", "Roles::sync_team();", ";"},
    {"wait for bulk copies", ROWS, "sm_90", "is_done = 0", "is_done = 1"},
    {"guard of a load", ROWS, "sm_80", "copy_async(staged, place, is_there)", "copy_async(staged, place)"},
    {"guard of a store", ROWS, "sm_80", "else if (is_there)", "else"},
    {"guard of a bulk copy", ROWS, "sm_90", " && shared.lengths[row] > 0", ""},
    {"short last tile", "matvec", "--transform warp-specialize", "sm_80", " && k < count", ""},
    {"part of a thread that returns", ROWS, "sm_80", "return feed.finish();", "return;"},
    {"tile: acquire", TILES, "sm_80", "roles.acquire();", "roles.tile++;"},
    {"tile: release", TILES, "sm_80", "roles.release();", ""},
    {"tile: publish", TILES, "sm_80", "roles.publish();", ""},
    {"tile: guard", TILES, "sm_80", ", row < n && k0 + tx < cols)", ")"},
    {"pipeline: wait for the copies", PIPELINE, "sm_80", "cp.async.wait_group 1;", ""},
    {"pipeline: meeting before a line", PIPELINE, "sm_80", "#endif\n        __syncwarp();", "#endif"},
    {"pipeline: meeting after a line", PIPELINE, "sm_75", "release() { __syncwarp(); }", "release() {}"},
    {"pipeline: guard", PIPELINE, "sm_80", ", column < columns)", ")"},
};

static void is_caught(void **state)
{
    const struct mutant *mutant = *state;
    g_autofree char *path = g_strdup_printf(CCL_SOURCE_DIR "/corpus/transfers/%s.cu", mutant->kernel);
    g_autofree char *source = read_text(path);

    *strstr(source, "template <typename T>\nstatic T *filled") = '\0'; /* the program is not needed */
    g_autoptr(planned) file = planned_new(source);

    planned_set_options(file, mutant->options);
    g_autoptr(GString) text = g_string_new(planned_rewrite(file));

    assert_int_equal(g_string_replace(text, mutant->lost, mutant->left, 1), 1);
    write_text("old.cu", source);
    write_text("new.cu", text->str);
    g_autoptr(outcome) run =
        LINT("verify", "--verify", "emulator", "--arch", mutant->target, "old.cu", "new.cu");

    assert_status(run, 1);
}

int main(void)
{
    GArray *tests = tests_new();

    for (size_t i = 0; i < G_N_ELEMENTS(mutants); i += g_getenv("CCL_TEST_ALL") ? 1 : 3)
        add_test(tests, mutants[i].name, is_caught, &mutants[i]);
    return run_in_scratch_folders(tests);
}
