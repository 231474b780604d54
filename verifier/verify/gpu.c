/* Repeating the trials on a GPU, here or through a bundle, and timing both versions there. */
#include "verifier/gpu/local.h"
#include "verifier/verify/timing.h"
#include <inttypes.h>

enum { MARGIN_BYTES = 64 << 10, MAX_GUESSED_BYTES = 256 << 20 };

#define CAP_VARIABLE "CCL_GPU_MAX_LAUNCHES"

struct batch {
    GArray *cases;
    GPtrArray *names;
    struct ccl_trial *timed;
};

/* With no emulated run to go by, allow for a cube of the largest size. */
static int64_t guessed_bytes(const struct ccl_trial *trial, const struct ccl_trial_buffer *buffer)
{
    const struct ccl_manifest *manifest = trial->manifests[CCL_OLD];
    double size = (double)MAX(trial->largest_size, 32),
           n_threads = (double)ccl_xyz_volume(manifest->grid) * (double)ccl_xyz_volume(manifest->block);

    return (int64_t)MIN(MAX(size * size * MIN(size, 16), 16 * n_threads) *
                            (double)MAX(buffer->element->size_bytes, 4),
                        MAX_GUESSED_BYTES);
}

/* The corners of a grid reach the ends of a buffer, unless indices come from data. */
static void set_extents(struct ccl_trial *trial)
{
    bool is_guessed = ccl_trial_build(trial, CCL_OLD, CCL_BUILD_EXACT)->entry->unsupported != NULL,
         has_indices = false;

    for (unsigned i = 0; i < trial->buffers->len; i++)
        has_indices |= g_array_index(trial->buffers, struct ccl_trial_buffer, i).holds_indices;
    for (unsigned i = 0; i < trial->buffers->len * CCL_N_SIDES; i++) {
        const struct ccl_trial_buffer *buffer =
            &g_array_index(trial->buffers, struct ccl_trial_buffer, i / CCL_N_SIDES);
        struct ccl_manifest_buffer *allocation = &trial->manifests[i % CCL_N_SIDES]->buffers[i / CCL_N_SIDES];
        int64_t margin_bytes =
            trial->is_sampled ? MARGIN_BYTES + buffer->end_bytes / (has_indices ? 1 : 16) : 0;

        allocation->begin_bytes = buffer->begin_bytes;
        allocation->end_bytes = is_guessed ? guessed_bytes(trial, buffer) : buffer->end_bytes + margin_bytes;
    }
}

static struct ccl_gpu_kernel gpu_kernel(const struct ccl_trial *trial, int side, enum ccl_build_kind kind)
{
    const struct ccl_source *source = trial->sites[side]->kernel->function->span.source;

    return (struct ccl_gpu_kernel){ccl_trial_build(trial, side, kind)->module->ptx, trial->manifests[side],
                                   source->text, source->path};
}

static void add_case(struct batch *batch, struct ccl_trial *trial, bool is_timed)
{
    enum ccl_build_kind kind = is_timed ? CCL_BUILD_OWN : CCL_BUILD_EXACT;
    g_autofree char *name = g_strdup_printf(
        "%s with %s", trial->sites[CCL_OLD]->kernel->function->display_name, trial->description->str);
    struct ccl_gpu_case gpu_case = {g_utf8_make_valid(name, -1), gpu_kernel(trial, CCL_OLD, kind),
                                    gpu_kernel(trial, CCL_NEW, kind), !is_timed, is_timed};

    set_extents(trial);
    g_ptr_array_add(batch->names, (gpointer)gpu_case.name);
    g_array_append_val(batch->cases, gpu_case);
}

/* The user may cap the launches that a GPU repeats after the emulator. They are then drawn evenly. */
static void add_comparisons(struct batch *batch, const struct ccl_check *check, unsigned max_launches)
{
    g_autoptr(GPtrArray) trials = g_ptr_array_new();

    for (unsigned i = 0; i < check->passed->len; i++) {
        struct ccl_trial *trial = check->passed->pdata[i];

        if (!trial->recipe.has_special_values && !ccl_recipe_is_unusual(&trial->recipe) &&
            trial->n_new_launches == 1)
            g_ptr_array_add(trials, trial);
    }
    unsigned n_cases = check->unsupported ? trials->len : MIN(trials->len, max_launches);

    for (unsigned i = 0; i < n_cases; i++)
        add_case(batch, trials->pdata[i * trials->len / n_cases], false);
}

/* A GPU compares bits, which neither a reordered sum nor the payload of a NaN keeps. */
static void add_cases(struct batch *batch, struct ccl_check *check, unsigned max_launches)
{
    bool is_exact = !check->options->allows_rounding;

    for (unsigned i = 0; i < check->passed->len; i++)
        is_exact &= !((const struct ccl_trial *)check->passed->pdata[i])->is_rounded &&
                    !((const struct ccl_trial *)check->passed->pdata[i])->has_real_atomics;
    if (is_exact || check->unsupported)
        add_comparisons(batch, check, max_launches);
    if (!is_exact && !check->unsupported)
        ccl_verdict_note(check->verdict,
                         "a GPU can only time it, as its results depend on the order of operations");
    batch->timed = ccl_timing_trial_new(check);
    if (batch->timed)
        add_case(batch, batch->timed, true);
    if (batch->timed && (check->options->bundle || check->options->gpu_results))
        ccl_verdict_note(check->verdict, "the timed launch spans %" PRId64 " bytes, with %s",
                         ccl_trial_count_bytes(batch->timed), batch->timed->description->str);
}

