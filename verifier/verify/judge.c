/* Running the new version beside a sound run of the old, and what the two runs prove. */
#include "verifier/verify/check.h"
#include "verifier/verify/compare.h"

enum { SLACK_FACTOR = 40, SLACK_STEPS = 20000000, MAX_REORDERED_BLOCKS = 1 << 16 };

struct hearing {
    struct ccl_check *check;
    struct ccl_trial *trial;
    enum ccl_build_kind kind;
    const struct ccl_emu_run *runs[CCL_N_SIDES];
    const char *launch; /* in words */
};

/* A run shows only the part of a table, or of a histogram, that its data happens to pick. */
static GPtrArray *find_swept_tables(const struct hearing *hearing)
{
    const struct ccl_trial *trial = hearing->trial;
    GPtrArray *names = g_ptr_array_new();

    for (unsigned i = 0; i < trial->buffers->len && !hearing->check->options->forbids_gaps; i++) {
        const struct ccl_trial_buffer *buffer = &g_array_index(trial->buffers, struct ccl_trial_buffer, i);
        const char *name = trial->manifests[CCL_OLD]->buffers[i].name;

        if (!buffer->is_table || !buffer->is_swept)
            continue;
        g_ptr_array_add(names, (gpointer)name);
        ccl_verdict_note(hearing->check->verdict,
                         "the original indexes `%s` by data, so its size is unknown and overruns of it were "
                         "not looked for",
                         name);
    }
    g_ptr_array_add(names, NULL);
    return names;
}

static struct ccl_emu_run *run_new(const struct hearing *hearing, const struct ccl_emu_run *limits,
                                   GError **error)
{
    const struct ccl_trial *trial = hearing->trial;
    uint64_t n_old_steps = ccl_emu_run_profile(hearing->runs[CCL_OLD])->n_warp_instructions;
    struct ccl_emu_options options = {.max_steps = SLACK_FACTOR * n_old_steps + SLACK_STEPS};
    g_autoptr(GPtrArray) tables = find_swept_tables(hearing);
    struct ccl_emu_bounds bounds = {limits, !hearing->check->options->forbids_gaps,
                                    (const char *const *)tables->pdata};

    return ccl_emu_run_new(ccl_trial_build(trial, CCL_NEW, hearing->kind)->module->parsed,
                           trial->manifests[CCL_NEW], &options, trial->is_sampled ? NULL : &bounds, error);
}

static bool wrote_anything(const struct ccl_emu_run *run)
{
    const GArray *counters = ccl_emu_run_profile(run)->counters;

    for (unsigned i = 0; i < counters->len; i++)
        if (g_array_index(counters, struct ccl_emu_counter, i).op != CCL_EMU_LOAD &&
            g_array_index(counters, struct ccl_emu_counter, i).space == CCL_EMU_GLOBAL)
            return true;
    return false;
}

/* nvcc drops the loads whose values go nowhere, and may do so in one version only. What the original's source
 * touches is in bounds, so a version that seems to stray gets a second run, held to that. */
static struct ccl_emu_run *run_within_bounds(const struct hearing *hearing, GError **error)
{
    struct ccl_emu_run *run = run_new(hearing, hearing->runs[CCL_OLD], error);
    const struct ccl_emu_fault *fault = run ? ccl_emu_results_first_error(ccl_emu_run_results(run)) : NULL;
    struct ccl_emu_run *literal = fault && fault->kind == CCL_EMU_OUT_OF_BOUNDS
                                      ? ccl_trial_run_literally(hearing->trial, hearing->runs[CCL_OLD])
                                      : NULL;

    if (literal) {
        ccl_emu_run_free(run);
        run = run_new(hearing, literal, error);
    }
    ccl_emu_run_free(literal);
    return run;
}

static bool is_unfit(const struct hearing *hearing)
{
    const struct ccl_emu_profile *profile = ccl_emu_run_profile(hearing->runs[CCL_NEW]);
    const struct ccl_emu_fault *fault =
        ccl_emu_results_first_error(ccl_emu_run_results(hearing->runs[CCL_NEW]));
    struct ccl_verdict *verdict = hearing->check->verdict;

    if (fault)
        ccl_verdict_set_fault(verdict, CCL_FAULTS, fault, hearing->launch);
    else if (profile->status != CCL_EMU_FINISHED)
        ccl_verdict_set(verdict, profile->status == CCL_EMU_UNSUPPORTED ? CCL_UNSUPPORTED : CCL_INCONCLUSIVE,
                        "the new version did not finish with %s: %s", hearing->launch, profile->reason);
    return fault || profile->status != CCL_EMU_FINISHED;
}

