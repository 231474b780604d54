/* Matching findings with a baseline's entries. */
#include "cli/baseline_entries.h"
#include "cli/selection.h"

static guint hash_key(gconstpointer data)
{
    const struct ccl_baseline_entry *key = data;

    return ((g_direct_hash(key->path) * 31 + g_direct_hash(key->rule)) * 31 + g_direct_hash(key->kernel)) *
               31 +
           g_direct_hash(key->expression);
}

static gboolean are_same_key(gconstpointer left, gconstpointer right)
{
    const struct ccl_baseline_entry *a = left, *b = right;

    return a->path == b->path && a->rule == b->rule && a->kernel == b->kernel &&
           a->expression == b->expression;
}

struct ccl_baseline *ccl_baseline_new(const char *path, bool is_to_be_written)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    struct ccl_baseline baseline = {
        .shown = g_strdup(path),
        .folder = g_path_get_dirname(whole),
        .is_to_be_written = is_to_be_written,
        .entries = g_ptr_array_new_with_free_func(g_free),
        .by_key = g_hash_table_new(hash_key, are_same_key),
        .homeless = g_hash_table_new_full(hash_key, are_same_key, g_free, (GDestroyNotify)g_ptr_array_unref),
        .hidden_rules = g_hash_table_new(g_str_hash, g_str_equal),
        .unseen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        .sight = ccl_sight_new(),
    };

    return g_memdup2(&baseline, sizeof baseline);
}

void ccl_baseline_free(struct ccl_baseline *baseline)
{
    if (!baseline)
        return;
    g_free(baseline->shown);
    g_free(baseline->folder);
    g_hash_table_unref(baseline->by_key);
    g_hash_table_unref(baseline->homeless);
    g_hash_table_unref(baseline->hidden_rules);
    g_hash_table_unref(baseline->unseen);
    ccl_sight_free(baseline->sight);
    g_ptr_array_unref(baseline->entries);
    g_free(baseline);
}

struct ccl_baseline_entry ccl_baseline_key(const json_t *record, const char *kernel, const char *folder)
{
    g_autofree char *path = g_canonicalize_filename(ccl_json_string(record, "file"), folder);

    return (struct ccl_baseline_entry){.path = g_intern_string(path),
                                       .rule = g_intern_string(ccl_json_string(record, "rule")),
                                       .kernel = g_intern_string(kernel ? kernel : ""),
                                       .expression = g_intern_string(ccl_json_string(record, "expression"))};
}

static struct ccl_baseline_entry key_of(const json_t *finding)
{
    return ccl_baseline_key(finding, ccl_json_string(finding, "function"), NULL);
}

struct ccl_baseline_entry *ccl_baseline_entry(struct ccl_baseline *baseline, struct ccl_baseline_entry key)
{
    struct ccl_baseline_entry *entry = g_hash_table_lookup(baseline->by_key, &key);

    if (!entry) {
        g_ptr_array_add(baseline->entries, entry = g_memdup2(&key, sizeof key));
        g_hash_table_add(baseline->by_key, entry);
    }
    return entry;
}

void ccl_baseline_find_homeless(struct ccl_baseline *baseline)
{
    for (unsigned i = 0; i < baseline->entries->len; i++) {
        struct ccl_baseline_entry key = *(struct ccl_baseline_entry *)baseline->entries->pdata[i];

        if (g_file_test(key.path, G_FILE_TEST_EXISTS))
            continue;
        key.path = NULL;
        if (!g_hash_table_contains(baseline->homeless, &key))
            g_hash_table_insert(baseline->homeless, g_memdup2(&key, sizeof key), g_ptr_array_new());
        g_ptr_array_add(g_hash_table_lookup(baseline->homeless, &key), baseline->entries->pdata[i]);
    }
}

static int count_up(GHashTable *tally, struct ccl_baseline_entry *entry)
{
    int count = GPOINTER_TO_INT(g_hash_table_lookup(tally, entry)) + 1;

    g_hash_table_insert(tally, entry, GINT_TO_POINTER(count));
    return count;
}

