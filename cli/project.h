/* What lies around the files: configurations, baselines and compilation databases. Each is read once, when a
 * file first needs it. */
#ifndef CCL_CLI_PROJECT_H
#define CCL_CLI_PROJECT_H
#include "cli/lint_file.h"

typedef struct ccl_project ccl_project;

/* Fails if a file that the options name is unusable. Borrows "options". */
struct ccl_project *ccl_project_new(const struct ccl_options *options, GError **error);
/* The same, with a ccl_database_cache_new that outlives the project. */
struct ccl_project *ccl_project_new_cached(const struct ccl_options *options, GHashTable *database_cache,
                                           GError **error);
void ccl_project_free(struct ccl_project *project);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ccl_project, ccl_project_free)

/* The options for an absolute path: the command line's, on top of the nearest configuration. The project owns
 * them. NULL if that configuration or its baseline is faulty. */
const struct ccl_options *ccl_project_options(struct ccl_project *project, const char *path, GError **error);

/* Whether the working folder's configuration excludes the path, or else its own does. */
bool ccl_project_excludes(struct ccl_project *project, const char *path);

/* Add the database's flags for the path, then the configuration's. */
bool ccl_project_add_flags(struct ccl_project *project, const char *path, struct ccl_flags *flags,
                           GError **error);

/* Fill in the "options", "databases" and all "flags" of a task that has its "file" and "inputs". The caller
 * frees the flags, also after a failure. */
bool ccl_project_prepare(struct ccl_project *project, struct ccl_lint_task *task, GError **error);

/* The kernels named by the configurations whose whole folder is linted, sorted. The caller frees the list. */
GList *ccl_project_kernels(const struct ccl_project *project, const struct ccl_inputs *inputs);

/* The struct ccl_baseline that are in use. The caller frees the list. */
GList *ccl_project_baselines(const struct ccl_project *project);
#endif
