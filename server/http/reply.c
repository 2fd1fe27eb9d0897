#include "server/http/reply.h"

#include "server/net/connection.h"

#include <stdio.h>
#include <stdlib.h>

#define BLOCK (128 * KIB) /* handed over at once */

/* libmicrohttpd asks for the bytes in order. */
static ssize_t read_body(void *context, uint64_t position, char *out, size_t wanted) {
    (void)position;
    RopeReader *unsent = context;
    size_t length = min_size(wanted, unsent->left);
    for (char *end = out + length; out < end;) {
        Text text = rope_read(unsent, (size_t)(end - out));
        out = mempcpy(out, text.bytes, text.length);
    }
    return (ssize_t)length;
}

/* A response made of iovecs would save the copy. But libmicrohttpd 0.9.75 aborts when the
 * connection's memory has no room left for their list, and a client can bring that about. */
struct MHD_Response *reply_wrap_body(RopeReader *unsent, const Rope *body) {
    size_t length = rope_length(body);
    *unsent = (RopeReader){body->pieces, 0, length};
    if (body->count <= 1 || length == 0)
        return MHD_create_response_from_buffer(length, length ? (void *)body->pieces->bytes : NULL,
                                               MHD_RESPMEM_PERSISTENT);
    return MHD_create_response_from_callback(length, min_size(length, BLOCK), read_body, unsent,
                                             NULL);
}

bool reply_add_headers(struct MHD_Response *wrapped, const Response *response, const char *id,
                       bool closes) {
    bool is_whole = MHD_add_response_header(wrapped, "X-Request-Id", id) &&
                    (!closes || MHD_add_response_header(wrapped, "Connection", "close"));
    for (size_t i = 0; is_whole && i < response->header_count; i++)
        is_whole = MHD_add_response_header(wrapped, response->headers[i].name,
                                           response->headers[i].value.bytes);
    return is_whole;
}

/* A 304 may state only the length that its 200 would have had, which is not known. libmicrohttpd
 * 0.9.75 states 0, or else closes the connection. It leaves the length out of a 204 alone. So a 304
 * is sent as a 204, behind the true status line and a header that swallows the library's. */
bool reply_queue(struct MHD_Connection *connection, int status, struct MHD_Response *wrapped) {
    if (status != MHD_HTTP_NOT_MODIFIED)
        return MHD_queue_response(connection, (unsigned)status, wrapped);
    return connection_send(connection, text_of("HTTP/1.1 304 Not Modified\r\nX-Framed-As: ")) &&
           MHD_queue_response(connection, MHD_HTTP_NO_CONTENT, wrapped);
}

static enum MHD_Result print_header(void *stream, enum MHD_ValueKind kind, const char *name,
                                    const char *value) {
    (void)kind;
    fprintf(stream, "%s: %s\r\n", name, value);
    return MHD_YES;
}

bool reply_directly(struct MHD_Connection *connection, const Request *request,
                    const Response *response, struct MHD_Response *wrapped) {
    char *bytes = NULL;
    size_t length;
    FILE *stream = open_memstream(&bytes, &length);
    if (!stream)
        return false;
    int status = response->status;
    Text problem = response->problem_piece;
    fprintf(stream, "HTTP/1.1 %d %s\r\n", status, MHD_get_reason_phrase_for((unsigned)status));
    MHD_get_response_headers(wrapped, print_header, stream);
    fprintf(stream, "Content-Length: %zu\r\n\r\n%s", problem.length,
            strcmp(request->method, "HEAD") == 0 ? "" : problem.bytes);
    bool is_sent = fclose(stream) == 0 && connection_send(connection, (Text){bytes, length});
    free(bytes);
    return is_sent;
}
