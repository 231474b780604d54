#include "cli/project.h"
#include "cli/baseline.h"
#include "cli/config.h"
#include "cli/paths.h"

/* One configuration, or none, with the command line on top. */
struct settings {
    struct ccl_config *config;
    struct ccl_options options; /* a shallow copy, but for "hidden_rules" */
    struct ccl_databases *databases;
    GError *error;
};

struct ccl_project {
    const struct ccl_options *options;
    char *working_folder;
    GHashTable *settings;  /* configuration's path, or "" -> struct settings */
    GHashTable *by_folder; /* the same, borrowed */
    GHashTable *baselines; /* absolute path -> struct ccl_baseline */
    GHashTable *database_cache;
};

static void free_settings(gpointer data)
{
    struct settings *settings = data;

    ccl_config_free(settings->config);
    g_clear_pointer(&settings->options.hidden_rules, g_hash_table_unref);
    g_clear_pointer(&settings->databases, ccl_databases_free);
    g_clear_error(&settings->error);
    g_free(settings);
}

static struct ccl_baseline *baseline_at(struct ccl_project *project, const char *path, GError **error)
{
    g_autofree char *whole = g_canonicalize_filename(path, NULL);
    struct ccl_baseline *baseline = g_hash_table_lookup(project->baselines, whole);

    if (!baseline && (baseline = ccl_baseline_read(path, false, error)))
        g_hash_table_insert(project->baselines, g_steal_pointer(&whole), baseline);
    return baseline;
}

/* The command line's compiler flags beat the configuration too. */
static int arch_over(char *const *compiler_flags, int configured)
{
    struct ccl_flags *flags = ccl_flags_new();
    int arch = ccl_flags_add(flags, compiler_flags, NULL, NULL) && flags->arch ? flags->arch : configured;

    ccl_flags_free(flags);
    return arch;
}

static void combine(struct ccl_project *project, struct settings *settings, const struct ccl_config *config)
{
    struct ccl_options *options = &settings->options;
    const char *baseline =
        project->options->baseline_path ? project->options->baseline_path : config->baseline;

    *options = *project->options;
    ccl_options_settle_rules(options, &config->rules);
    if (!options->arch && settings->config)
        options->arch = arch_over(options->compiler_flags, config->arch);
    options->is_strict |= config->is_strict;
    options->hints.by_kernel = config->kernels;
    options->severities = config->severities;
    options->excluded = config->excluded;
    settings->databases = ccl_databases_new(
        project->database_cache,
        options->database_folder ? options->database_folder : config->database_folder, &settings->error);
    if (settings->databases && baseline && !options->skips_baseline && !options->new_baseline_path)
        options->baseline = baseline_at(project, baseline, &settings->error);
}

static struct settings *settings_from(struct ccl_project *project, const char *path)
{
    struct settings *settings = g_hash_table_lookup(project->settings, path);
    const char *shown = ccl_path_below(project->working_folder, path);

    if (settings)
        return settings;
    g_hash_table_insert(project->settings, g_strdup(path), settings = g_new0(struct settings, 1));
    if (*path)
        settings->config = ccl_config_read(shown ? shown : path, &settings->error);
    if (!settings->error)
        combine(project, settings, settings->config ? settings->config : &(struct ccl_config){0});
    return settings;
}

/* A dangling link is a faulty configuration, not an absent one. */
static bool is_there(const char *path)
{
    return g_file_test(path, G_FILE_TEST_EXISTS | G_FILE_TEST_IS_SYMLINK);
}

static struct settings *settings_in(struct ccl_project *project, const char *folder)
{
    struct settings *settings = g_hash_table_lookup(project->by_folder, folder);

    if (project->options->config || project->options->skips_config)
        return settings_from(project, project->options->config ? project->options->config : "");
    if (settings)
        return settings;
    g_autofree char *path = g_build_filename(folder, CCL_CONFIG_NAME, NULL),
                    *parent = g_path_get_dirname(folder);
    g_autofree char *short_path = g_build_filename(folder, ".cuda-coalesce-lint.yml", NULL);

    settings = is_there(path)                ? settings_from(project, path)
               : is_there(short_path)        ? settings_from(project, short_path)
               : g_str_equal(parent, folder) ? settings_from(project, "")
                                             : settings_in(project, parent);
    g_hash_table_insert(project->by_folder, g_strdup(folder), settings);
    return settings;
}

