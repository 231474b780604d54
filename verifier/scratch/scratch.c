#include "verifier/scratch/scratch.h"

#include <errno.h>
#include <fcntl.h>
#include <ftw.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define TEMPLATE "cuda-coalesce-lint-XXXXXX"
enum { MAX_OPEN_FOLDERS = 16, MAX_SWEEPS = 50, SWEEP_PAUSE_US = 100000 };

static struct {
    char *root; /* NULL unless guarded */
    pid_t owner, sweeper;
    int lifeline; /* the sweeper starts work when the last copy of this is closed */
} guard;

static int remove_entry(const char *path, const struct stat *status G_GNUC_UNUSED, int type G_GNUC_UNUSED,
                        struct FTW *place G_GNUC_UNUSED)
{
    remove(path);
    return 0;
}

void ccl_scratch_remove(const char *folder)
{
    nftw(folder, remove_entry, MAX_OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
}

/* Its own session keeps it from the signals that end the others. An orphaned compiler may still be adding
 * files, so one pass may not be enough. */
static void G_GNUC_NORETURN sweep(int lifeline)
{
    char byte;

    setsid();
    dup2(lifeline, STDIN_FILENO);
    closefrom(STDIN_FILENO + 1);
    while (read(STDIN_FILENO, &byte, 1) < 0 && errno == EINTR)
        continue;
    for (int i = 0; i < MAX_SWEEPS && access(guard.root, F_OK) == 0; i++) {
        g_usleep(i ? SWEEP_PAUSE_US : 0);
        ccl_scratch_remove(guard.root);
    }
    _exit(EXIT_SUCCESS);
}

static void await_sweeper(void)
{
    if (getpid() == guard.owner && close(guard.lifeline) == 0)
        waitpid(guard.sweeper, NULL, 0);
}

/* If there can be no folder, ccl_scratch_new says why. */
void ccl_scratch_guard(void)
{
    int ends[2];

    if (pipe2(ends, O_CLOEXEC) != 0)
        return;
    guard.root = g_dir_make_tmp(TEMPLATE, NULL);
    guard.owner = getpid();
    guard.lifeline = ends[1];
    guard.sweeper = guard.root ? fork() : -1;
    if (guard.sweeper == 0)
        sweep(ends[0]);
    close(ends[0]);
    if (guard.sweeper > 0)
        atexit(await_sweeper);
}

char *ccl_scratch_new(GError **error)
{
    const char *parent = guard.root ? guard.root : g_get_tmp_dir();
    g_autofree char *folder = g_build_filename(parent, guard.root ? "XXXXXX" : TEMPLATE, NULL);

    if (g_mkdtemp(folder))
        return g_steal_pointer(&folder);
    g_set_error(error, G_FILE_ERROR, g_file_error_from_errno(errno),
                "no temporary folder can be made in %s: %s", parent, g_strerror(errno));
    return NULL;
}

char **ccl_scratch_environment(const char *folder)
{
    return g_environ_setenv(g_environ_setenv(g_get_environ(), "LC_ALL", "C", TRUE), "TMPDIR", folder, TRUE);
}
