/* compile_commands.json: the flags that the user's build gives each file. */
#ifndef CCL_CLI_DATABASE_H
#define CCL_CLI_DATABASE_H
#include "analyzer/frontend/flags.h"

struct ccl_databases;

/* The databases that have been read, by path. */
GHashTable *ccl_database_cache_new(void);
/* Forget those that have changed on disk. No struct ccl_databases may be using the cache. */
void ccl_database_cache_refresh(GHashTable *cache);

/* With a folder, use the database there, and fail if it is unusable. Without one, each file uses the nearest
 * database in a folder above it or in that folder's "build". Borrows "cache". */
struct ccl_databases *ccl_databases_new(GHashTable *cache, const char *folder, GError **error);
void ccl_databases_free(struct ccl_databases *databases);

/* Add the flags for an absolute path. A file without an entry, such as a header, borrows those of the nearest
 * CUDA file. A database is read when first needed. */
bool ccl_databases_add_flags(struct ccl_databases *databases, const char *path, struct ccl_flags *flags,
                             GError **error);

/* The absolute paths in the database that serves "path", for g_strfreev; NULL if there is none. */
char **ccl_databases_sources(struct ccl_databases *databases, const char *path);
#endif
