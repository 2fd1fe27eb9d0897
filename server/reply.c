#include "server/reply.h"

#define BLOCK (128 * KIB) /* handed over at once */

/* libmicrohttpd asks for the bytes in order. */
static ssize_t read_body(void *context, uint64_t position, char *out, size_t wanted) {
    (void)position;
    Reply *reply = context;
    wanted = min_size(wanted, reply->left);
    reply->left -= wanted;
    for (size_t left = wanted, step; left > 0; left -= step, reply->offset += step) {
        if (reply->offset == reply->piece->length)
            *reply = (Reply){reply->piece + 1, 0, reply->left};
        step = min_size(left, reply->piece->length - reply->offset);
        out = mempcpy(out, reply->piece->bytes + reply->offset, step);
    }
    return (ssize_t)wanted;
}

/* A response made of iovecs would save the copy. But libmicrohttpd 0.9.75 aborts when the
 * connection's memory has no room left for their list, and a client can bring that about. */
static struct MHD_Response *wrap_body(Reply *reply, const Rope *body) {
    size_t length = rope_length(body);
    *reply = (Reply){body->pieces, 0, length};
    if (body->count <= 1 || length == 0)
        return MHD_create_response_from_buffer(length, length ? (void *)body->pieces->bytes : NULL,
                                               MHD_RESPMEM_PERSISTENT);
    return MHD_create_response_from_callback(length, min_size(length, BLOCK), read_body, reply,
                                             NULL);
}

enum MHD_Result reply_send(Reply *reply, struct MHD_Connection *connection,
                           const Response *response, const char *id, bool closes) {
    struct MHD_Response *wrapped = wrap_body(reply, &response->body);
    if (!wrapped)
        return MHD_NO;
    bool is_whole = MHD_add_response_header(wrapped, "X-Request-Id", id) &&
                    (!closes || MHD_add_response_header(wrapped, "Connection", "close"));
    for (size_t i = 0; is_whole && i < response->header_count; i++)
        is_whole = MHD_add_response_header(wrapped, response->headers[i].name,
                                           response->headers[i].value.bytes);
    enum MHD_Result result =
        is_whole ? MHD_queue_response(connection, (unsigned)response->status, wrapped) : MHD_NO;
    MHD_destroy_response(wrapped);
    return result;
}
