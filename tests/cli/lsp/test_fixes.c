/* The fix command, with nvcc and the emulator. */
#include "tests/cli/lsp/editor.h"

#define CONFLICTING_KERNEL(size)                                                                             \
    "// \U0001F600 transposes one tile\r\n"                                                                  \
    "__global__ void flip(float *a)\r\n"                                                                     \
    "{\r\n"                                                                                                  \
    "    /* \u00e9\U0001F600 */ __shared__ float tile[" size "][" size "];\r\n"                              \
    "    tile[threadIdx.y][threadIdx.x] = a[threadIdx.y * 32 + threadIdx.x];\r\n"                            \
    "    __syncthreads();\r\n"                                                                               \
    "    a[threadIdx.y * 32 + threadIdx.x] = tile[threadIdx.x][threadIdx.y];\r\n"                            \
    "}\r\n"
#define LAUNCH "void run(float *a) { flip<<<1, dim3(32, 32)>>>(a); }\r\n"
enum { CONFLICT_LINE = 6 };

static json_int_t start_fix(struct client *client, const char *name, int line)
{
    json_t *command = json_at(find_action(client, name, line, "Rewrite"), "command");

    assert_non_null(command);
    return ccl_transport_request(&client->transport, "workspace/executeCommand", json_incref(command));
}

/* Return the token. */
static json_t *allow_progress(struct client *client)
{
    json_t *request = client_await(client, "window/workDoneProgress/create");

    ccl_transport_reply(&client->transport, json_at(request, "id"), NULL);
    assert_string_equal(string_at(client_await(client, "$/progress"), "params/value/kind"), "begin");
    return json_at(request, "params/token");
}

static void await_end_of_progress(struct client *client)
{
    while (!g_str_equal(string_at(client_await(client, "$/progress"), "params/value/kind"), "end"))
        continue;
}

static void assert_shown(struct client *client, const char *pattern)
{
    assert_matches(string_at(client_await(client, "window/showMessage"), "params/message"), pattern);
}

/* None of the text is on disk: the kernel is in an unsaved header, whose size is in an unsaved source. */
static void fixes_unsaved_buffers(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);
    g_autofree char *uri = client_uri("flip.cuh");

    write_text("flip.cuh", "");
    client_open(client, "a.cu", "#define N 32\n#include \"flip.cuh\"\n" LAUNCH);
    client_await_latest(client, "a.cu");
    client_open(client, "flip.cuh", CONFLICTING_KERNEL("N"));
    json_int_t id = start_fix(client, "flip.cuh", CONFLICT_LINE);

    allow_progress(client);
    assert_matches(string_at(client_await(client, "$/progress"), "params/value/message"),
                   "verifying pad-shared");
    assert_non_null(hover_at(client, "flip.cuh", CONFLICT_LINE, 4));
    const json_t *request = client_await(client, "workspace/applyEdit"),
                 *change = json_at(request, "params/edit/documentChanges/0");
    g_autofree char *after = after_edit(CONFLICTING_KERNEL("N"), json_at(change, "edits/0"));

    assert_string_equal(string_at(change, "textDocument/uri"), uri);
    assert_int_equal(int_at(change, "textDocument/version"), client->version);
    assert_matches(after, "*\u00e9\U0001F600 */ __shared__ float tile[N][N + 1];*\r\n}\r\n");
    client_change(client, "flip.cuh", after);
    ccl_transport_reply(&client->transport, json_at(request, "id"), json_pack("{sb}", "applied", true));
    assert_shown(client, "Rewrote `flip`: pad-shared, verified on the *");
    await_end_of_progress(client);
    assert_ptr_equal(json_at(client_await_response(client, id), "result"), json_null());
    assert_diagnostics(client_await_latest(client, "flip.cuh"), "");
    finish_editor(client);
}

static void explains_a_refusal(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    client_open(client, "a.cu", STRIDED_KERNEL);
    client_await_response(client, start_fix(client, "a.cu", 3));
    assert_shown(client, "`clear_column` was left as it is: *scattered*");
    finish_editor(client);
}

