/* The life cycle, and messages that are malformed, misplaced or too large. */
#include "tests/cli/lsp/editor.h"

#define FRAME(n_bytes, body) "Content-Length: " #n_bytes "\r\n\r\n" body

static void send_text(const struct client *client, const char *text)
{
    assert_true(ccl_write_all(client->transport.output, text, strlen(text)));
}

static void send_body(const struct client *client, const char *body)
{
    g_autofree char *frame = g_strdup_printf("Content-Length: %zu\r\n\r\n%s", strlen(body), body);

    send_text(client, frame);
}

static void assert_error(const json_t *response, enum ccl_rpc_error code)
{
    assert_int_equal(int_at(response, "error/code"), code);
}

static void finish_if_alive(struct client *client)
{
    assert_error(client_call(client, "textDocument/completion", NULL), CCL_RPC_METHOD_NOT_FOUND);
    finish_editor(client);
}

static void advertises_only_what_it_does(G_GNUC_UNUSED void **state)
{
    struct client *client = client_spawn(NULL);

    assert_error(client_call(client, "shutdown", NULL), CCL_RPC_NOT_INITIALIZED);
    json_t *capabilities = json_at(client_call(client, "initialize", json_object()), "result/capabilities");
    const char *const *names = LIST("textDocumentSync", "hoverProvider", "inlayHintProvider",
                                    "codeActionProvider", "executeCommandProvider");

    assert_int_equal(json_object_size(capabilities), g_strv_length((char **)names));
    for (; *names; names++)
        assert_non_null(json_at(capabilities, *names));
    assert_error(client_call(client, "initialize", json_object()), CCL_RPC_INVALID_REQUEST);
    assert_ptr_equal(json_at(client_call(client, "shutdown", NULL), "result"), json_null());
    assert_error(client_call(client, "textDocument/hover", at_position("a.cu", 0, 0)),
                 CCL_RPC_INVALID_REQUEST);
    assert_int_equal(client_close(client), 0);
}

static void fails_if_left_without_shutdown(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);
    g_autoptr(outcome) with_path = LINT("lsp", "a.cu");

    client_open(client, "a.cu", STRIDED_KERNEL);
    send_text(client, FRAME(100, "{\"cut\": "));
    assert_int_equal(client_close(client), 1);
    assert_status(with_path, 2);
}

static const struct bad_frame {
    const char *name, *bytes;
    enum ccl_rpc_error code;
} bad_frames[] = {
    {"not JSON", FRAME(5, "{oops"), CCL_RPC_PARSE_ERROR},
    {"empty", FRAME(0, ""), CCL_RPC_PARSE_ERROR},
    {"a length that is short", FRAME(3, "{\"id\": 1}"), CCL_RPC_PARSE_ERROR},
    {"a negative length", FRAME(-2, "{}"), CCL_RPC_PARSE_ERROR},
    {"a length past 64 bits", FRAME(99999999999999999999999, "{}"), CCL_RPC_PARSE_ERROR},
    {"an escape that is cut off", FRAME(5, "\"\\ud8"), CCL_RPC_PARSE_ERROR},
    {"a batch", FRAME(2, "[]"), CCL_RPC_INVALID_REQUEST},
    {"a method that is a number", FRAME(12, "{\"method\":1}"), CCL_RPC_INVALID_REQUEST},
    {"an id that is a list", FRAME(22, "{\"method\":\"a\",\"id\":[]}"), CCL_RPC_INVALID_REQUEST},
    {"noise, and loose headers", "noise\ncontent-length:2\nContent-Type: x\n\n{}", CCL_RPC_INVALID_REQUEST},
};

static void survives_frame(void **state)
{
    const struct bad_frame *frame = *state;
    struct client *client = start_editor(NULL);

    send_text(client, frame->bytes);
    assert_error(client_await_response(client, 0), frame->code);
    finish_if_alive(client);
}

