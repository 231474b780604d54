/* Finding one file's fixes, inside a worker. */
#include <math.h>
#include <unistd.h>
#include "cli/fix.h"
#include "cli/selection.h"
#include "transforms/search.h"
#include "verifier/gpu/local.h"

static void show_progress(const char *kernel, const char *transform)
{
    fprintf(stderr, "\r\033[Kverifying %s of %.50s", transform, kernel);
}

static json_t *encoded(const GString *text)
{
    return ccl_json_take_text(g_base64_encode((const guchar *)text->str, text->len));
}

static json_t *count_if(bool is_known, uint64_t count)
{
    return is_known ? json_integer((json_int_t)count) : json_null();
}

static void add_resources(json_t *record, const char *when, const struct ccl_verify_resources *resources,
                          uint64_t n_cycles)
{
    json_auto_t *figures =
        json_pack("{si si si ss? so}", "registers", resources->n_registers, "spill_bytes",
                  resources->spilled_bytes, "resident_warps", resources->n_resident_warps, "limiter",
                  resources->limiter, "modelled_cycles", count_if(n_cycles, n_cycles));
    const char *name;
    json_t *figure;

    json_object_foreach(figures, name, figure)
    {
        g_autofree char *key = g_strjoin("_", name, when, NULL);

        json_object_set(record, key, figure);
    }
}

static json_t *record_fix(const struct ccl_lint_task *task, const struct ccl_fix *fix)
{
    bool is_made = fix->status == CCL_FIX_MADE;
    g_autofree char *file = ccl_inputs_show(task->inputs, fix->path);
    g_autoptr(GString) diff =
        is_made && (task->options->wants_diff || task->options->format == CCL_FORMAT_HTML)
            ? ccl_patch_describe(file, fix->before, fix->after, NULL)
            : NULL;
    json_t *notes = json_array();

    for (unsigned i = 0; i < fix->notes->len; i++)
        json_array_append_new(notes, ccl_json_text(fix->notes->pdata[i]));
    json_t *record =
        json_pack("{so so si so ss so ss? so so so so so so}", "kernel", ccl_json_text(fix->kernel), "file",
                  ccl_json_text(file), "line",
                  task->options->wants_diff || !fix->line_after ? fix->line : fix->line_after, "transform",
                  ccl_json_text(fix->transform), "status",
                  is_made                         ? "proposed"
                  : fix->status == CCL_FIX_FAILED ? "failed"
                                                  : "refused",
                  "reason", ccl_json_text(fix->reason), "verified_on",
                  !is_made         ? NULL
                  : fix->is_on_gpu ? "gpu"
                                   : "emulator",
                  "sectors_before", count_if(is_made, fix->cost_before.n_sectors), "sectors_after",
                  count_if(is_made, fix->cost_after.n_sectors), "wavefronts_before",
                  count_if(is_made, fix->cost_before.n_wavefronts), "wavefronts_after",
                  count_if(is_made, fix->cost_after.n_wavefronts), "speedup",
                  fix->speedup ? json_real(round(fix->speedup * 100) / 100) : json_null(), "notes", notes);

    if (is_made) {
        add_resources(record, "before", &fix->old_resources, fix->cycles_before);
        add_resources(record, "after", &fix->new_resources, fix->cycles_after);
    }
    if (diff)
        json_object_set_new(record, "diff", ccl_json_text(diff->str));
    return record;
}

static void add_fixes(const struct ccl_lint_task *task, const GPtrArray *fixes, json_t *result)
{
    json_t *records = json_array(), *edits = json_object();

    for (unsigned i = 0; i < fixes->len; i++) {
        const struct ccl_fix *fix = fixes->pdata[i];
        json_t *record = record_fix(task, fix);
        const char *file = ccl_json_string(record, "file");

        if (task->options->wants_diff && json_object_get(edits, file))
            ccl_fix_count_original_lines(record, json_object_get(edits, file));
        json_array_append_new(records, record);
        if (fix->status != CCL_FIX_MADE)
            continue;
        if (!json_object_get(edits, file))
            json_object_set_new(edits, file,
                                json_pack("{so so}", "path",
                                          encoded(&(GString){(char *)fix->path, strlen(fix->path), 0}),
                                          "before", encoded(fix->before)));
        json_object_set_new(json_object_get(edits, file), "after", encoded(fix->after));
    }
    json_object_set_new(result, "fixes", records);
    json_object_set_new(result, "edits", edits);
}

static bool can_time(const struct ccl_options *options)
{
    return options->bundle || options->gpu_results ||
           (options->backend != CCL_BACKEND_EMULATOR && ccl_gpu_is_present(NULL));
}

static GPtrArray *find_fixes(const struct ccl_lint_task *task, const GString *text, json_t *result,
                             GError **error)
{
    const struct ccl_options *options = task->options;
    struct ccl_gpu_results *results =
        options->gpu_results ? ccl_gpu_results_read(options->gpu_results, error) : NULL;
    g_auto(GStrv) sources = ccl_databases_sources(task->databases, task->file->path);
    g_auto(GStrv) accepted = ccl_findings_accepted_kernels(result);
    bool has_findings = json_array_size(json_object_get(result, "findings")) ||
                        json_array_size(json_object_get(result, "hidden"));
    struct ccl_fix_job job = {
        .input = ccl_lint_input(task, text),
        .hints = &options->hints,
        .kernels = (const char *const *)options->kernels,
        .transforms = (const char *const *)options->transforms,
        .hidden_rules = options->hidden_rules,
        .severities = options->severities,
        .accepted_kernels = (const char *const *)accepted,
        .permissions = {options->allows_unsafe_fixes, options->assumes_no_alias, (const char *const *)sources,
                        task->flags->macros, options->tuning, options->transforms != NULL, can_time(options),
                        0},
        .verification = {.backend = options->backend, .bundle = options->bundle, .gpu_results = results},
        .show_progress = task->show_progress     ? task->show_progress
                         : isatty(STDERR_FILENO) ? show_progress
                                                 : NULL,
    };

    job.permissions.arch = job.input.arch;
    GPtrArray *fixes = (results || !options->gpu_results) && (has_findings || ccl_fix_job_takes_all(&job))
                           ? ccl_fixes_find(&job, error)
                           : NULL;

    if (job.show_progress == show_progress)
        fputs("\r\033[K", stderr);
    g_clear_pointer(&results, ccl_gpu_results_free);
    return fixes;
}

json_t *ccl_fix_file(void *data)
{
    const struct ccl_lint_task *task = data;
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) text = ccl_file_read(task->file, &error);
    json_t *result =
        text ? ccl_lint_text(task, text) : json_pack("{so}", "error", ccl_json_text(error->message));
    g_autoptr(GPtrArray) fixes =
        task->options->severity < CCL_ERROR && json_array_size(json_object_get(result, "kernels"))
            ? find_fixes(task, text, result, &error)
            : NULL;

    if (fixes)
        add_fixes(task, fixes, result);
    else if (text && error)
        json_object_set_new(result, "fix_error", ccl_json_text(error->message));
    return result;
}