static const struct settings *usable(const struct settings *settings, GError **error)
{
    if (settings->error)
        g_propagate_error(error, g_error_copy(settings->error));
    return settings->error ? NULL : settings;
}

static const struct settings *settings_of(struct ccl_project *project, const char *path, GError **error)
{
    g_autofree char *folder = g_path_get_dirname(path);

    return usable(settings_in(project, folder), error);
}

struct ccl_project *ccl_project_new(const struct ccl_options *options, GError **error)
{
    g_autoptr(GHashTable) database_cache = ccl_database_cache_new();

    return ccl_project_new_cached(options, database_cache, error);
}

struct ccl_project *ccl_project_new_cached(const struct ccl_options *options, GHashTable *database_cache,
                                           GError **error)
{
    struct ccl_project *project = g_new(struct ccl_project, 1);

    *project = (struct ccl_project){
        options,
        g_get_current_dir(),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, free_settings),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)ccl_baseline_free),
        g_hash_table_ref(database_cache)};
    if (!usable(settings_from(project, options->config ? options->config : ""), error))
        g_clear_pointer(&project, ccl_project_free);
    return project;
}

void ccl_project_free(struct ccl_project *project)
{
    if (!project)
        return;
    g_hash_table_unref(project->by_folder);
    g_hash_table_unref(project->settings);
    g_hash_table_unref(project->baselines);
    g_hash_table_unref(project->database_cache);
    g_free(project->working_folder);
    g_free(project);
}

const struct ccl_options *ccl_project_options(struct ccl_project *project, const char *path, GError **error)
{
    const struct settings *settings = settings_of(project, path, error);

    return settings ? &settings->options : NULL;
}

static bool excludes(const struct settings *settings, const char *path)
{
    return settings && settings->options.excluded && g_regex_match(settings->options.excluded, path, 0, NULL);
}

bool ccl_project_excludes(struct ccl_project *project, const char *path)
{
    return excludes(settings_in(project, project->working_folder), path) ||
           excludes(settings_of(project, path, NULL), path);
}

bool ccl_project_add_flags(struct ccl_project *project, const char *path, struct ccl_flags *flags,
                           GError **error)
{
    const struct settings *settings = settings_of(project, path, error);
    const struct ccl_config *config = settings ? settings->config : NULL;

    return settings && ccl_databases_add_flags(settings->databases, path, flags, error) &&
           (!config || !config->flags || ccl_flags_add(flags, config->flags, config->folder, error));
}

/* A build may name the user's folders through other links, and their headers would pass for someone else's.
 */
static void respell(GPtrArray *paths, const struct ccl_inputs *inputs)
{
    for (unsigned i = 0; i < paths->len; i++)
        if (g_path_is_absolute(paths->pdata[i])) {
            g_autofree char *path = paths->pdata[i];

            paths->pdata[i] = ccl_path_respell((char *const *)inputs->roots->pdata, path);
        }
}

bool ccl_project_prepare(struct ccl_project *project, struct ccl_lint_task *task, GError **error)
{
    const struct settings *settings = settings_of(project, task->file->path, error);

    task->flags = ccl_flags_new();
    if (!settings)
        return false;
    task->options = &settings->options;
    task->databases = settings->databases;
    if (!ccl_project_add_flags(project, task->file->path, task->flags, error) ||
        !ccl_flags_add(task->flags, task->options->compiler_flags, NULL, error))
        return false;
    respell(task->flags->include_folders, task->inputs);
    respell(task->flags->forced_includes, task->inputs);
    return true;
}

GList *ccl_project_kernels(const struct ccl_project *project, const struct ccl_inputs *inputs)
{
    g_autoptr(GList) all = g_hash_table_get_values(project->settings);
    GList *names = NULL;

    for (const GList *item = all; item; item = item->next) {
        const struct ccl_config *config = ((const struct settings *)item->data)->config;
        g_autofree char *path = config ? g_build_filename(config->folder, CCL_CONFIG_NAME, NULL) : NULL;

        if (config && config->kernels && ccl_inputs_hold(inputs, path))
            names = g_list_concat(g_hash_table_get_keys(config->kernels), names);
    }
    return g_list_sort(names, (GCompareFunc)strcmp);
}

GList *ccl_project_baselines(const struct ccl_project *project)
{
    return g_hash_table_get_values(project->baselines);
}