/* A note that has grown into a warning is new. */
static bool has_room(const struct ccl_baseline_entry *entry, const json_t *finding, GHashTable *tally)
{
    return entry && GPOINTER_TO_INT(g_hash_table_lookup(tally, entry)) < entry->count &&
           ccl_finding_own_severity(finding) <= entry->severity;
}

/* An entry like "key" whose file is gone, and which no other file has taken over. */
static struct ccl_baseline_entry *match_moved(const struct ccl_baseline *baseline,
                                              struct ccl_baseline_entry key, const json_t *finding,
                                              GHashTable *tally)
{
    const char *path = g_steal_pointer(&key.path);
    const GPtrArray *moved = g_hash_table_lookup(baseline->homeless, &key);

    for (unsigned i = 0; moved && i < moved->len; i++) {
        struct ccl_baseline_entry *entry = moved->pdata[i];

        if ((!entry->new_path || entry->new_path == path) && has_room(entry, finding, tally))
            return entry;
    }
    return NULL;
}

static struct ccl_baseline_entry *match(const struct ccl_baseline *baseline, const json_t *finding,
                                        GHashTable *tally)
{
    struct ccl_baseline_entry key = key_of(finding), *entry = g_hash_table_lookup(baseline->by_key, &key);

    if (!entry || !entry->count)
        return match_moved(baseline, key, finding, tally);
    return has_room(entry, finding, tally) ? entry : NULL;
}

bool ccl_baseline_covers(const struct ccl_baseline *baseline, const json_t *finding, GHashTable *tally)
{
    struct ccl_baseline_entry *entry = match(baseline, finding, tally);

    return entry && count_up(tally, entry);
}

static void note_found(struct ccl_baseline_entry *entry, const json_t *finding, GHashTable *tally)
{
    int count = count_up(tally, entry);

    entry->n_found = MAX(entry->n_found, count);
    entry->severity_found = MAX(entry->severity_found, ccl_finding_own_severity(finding));
}

/* Return the entry that accepts the finding, or NULL. */
static struct ccl_baseline_entry *claim(struct ccl_baseline *baseline, const json_t *finding,
                                        GHashTable *tally)
{
    struct ccl_baseline_entry *entry = match(baseline, finding, tally);
    const char *path = key_of(finding).path;

    if (entry && entry->path != path)
        entry->new_path = path;
    return entry;
}

static void take_in(struct ccl_baseline *baseline, const json_t *findings, GHashTable *tally)
{
    json_t *finding;
    size_t i;

    json_array_foreach(findings, i, finding)
    {
        claim(baseline, finding, tally);
        note_found(ccl_baseline_entry(baseline, key_of(finding)), finding, tally);
    }
}

/* Each worker has matched its file alone, so two may have counted on one moved entry. */
static void confirm(struct ccl_baseline *baseline, const struct ccl_options *options, json_t *result,
                    GHashTable *tally)
{
    json_t *accepted = json_object_get(result, "baselined");

    for (size_t i = 0; i < json_array_size(accepted);) {
        json_t *finding = json_array_get(accepted, i);
        struct ccl_baseline_entry *entry = claim(baseline, finding, tally);
        const char *list = ccl_finding_severity(finding) < options->severity ? "hidden" : "findings";

        if (entry) {
            note_found(entry, finding, tally);
            i++;
        } else {
            json_array_append(json_object_get(result, list), finding);
            json_array_remove(accepted, i);
        }
    }
}

static void note_limits(struct ccl_baseline *baseline, const struct ccl_lint_task *task, const json_t *result)
{
    json_t *skipped;
    size_t i;

    for (const char *const *rule = ccl_rule_names(); *rule; rule++)
        if (g_hash_table_contains(task->options->hidden_rules, *rule))
            g_hash_table_add(baseline->hidden_rules, (gpointer)*rule);
    baseline->least_shown = MAX(baseline->least_shown, task->options->severity);
    baseline->is_narrowed |= task->options->kernels != NULL;
    if (json_object_get(result, "error"))
        g_hash_table_add(baseline->unseen, g_strdup(task->file->path));
    json_array_foreach(json_object_get(result, "skipped"), i, skipped)
    {
        g_autofree char *path = g_canonicalize_filename(ccl_json_string(skipped, "file"), NULL);

        g_hash_table_add(baseline->unseen, g_strjoin(" ", path, ccl_json_string(skipped, "name"), NULL));
    }
}

