#include "tests/cli/lsp/client.h"
#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

enum { PATIENCE_MS = 120000 };

static void G_GNUC_NORETURN give_up(const struct client *client, const char *reason)
{
    g_printerr("%s; unread: %s\n", reason, client ? json_dumps(client->unread, JSON_INDENT(1)) : "nothing");
    _exit(EXIT_FAILURE);
}

struct client *client_spawn(const char *const *options)
{
    g_autoptr(GStrvBuilder) builder = g_strv_builder_new();
    struct client *client = g_new0(struct client, 1);

    g_strv_builder_add_many(builder, CCL_LINTER, "lsp", NULL);
    for (; options && *options; options++)
        g_strv_builder_add(builder, *options);
    g_auto(GStrv) words = g_strv_builder_end(builder);

    if (!g_spawn_async_with_pipes(NULL, words, NULL, G_SPAWN_DO_NOT_REAP_CHILD, NULL, NULL, &client->server,
                                  &client->transport.output, &client->transport.input, NULL, NULL))
        give_up(NULL, "the server could not be started");
    client->transport.received = g_string_new("");
    client->unread = json_array();
    client->taken = json_array();
    return client;
}

struct client *client_start(const char *const *options, json_t *capabilities)
{
    struct client *client = client_spawn(options);

    client_call(client, "initialize", json_pack("{so*}", "capabilities", capabilities));
    ccl_transport_notify(&client->transport, "initialized", json_object());
    return client;
}

int client_close(struct client *client)
{
    int status = -1;

    close(client->transport.output);
    while (ccl_transport_receive(&client->transport))
        continue;
    waitpid(client->server, &status, 0);
    close(client->transport.input);
    g_string_free(client->transport.received, TRUE);
    json_decref(client->unread);
    json_decref(client->taken);
    g_free(client);
    return WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

int client_finish(struct client *client)
{
    client_call(client, "shutdown", NULL);
    ccl_transport_notify(&client->transport, "exit", NULL);
    return client_close(client);
}

static void read_message(struct client *client)
{
    const char *problem;
    json_t *message;

    while (!ccl_transport_take(&client->transport, &message, &problem))
        if (poll(&(struct pollfd){client->transport.input, POLLIN, 0}, 1, PATIENCE_MS) <= 0 ||
            !ccl_transport_receive(&client->transport))
            give_up(client, "the server has ended, or says nothing");
    if (!message)
        give_up(client, problem);
    json_array_append_new(client->unread, message);
}

static json_t *await_message(struct client *client, const char *method, json_int_t id, const char *uri)
{
    for (size_t i = 0;; i++) {
        if (i == json_array_size(client->unread))
            read_message(client);
        json_t *message = json_array_get(client->unread, i);

        if (g_strcmp0(ccl_json_string(message, "method"), method) == 0 &&
            (method || json_integer_value(json_object_get(message, "id")) == id) &&
            (!uri || g_strcmp0(ccl_json_string(json_object_get(message, "params"), "uri"), uri) == 0)) {
            json_array_append(client->taken, message);
            json_array_remove(client->unread, i);
            return message;
        }
    }
}

json_t *client_await(struct client *client, const char *method)
{
    return await_message(client, method, 0, NULL);
}

json_t *client_await_response(struct client *client, json_int_t id)
{
    return await_message(client, NULL, id, NULL);
}

json_t *client_call(struct client *client, const char *method, json_t *params)
{
    return client_await_response(client, ccl_transport_request(&client->transport, method, params));
}

char *client_uri(const char *name)
{
    g_autofree char *path = g_canonicalize_filename(name, NULL);

    return g_uri_peek_scheme(name) ? g_strdup(name) : g_filename_to_uri(path, NULL, NULL);
}

json_t *client_about(const char *name, json_t *more)
{
    json_t *params = more ? more : json_object();

    json_object_set_new(params, "textDocument",
                        json_pack("{so}", "uri", ccl_json_take_text(client_uri(name))));
    return params;
}

static json_t *about_next_version(struct client *client, const char *name, json_t *more)
{
    json_t *params = client_about(name, more);

    json_object_set_new(json_object_get(params, "textDocument"), "version", json_integer(++client->version));
    return params;
}

void client_open(struct client *client, const char *name, const char *text)
{
    json_t *params = about_next_version(client, name, NULL);

    json_object_update_new(json_object_get(params, "textDocument"),
                           json_pack("{ss ss}", "languageId", "cuda", "text", text));
    ccl_transport_notify(&client->transport, "textDocument/didOpen", params);
}

void client_change(struct client *client, const char *name, const char *text)
{
    ccl_transport_notify(
        &client->transport, "textDocument/didChange",
        about_next_version(client, name, json_pack("{s[{ss}]}", "contentChanges", "text", text)));
}

json_t *client_await_diagnostics(struct client *client, const char *name)
{
    g_autofree char *uri = client_uri(name);

    return json_object_get(await_message(client, "textDocument/publishDiagnostics", 0, uri), "params");
}

json_t *client_await_latest(struct client *client, const char *name)
{
    json_t *params;

    while (ccl_json_int(params = client_await_diagnostics(client, name), "version") != client->version)
        continue;
    return params;
}