static void skips_a_message_past_the_limit(G_GNUC_UNUSED void **state)
{
    g_autofree char *body = g_strnfill(CCL_MAX_MESSAGE_BYTES + 1, '[');
    struct client *client = start_editor(NULL);

    send_body(client, body);
    assert_matches(string_at(client_await_response(client, 0), "error/message"), "*larger than*64 MiB");
    body[100000] = '\0';
    send_body(client, body); /* now only nested too deeply */
    assert_error(client_await_response(client, 0), CCL_RPC_PARSE_ERROR);
    finish_if_alive(client);
}

static void reads_a_message_that_comes_byte_by_byte(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    for (const char *c = FRAME(27, "{\"id\":\"\xc3\xa9\",\"method\":\"nope\"}"); *c; c++) {
        send_text(client, (char[]){*c, '\0'});
        g_usleep(200);
    }
    assert_string_equal(string_at(client_await_response(client, 0), "id"), "\xc3\xa9");
    finish_editor(client);
}

/* Each method gets each value as its parameters, and in each of their members. */
static void survives_parameters_of_any_type(G_GNUC_UNUSED void **state)
{
    json_auto_t *values =
        json_loads("[null, -1, 9e99, \"\", \"%\", [], [null], [{\"text\": \"x\", \"range\": {}}], {},"
                   " {\"uri\": 1, \"line\": 9223372036854775807, \"character\": 99}]",
                   0, NULL);
    struct client *client = start_editor(NULL);

    client_open(client, "a.cu", STRIDED_KERNEL);
    for (const char *const *method =
             LIST("textDocument/hover", "textDocument/codeAction", "textDocument/inlayHint",
                  "workspace/executeCommand", "textDocument/didOpen", "textDocument/didChange",
                  "$/cancelRequest", "window/workDoneProgress/cancel", "textDocument/didClose");
         *method; method++)
        for (size_t i = 0; i < json_array_size(values); i++) {
            json_t *value = json_array_get(values, i);
            json_auto_t *params =
                client_about("a.cu", json_pack("{sO sO sO sO sO}", "position", value, "range", value,
                                               "contentChanges", value, "arguments", value, "id", value));

            assert_non_null(json_at(client_call(client, *method, json_incref(value)), "error"));
            client_call(client, *method, json_incref(params));
            ccl_transport_notify(&client->transport, *method, json_pack("{sO}", "textDocument", value));
            ccl_transport_notify(&client->transport, *method, json_incref(params));
        }
    finish_if_alive(client);
}

static void takes_a_buffer_that_is_not_unicode(G_GNUC_UNUSED void **state)
{
    struct client *client = start_editor(NULL);

    send_body(
        client,
        "{\"method\": \"textDocument/didOpen\", \"params\": {\"textDocument\": {\"uri\": \"untitled:1\","
        " \"text\": \"__global__ void k(int *a) {\\n/*\xe9\\ud800\\\\ud800\\ud83d\\ude00*/"
        "a[threadIdx.x * 64] = 0; }\"}}}");
    assert_diagnostics(client_await_diagnostics(client, "untitled:1"), "1:14-33 2 uncoalesced-access");
    send_body(
        client,
        "{\"method\": \"textDocument/didChange\", \"params\": {\"textDocument\": {\"uri\": \"untitled:1\"},"
        " \"contentChanges\": [{\"text\": \"a\\u0000b\"}]}}");
    assert_matches(string_at(client_await_diagnostics(client, "untitled:1"), "diagnostics/0/message"),
                   "this file was not analyzed: it holds NUL bytes*");
    finish_editor(client);
}

int main(void)
{
    GArray *tests = tests_new();

    add_function(tests, advertises_only_what_it_does);
    add_function(tests, fails_if_left_without_shutdown);
    add_table(tests, bad_frames, survives_frame);
    add_function(tests, skips_a_message_past_the_limit);
    add_function(tests, reads_a_message_that_comes_byte_by_byte);
    add_function(tests, survives_parameters_of_any_type);
    add_function(tests, takes_a_buffer_that_is_not_unicode);
    return run_in_scratch_folders(tests);
}