/* What is on disk decides whether all launches are in view. */
static void waits_for_other_users_of_the_kernel_to_be_saved(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    client_open(client, "b.cu", "__global__ void flip(float *a);\n" LAUNCH);
    client_open(client, "a.cu", CONFLICTING_KERNEL("32") LAUNCH);
    client_await_response(client, start_fix(client, "a.cu", CONFLICT_LINE));
    assert_shown(client, "`flip` was left as it is: b.cu names it and has unsaved changes; save that first");
    finish_editor(client);
}

static void leaves_a_kernel_that_several_files_use(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    write_text("flip.cuh", CONFLICTING_KERNEL("32"));
    for (const char *const *name = LIST("a.cu", "b.cu"); *name; name++) {
        client_open(client, *name, "#include \"flip.cuh\"\n" LAUNCH);
        client_await_latest(client, *name);
    }
    client_open(client, "flip.cuh", CONFLICTING_KERNEL("32"));
    client_await_response(client, start_fix(client, "flip.cuh", CONFLICT_LINE));
    assert_shown(client, "`flip` was left as it is: several open files use it*");
    finish_editor(client);
}

static void answers_at_once_if_asked_to(G_GNUC_UNUSED void **state)
{
    struct client *client = client_spawn(NULL);

    client_call(client, "initialize",
                json_pack("{s{sb}}", "initializationOptions", "answerCommandsAtOnce", true));
    client_open(client, "a.cu", CONFLICTING_KERNEL("32") LAUNCH);
    client_await_response(client, start_fix(client, "a.cu", CONFLICT_LINE));
    assert_shown(client, "verifying a rewrite*");
    const json_t *request = client_await(client, "workspace/applyEdit");

    assert_int_equal(json_object_size(json_at(request, "params/edit/changes")), 1);
    ccl_transport_reply(&client->transport, json_at(request, "id"), json_pack("{sb}", "applied", false));
    assert_shown(client, "`flip` was left as it is: the editor did not apply*");
    finish_editor(client);
}

static void stops_when_told_or_overtaken(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    client_open(client, "a.cu", CONFLICTING_KERNEL("32") LAUNCH);
    json_int_t id = start_fix(client, "a.cu", CONFLICT_LINE);

    ccl_transport_notify(&client->transport, "window/workDoneProgress/cancel",
                         json_pack("{sO}", "token", allow_progress(client)));
    await_end_of_progress(client);
    assert_ptr_equal(json_at(client_await_response(client, id), "result"), json_null());

    id = start_fix(client, "a.cu", CONFLICT_LINE);
    client_await_response(client, start_fix(client, "a.cu", CONFLICT_LINE));
    assert_shown(client, "another rewrite is still being verified*");
    ccl_transport_notify(&client->transport, "$/cancelRequest", json_pack("{sI}", "id", id));
    assert_int_equal(int_at(client_await_response(client, id), "error/code"), CCL_RPC_CANCELLED);

    id = start_fix(client, "a.cu", CONFLICT_LINE);
    client_change(client, "a.cu", "\n" CONFLICTING_KERNEL("32") LAUNCH);
    client_await_response(client, id);
    assert_shown(client, "`flip` was left as it is: the code changed*");
    for (size_t i = 0; i < json_array_size(client->unread); i++)
        assert_string_not_equal(string_at(json_array_get(client->unread, i), "method"),
                                "workspace/applyEdit");
    finish_editor(client);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, fixes_unsaved_buffers);
    add_function(tests, explains_a_refusal);
    add_function(tests, waits_for_other_users_of_the_kernel_to_be_saved);
    add_function(tests, leaves_a_kernel_that_several_files_use);
    add_function(tests, answers_at_once_if_asked_to);
    add_function(tests, stops_when_told_or_overtaken);
    return run_in_scratch_folders(tests);
}
