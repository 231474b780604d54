/* partition-warps without a compiler: what it refuses, and what holds of its text. */
#include "tests/support/linter.h"
#include "tests/transforms/labels.h"
#include "tests/transforms/partition/teams.h"

static bool is_refused(const planned *file, const struct ccl_function *kernel, const char *wanted)
{
    struct ccl_candidates candidates = planned_candidates(file, ccl_draft_key(file->draft, kernel));
    const char *reason = candidates.reasons->len ? candidates.reasons->pdata[0] : "no refusal";
    bool is_right = !candidates.list->len && strstr(reason, wanted);

    if (!is_right)
        print_error("`%s`: wanted \"%s\", got \"%s\"\n", kernel->name, wanted, reason);
    ccl_candidates_clear(&candidates);
    return is_right;
}

static void near_misses_are_refused(void **state G_GNUC_UNUSED)
{
    g_autofree char *source = read_text(PARTITION_FOLDER "/refusals.cu");
    g_autoptr(planned) file = planned_for_teams(source, 4);
    const GPtrArray *kernels = file->draft->program->kernels;
    int n_wrong = 0;

    for (unsigned i = 0; i < kernels->len; i++) {
        const struct ccl_function *kernel = kernels->pdata[i];
        g_autofree char *wanted = labelled(g_strrstr_len(source, kernel->span.begin, "// refused: "), ": ");

        n_wrong += !is_refused(file, kernel, wanted);
    }
    assert_true(kernels->len > 20);
    assert_int_equal(n_wrong, 0);
}

static void small_kernels_get_a_reason_only_if_named(void **state G_GNUC_UNUSED)
{
    g_autofree char *source = read_text(PARTITION_FOLDER "/forms.cu");
    g_autoptr(planned) file = planned_for_teams(source, 0);

    for (unsigned i = 0; i < file->draft->program->kernels->len; i++) {
        const struct ccl_function *kernel = file->draft->program->kernels->pdata[i];

        if (g_str_equal(kernel->name, "roomy"))
            continue;
        assert_true(is_refused(file, kernel, "no refusal"));
        file->job.kernels = LIST(kernel->name);
        assert_true(is_refused(file, kernel, "too small to spill"));
        file->job.kernels = NULL;
    }
}

#define REVERSAL(launches)                                                                                   \
    "template <int N>\nstatic __global__ void reverse(const float *__restrict__ in, float *__restrict__ "    \
    "out)\n"                                                                                                 \
    "{\n    float x[N];\n"                                                                                   \
    "    for (int k = 0; k < N; k++)\n        x[k] = expf(in[k * 64 + threadIdx.x]);\n"                      \
    "    for (int k = 0; k < N; k++)\n        out[threadIdx.x * N + k] = expf(x[N - 1 - k]);\n}\n"           \
    "void run(const float *in, float *out)\n{\n" launches "}\n"
#define LAUNCH(size) "    reverse<" #size "><<<1, 64>>>(in, out);\n"

static const struct limit {
    const char *name, *source, *flags;
    unsigned n_teams;
} limits[] = {
    {"no limit", REVERSAL(LAUNCH(64)), "-O3", 0},
    {"a limit from nvcc", REVERSAL(LAUNCH(64)), "-maxrregcount=64", 1},
    {"in two words", REVERSAL(LAUNCH(64)), "--maxrregcount 64", 1},
    {"for ptxas", REVERSAL(LAUNCH(64)), "-Xptxas -v,-maxrregcount=64", 1},
    {"a generous limit", REVERSAL(LAUNCH(64)), "-maxrregcount=200", 0},
    {"the largest instantiation counts", REVERSAL(LAUNCH(16) LAUNCH(256)), "-O3", 1},
};

static void check_limit(void **state)
{
    const struct limit *limit = *state;
    g_autoptr(planned) file = planned_for_teams(limit->source, 0);
    g_auto(GStrv) words = g_strsplit(limit->flags, " ", -1);

    assert_true(ccl_flags_add(file->flags, words, ".", NULL));
    assert_int_equal(count_teams(planned_rewrite(file)), limit->n_teams);
}

static void a_team_is_not_told_to_swap_its_axes(void **state G_GNUC_UNUSED)
{
    g_autoptr(planned) file = planned_for_teams(REVERSAL(LAUNCH(64)), 4);

    assert_int_equal(count_teams(planned_rewrite(file)), 1);
    g_autoptr(GPtrArray) findings =
        ccl_draft_findings(file->draft, &file->job,
                           ccl_draft_key(file->draft, file->draft->program->kernels->pdata[0]), CCL_WARNING);

    assert_int_equal(findings->len, 1);
    assert_matches(((const struct ccl_finding *)findings->pdata[0])->help, "the lanes of a team*");
}