/* Run the original again with its blocks in reverse and its warps shuffled. */
static bool depends_on_order(const struct hearing *hearing)
{
    struct ccl_manifest reversed = *hearing->trial->manifests[CCL_OLD];
    const struct ccl_xyz *listed = reversed.sampled_blocks, grid = reversed.grid;
    size_t n_blocks = listed ? reversed.n_sampled_blocks : ccl_xyz_volume(grid);

    if (!ccl_run_has_atomics(hearing->runs[CCL_OLD], NULL) || n_blocks > MAX_REORDERED_BLOCKS)
        return false;
    g_autofree struct ccl_xyz *blocks = g_new(struct ccl_xyz, n_blocks);

    for (size_t i = 0; i < n_blocks; i++)
        blocks[n_blocks - 1 - i] =
            listed ? listed[i] : (struct ccl_xyz){i % grid.x, i / grid.x % grid.y, i / grid.x / grid.y};
    reversed.sampled_blocks = blocks;
    reversed.n_sampled_blocks = n_blocks;
    struct ccl_emu_run *run =
        ccl_emu_run_new(ccl_trial_build(hearing->trial, CCL_OLD, hearing->kind)->module->parsed, &reversed,
                        &(struct ccl_emu_options){.warp_order = 1}, NULL, NULL);
    g_autofree char *difference =
        ccl_runs_compare(hearing->runs[CCL_OLD], run, CCL_EMU_WRITTEN_BY_EITHER, true).difference;

    ccl_emu_run_free(run);
    return difference != NULL;
}

static void report_difference(const struct hearing *hearing, const char *difference)
{
    if (depends_on_order(hearing))
        ccl_verdict_set(
            hearing->check->verdict, CCL_INCONCLUSIVE,
            "the original's results depend on the order of its atomics, so they cannot be compared; "
            "with %s, %s",
            hearing->launch, difference);
    else
        ccl_verdict_set(hearing->check->verdict, CCL_DIFFERS, "with %s, %s", hearing->launch, difference);
}

/* Sampled blocks vouch for a grid only if both versions' reach the same ends of every buffer. Blocks that add
 * to one element must also be the same ones. */
static bool are_samples_alike(const struct hearing *hearing)
{
    const struct ccl_manifest *old = hearing->trial->manifests[CCL_OLD],
                              *new = hearing->trial->manifests[CCL_NEW];
    bool has_same_shape = memcmp(&old->grid, &new->grid, sizeof old->grid) == 0 &&
                          memcmp(&old->block, &new->block, sizeof old->block) == 0;

    for (size_t i = 0; i < old->n_buffers; i++) {
        struct ccl_emu_usage a = ccl_emu_run_usage(hearing->runs[CCL_OLD], old->buffers[i].name);
        struct ccl_emu_usage b = ccl_emu_run_usage(hearing->runs[CCL_NEW], old->buffers[i].name);

        if (a.written.begin_bytes != b.written.begin_bytes || a.written.end_bytes != b.written.end_bytes ||
            (has_same_shape && a.written.n_bytes != b.written.n_bytes) ||
            (b.touched.n_bytes &&
             (b.touched.begin_bytes < a.touched.begin_bytes || b.touched.end_bytes > a.touched.end_bytes)))
            return false;
    }
    return true;
}

static void add_cost(struct ccl_verify_cost *cost, const struct ccl_emu_run *run)
{
    const GArray *counters = ccl_emu_run_profile(run)->counters;

    for (unsigned i = 0; i < counters->len; i++) {
        cost->n_sectors += g_array_index(counters, struct ccl_emu_counter, i).n_sectors;
        cost->n_wavefronts += g_array_index(counters, struct ccl_emu_counter, i).n_wavefronts;
    }
}

void ccl_trial_note_extents(struct ccl_trial *trial, const struct ccl_emu_run *run)
{
    for (size_t i = 0; i < trial->buffers->len; i++) {
        struct ccl_trial_buffer *buffer = &g_array_index(trial->buffers, struct ccl_trial_buffer, i);
        struct ccl_emu_extent touched =
            ccl_emu_run_usage(run, trial->manifests[CCL_OLD]->buffers[i].name).touched;

        buffer->begin_bytes = MIN(buffer->begin_bytes, touched.begin_bytes);
        buffer->end_bytes = MAX(buffer->end_bytes, touched.end_bytes);
    }
}

static void note_benign_race(const struct hearing *hearing)
{
    const GArray *faults = ccl_emu_run_results(hearing->runs[CCL_NEW])->faults;

    if (faults->len && !ccl_emu_run_results(hearing->runs[CCL_OLD])->faults->len)
        ccl_verdict_note(hearing->check->verdict,
                         "threads of the new version race to store one value on line %u",
                         g_array_index(faults, struct ccl_emu_fault, 0).location.line);
}

