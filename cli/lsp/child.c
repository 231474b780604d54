/* The child writes lines of JSON to a pipe: strings for progress, and last the result. The end of the pipe
 * tells of its end, as GLib's child watches may start a thread, and a process with threads cannot fork
 * safely.
 */
#include "cli/lsp/child.h"
#include <errno.h>
#include <fcntl.h>
#include <glib-unix.h>
#include <sys/wait.h>
#include <unistd.h>
#include "cli/lsp/transport.h"

#ifdef __SANITIZE_ADDRESS__
#include <sanitizer/lsan_interface.h>
#endif

enum { PARENT_PIPE = STDERR_FILENO + 1, READ_BYTES = 1 << 16 };

struct ccl_child {
    struct ccl_child_job job;
    pid_t pid;
    int pipe;
    guint source;
    GString *received;
    json_t *result;
};

static bool send_line(json_t *value)
{
    json_auto_t *owned = value;
    g_autofree char *line = json_dumps(owned, JSON_COMPACT | JSON_ENCODE_ANY);

    return line && ccl_write_all(PARENT_PIPE, line, strlen(line)) && ccl_write_all(PARENT_PIPE, "\n", 1);
}

void ccl_child_report_progress(const char *text)
{
    send_line(ccl_json_text(text));
}

/* Nothing that the child does can reach the editor's streams. */
static void keep_only(int pipe)
{
    dup2(pipe, PARENT_PIPE);
    fcntl(PARENT_PIPE, F_SETFD, FD_CLOEXEC);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    dup2(STDERR_FILENO, STDOUT_FILENO);
    closefrom(PARENT_PIPE + 1);
}

static void G_GNUC_NORETURN work(struct ccl_child_job job, int pipe)
{
    setpgid(0, 0);
    signal(SIGPIPE, SIG_DFL);
    keep_only(pipe);
    ccl_worker_confine(job.max_seconds);
    json_t *result = job.work(job.data);

#ifdef __SANITIZE_ADDRESS__
    __lsan_do_leak_check();
#endif
    _exit(send_line(result) ? EXIT_SUCCESS : EXIT_FAILURE);
}

/* Return its wait status. The group is signalled while its leader is not yet reaped, so the id is still ours.
 */
static int end(struct ccl_child *child)
{
    int status = 0;

    if (child->pid > 0) {
        kill(-child->pid, SIGKILL);
        while (waitpid(child->pid, &status, 0) < 0 && errno == EINTR)
            continue;
    }
    if (child->pipe >= 0)
        close(child->pipe);
    g_source_remove(child->source);
    g_string_free(child->received, TRUE);
    json_decref(child->result);
    g_free(child);
    return status;
}

void ccl_child_stop(struct ccl_child *child)
{
    if (child)
        end(child);
}

static gboolean finish(gpointer data)
{
    struct ccl_child *child = data;
    struct ccl_child_job job = child->job;
    json_t *result = g_steal_pointer(&child->result);
    bool has_run = child->pid > 0;
    int status = end(child);
    const char *failure = has_run ? ccl_worker_failure(status) : "no process could be started for it";

    job.on_result(job.data, result ? result : json_pack("{ss}", "error", failure));
    return G_SOURCE_REMOVE;
}

static void take_lines(struct ccl_child *child, size_t n_searched)
{
    GString *received = child->received;

    for (const char *line_end; !child->result && (line_end = strchr(received->str + n_searched, '\n'));
         n_searched = 0) {
        json_auto_t *value = json_loadb(received->str, line_end - received->str, JSON_DECODE_ANY, NULL);

        g_string_erase(received, 0, line_end + 1 - received->str);
        if (json_is_object(value))
            child->result = json_incref(value);
        else if (json_is_string(value) && child->job.on_progress)
            child->job.on_progress(child->job.data, json_string_value(value));
    }
}

static gboolean on_readable(int pipe, G_GNUC_UNUSED GIOCondition condition, gpointer data)
{
    struct ccl_child *child = data;
    char bytes[READ_BYTES];
    ssize_t n_read = read(pipe, bytes, sizeof bytes);

    if (n_read < 0 && errno == EINTR)
        return G_SOURCE_CONTINUE;
    if (n_read <= 0)
        return finish(child);
    g_string_append_len(child->received, bytes, n_read);
    take_lines(child, child->received->len - n_read);
    return child->result ? finish(child) : G_SOURCE_CONTINUE;
}

struct ccl_child *ccl_child_start(struct ccl_child_job job)
{
    struct ccl_child *child = g_new0(struct ccl_child, 1);
    int ends[2] = {-1, -1};

    *child = (struct ccl_child){.job = job, .received = g_string_new("")};
    child->pid = pipe2(ends, O_CLOEXEC) == 0 ? fork() : -1;
    if (child->pid == 0)
        work(job, ends[1]);
    if (child->pid > 0)
        setpgid(child->pid, child->pid); /* on both sides, as either may run first */
    if (ends[1] >= 0)
        close(ends[1]);
    child->pipe = ends[0];
    child->source = child->pid > 0 ? g_unix_fd_add(child->pipe, G_IO_IN | G_IO_HUP, on_readable, child)
                                   : g_idle_add(finish, child);
    return child;
}