static void sums_are_cleared_by_the_warp_that_adds(void **state G_GNUC_UNUSED)
{
    g_autoptr(planned) file = planned_for_teams(
        "static __global__ void centre(const float *__restrict__ in, float *__restrict__ out)\n{\n"
        "    float low = 0, high = 0;\n"
        "    for (int k = 0; k < 16; k++) {\n        low += fminf(in[k], 0);\n        high += fmaxf(in[k], "
        "0);\n    }\n"
        "    for (int k = 0; k < 16; k++)\n        out[k * 64 + threadIdx.x] = expf(in[k] / (high - "
        "low));\n}\n"
        "void run(const float *in, float *out) { centre<<<1, 64>>>(in, out); }\n",
        4);
    const char *text = planned_rewrite(file);

    assert_int_equal(count_teams(text), 1);
    assert_null(strstr(text, "Team::arrive"));
}

static void assert_barriers_are_sound(const planned *file)
{
    const GPtrArray *findings = file->draft->report->findings;

    for (unsigned i = 0; i < findings->len; i++)
        assert_string_not_equal(((const struct ccl_finding *)findings->pdata[i])->rule->name,
                                "barrier-misuse");
}

/* Without its main, which needs the toolkit's headers. */
static char *read_kernels(const char *name)
{
    g_autofree char *path = g_build_filename(CCL_SOURCE_DIR, name, NULL);
    char *text = read_text(path), *end = strstr(text, "int main()");

    if (end)
        *end = '\0';
    return text;
}

static const struct sample {
    const char *name;
    int n_partitions;
    unsigned n_teams;
    const char *pattern;
} samples[] = {
    {"corpus/registers/kinetics.cu", 0, 1, "*__launch_bounds__(*THREADS, 128 ? 4 / *// H + O2 <=> O + OH*"},
    {"corpus/registers/viscosity.cu", 0, 1,
     "*for (int k = role; k < N_SPECIES; k += Team::stride())*share_by_k[N_SPECIES]*"},
    {"corpus/registers/spectral-element.cu", 7, 1,
     "*WarpTeam<7, 32, 128>*PerLane<double[NODES][NODES]> u_by_lane*"},
    {"tests/transforms/partition/forms.cu", 3, 8,
     "*static_assert(FUEL == 0, *void exported(*void "
     "exported_partitioned(*exported_partitioned<<<exported_team::grid<64>(*"},
};

/* Rewriting goes on until nothing changes, so this also shows that a team is not split again. */
static void check_sample(void **state)
{
    const struct sample *sample = *state;
    g_autofree char *source = read_kernels(sample->name);
    g_autoptr(planned) file = planned_for_teams(source, sample->n_partitions);
    const char *text = planned_rewrite(file);

    assert_int_equal(count_teams(text), sample->n_teams);
    assert_matches(text, sample->pattern);
    assert_barriers_are_sound(file);
}

static void line_ends_tabs_and_macros_are_respected(void **state G_GNUC_UNUSED)
{
    g_autofree char *plain = read_kernels("corpus/registers/viscosity.cu");
    g_autoptr(GString) source = g_string_new(plain);

    g_string_prepend(source, "\xef\xbb\xbf#define role 1\n#define sync 2\n#define ROLES 3\n");
    g_string_replace(source, "Each species",
                     "Each esp\xe8"
                     "ce",
                     0);
    g_string_replace(source, "    ", "\t", 0);
    g_string_replace(source, "\n", "\r\n", 0);
    g_autoptr(planned) file = planned_for_teams(source->str, 0);
    const char *text = planned_rewrite(file);

    assert_non_null(strstr(text, "\r\n\tTeam::sync2();\r\n"));
    assert_non_null(strstr(text, "\t// Each esp\xe8"
                                 "ce by itself.\r\n"));
    assert_false(g_regex_match_simple("[^\r]\n|\r\r|    ", text, G_REGEX_RAW, 0));
}

static void random_kernels_parse_and_keep_their_barriers_sound(void **state G_GNUC_UNUSED)
{
    g_autofree char *source = random_kernels(7, 4);
    g_autoptr(planned) file = planned_for_teams(source, 4);

    file->job.permissions.allows_rounding = true;
    assert_true(count_teams(planned_rewrite(file)) >= 2);
    assert_barriers_are_sound(file);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, near_misses_are_refused);
    add_function(tests, small_kernels_get_a_reason_only_if_named);
    add_function(tests, sums_are_cleared_by_the_warp_that_adds);
    add_table(tests, limits, check_limit);
    add_function(tests, a_team_is_not_told_to_swap_its_axes);
    add_table(tests, samples, check_sample);
    add_function(tests, line_ends_tabs_and_macros_are_respected);
    add_function(tests, random_kernels_parse_and_keep_their_barriers_sound);
    return run_in_scratch_folders(tests);
}
