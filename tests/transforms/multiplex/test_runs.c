/* Each form's output is compiled and run against the original. CCL_TEST_ALL=1 adds targets, mutants and many
 * more random kernels. */
#include "tests/support/linter.h"
#include "tests/transforms/multiplex/forms.h"
#include "tests/transforms/multiplex/random_phases.h"

static const struct program {
    const char *name, *kernel, *form, *target;
    bool is_slow;
    double least_gain;
} programs[] = {
    {"histogram, overlay", "histogram", "overlay", "sm_80", false, 1.5},
    {"fft, pipeline", "fft", "pipeline", "sm_80", true, 1.5},
    {"convolution, split", "convolution", "split", "sm_80", false, 1.5},
    {"fft, fuse", "fft", "fuse", "sm_80", true, 1.5},
    {"histogram, sm_75", "histogram", "overlay", "sm_75", true, 1.5},
    {"fft, sm_75", "fft", "pipeline", "sm_75", true, 1.5},
    {"convolution, sm_75", "convolution", "split", "sm_75", true, 1.5},
    {"histogram, sm_90", "histogram", "overlay", "sm_90", true, 1.5},
    {"fft, sm_90", "fft", "fuse", "sm_90", true, 1.25}, /* its registers allow no more */
    {"convolution, sm_90", "convolution", "split", "sm_90", true, 1.5},
};

static void raises_resident_warps(void **state)
{
    const struct program *program = *state;
    g_autofree char *path = g_strdup_printf(CCL_SOURCE_DIR "/corpus/multiplexing/%s.cu", program->kernel),
                    *source = read_text(path);

    write_text("program.cu", source);
    g_autoptr(outcome) run =
        LINT_JSON("--fix", "--verify", "emulator", "--arch", program->target, "--transform",
                  "multiplex-shared", "--multiplexing", program->form, "program.cu");
    int before = int_at(run->report, "fixes/0/resident_warps_before"),
        after = int_at(run->report, "fixes/0/resident_warps_after");

    assert_string_equal(string_at(run->report, "fixes/0/status"), "applied");
    print_message("%d warps become %d\n", before, after);
    assert_true(before > 0 && after >= program->least_gain * before);
    assert_int_equal(int_at(run->report, "summary/errors") + int_at(run->report, "summary/warnings"), 0);
    if (!g_getenv("CCL_TEST_ALL"))
        return;
    g_autoptr(outcome) traced = LINT_JSON("trace", "--arch", program->target, "program.cu");

    assert_status(traced, 0);
}

/* Rewrite each kernel by the first of the forms that takes it, starting from another form each time. */
static char *rewritten(const char *source, const struct form *first, unsigned n_forms, GPtrArray *names)
{
    g_autoptr(planned) file = form_planned(first, source);

    for (unsigned i = 0; i < file->draft->program->kernels->len; i++) {
        struct ccl_kernel_key key = ccl_draft_key(file->draft, file->draft->program->kernels->pdata[i]);
        struct ccl_draft *next = NULL;

        for (unsigned form = 0; !next && form < n_forms; form++) {
            file->job.permissions.tuning.multiplexing = first[(i + form) % n_forms].pinned;
            struct ccl_candidates candidates = planned_candidates(file, key);

            if (candidates.list->len)
                next =
                    ccl_draft_new(&file->job, g_array_index(candidates.list, struct ccl_candidate, 0).draft,
                                  NULL, NULL, NULL);
            ccl_candidates_clear(&candidates);
        }
        if (next) {
            g_ptr_array_add(names, g_strconcat("--kernel=", key.name, NULL));
            ccl_draft_free(file->draft);
            file->draft = next;
        }
    }
    return g_strdup(ccl_draft_source(file->draft).text);
}

/* A random kernel may have a branch that no run takes. */
static unsigned count_same(const outcome *run)
{
    const json_t *verdicts = json_at(run->report, "verdicts");
    unsigned n_same = 0;

    for (size_t i = 0; i < json_array_size(verdicts); i++) {
        const json_t *verdict = json_array_get(verdicts, i);

        if (g_str_equal(string_at(verdict, "verdict"), "same"))
            n_same++;
        else if (!g_str_equal(string_at(verdict, "verdict"), "not-reached") ||
                 !g_str_has_prefix(string_at(verdict, "kernel"), "random"))
            fail_msg("`%s`: %s", string_at(verdict, "kernel"), string_at(verdict, "reason"));
    }
    return n_same;
}

