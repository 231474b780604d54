#include "tests/support/linter.h"
#include <pty.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

static int file_in_memory(const char *text)
{
    int file = memfd_create("stream", MFD_CLOEXEC);

    assert_int_equal(pwrite(file, text, strlen(text), 0), strlen(text));
    return file;
}

/* Read to the end, and close. */
static char *drain(int file)
{
    GString *text = g_string_new("");
    char chunk[BUFSIZ];

    lseek(file, 0, SEEK_SET);
    for (ssize_t n_bytes; (n_bytes = read(file, chunk, sizeof chunk)) > 0;)
        g_string_append_len(text, chunk, n_bytes);
    close(file);
    return g_string_free(text, FALSE);
}

static char **environment_with(const char *const *settings)
{
    char **environment = g_environ_unsetenv(g_get_environ(), "NO_COLOR");

    environment = g_environ_setenv(environment, "TERM", "xterm", TRUE);
    for (; settings && *settings; settings++) {
        g_auto(GStrv) parts = g_strsplit(*settings, "=", 2);

        environment = g_environ_setenv(environment, parts[0], parts[1], TRUE);
    }
    return environment;
}

static GPid start(const struct invocation *invocation, int out, int err)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    g_auto(GStrv) environment = environment_with(invocation->environment);
    int in = file_in_memory(invocation->input ? invocation->input : "");
    GPid child;

    g_strv_builder_add(builder, CCL_LINTER);
    g_strv_builder_addv(builder, (const char **)invocation->arguments);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    assert_true(g_spawn_async_with_fds(NULL, words, environment, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL,
                                       &child, in, out, err, NULL));
    close(in);
    return child;
}

static int run_on_terminal(const struct invocation *invocation, outcome *run)
{
    int screen, terminal, status;

    assert_int_equal(openpty(&screen, &terminal, NULL, NULL, NULL), 0);
    GPid child = start(invocation, terminal, terminal);

    close(terminal);
    run->out = drain(screen);
    run->err = g_strdup("");
    waitpid(child, &status, 0);
    return status;
}

static int run_redirected(const struct invocation *invocation, outcome *run)
{
    int out = file_in_memory(""), err = file_in_memory(""), status;

    waitpid(start(invocation, out, err), &status, 0);
    run->out = drain(out);
    run->err = drain(err);
    return status;
}

outcome *run_linter(struct invocation invocation)
{
    outcome *run = g_new0(outcome, 1);
    int status = (invocation.is_on_terminal ? run_on_terminal : run_redirected)(&invocation, run);

    if (!WIFEXITED(status) || strstr(run->err, "Sanitizer") || strstr(run->err, "runtime error:"))
        fail_msg("the linter crashed:\n%s", run->err);
    run->status = WEXITSTATUS(status);
    run->report = json_loads(run->out, 0, NULL);
    return run;
}

void outcome_free(outcome *run)
{
    json_decref(run->report);
    g_free(run->out);
    g_free(run->err);
    g_free(run);
}

void assert_status(const outcome *run, int status)
{
    if (run->status != status)
        fail_msg("exit status %d, not %d\n%s%s", run->status, status, run->err, run->out);
}

void assert_findings(const outcome *run, const char *pattern)
{
    g_autoptr(GString) lines = g_string_new("");
    const json_t *findings = json_at(run->report, "findings");

    if (!findings)
        fail_msg("no JSON report:\n%s%s", run->err, run->out);
    for (size_t i = 0; i < json_array_size(findings); i++) {
        const json_t *finding = json_array_get(findings, i);

        g_string_append_printf(lines, "%s%s:%d:%d %s", i ? "\n" : "", string_at(finding, "file"),
                               int_at(finding, "line"), int_at(finding, "column"),
                               string_at(finding, "rule"));
    }
    assert_matches(lines->str, pattern);
}

json_t *json_at(const json_t *root, const char *path)
{
    g_auto(GStrv) steps = g_strsplit(path, "/", -1);

    for (char **step = steps; *step; step++)
        root = json_is_array(root) ? json_array_get(root, strtoul(*step, NULL, 10))
                                   : json_object_get(root, *step);
    return (json_t *)root;
}

const char *string_at(const json_t *root, const char *path)
{
    if (!json_is_string(json_at(root, path)))
        fail_msg("the report has no string at %s", path);
    return json_string_value(json_at(root, path));
}

int int_at(const json_t *root, const char *path)
{
    if (!json_is_integer(json_at(root, path)))
        fail_msg("the report has no integer at %s", path);
    return (int)json_integer_value(json_at(root, path));
}
