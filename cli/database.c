#include "cli/database.h"
#include <jansson.h>
#include <stdint.h>
#include <sys/stat.h>
#include "cli/paths.h"

#define FILE_NAME "compile_commands.json"

struct database {
    json_t *entries;
    GHashTable *by_path; /* a CUDA file, or any folder above one, with no link to a folder -> its entry */
    GHashTable *real_folders; /* as the entries spell them -> without links */
    char *stamp;
    GError *error;
};

struct ccl_databases {
    GHashTable *cache;
    struct database *chosen;
};

static void free_database(gpointer data)
{
    struct database *database = data;

    json_decref(database->entries);
    g_hash_table_unref(database->by_path);
    g_hash_table_unref(database->real_folders);
    g_free(database->stamp);
    g_clear_error(&database->error);
    g_free(database);
}

static const char *field(const json_t *entry, const char *name)
{
    return json_string_value(json_object_get(entry, name));
}

/* Cut "path" to its folder; return false at the root. */
static bool go_up(char *path)
{
    char *slash = strrchr(path, '/');

    if (slash)
        *slash = '\0';
    return slash;
}

/* The build and the user may reach one folder by different links. */
static char *key_of(const struct database *database, const char *path)
{
    g_autofree char *folder = g_path_get_dirname(path), *name = g_path_get_basename(path);

    if (!g_hash_table_contains(database->real_folders, folder))
        g_hash_table_insert(database->real_folders, g_strdup(folder), ccl_path_real(folder));
    return g_build_filename(g_hash_table_lookup(database->real_folders, folder), name, NULL);
}

static bool index_entry(struct database *database, json_t *entry, const char *home)
{
    if (!field(entry, "file") || !field(entry, "directory") ||
        !(field(entry, "command") || json_is_array(json_object_get(entry, "arguments"))))
        return false;
    g_autofree char *folder = g_canonicalize_filename(field(entry, "directory"), home);
    g_autofree char *spelled = g_canonicalize_filename(field(entry, "file"), folder);
    g_autofree char *path = key_of(database, spelled);
    bool is_cuda = g_str_has_suffix(path, ".cu");

    json_object_set_new(entry, "directory", json_string_nocheck(folder));
    while (!g_hash_table_contains(database->by_path, path) &&
           g_hash_table_insert(database->by_path, g_strdup(path), entry) && is_cuda && go_up(path))
        continue;
    return true;
}

static void load(struct database *database, const char *path)
{
    g_autofree char *home = g_path_get_dirname(path);
    g_autofree char *text = NULL;
    json_error_t problem;
    size_t n_bytes, i;
    json_t *entry;

    if (!g_file_get_contents(path, &text, &n_bytes, &database->error))
        return;
    size_t n_skipped = g_str_has_prefix(text, "\xef\xbb\xbf") ? 3 : 0;

    database->entries = json_loadb(text + n_skipped, n_bytes - n_skipped, 0, &problem);
    if (!json_is_array(database->entries))
        g_set_error(&database->error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s:%d: not a compilation database: %s", path, database->entries ? 1 : problem.line,
                    database->entries ? "it is not a list" : problem.text);
    json_array_foreach(database->entries, i,
                       entry) if (!database->error && !index_entry(database, entry, home))
        g_set_error(&database->error, G_FILE_ERROR, G_FILE_ERROR_INVAL,
                    "%s: entry %zu lacks \"directory\", \"file\" or a command", path, i + 1);
}

static char *stamp_of(const char *path)
{
    struct stat status;

    return stat(path, &status) != 0
               ? g_strdup("")
               : g_strdup_printf("%ju %jd %jd.%ld", (uintmax_t)status.st_ino, (intmax_t)status.st_size,
                                 (intmax_t)status.st_ctim.tv_sec, status.st_ctim.tv_nsec);
}

static struct database *open_database(struct ccl_databases *databases, const char *path)
{
    struct database *database = g_hash_table_lookup(databases->cache, path);

