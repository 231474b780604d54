/* Diagnostics as buffers are opened, edited and closed. */
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>
#include "cli/inputs.h"
#include "cli/lsp/positions.h"
#include "tests/cli/lsp/editor.h"

#define WARNING "3:4-16 2 uncoalesced-access"
#define SHORT_KERNEL(line_end, comment)                                                                      \
    "__global__ void k(int *a) {" line_end "/*" comment "*/a[threadIdx.x * 64] = 0;" line_end "}"

static const struct buffer {
    const char *name, *path, *text, *diagnostics;
} buffers[] = {
    {"clean", "a.cu", COALESCED_KERNEL, ""},
    {"empty", "a.cu", "", ""},
    {"UTF-16 columns", "a.cu", SHORT_KERNEL("\n", "\t\u00e9\u4e16\U0001F600"), "1:9-28 2 uncoalesced-access"},
    {"CRLF", "a.cu", SHORT_KERNEL("\r\n", ""), "1:4-23 2 uncoalesced-access"},
    {"CR", "a.cu", SHORT_KERNEL("\r", ""), "1:4-23 2 uncoalesced-access"},
    {"a byte order mark", "a.cu", CCL_BYTE_ORDER_MARK SHORT_KERNEL("", ""), "0:32-51 2 uncoalesced-access"},
    {"an odd path", "a b/\u00e9 100%#?.cu", STRIDED_KERNEL, WARNING},
    {"a URI spelled otherwise", "file://localhost/no%2Dsuch%2dfolder/./a.cu", STRIDED_KERNEL, WARNING},
    {"a buffer with no file", "untitled:Untitled-1", STRIDED_KERNEL, WARNING},
    {"a header alone", "a.cuh", "#pragma once\n" STRIDED_KERNEL, "4:4-16 2 uncoalesced-access"},
    {"an undecided access", "a.cu", KERNEL("k", "(int)a[i]"), "3:4-16 4 indirect-access"},
    {"a broken kernel", "a.cu", STRIDED_KERNEL KERNEL("k", "i +"), WARNING "\n5:16-17 3 skipped-kernel"},
    {"kernels swallowed by an error", "a.cu",
     "int f(\n" COALESCED_KERNEL KERNEL("k", "i") "/* " KERNEL("old", "i") " */\n#if 0\n" KERNEL(
         "off", "i") "#endif\n",
     "1:0-10 3 skipped-kernel\n6:0-10 3 skipped-kernel"},
    {"a kernel swallowed by a template's head", "a.cu",
     "template <\n" COALESCED_KERNEL "template <int S> " KERNEL("k", "i * S"), "*1:0-10 3 skipped-kernel*"},
    {"a missing header", "a.cu", "#include \"gone.h\"\n" COALESCED_KERNEL, "0:10-16 3 incomplete-analysis"},
};

static void reports_on_buffer(void **state)
{
    const struct buffer *buffer = *state;
    struct client *client = start_editor(NULL);

    client_open(client, buffer->path, buffer->text);
    assert_diagnostics(client_await_latest(client, buffer->path), buffer->diagnostics);
    finish_editor(client);
}

static void follows_the_buffer_and_not_the_disk(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    write_text("a.cu", COALESCED_KERNEL);
    client_open(client, "a.cu", STRIDED_KERNEL);
    assert_matches(string_at(client_await_latest(client, "a.cu"), "diagnostics/0/message"),
                   "store of `a`: 32 sectors per request where 4 would do*\nhelp: *");
    client_change(client, "a.cu", "\n" STRIDED_KERNEL);
    assert_diagnostics(client_await_latest(client, "a.cu"), "4:4-16 2 uncoalesced-access");
    ccl_transport_notify(&client->transport, "textDocument/didChange",
                         client_about("a.cu", json_pack("{s[{s{s{si si} s{si si}} ss}]}", "contentChanges",
                                                        "range", "start", "line", 4, "character", 10, "end",
                                                        "line", 4, "character", 15, "text", "64")));
    assert_diagnostics(client_await_diagnostics(client, "a.cu"), "4:4-13 2 uncoalesced-access");
    ccl_transport_notify(&client->transport, "textDocument/didClose", client_about("a.cu", NULL));
    assert_diagnostics(client_await_diagnostics(client, "a.cu"), "");
    finish_editor(client);
}

static void never_calls_half_typed_code_clean(G_GNUC_UNUSED void **state)
{
    const char *whole = STRIDED_KERNEL;
    struct client *client = start_editor(NULL);

    client_open(client, "a.cu", "");
    for (size_t n = strchr(whole, '{') + 1 - whole; n < strlen(whole) - 1; n += 4) {
        g_autofree char *part = g_strndup(whole, n);

        client_change(client, "a.cu", part);
        assert_diagnostics(client_await_latest(client, "a.cu"), "0:* 3 skipped-kernel");
    }
    finish_editor(client);
}