void ccl_baseline_note(struct ccl_baseline *baseline, const struct ccl_lint_task *task, json_t *result)
{
    g_autoptr(GHashTable) tally = g_hash_table_new(NULL, NULL);

    note_limits(baseline, task, result);
    ccl_sight_note(baseline->sight, task, result);
    if (baseline->is_to_be_written) {
        take_in(baseline, json_object_get(result, "findings"), tally);
        take_in(baseline, json_object_get(result, "hidden"), tally);
    } else {
        confirm(baseline, task->options, result, tally);
    }
}

bool ccl_baseline_is_spanned(const struct ccl_baseline *baseline, const struct ccl_inputs *inputs)
{
    g_autofree char *own_path = g_canonicalize_filename(baseline->shown, NULL);
    bool has_users = ccl_inputs_hold(inputs, own_path);

    for (unsigned i = 0; i < inputs->files->len; i++) {
        const struct ccl_file *file = inputs->files->pdata[i];

        has_users |= !file->is_header && !file->error;
    }
    for (unsigned i = 0; i < baseline->entries->len; i++)
        if (!ccl_inputs_hold(inputs, ((const struct ccl_baseline_entry *)baseline->entries->pdata[i])->path))
            return false;
    return has_users;
}

/* A file that is gone may have moved, and a header's findings depend on the sources that include it. Either
 * may be out of a partial run's sight. */
static bool was_linted(const char *path, const struct ccl_inputs *inputs, bool is_spanned)
{
    const struct ccl_file *file = g_hash_table_lookup(inputs->by_path, path);

    return is_spanned || (file && !file->is_header);
}

bool ccl_baseline_is_judged(const struct ccl_baseline *baseline, const struct ccl_baseline_entry *entry,
                            const struct ccl_inputs *inputs, bool is_spanned)
{
    g_autofree char *kernel = g_strjoin(" ", entry->path, entry->kernel, NULL);
    const struct ccl_rule *rule = ccl_rule_find(entry->rule);

    return !baseline->is_narrowed && rule && !g_hash_table_contains(baseline->hidden_rules, entry->rule) &&
           !g_hash_table_contains(baseline->unseen, entry->path) &&
           !g_hash_table_contains(baseline->unseen, kernel) &&
           (entry->new_path || was_linted(entry->path, inputs, is_spanned)) &&
           !ccl_sight_has_gap(baseline->sight, entry->new_path ? entry->new_path : entry->path, entry->kernel,
                              entry->expression, rule);
}

json_t *ccl_baseline_record(const struct ccl_baseline_entry *entry, char *file, enum ccl_severity severity,
                            int count)
{
    return json_pack("{so ss ss ss ss si}", "file", ccl_json_take_text(file), "kernel", entry->kernel, "rule",
                     entry->rule, "expression", entry->expression, "severity", ccl_severity_name(severity),
                     "count", count);
}

void ccl_baseline_list_stale(const struct ccl_baseline *baseline, const struct ccl_inputs *inputs,
                             json_t *stale)
{
    bool is_spanned = ccl_baseline_is_spanned(baseline, inputs);

    for (unsigned i = 0; i < baseline->entries->len; i++) {
        const struct ccl_baseline_entry *entry = baseline->entries->pdata[i];

        if (entry->n_found < entry->count && entry->severity >= baseline->least_shown &&
            ccl_baseline_is_judged(baseline, entry, inputs, is_spanned))
            json_array_append_new(stale, ccl_baseline_record(entry, ccl_inputs_show(inputs, entry->path),
                                                             entry->severity, entry->count - entry->n_found));
    }
}
