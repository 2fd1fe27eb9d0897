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
struct MHD_Response *reply_wrap_body(Reply *reply, const Rope *body) {
    size_t length = rope_length(body);
    *reply = (Reply){body->pieces, 0, length};
    if (body->count <= 1 || length == 0)
        return MHD_create_response_from_buffer(length, length ? (void *)body->pieces->bytes : NULL,
                                               MHD_RESPMEM_PERSISTENT);
    return MHD_create_response_from_callback(length, min_size(length, BLOCK), read_body, reply,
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