static void sees_a_header_through_its_includer(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    write_text("k.cuh",
               CCL_BYTE_ORDER_MARK "/*\xe9*/ __global__ void k(int *a, int n) { a[threadIdx.x * n] = 0; }");
    client_open(client, "a.cu", "#include \"k.cuh\"\nvoid run(int *a) { k<<<1, 32>>>(a, 64); }");
    assert_diagnostics(client_await_diagnostics(client, "k.cuh"), "0:41-59 2 uncoalesced-access");
    client_open(client, "k.cuh", "__global__ void k(int *a, int n) { a[threadIdx.x * (n - 63)] = 0; }");
    assert_matches(hover_at(client, "k.cuh", 0, 35), "*4 sectors per request, which is ideal*32x1x1*");
    assert_diagnostics(client_await_latest(client, "k.cuh"), "");
    ccl_transport_notify(&client->transport, "textDocument/didClose", client_about("k.cuh", NULL));
    assert_diagnostics(client_await_diagnostics(client, "k.cuh"), "0:41-59 2 uncoalesced-access");
    ccl_transport_notify(&client->transport, "textDocument/didClose", client_about("a.cu", NULL));
    assert_diagnostics(client_await_diagnostics(client, "k.cuh"), "");
    finish_editor(client);
}

static void reload(struct client *client)
{
    ccl_transport_notify(&client->transport, "workspace/didChangeWatchedFiles",
                         json_pack("{s[]}", "changes"));
}

static void takes_flags_from_the_database(G_GNUC_UNUSED void **state)
{
    g_autofree char *here = g_get_current_dir();
    g_autofree char *database = g_strdup_printf(
        "[{\"directory\": \"%s\", \"file\": \"a.cu\", \"command\": \"nvcc -DSTEP=pitch -c a.cu\"}]", here);
    struct client *client = start_editor(NULL);

    write_text("compile_commands.json", "[{");
    client_open(client, "a.cu", KERNEL("k", "i * STEP"));
    assert_diagnostics(client_await_latest(client, "a.cu"), "0:0-* 2 not-analyzed");
    write_text("compile_commands.json", database);
    reload(client);
    assert_diagnostics(client_await_latest(client, "a.cu"), "3:4-15 2 uncoalesced-access");
    finish_editor(client);
}

static void notices_a_changed_database_unprompted(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    write_text("compile_commands.json",
               "[{\"directory\": \".\", \"file\": \"a.cu\", \"command\": \"nvcc -DSTEP=1\"}]");
    client_open(client, "a.cu", KERNEL("k", "i * STEP"));
    assert_diagnostics(client_await_latest(client, "a.cu"), "");
    write_text("compile_commands.json",
               "[{\"directory\": \".\", \"file\": \"a.cu\", \"command\": \"nvcc -DSTEP=9\"}]");
    client_change(client, "a.cu", KERNEL("k", "i * STEP"));
    assert_diagnostics(client_await_latest(client, "a.cu"), "3:4-15 2 uncoalesced-access");
    finish_editor(client);
}

static void reports_on_the_workspace_wherever_it_was_started(G_GNUC_UNUSED void **state)
{
    g_autofree char *root = client_uri("project");

    write_text("project/include/k.cuh", STRIDED_KERNEL);
    write_text("project/src/a.cu", "");
    write_text("elsewhere/empty", "");
    assert_int_equal(chdir("elsewhere"), 0);
    struct client *client = client_spawn(NULL);

    assert_int_equal(chdir(".."), 0);
    client_call(client, "initialize", json_pack("{ss s{}}", "rootUri", root, "capabilities"));
    client_open(client, "project/src/a.cu", "#include \"../include/k.cuh\"\n");
    client_await_latest(client, "project/src/a.cu");
    assert_diagnostics(client_await_diagnostics(client, "project/include/k.cuh"), WARNING);
    finish_editor(client);
}

static void obeys_its_options(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(LIST("--severity", "warning", "--", "-DSTEP=64"));

    client_open(client, "a.cu", KERNEL("k", "i * STEP") KERNEL("gather", "(int)a[i]"));
    assert_diagnostics(client_await_latest(client, "a.cu"), "3:4-15 2 uncoalesced-access");
    finish_editor(client);
}

static void shows_a_needless_suppression(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(LIST("--select", "unused-suppression,bank-conflict"));

    client_open(client, "a.cu",
                "// NO"
                "LINT(bank-conflict)\n" COALESCED_KERNEL);
    assert_diagnostics(client_await_latest(client, "a.cu"), "0:3-24 ? unused-suppression");
    assert_null(find_action(client, "a.cu", 0, ""));
    finish_editor(client);
}

