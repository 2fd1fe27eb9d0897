#include "server/reply.h"

#include <sys/random.h>

enum { LONGEST_CLIENT_ID = 256, ID_DIGITS = 16 };

_Static_assert(sizeof(Text) == sizeof(struct MHD_IoVec) &&
                   offsetof(Text, length) == offsetof(struct MHD_IoVec, iov_len),
               "a rope's pieces are passed as they are");

static bool is_fit_for_header(const char *id) {
    size_t length = 0;
    while (id[length] >= ' ' && id[length] <= '~')
        length++;
    return length > 0 && length <= LONGEST_CLIENT_ID && !id[length];
}

/* Each thread counts from a random start. */
static const char *new_id(char room[ID_DIGITS + 1]) {
    static _Thread_local uint64_t next;
    if (next == 0 && getrandom(&next, sizeof next, 0) < 0)
        next = (uintptr_t)&next;
    uint64_t id = next++;
    for (int i = ID_DIGITS; i-- > 0; id >>= 4)
        room[i] = "0123456789abcdef"[id & 15];
    room[ID_DIGITS] = '\0';
    return room;
}

enum MHD_Result reply_send(struct MHD_Connection *connection, const Exchange *exchange,
                           bool closes) {
    const Response *response = &exchange->response;
    struct MHD_Response *reply = MHD_create_response_from_iovec(
        (const void *)response->body.pieces, (unsigned)response->body.count, NULL, NULL);
    if (!reply)
        return MHD_NO;
    char room[ID_DIGITS + 1];
    const char *id = request_header(&exchange->request, "X-Request-Id");
    bool is_whole = MHD_add_response_header(reply, "X-Request-Id",
                                            id && is_fit_for_header(id) ? id : new_id(room)) &&
                    (!closes || MHD_add_response_header(reply, "Connection", "close"));
    for (const Field *header = response->headers;
         header < response->headers + response->header_count; header++)
        is_whole = is_whole && MHD_add_response_header(reply, header->name, header->value.bytes);
    enum MHD_Result result =
        is_whole ? MHD_queue_response(connection, (unsigned)response->status, reply) : MHD_NO;
    MHD_destroy_response(reply);
    return result;
}