    if (!database) {
        database = g_new0(struct database, 1);
        database->by_path = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
        database->real_folders = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
        database->stamp = stamp_of(path);
        load(database, path);
        g_hash_table_insert(databases->cache, g_strdup(path), database);
    }
    return database;
}

GHashTable *ccl_database_cache_new(void)
{
    return g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_database);
}

static gboolean has_changed(gpointer path, gpointer database, G_GNUC_UNUSED gpointer data)
{
    g_autofree char *stamp = stamp_of(path);

    return !g_str_equal(stamp, ((const struct database *)database)->stamp);
}

void ccl_database_cache_refresh(GHashTable *cache)
{
    g_hash_table_foreach_remove(cache, has_changed, NULL);
}

struct ccl_databases *ccl_databases_new(GHashTable *cache, const char *folder, GError **error)
{
    struct ccl_databases *databases = g_new0(struct ccl_databases, 1);
    g_autofree char *given =
        folder
            ? g_build_filename(folder, g_file_test(folder, G_FILE_TEST_IS_REGULAR) ? NULL : FILE_NAME, NULL)
            : NULL;
    g_autofree char *path = given ? g_canonicalize_filename(given, NULL) : NULL;

    databases->cache = cache;
    databases->chosen = path ? open_database(databases, path) : NULL;
    if (databases->chosen && databases->chosen->error) {
        g_propagate_error(error, g_error_copy(databases->chosen->error));
        g_clear_pointer(&databases, ccl_databases_free);
    }
    return databases;
}

void ccl_databases_free(struct ccl_databases *databases)
{
    g_free(databases);
}

static struct database *nearest_database(struct ccl_databases *databases, const char *path)
{
    for (g_autofree char *folder = g_strdup(path); go_up(folder);)
        for (int in_build = 0; in_build < 2; in_build++) {
            g_autofree char *candidate = g_strconcat(folder, in_build ? "/build/" : "/", FILE_NAME, NULL);

            if (g_file_test(candidate, G_FILE_TEST_IS_REGULAR))
                return open_database(databases, candidate);
        }
    return NULL;
}

static bool add_entry(const json_t *entry, struct ccl_flags *flags, GError **error)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    const json_t *arguments = json_object_get(entry, "arguments");

    for (size_t i = 0; i < json_array_size(arguments); i++)
        if (json_is_string(json_array_get(arguments, i)))
            g_strv_builder_add(builder, json_string_value(json_array_get(arguments, i)));
    g_auto(GStrv) words = json_is_array(arguments) ? g_strv_builder_end(builder) : NULL;

    return (words || g_shell_parse_argv(field(entry, "command"), NULL, &words, error)) &&
           ccl_flags_add(flags, words, field(entry, "directory"), error);
}

bool ccl_databases_add_flags(struct ccl_databases *databases, const char *path, struct ccl_flags *flags,
                             GError **error)
{
    const struct database *database =
        databases->chosen ? databases->chosen : nearest_database(databases, path);
    g_autofree char *near = database ? key_of(database, path) : NULL;
    const json_t *entry = NULL;

    if (database && database->error) {
        g_propagate_error(error, g_error_copy(database->error));
        return false;
    }
    while (database && !(entry = g_hash_table_lookup(database->by_path, near)) && go_up(near))
        continue;
    return !entry || add_entry(entry, flags, error);
}

char **ccl_databases_sources(struct ccl_databases *databases, const char *path)
{
    const struct database *database =
        databases->chosen ? databases->chosen : nearest_database(databases, path);

    if (!database || database->error)
        return NULL;
    char **sources = g_new0(char *, json_array_size(database->entries) + 1);

    for (size_t i = 0; i < json_array_size(database->entries); i++) {
        const json_t *entry = json_array_get(database->entries, i);

        sources[i] = g_canonicalize_filename(field(entry, "file"), field(entry, "directory"));
    }
    return sources;
}
