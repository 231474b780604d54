#include "analyzer/frontend/header_cache.h"
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>
#include <utime.h>
#define XXH_INLINE_ALL
#include <xxhash.h>

enum { ABANDONED_AFTER_SECONDS = 3600 };

struct cached_file {
    char *path;
    struct stat status;
};

static bool checksum(const char *path, XXH64_hash_t *sum)
{
    g_autoptr(GMappedFile) file = g_mapped_file_new(path, FALSE, NULL);

    if (file)
        *sum = XXH3_64bits(g_mapped_file_get_contents(file), g_mapped_file_get_length(file));
    return file;
}

static bool is_intact(const struct ccl_cache_entry *entry)
{
    XXH64_hash_t recorded, actual;

    return pread(entry->lock, &recorded, sizeof recorded, 0) == sizeof recorded &&
           checksum(entry->path, &actual) && recorded == actual;
}

static char *lock_path_of(const char *path)
{
    return g_strdup_printf("%.*s.sum", (int)(strlen(path) - strlen(".pch")), path);
}

static void remove_unless_in_use(const char *path)
{
    g_autofree char *lock_path = lock_path_of(path);
    int lock = open(lock_path, O_RDWR | O_CLOEXEC);

    if (lock < 0 || flock(lock, LOCK_EX | LOCK_NB) == 0) {
        unlink(path);
        unlink(lock_path);
    }
    if (lock >= 0)
        close(lock);
}

static int newest_first(gconstpointer a, gconstpointer b)
{
    const struct timespec *x = &((const struct cached_file *)a)->status.st_mtim;
    const struct timespec *y = &((const struct cached_file *)b)->status.st_mtim;

    return x->tv_sec != y->tv_sec ? (x->tv_sec < y->tv_sec ? 1 : -1)
                                  : (x->tv_nsec < y->tv_nsec) - (x->tv_nsec > y->tv_nsec);
}

static void trim(const char *folder, gint64 max_bytes)
{
    g_autoptr(GDir) listing = g_dir_open(folder, 0, NULL);
    g_autoptr(GArray) files = g_array_new(FALSE, TRUE, sizeof(struct cached_file));

    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        struct cached_file file = {.path = g_build_filename(folder, name, NULL)};

        stat(file.path, &file.status);
        g_array_append_val(files, file);
    }
    g_array_sort(files, newest_first);
    for (unsigned i = 0; i < files->len; i++) {
        struct cached_file *file = &g_array_index(files, struct cached_file, i);

        if (g_str_has_suffix(file->path, ".pch") && (max_bytes -= file->status.st_size) < 0)
            remove_unless_in_use(file->path);
        else if (strstr(file->path + strlen(folder), ".pch-") &&
                 time(NULL) - file->status.st_mtime > ABANDONED_AFTER_SECONDS)
            unlink(file->path); /* half written by a run that was killed */
        g_free(file->path);
    }
}

static bool rebuild(const struct ccl_cache_entry *entry, ccl_cache_builder *build, void *data)
{
    XXH64_hash_t sum;

    return build(entry->path, data) && checksum(entry->path, &sum) &&
           pwrite(entry->lock, &sum, sizeof sum, 0) == sizeof sum;
}

struct ccl_cache_entry ccl_header_cache_open(const char *key, bool is_stale, gint64 max_bytes,
                                             ccl_cache_builder *build, void *data)
{
    g_autofree char *folder = g_build_filename(g_get_user_cache_dir(), "cuda-coalesce-lint", "headers", NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    struct ccl_cache_entry entry = {g_strdup_printf("%s/%.32s.pch", folder, name), -1};
    g_autofree char *lock_path = lock_path_of(entry.path);

    g_mkdir_with_parents(folder, 0700);
    entry.lock = open(lock_path, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    bool is_usable = entry.lock >= 0 && flock(entry.lock, LOCK_SH) == 0;

    if (is_usable && (is_stale || !is_intact(&entry))) {
        flock(entry.lock, LOCK_UN);
        is_usable = flock(entry.lock, LOCK_EX) == 0 &&
                    ((!is_stale && is_intact(&entry)) || rebuild(&entry, build, data));
        flock(entry.lock, LOCK_SH);
        trim(folder, max_bytes);
    }
    if (is_usable)
        utime(entry.path, NULL);
    else
        ccl_header_cache_close(&entry);
    return entry;
}

void ccl_header_cache_close(struct ccl_cache_entry *entry)
{
    if (entry->lock >= 0)
        close(entry->lock);
    g_free(entry->path);
    *entry = (struct ccl_cache_entry){NULL, -1};
}
