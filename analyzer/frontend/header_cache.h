/* Precompiled headers on disk, shared by all runs of one user. An entry is a ".pch" file and a ".sum" file
 * with its checksum, which is also the entry's lock: shared while it is read, exclusive while it is built. */
#ifndef CCL_FRONTEND_HEADER_CACHE_H
#define CCL_FRONTEND_HEADER_CACHE_H
#include <glib.h>
#include <stdbool.h>

#define CCL_HEADER_CACHE_BYTES (G_GINT64_CONSTANT(1) << 30)

struct ccl_cache_entry {
    char *path; /* of the precompiled header; NULL if there is none to be had */
    int lock;
};

/* Write the precompiled header to "path"; return whether that worked. */
typedef bool ccl_cache_builder(const char *path, void *data);

/* The entry for "key", built first if it is absent or damaged, or if "is_stale" says so.
 * Building removes the least recently used entries beyond "max_bytes". */
struct ccl_cache_entry ccl_header_cache_open(const char *key, bool is_stale, gint64 max_bytes,
                                             ccl_cache_builder *build, void *data);
void ccl_header_cache_close(struct ccl_cache_entry *entry);
#endif