/* Where nothing was emulated, a size may be one that the original cannot take. */
static void take_result(struct ccl_check *check, const struct ccl_gpu_case *gpu_case,
                        const struct ccl_gpu_result *result)
{
    struct ccl_verdict *verdict = check->verdict;
    bool is_fault = result->status == CCL_GPU_GUARD_OVERWRITTEN || result->status == CCL_GPU_DRIVER_ERROR ||
                    result->status == CCL_GPU_TIMEOUT;

    if (result->status == CCL_GPU_SAME) {
        verdict->is_on_gpu = true;
    } else if (result->status == CCL_GPU_TIMED) {
        verdict->old_ms = result->old_ms;
        verdict->new_ms = result->new_ms;
        ccl_verdict_note(verdict, "timed: %s", gpu_case->name);
    } else if (result->status == CCL_GPU_DIFFERS && result->version != CCL_GPU_OLD) {
        ccl_verdict_set(verdict, CCL_DIFFERS, "on the GPU, %s differs at byte %" PRId64 " for %s",
                        result->buffer, result->offset_bytes, gpu_case->name);
    } else if (is_fault && result->version == CCL_GPU_NEW) {
        ccl_verdict_set(verdict, CCL_FAULTS, "the new version fails on the GPU for %s: %s", gpu_case->name,
                        result->message);
    } else if (gpu_case->time || (is_fault && result->version == CCL_GPU_OLD && check->unsupported)) {
        ccl_verdict_note(verdict, "the GPU gave no result for %s: %s", gpu_case->name, result->message);
    } else {
        ccl_verdict_set(verdict, CCL_INCONCLUSIVE, "the GPU gave no result for %s: %s (%s)", gpu_case->name,
                        result->message, ccl_gpu_status_name(result->status));
    }
    verdict->is_on_gpu |= !ccl_check_is_open(check);
}

static bool take_results(struct ccl_check *check, const GArray *cases, const struct ccl_gpu_results *results,
                         GError **error)
{
    if (check->options->may_lack_results &&
        !ccl_gpu_results_find(results, &g_array_index(cases, struct ccl_gpu_case, 0), NULL))
        return true;
    for (unsigned i = 0; i < cases->len && ccl_check_is_open(check); i++) {
        const struct ccl_gpu_case *gpu_case = &g_array_index(cases, struct ccl_gpu_case, i);
        const struct ccl_gpu_result *result = ccl_gpu_results_find(results, gpu_case, error);

        if (!result)
            return false;
        take_result(check, gpu_case, result);
    }
    ccl_verdict_note(check->verdict, "the GPU was %s (sm_%u)", results->device, results->target);
    return true;
}

static bool run_here(struct ccl_check *check, const GArray *cases, GError **error)
{
    struct ccl_gpu_options options = {.nvcc = check->kernel->version->setup->toolkit->nvcc};
    struct ccl_gpu_results *results =
        ccl_gpu_cases_run((const struct ccl_gpu_case *)cases->data, cases->len, &options, error);
    bool is_done = results && take_results(check, cases, results, error);

    g_clear_pointer(&results, ccl_gpu_results_free);
    return is_done;
}

static bool read_cap(guint64 *max_launches, GError **error)
{
    const char *text = g_getenv(CAP_VARIABLE);

    if (!text || g_ascii_string_to_unsigned(text, 10, 1, UINT_MAX, max_launches, NULL))
        return true;
    g_set_error(error, CCL_VERIFY_ERROR, 0, CAP_VARIABLE " must be a whole number of at least 1");
    return false;
}

bool ccl_check_on_gpu(struct ccl_check *check, bool has_local_gpu, GError **error)
{
    const struct ccl_verify_options *options = check->options;
    guint64 max_launches = UINT_MAX;

    if (!ccl_check_is_open(check) || !check->passed->len ||
        !(has_local_gpu || options->bundle || options->gpu_results))
        return true;
    if (!read_cap(&max_launches, error))
        return false;
    g_autoptr(GArray) cases = g_array_new(FALSE, FALSE, sizeof(struct ccl_gpu_case));
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    struct batch batch = {cases, names, NULL};
    bool is_done = true;

    add_cases(&batch, check, (unsigned)max_launches);
    for (unsigned i = 0; options->bundle && is_done && i < cases->len; i++)
        is_done = ccl_gpu_bundle_add(options->bundle, &g_array_index(cases, struct ccl_gpu_case, i), error);
    if (is_done && cases->len && (options->gpu_results || has_local_gpu))
        is_done = options->gpu_results ? take_results(check, cases, options->gpu_results, error)
                                       : run_here(check, cases, error);
    ccl_trial_free(batch.timed);
    return is_done;
}
