/* The parent's part of --fix and --diff. Each worker sees a header in its own way, and it is edited only if
 * all that see one of its kernels came to the same text. */
#include "cli/fix.h"
#include "cli/output.h"

GString *ccl_edit_part(const json_t *edit, const char *key)
{
    size_t n_bytes;
    g_autofree guchar *bytes = g_base64_decode(ccl_json_string(edit, key), &n_bytes);

    return g_string_new_len((const char *)bytes, (gssize)n_bytes);
}

static bool is_included(json_t *results, const char *file)
{
    const char *path;
    json_t *result;

    json_object_foreach(results, path, result)
    {
        const json_t *includes = json_object_get(result, "includes");

        for (size_t i = 0; i < json_array_size(includes); i++)
            if (g_str_equal(json_string_value(json_array_get(includes, i)), file))
                return true;
    }
    return false;
}

/* Whether the result launches, or instantiates, a kernel that "fixes" change in that file. */
static bool uses_fixed_kernel(const json_t *result, const char *file, const json_t *fixes)
{
    json_t *kernel, *fix;
    size_t k, f;

    json_array_foreach(json_object_get(result, "kernels"), k, kernel) json_array_foreach(fixes, f, fix)
    {
        bool is_used =
            json_is_true(json_object_get(kernel, "launched")) ||
            (!g_str_equal(ccl_json_string(kernel, "name"), ccl_json_string(kernel, "instantiation")) &&
             !json_is_true(json_object_get(kernel, "plausible_arguments")));

        if (is_used && g_str_equal(ccl_json_string(kernel, "file"), file) &&
            g_str_equal(ccl_json_string(fix, "file"), file) &&
            g_str_equal(ccl_json_string(fix, "status"), "proposed") &&
            g_str_equal(ccl_json_string(fix, "kernel"), ccl_json_string(kernel, "name")))
            return true;
    }
    return false;
}

/* A file that uses a fixed kernel and did not come to the same edit, or NULL. */
static const char *dissenter(json_t *results, const json_t *author, const char *file)
{
    const json_t *edit = json_object_get(json_object_get(author, "edits"), file);
    const char *path;
    json_t *result;

    json_object_foreach(
        results, path,
        result) if (uses_fixed_kernel(result, file, json_object_get(author, "fixes")) &&
                    !is_included(results, path) &&
                    !json_equal(edit, json_object_get(json_object_get(result, "edits"), file))) return path;
    return NULL;
}

static bool has_fix(const json_t *fixes, const json_t *fix)
{
    json_t *other;
    size_t i;

    json_array_foreach(
        fixes, i,
        other) if (json_equal(json_object_get(other, "file"), json_object_get(fix, "file")) &&
                   json_equal(json_object_get(other, "kernel"), json_object_get(fix, "kernel")) &&
                   json_equal(json_object_get(other, "reason"), json_object_get(fix, "reason"))) return true;
    return false;
}

static void set_status(json_t *fixes, const char *file, const char *status, const char *reason)
{
    json_t *fix;
    size_t i;

    json_array_foreach(fixes, i, fix)
    {
        if (!g_str_equal(ccl_json_string(fix, "file"), file) ||
            !g_str_equal(ccl_json_string(fix, "status"), "proposed"))
            continue;
        json_object_set_new(fix, "status", json_string(status));
        json_object_set_new(fix, "reason", ccl_json_text(reason));
        if (reason)
            json_object_del(fix, "diff");
    }
}

static void carry_out(const struct ccl_options *options, json_t *result, const char *file,
                      struct ccl_fix_outcome *outcome)
{
    const json_t *edit = json_object_get(json_object_get(result, "edits"), file);
    g_autoptr(GString) path = ccl_edit_part(edit, "path"), before = ccl_edit_part(edit, "before"),
                       after = ccl_edit_part(edit, "after");
    g_autoptr(GError) error = NULL;
    g_autoptr(GString) diff =
        options->wants_diff ? ccl_patch_describe(path->str, before, after, &error) : NULL;

    if (diff) {
        g_string_append(outcome->diff, diff->str);
    } else if (!error && ccl_patch_apply(path->str, before, after, &error)) {
        set_status(json_object_get(result, "fixes"), file, "applied", NULL);
        outcome->has_written = true;
    } else {
        g_autofree char *reason = g_strdup_printf("the file was left as it is: %s", error->message);

        set_status(json_object_get(result, "fixes"), file, "refused", reason);
        ccl_fail("%s: %s", file, reason);
        outcome->has_failed = true;
    }
}

static void settle_edits(const struct ccl_options *options, json_t *results, json_t *result,
                         struct ccl_fix_outcome *outcome)
{
    const char *file;
    json_t *edit;