static void record(const struct hearing *hearing)
{
    struct ccl_trial *trial = hearing->trial;
    struct ccl_check *check = hearing->check;

    for (int side = 0; side < CCL_N_SIDES; side++) {
        ccl_coverage_add(check->coverage, side, trial->sites[side]->kernel, hearing->runs[side]);
        add_cost(&trial->costs[side], hearing->runs[side]);
    }
    for (int side = 0; side < CCL_N_SIDES; side++)
        ccl_trial_note_extents(trial, hearing->runs[side]);
    note_benign_race(hearing);
}

static bool has_real_atomics(const struct hearing *hearing)
{
    const struct ccl_manifest *manifest = hearing->trial->manifests[CCL_OLD];

    for (size_t i = 0; i < manifest->n_buffers; i++)
        if (manifest->buffers[i].seed.fields[0].kind < CCL_SEED_INTEGER &&
            ccl_run_has_atomics(hearing->runs[CCL_OLD], manifest->buffers[i].name))
            return true;
    return false;
}

static enum ccl_result compare(const struct hearing *hearing)
{
    struct ccl_trial *trial = hearing->trial;
    bool allows_rounding = hearing->check->options->allows_rounding;
    struct ccl_agreement agreement = ccl_runs_compare(
        hearing->runs[CCL_OLD], hearing->runs[CCL_NEW],
        trial->is_sampled ? CCL_EMU_WRITTEN_BY_BOTH : CCL_EMU_WRITTEN_BY_EITHER, allows_rounding);
    g_autofree char *difference = agreement.difference;

    if (trial->is_sampled &&
        (difference ? ccl_run_has_atomics(hearing->runs[CCL_OLD], NULL) : !are_samples_alike(hearing)))
        return CCL_RESULT_DOUBTFUL;
    if (difference) {
        report_difference(hearing, difference);
        return CCL_RESULT_DECIDED;
    }
    trial->is_rounded = agreement.is_rounded;
    trial->has_real_atomics = has_real_atomics(hearing);
    record(hearing);
    return agreement.n_bytes_compared ? CCL_RESULT_PASSED : CCL_RESULT_SKIPPED;
}

/* The exact builds agree, so only fused products can make these differ. */
static enum ccl_result compare_own_builds(const struct hearing *hearing)
{
    struct ccl_verdict *verdict = hearing->check->verdict;
    const struct ccl_trial *trial = hearing->trial;
    g_autofree char *difference =
        ccl_runs_compare(hearing->runs[CCL_OLD], hearing->runs[CCL_NEW],
                         trial->is_sampled ? CCL_EMU_WRITTEN_BY_BOTH : CCL_EMU_WRITTEN_BY_EITHER,
                         hearing->check->options->allows_rounding)
            .difference;

    if (difference && !verdict->differs_with_own_flags)
        ccl_verdict_note(verdict, "without -fmad=false, other products are fused: with %s, %s",
                         trial->description->str, difference);
    verdict->differs_with_own_flags |= difference != NULL;
    return CCL_RESULT_PASSED;
}

static enum ccl_result judge_launch_count(const struct hearing *hearing)
{
    struct ccl_verdict *verdict = hearing->check->verdict;

    if (hearing->trial->n_new_launches > 1)
        ccl_verdict_set(verdict, CCL_INCONCLUSIVE,
                        "with %s, the new host code makes several launches in place of one", hearing->launch);
    else if (wrote_anything(hearing->runs[CCL_OLD]))
        ccl_verdict_set(verdict, CCL_DIFFERS, "with %s, the new host code does not launch it",
                        hearing->launch);
    return ccl_check_is_open(hearing->check) ? CCL_RESULT_SKIPPED : CCL_RESULT_DECIDED;
}

enum ccl_result ccl_check_judge(struct ccl_check *check, struct ccl_trial *trial,
                                const struct ccl_emu_run *old_run, enum ccl_build_kind kind)
{
    g_autofree char *launch =
        g_strconcat(trial->description->str, kind == CCL_BUILD_OWN ? ", fused multiply-adds" : "", NULL);
    struct hearing hearing = {check, trial, kind, {old_run}, launch};
    g_autoptr(GError) error = NULL;

    if (trial->n_new_launches != 1)
        return judge_launch_count(&hearing);
    struct ccl_emu_run *new_run = run_within_bounds(&hearing, &error);
    enum ccl_result result = CCL_RESULT_DECIDED;

    hearing.runs[CCL_NEW] = new_run;
    if (!new_run)
        ccl_verdict_set(check->verdict, CCL_INCONCLUSIVE, "the new version cannot be launched: %s",
                        error->message);
    else if (check->is_probing && !ccl_coverage_would_grow(check->coverage, new_run))
        result = CCL_RESULT_SKIPPED;
    else if (!is_unfit(&hearing))
        result = kind == CCL_BUILD_OWN ? compare_own_builds(&hearing) : compare(&hearing);
    ccl_emu_run_free(new_run);
    return result;
}
