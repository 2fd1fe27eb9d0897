#include "server/reply.h"

_Static_assert(sizeof(Text) == sizeof(struct MHD_IoVec) &&
                   offsetof(Text, length) == offsetof(struct MHD_IoVec, iov_len),
               "a rope's pieces are passed as they are");

enum MHD_Result reply_send(struct MHD_Connection *connection, const Response *response,
                           const char *id, bool closes) {
    struct MHD_Response *reply = MHD_create_response_from_iovec(
        (const void *)response->body.pieces, (unsigned)response->body.count, NULL, NULL);
    if (!reply)
        return MHD_NO;
    bool is_whole = MHD_add_response_header(reply, "X-Request-Id", id) &&
                    (!closes || MHD_add_response_header(reply, "Connection", "close"));
    for (size_t i = 0; is_whole && i < response->header_count; i++)
        is_whole = MHD_add_response_header(reply, response->headers[i].name,
                                           response->headers[i].value.bytes);
    enum MHD_Result result =
        is_whole ? MHD_queue_response(connection, (unsigned)response->status, reply) : MHD_NO;
    MHD_destroy_response(reply);
    return result;
}