    json_object_foreach(json_object_get(result, "edits"), file, edit)
    {
        const json_t *earlier = json_object_get(outcome->edits, file);
        const char *rival = earlier ? NULL : dissenter(results, result, file);
        g_autofree char *reason =
            rival ? g_strdup_printf("%s uses this file's kernels in a way that the rewrite was not verified "
                                    "for; --kernel fixes one at a time",
                                    rival)
                  : NULL;

        if (earlier) /* the same fixes are listed already, or can follow in the next run */
            set_status(json_object_get(result, "fixes"), file,
                       json_equal(earlier, edit) ? "repeated" : "refused",
                       "the file was edited for another that includes it; run again");
        else if (rival)
            set_status(json_object_get(result, "fixes"), file, "refused", reason);
        else
            carry_out(options, result, file, outcome);
        if (!earlier && !rival)
            json_object_set(outcome->edits, file, edit);
    }
}

static bool is_made(const json_t *fix)
{
    return !ccl_json_string(fix, "reason");
}

struct ccl_fix_outcome ccl_fixes_settle(const struct ccl_options *options, json_t *results)
{
    struct ccl_fix_outcome outcome = {json_array(), json_object(), g_string_new(""), false, false};
    json_t *result, *fix;
    const char *path;
    size_t i;

    json_object_foreach(results, path, result)
    {
        if (is_included(results, path))
            continue;
        if (ccl_json_string(result, "fix_error"))
            outcome.has_failed = ccl_fail("%s: %s", path, ccl_json_string(result, "fix_error"));
        settle_edits(options, results, result, &outcome);
        json_array_foreach(json_object_get(result, "fixes"), i,
                           fix) if (is_made(fix) ||
                                    (!g_str_equal(ccl_json_string(fix, "status"), "repeated") &&
                                     !has_fix(outcome.fixes, fix))) json_array_append(outcome.fixes, fix);
    }
    return outcome;
}

char *ccl_fix_describe_gain(const json_t *fix)
{
    GString *text = g_string_new("");
    const char *unit = ccl_json_number(fix, "sectors_after") < ccl_json_number(fix, "sectors_before")
                           ? "sectors"
                           : "wavefronts";
    g_autofree char *before = g_strconcat(unit, "_before", NULL), *after = g_strconcat(unit, "_after", NULL);
    double ratio = ccl_json_number(fix, before) / MAX(ccl_json_number(fix, after), 1);

    g_string_append_printf(text, "%s, verified on the %s", ccl_json_string(fix, "transform"),
                           g_str_equal(ccl_json_string(fix, "verified_on"), "gpu") ? "GPU" : "emulator");
    if (ratio >= 1.05)
        g_string_append_printf(text, "; %.1f times fewer %s (emulated)", ratio, unit);
    if (ccl_json_int(fix, "resident_warps_before") != ccl_json_int(fix, "resident_warps_after"))
        g_string_append_printf(
            text, "; resident warps %d -> %d (limit: %s)", ccl_json_int(fix, "resident_warps_before"),
            ccl_json_int(fix, "resident_warps_after"), ccl_json_string(fix, "limiter_after"));
    if (ccl_json_int(fix, "spill_bytes_before") != ccl_json_int(fix, "spill_bytes_after"))
        g_string_append_printf(text, "; spills %d -> %d bytes", ccl_json_int(fix, "spill_bytes_before"),
                               ccl_json_int(fix, "spill_bytes_after"));
    if (ccl_json_number(fix, "speedup"))
        g_string_append_printf(text, "; timed at %.2f times the speed", ccl_json_number(fix, "speedup"));
    else
        g_string_append(text, "; not timed");
    return g_string_free(text, FALSE);
}

void ccl_fixes_print(const json_t *fixes, FILE *stream)
{
    json_t *fix, *note;
    size_t f, n;

    json_array_foreach(fixes, f, fix)
    {
        const char *verb = !is_made(fix)                                            ? "left"
                           : g_str_equal(ccl_json_string(fix, "status"), "applied") ? "fixed"
                                                                                    : "would fix";
        g_autofree char *gain = is_made(fix) ? ccl_fix_describe_gain(fix) : NULL;

        ccl_print(stream, CCL_PLAIN, "%s:%d: %s `%s`: %s", ccl_json_string(fix, "file"),
                  ccl_json_int(fix, "line"), verb, ccl_json_string(fix, "kernel"),
                  gain ? gain : ccl_json_string(fix, "reason"));
        fputc('\n', stream);
        json_array_foreach(json_object_get(fix, "notes"), n, note)
        {
            ccl_print(stream, CCL_PLAIN, "    %s", json_string_value(note));
            fputc('\n', stream);
        }
    }
}
