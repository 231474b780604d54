/* A baseline on disk: JSON with one sorted entry to a line, so that it merges like source code. */
#include "cli/baseline_entries.h"
#include "cli/paths.h"
#include "cli/selection.h"

enum { VERSION = 1 };

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static bool add_entry(struct ccl_baseline *baseline, json_t *record)
{
    const char *text, *kernel, *severity;
    int count;

    if (json_unpack(record, "{ss ss ss ss ss si}", "file", &text, "rule", &text, "expression", &text,
                    "kernel", &kernel, "severity", &severity, "count", &count) != 0 ||
        count < 1 || !g_strv_contains(ccl_severity_names, severity))
        return false;
    struct ccl_baseline_entry *entry =
        ccl_baseline_entry(baseline, ccl_baseline_key(record, kernel, baseline->folder));

    entry->count = MAX(entry->count, count);
    entry->severity = MAX(entry->severity, ccl_finding_severity(record));
    return true;
}

/* What is wrong with the text, or NULL. */
static char *parse(struct ccl_baseline *baseline, const char *text, size_t n_bytes)
{
    size_t start = g_str_has_prefix(text, BYTE_ORDER_MARK) ? strlen(BYTE_ORDER_MARK) : 0;
    json_error_t fault;
    json_auto_t *root = json_loadb(text + start, n_bytes - start, 0, &fault);
    json_t *entries = json_object_get(root, "entries");

    if (!root)
        return memchr(text, 0, n_bytes)
                   ? g_strdup("it is not a baseline: it is binary or UTF-16, where a baseline is UTF-8")
               : strstr(text, "\n<<<<<<< ")
                   ? g_strdup("it holds an unresolved merge conflict")
                   : g_strdup_printf("it is not a baseline: on line %d, %s", fault.line, fault.text);
    if (ccl_json_int(root, "version") > VERSION)
        return g_strdup_printf("it has format version %d, and this release reads only version %d",
                               ccl_json_int(root, "version"), VERSION);
    if (ccl_json_int(root, "version") != VERSION || !json_is_array(entries))
        return g_strdup("it is not a baseline: it lacks `version` or `entries`");
    for (size_t i = 0; i < json_array_size(entries); i++)
        if (!add_entry(baseline, json_array_get(entries, i)))
            return g_strdup_printf("entry %zu needs a file, kernel, rule, expression, severity and count",
                                   i + 1);
    return NULL;
}

struct ccl_baseline *ccl_baseline_read(const char *path, bool is_to_be_written, GError **error)
{
    bool exists = g_file_test(path, G_FILE_TEST_EXISTS);
    g_autofree char *text = NULL;
    size_t n_bytes = 0;

    if (exists && !g_file_get_contents(path, &text, &n_bytes, error))
        return NULL;
    struct ccl_baseline *baseline = ccl_baseline_new(path, is_to_be_written);
    g_autofree char *problem = is_to_be_written && !n_bytes ? NULL
                               : exists ? parse(baseline, text, n_bytes)
                                        : g_strdup("there is no such baseline; --write-baseline makes one");

    if (problem) {
        g_set_error(error, CCL_USAGE_ERROR, 0, "%s: %s%s", path, problem,
                    is_to_be_written ? "; it is left as it is" : "");
        g_clear_pointer(&baseline, ccl_baseline_free);
    } else {
        ccl_baseline_find_homeless(baseline);
    }
    return baseline;
}

static int compare_lines(gconstpointer a, gconstpointer b)
{
    return strcmp(*(char *const *)a, *(char *const *)b);
}

int ccl_baseline_write(const struct ccl_baseline *baseline, const struct ccl_inputs *inputs, GError **error)
{
    g_autoptr(GPtrArray) lines = g_ptr_array_new_with_free_func(free);
    g_autoptr(GString) text = g_string_new("");
    g_autofree char *target = realpath(baseline->shown, NULL);
    bool is_spanned = ccl_baseline_is_spanned(baseline, inputs);

    for (unsigned i = 0; i < baseline->entries->len; i++) {
        const struct ccl_baseline_entry *entry = baseline->entries->pdata[i];
        bool has_shrunk = entry->n_found < entry->count || entry->severity_found < entry->severity;
        bool is_kept =
            has_shrunk && !entry->new_path && !ccl_baseline_is_judged(baseline, entry, inputs, is_spanned);
        int count = MAX(entry->n_found, is_kept ? entry->count : 0);
        json_auto_t *record =
            ccl_baseline_record(entry, ccl_path_relative(baseline->folder, entry->path),
                                MAX(entry->severity_found, is_kept ? entry->severity : CCL_NOTE), count);

        if (count)
            g_ptr_array_add(lines, json_dumps(record, 0));
    }
    g_ptr_array_sort(lines, compare_lines);
    g_string_printf(text, "{\n  \"version\": %d,\n  \"entries\": [", VERSION);
    for (unsigned i = 0; i < lines->len; i++)
        g_string_append_printf(text, "%s\n    %s", i ? "," : "", (const char *)lines->pdata[i]);
    g_string_append(text, "\n  ]\n}\n");
    return g_file_set_contents(target ? target : baseline->shown, text->str, (gssize)text->len, error)
               ? (int)lines->len
               : -1;
}