static void says_that_a_buffer_is_too_large(G_GNUC_UNUSED void **state)
{
    g_autofree char *text = g_strnfill(CCL_MAX_FILE_BYTES + 1, ' ');
    struct client *client = start_editor(NULL);

    text[1] = '\n';
    client_open(client, "a.cu", text);
    assert_matches(string_at(client_await_latest(client, "a.cu"), "diagnostics/0/message"),
                   "*limit of 16 MiB");
    finish_editor(client);
}

/* The analysis waits for ever to read a header that is a pipe. Return its process. */
static pid_t open_endless_buffer(struct client *client)
{
    g_autofree char *list = g_strdup_printf("/proc/%d/task/%d/children", client->server, client->server);

    assert_int_equal(mkfifo("pipe.h", 0600), 0);
    client_open(client, "a.cu", "#include \"pipe.h\"\n");
    for (;; g_usleep(1000)) {
        g_autofree char *children = read_text(list);

        if (*children)
            return (pid_t)strtol(children, NULL, 10);
    }
}

static void cancels_stale_work(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);
    pid_t analysis = open_endless_buffer(client);
    json_int_t cancelled =
        ccl_transport_request(&client->transport, "textDocument/hover", at_position("a.cu", 0, 0));
    json_int_t overtaken =
        ccl_transport_request(&client->transport, "textDocument/hover", at_position("a.cu", 0, 0));

    ccl_transport_notify(&client->transport, "$/cancelRequest", json_pack("{sI}", "id", cancelled));
    assert_int_equal(int_at(client_await_response(client, cancelled), "error/code"), CCL_RPC_CANCELLED);
    client_change(client, "a.cu", STRIDED_KERNEL);
    assert_int_equal(int_at(client_await_response(client, overtaken), "error/code"),
                     CCL_RPC_CONTENT_MODIFIED);
    assert_diagnostics(client_await_diagnostics(client, "a.cu"), WARNING);
    assert_int_equal(kill(analysis, 0), -1);
    finish_editor(client);
}

static void outlives_an_analysis_that_dies(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    kill(open_endless_buffer(client), SIGKILL);
    assert_matches(string_at(client_await_latest(client, "a.cu"), "diagnostics/0/message"),
                   "*not analyzed*crashed*");
    client_change(client, "a.cu", STRIDED_KERNEL);
    assert_diagnostics(client_await_latest(client, "a.cu"), WARNING);
    finish_editor(client);
}

static void obeys_the_configuration(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    write_text("src/.cuda-coalesce-lint.yaml",
               "flags: [-DSTEP=64]\nseverities: {uncoalesced-access: error}\n");
    client_open(client, "src/a.cu", KERNEL("k", "i * STEP"));
    assert_diagnostics(client_await_latest(client, "src/a.cu"), "3:4-15 1 uncoalesced-access");
    write_text("src/.cuda-coalesce-lint.yaml", "flagz: []\n");
    reload(client);
    assert_matches(string_at(client_await_latest(client, "src/a.cu"), "diagnostics/0/message"),
                   "*not analyzed: src/.cuda-coalesce-lint.yaml:1:*flagz*");
    write_text("src/.cuda-coalesce-lint.yaml", "exclude: [a.cu]\n");
    client_change(client, "src/a.cu", STRIDED_KERNEL);
    assert_diagnostics(client_await_latest(client, "src/a.cu"), "");
    finish_editor(client);
}

static void leaves_out_what_is_in_the_baseline(G_GNUC_UNUSED void **state)
{
    write_text("a.cu", STRIDED_KERNEL);
    write_text(".cuda-coalesce-lint.yaml", "baseline: known.json\n");
    g_autoptr(outcome) written = LINT("--write-baseline", "known.json", "a.cu");
    struct client *client = start_editor(NULL);

    assert_status(written, 0);
    client_open(client, "a.cu", KERNEL("newer", "i * pitch") STRIDED_KERNEL);
    assert_diagnostics(client_await_latest(client, "a.cu"), WARNING);
    assert_matches(hover_at(client, "a.cu", 8, 4), "*32 sectors*");
    finish_editor(client);
}

int main(void)
{
    GArray *tests = tests_new();

    add_table(tests, buffers, reports_on_buffer);
    add_function(tests, follows_the_buffer_and_not_the_disk);
    add_function(tests, never_calls_half_typed_code_clean);
    add_function(tests, sees_a_header_through_its_includer);
    add_function(tests, takes_flags_from_the_database);
    add_function(tests, notices_a_changed_database_unprompted);
    add_function(tests, reports_on_the_workspace_wherever_it_was_started);
    add_function(tests, obeys_its_options);
    add_function(tests, shows_a_needless_suppression);
    add_function(tests, obeys_the_configuration);
    add_function(tests, leaves_out_what_is_in_the_baseline);
    add_function(tests, says_that_a_buffer_is_too_large);
    add_function(tests, cancels_stale_work);
    add_function(tests, outlives_an_analysis_that_dies);
    return run_in_scratch_folders(tests);
}
