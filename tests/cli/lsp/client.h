/* The editor's side of the protocol, for tests and the benchmark. Whatever goes wrong ends the process. */
#ifndef CCL_TESTS_CLI_LSP_CLIENT_H
#define CCL_TESTS_CLI_LSP_CLIENT_H
#include "cli/lsp/transport.h"

struct client {
    GPid server;
    struct ccl_transport transport;
    json_t *unread, *taken; /* messages; the client owns all that it returns */
    int version;            /* the last one sent */
};

/* "options" is NULL-terminated, or NULL. */
struct client *client_spawn(const char *const *options);
/* Also initialize it. Takes "capabilities". */
struct client *client_start(const char *const *options, json_t *capabilities);
/* Close its input, wait for it, and return its exit status; -1 after a signal. */
int client_close(struct client *client);
/* Shut it down first. */
int client_finish(struct client *client);

/* The oldest unread message with that method, or the response with that id (0 for null). These wait. */
json_t *client_await(struct client *client, const char *method);
json_t *client_await_response(struct client *client, json_int_t id);
/* Takes "params", and returns the response. */
json_t *client_call(struct client *client, const char *method, json_t *params);

/* A "name" is a path or a URI. */
char *client_uri(const char *name);
/* Parameters with a "textDocument". Takes "more", which may be NULL. */
json_t *client_about(const char *name, json_t *more);
void client_open(struct client *client, const char *name, const char *text);
void client_change(struct client *client, const char *name, const char *text);
/* The parameters of the next diagnostics for that file. */
json_t *client_await_diagnostics(struct client *client, const char *name);
/* The same, but for the last version sent. */
json_t *client_await_latest(struct client *client, const char *name);
#endif
