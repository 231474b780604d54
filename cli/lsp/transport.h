/* JSON-RPC messages, framed by a Content-Length header. */
#ifndef CCL_CLI_LSP_TRANSPORT_H
#define CCL_CLI_LSP_TRANSPORT_H
#include <stdint.h>
#include "cli/json.h"

enum { CCL_MAX_MESSAGE_BYTES = 64 << 20 };

enum ccl_rpc_error {
    CCL_RPC_PARSE_ERROR = -32700,
    CCL_RPC_INVALID_REQUEST = -32600,
    CCL_RPC_METHOD_NOT_FOUND = -32601,
    CCL_RPC_INVALID_PARAMS = -32602,
    CCL_RPC_NOT_INITIALIZED = -32002,
    CCL_RPC_CANCELLED = -32800,
    CCL_RPC_CONTENT_MODIFIED = -32801,
};

struct ccl_transport {
    int input, output;
    GString *received;        /* and not yet taken */
    uint64_t n_bytes_to_skip; /* of a message that is too large */
    json_int_t n_requests;    /* that we have sent */
};

/* Read once. False at the end of the input. */
bool ccl_transport_receive(struct ccl_transport *transport);
/* Take the next whole message, if there is one. One that cannot be read is NULL, with a "problem". */
bool ccl_transport_take(struct ccl_transport *transport, json_t **message, const char **problem);

/* These take the JSON value that comes last, and borrow "id". */
void ccl_transport_send(const struct ccl_transport *transport, json_t *message);
void ccl_transport_notify(const struct ccl_transport *transport, const char *method, json_t *params);
void ccl_transport_reply(const struct ccl_transport *transport, json_t *id, json_t *result);
/* Return the request's id, which is never 0. */
json_int_t ccl_transport_request(struct ccl_transport *transport, const char *method, json_t *params);
void ccl_transport_refuse(const struct ccl_transport *transport, json_t *id, enum ccl_rpc_error code,
                          const char *message);

bool ccl_write_all(int file, const char *bytes, size_t n_bytes);
#endif
