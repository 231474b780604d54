#include "cli/sight.h"
#include "cli/occurrences.h"

struct ccl_sight {
    GHashTable *complete;  /* the paths of files and headers that were read, and whether always in full */
    GHashTable *headers;   /* the paths that are no program of their own */
    GHashTable *decided;   /* "LINE PATH" of accesses */
    GHashTable *undecided; /* "LINE:COLUMN PATH" */
    GHashTable *indexes;   /* path -> struct ccl_occurrences */
    bool may_lack_includers;
};

static GHashTable *new_set(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
}

struct ccl_sight *ccl_sight_new(void)
{
    struct ccl_sight sight = {.complete = new_set(),
                              .headers = new_set(),
                              .decided = new_set(),
                              .undecided = new_set(),
                              .indexes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free,
                                                               (GDestroyNotify)ccl_occurrences_free)};

    return g_memdup2(&sight, sizeof sight);
}

void ccl_sight_free(struct ccl_sight *sight)
{
    g_hash_table_unref(sight->complete);
    g_hash_table_unref(sight->headers);
    g_hash_table_unref(sight->decided);
    g_hash_table_unref(sight->undecided);
    g_hash_table_unref(sight->indexes);
    g_free(sight);
}

static void note_file(struct ccl_sight *sight, const char *path, bool is_header, bool is_complete)
{
    if (!is_complete || !g_hash_table_contains(sight->complete, path))
        g_hash_table_insert(sight->complete, g_strdup(path), GINT_TO_POINTER(is_complete));
    if (is_header)
        g_hash_table_add(sight->headers, g_strdup(path));
}

static void note_accesses(struct ccl_sight *sight, const json_t *kernel)
{
    json_t *access;
    size_t i;

    json_array_foreach(json_object_get(kernel, "accesses"), i, access)
    {
        g_autofree char *path = g_canonicalize_filename(ccl_json_string(access, "file"), NULL);
        int line = ccl_json_int(access, "line");

        if (json_is_null(json_object_get(access, "requests")))
            g_hash_table_add(sight->undecided,
                             g_strdup_printf("%d:%d %s", line, ccl_json_int(access, "column"), path));
        else
            g_hash_table_add(sight->decided, g_strdup_printf("%d %s", line, path));
    }
}

void ccl_sight_note(struct ccl_sight *sight, const struct ccl_lint_task *task, const json_t *result)
{
    bool is_complete = json_is_true(json_object_get(result, "is_complete"));
    json_t *item;
    size_t i;

    sight->may_lack_includers |= ccl_result_may_lack_headers(result);
    note_file(sight, task->file->path, task->file->is_header, is_complete);
    json_array_foreach(json_object_get(result, "includes"), i, item)
    {
        g_autofree char *path = g_canonicalize_filename(json_string_value(item), NULL);

        note_file(sight, path, true, is_complete);
    }
    json_array_foreach(json_object_get(result, "kernels"), i, item) note_accesses(sight, item);
}

static bool is_complete(const struct ccl_sight *sight, const char *path)
{
    return g_hash_table_lookup(sight->complete, path) &&
           !(sight->may_lack_includers && g_hash_table_contains(sight->headers, path));
}

static bool was_decided(const struct ccl_sight *sight, const char *path, struct ccl_position at)
{
    g_autofree char *line = g_strdup_printf("%u %s", at.line, path),
                    *place = g_strdup_printf("%u:%u %s", at.line, at.column, path);

    return g_hash_table_contains(sight->decided, line) && !g_hash_table_contains(sight->undecided, place);
}

static bool needs_decided_access(const struct ccl_rule *rule)
{
    return rule->check_access && !g_str_equal(rule->name, "indirect-access") &&
           !g_str_equal(rule->name, "unanalyzed-access");
}

bool ccl_sight_has_gap(struct ccl_sight *sight, const char *path, const char *function,
                       const char *expression, const struct ccl_rule *rule)
{
    if (!g_hash_table_contains(sight->indexes, path))
        g_hash_table_insert(sight->indexes, g_strdup(path), ccl_occurrences_read(path));
    const struct ccl_occurrences *index = g_hash_table_lookup(sight->indexes, path);
    g_autoptr(GArray) places = ccl_occurrences_find(index, function, expression);

    for (unsigned i = 0; i < places->len; i++) {
        struct ccl_position at = g_array_index(places, struct ccl_position, i);
        bool was_seen =
            is_complete(sight, path) && (!needs_decided_access(rule) || was_decided(sight, path, at));

        if (!was_seen && !ccl_occurrences_are_silenced(index, rule->name, at.line))
            return true;
    }
    return false;
}
