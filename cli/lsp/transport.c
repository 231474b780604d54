#include "cli/lsp/transport.h"
#include <errno.h>
#include <poll.h>
#include <unistd.h>

#define LENGTH_FIELD "Content-Length:"
enum { MAX_HEADER_BYTES = 4096, READ_BYTES = 1 << 16, ESCAPE_BYTES = 6 };

bool ccl_transport_receive(struct ccl_transport *transport)
{
    char bytes[READ_BYTES];
    ssize_t n_read = read(transport->input, bytes, sizeof bytes);

    if (n_read <= 0)
        return n_read < 0 && (errno == EINTR || errno == EAGAIN);
    size_t n_skipped = MIN((size_t)n_read, transport->n_bytes_to_skip);

    transport->n_bytes_to_skip -= n_skipped;
    g_string_append_len(transport->received, bytes + n_skipped, n_read - (ssize_t)n_skipped);
    return true;
}

static void drop(GString *received, size_t n_bytes)
{
    g_string_erase(received, 0, (gssize)n_bytes);
}

/* Whatever stands before the length is dropped, so that reading recovers after a broken frame. */
static bool seek_length(GString *received)
{
    size_t at = 0, n_field = strlen(LENGTH_FIELD);

    while (at + n_field <= received->len &&
           g_ascii_strncasecmp(received->str + at, LENGTH_FIELD, n_field) != 0)
        at++;
    drop(received, at);
    return received->len >= n_field;
}

/* With its blank line; 0 if that has not come. */
static size_t header_size(const GString *received)
{
    for (size_t at = 0; at < MIN(received->len, MAX_HEADER_BYTES); at++)
        if (received->str[at] == '\n') {
            size_t next = at + 1 + (received->str[at + 1] == '\r');

            if (received->str[next] == '\n')
                return next + 1;
        }
    return 0;
}

static bool read_length(const char *header, guint64 *n_bytes)
{
    const char *value = header + strlen(LENGTH_FIELD);
    g_autofree char *digits = g_strndup(value, strcspn(value, "\n"));

    return g_ascii_string_to_unsigned(g_strstrip(digits), 10, 0, G_MAXUINT32, n_bytes, NULL);
}

static bool is_surrogate(const char *at, const char *second_digits)
{
    return at[0] == '\\' && at[1] == 'u' && g_ascii_tolower(at[2]) == 'd' && at[3] &&
           strchr(second_digits, g_ascii_tolower(at[3])) && at[4] && at[5];
}

/* A buffer may hold stray bytes or half of a UTF-16 pair, which Jansson refuses. Each becomes U+FFFD, which
 * takes the same room in a position. */
static json_t *parse(const char *body, size_t n_bytes)
{
    g_autofree char *text = g_utf8_make_valid(body, (gssize)n_bytes);

    for (char *at = text; (at = strchr(at, '\\')) && at[1]; at += 2)
        if (is_surrogate(at, "89ab") && is_surrogate(at + ESCAPE_BYTES, "cdef"))
            at += ESCAPE_BYTES;
        else if (is_surrogate(at, "89abcdef"))
            at[2] = at[3] = at[4] = 'f', at[5] = 'd';
    return json_loads(text, JSON_ALLOW_NUL | JSON_DECODE_ANY, NULL);
}

static void skip(struct ccl_transport *transport, uint64_t n_bytes)
{
    size_t n_here = MIN(n_bytes, transport->received->len);

    drop(transport->received, n_here);
    transport->n_bytes_to_skip = n_bytes - n_here;
}

bool ccl_transport_take(struct ccl_transport *transport, json_t **message, const char **problem)
{
    GString *received = transport->received;
    size_t n_header = seek_length(received) ? header_size(received) : 0;
    guint64 n_body = 0;

    *message = NULL;
    if (!n_header && received->len < MAX_HEADER_BYTES)
        return false;
    if (!n_header || !read_length(received->str, &n_body)) {
        *problem = "the header has no valid Content-Length";
        n_header = strlen(LENGTH_FIELD);
    } else if (n_body > CCL_MAX_MESSAGE_BYTES) {
        *problem = "the message is larger than the limit of 64 MiB";
    } else if (received->len < n_header + n_body) {
        return false;
    } else {
        *message = parse(received->str + n_header, n_body);
        *problem = *message ? NULL : "the message is not JSON";
    }
    skip(transport, n_header + n_body);
    return true;
}

bool ccl_write_all(int file, const char *bytes, size_t n_bytes)
{
    for (size_t n_done = 0; n_done < n_bytes;) {
        ssize_t n_written = write(file, bytes + n_done, n_bytes - n_done);

        if (n_written >= 0)
            n_done += n_written;
        else if (errno == EAGAIN)
            poll(&(struct pollfd){file, POLLOUT, 0}, 1, -1);
        else if (errno != EINTR)
            return false;
    }
    return true;
}

/* A peer that has gone is noticed when reading. */
void ccl_transport_send(const struct ccl_transport *transport, json_t *message)
{
    json_auto_t *owned = message;

    json_object_set_new(owned, "jsonrpc", json_string("2.0"));
    g_autofree char *body = json_dumps(owned, JSON_COMPACT);
    g_autofree char *frame = g_strdup_printf(LENGTH_FIELD " %zu\r\n\r\n%s", strlen(body), body);

    ccl_write_all(transport->output, frame, strlen(frame));
}

void ccl_transport_notify(const struct ccl_transport *transport, const char *method, json_t *params)
{
    ccl_transport_send(transport, json_pack("{ss so*}", "method", method, "params", params));
}

void ccl_transport_reply(const struct ccl_transport *transport, json_t *id, json_t *result)
{
    ccl_transport_send(transport, json_pack("{sO so?}", "id", id, "result", result));
}

json_int_t ccl_transport_request(struct ccl_transport *transport, const char *method, json_t *params)
{
    ccl_transport_send(transport, json_pack("{sI ss so*}", "id", ++transport->n_requests, "method", method,
                                            "params", params));
    return transport->n_requests;
}

void ccl_transport_refuse(const struct ccl_transport *transport, json_t *id, enum ccl_rpc_error code,
                          const char *message)
{
    ccl_transport_send(transport, json_pack("{sO? s{si so}}", "id", id, "error", "code", code, "message",
                                            ccl_json_text(message)));
}
