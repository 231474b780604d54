/* One file's change: as a diff, and made on disk. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>
#include "cli/fix.h"

static bool write_all(int file, const GString *text)
{
    for (size_t n_done = 0; n_done < text->len;) {
        ssize_t n_written = pwrite(file, text->str + n_done, text->len - n_done, (off_t)n_done);

        if (n_written < 0)
            return false;
        n_done += n_written;
    }
    return true;
}

GString *ccl_patch_describe(const char *shown_path, const GString *before, const GString *after,
                            GError **error)
{
    int files[] = {memfd_create("before", 0), memfd_create("after", 0)};
    g_autofree char *here = g_get_current_dir(), *whole = g_canonicalize_filename(shown_path, NULL);
    const char *path =
        whole + (g_str_has_prefix(whole, here) && whole[strlen(here)] == '/' ? strlen(here) + 1 : 1);
    g_autofree char *old_label = g_strconcat("--label=a/", path, strchr(path, ' ') ? "\t" : "", NULL),
                    *new_label = g_strconcat("--label=b/", path, strchr(path, ' ') ? "\t" : "", NULL);
    g_autofree char *old = g_strdup_printf("/dev/fd/%d", files[0]),
                    *new = g_strdup_printf("/dev/fd/%d", files[1]);
    const char *words[] = {"diff", "--unified", "--text", old_label, new_label, old, new, NULL};
    g_autofree char *output = NULL;

    if (!write_all(files[0], before) || !write_all(files[1], after))
        g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(errno), g_strerror(errno));
    else
        g_spawn_sync(NULL, (char **)words, NULL, G_SPAWN_SEARCH_PATH | G_SPAWN_LEAVE_DESCRIPTORS_OPEN, NULL,
                     NULL, &output, NULL, NULL, error);
    close(files[0]);
    close(files[1]);
    return output ? g_string_new(output) : NULL;
}

/* Write beside the file, then rename. */
static bool replace(const char *path, const struct stat *status, const GString *after)
{
    g_autofree char *spare = g_strconcat(path, ".XXXXXX", NULL);
    int file = g_mkstemp(spare);

    if (file < 0)
        return false;
    bool is_done = write_all(file, after) &&
                   (fchown(file, status->st_uid, status->st_gid) == 0 || errno == EPERM) &&
                   fchmod(file, status->st_mode) == 0 && fsync(file) == 0 && rename(spare, path) == 0;
    int problem = errno;

    close(file);
    if (!is_done)
        unlink(spare);
    errno = problem;
    return is_done;
}

/* A file with other hard links has to keep its inode. Room is reserved and the last byte is written first,
 * so neither a full disk nor a limit on the size of files changes anything. */
static bool overwrite(const char *path, const GString *after)
{
    int file = open(path, O_WRONLY | O_CLOEXEC);
    bool is_done = file >= 0 && fallocate(file, FALLOC_FL_KEEP_SIZE, 0, (off_t)after->len) == 0 &&
                   pwrite(file, after->str + after->len - 1, 1, (off_t)after->len - 1) == 1 &&
                   write_all(file, after) && ftruncate(file, (off_t)after->len) == 0 && fsync(file) == 0;
    int problem = errno;

    if (file >= 0)
        close(file);
    errno = problem;
    return is_done;
}

/* The mode counts for root too. */
static bool is_writable(const char *path, const struct stat *status)
{
    errno = EACCES;
    return status->st_mode & (S_IWUSR | S_IWGRP | S_IWOTH) && access(path, W_OK) == 0;
}

bool ccl_patch_apply(const char *path, const GString *before, const GString *after, GError **error)
{
    g_autofree char *target = realpath(path, NULL);
    g_autofree char *text = NULL;
    struct stat status;
    sigset_t all, usual;
    size_t n_bytes;

    if (!g_file_get_contents(path, &text, &n_bytes, error))
        return false;
    if (!g_string_equal(before, &(GString){text, n_bytes, 0})) {
        g_set_error_literal(error, G_FILE_ERROR, G_FILE_ERROR_AGAIN, "it has changed since it was read");
        return false;
    }
    sigfillset(&all);
    sigprocmask(SIG_BLOCK, &all, &usual);
    signal(SIGXFSZ, SIG_IGN);
    bool is_done = target && stat(target, &status) == 0 && is_writable(target, &status) &&
                   (status.st_nlink > 1 ? overwrite(target, after) : replace(target, &status, after));

    if (!is_done)
        g_set_error_literal(error, G_FILE_ERROR, g_file_error_from_errno(errno), g_strerror(errno));
    sigprocmask(SIG_SETMASK, &usual, NULL);
    return is_done;
}