/* One compilation serves all the kernels. */
static void assert_verifies(const char *source, const struct form *first, unsigned n_forms, unsigned n_least)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    g_autofree char *text = rewritten(source, first, n_forms, names);

    assert_true(names->len >= n_least);
    write_text("old.cu", source);
    write_text("new.cu", text);
    g_ptr_array_insert(names, 0, g_strdup("verify"));
    for (const char *const *word = LIST("--verify=emulator", "--format=json", "old.cu", "new.cu"); *word;
         word++)
        g_ptr_array_add(names, g_strdup(*word));
    g_ptr_array_add(names, NULL);
    g_autoptr(outcome) run = run_linter((struct invocation){.arguments = (const char *const *)names->pdata});

    g_log("multiplex", G_LOG_LEVEL_DEBUG, "%s\n%s", text, run->out);
    assert_true(count_same(run) >= n_least);
}

static void spellings_verify(void **state)
{
    g_autofree char *source = form_kernels(*state);

    assert_verifies(source, *state, 1, 1);
}

static void random_kernels_verify(void **state G_GNUC_UNUSED)
{
    const char *seed = g_getenv("CCL_TEST_SEED");

    for (guint32 file = 0; file < (g_getenv("CCL_TEST_ALL") ? 10 : 1); file++) {
        g_autofree char *source =
            random_phases_file(100 * (seed ? (guint32)g_ascii_strtoull(seed, NULL, 10) : 1) + file, 24);

        assert_verifies(source, forms, N_FORMS, 12);
    }
}

#define SPLIT CCL_MULTIPLEX_SPLIT, "corpus/multiplexing/convolution.cu", "detect"
#define FUSE CCL_MULTIPLEX_FUSE, "corpus/multiplexing/fft.cu", "range_profiles"

static const struct mutant {
    const char *name;
    enum ccl_multiplexing form;
    const char *path, *kernel, *lost, *left;
} mutants[] = {
    {"no barrier between lives", CCL_MULTIPLEX_OVERLAY, "tests/transforms/multiplex/kernels/overlay.cu",
     "in_sequence", "__syncthreads(); // the overlay", "//"},
    {"no turns", SPLIT, "pair = {(blockIdx.x | 1) < n_blocks}", "pair = {false}"},
    {"a turn never ends", SPLIT, "pair.end_turn();", ""},
    {"one copy for both", SPLIT, "_copies[threadIdx.z]", "_copies[0]"},
    {"an odd grid's spare block runs", FUSE, "blockIdx.x >= n_blocks", "blockIdx.x > n_blocks"},
    {"the last block waits for a partner", FUSE, "(blockIdx.x | 1) < n_blocks", "true"},
};

static void is_caught(void **state)
{
    const struct mutant *mutant = *state;
    g_autofree char *path = g_build_filename(CCL_SOURCE_DIR, mutant->path, NULL), *source = read_text(path);
    g_autoptr(planned) file = form_planned(&(struct form){mutant->name, mutant->form}, source);
    g_autoptr(GString) text = g_string_new(planned_rewrite(file));

    assert_int_equal(g_string_replace(text, mutant->lost, mutant->left, 1), 1);
    write_text("old.cu", source);
    write_text("new.cu", text->str);
    g_autoptr(outcome) run =
        LINT("verify", "--verify", "emulator", "--kernel", mutant->kernel, "old.cu", "new.cu");

    assert_status(run, 1);
}

int main(void)
{
    GArray *tests = tests_new();
    bool runs_all = g_getenv("CCL_TEST_ALL");

    for (size_t i = 0; i < G_N_ELEMENTS(programs); i++)
        if (runs_all || !programs[i].is_slow)
            add_test(tests, programs[i].name, raises_resident_warps, &programs[i]);
    for (size_t i = 0; i < N_FORMS; i++)
        if (runs_all || forms[i].pinned == CCL_MULTIPLEX_PIPELINE)
            add_test(tests, forms[i].name, spellings_verify, &forms[i]);
    add_function(tests, random_kernels_verify);
    for (size_t i = 0; i < (runs_all ? G_N_ELEMENTS(mutants) : 1); i++)
        add_test(tests, mutants[i].name, is_caught, &mutants[i]);
    return run_in_scratch_folders(tests);
}
