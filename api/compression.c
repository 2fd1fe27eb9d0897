#include "api/compression.h"

#include "api/codec/gzip.h"
#include "api/names.h"
#include "api/router.h"

#include <stdlib.h>

#define SHORTEST_PACKED 1400    /* a shorter answer fits in one packet */
#define LONGEST_BRIEF (8 * KIB) /* packed on an I/O thread */

static bool expand_body(Exchange *exchange) {
    Request *request = &exchange->request;
    size_t limit = exchange->service ? exchange->service->max_body : 0;
    Buffer *plain = gzip_expand(&exchange->task, request_body(request), limit ? limit : SIZE_MAX);
    buffer_release(request->body);
    request->body = plain;
    return plain && route_request(exchange);
}

bool receive_request(Exchange *exchange) {
    static const char *const codings[] = {"identity", "gzip", "x-gzip", "deflate", NULL};
    const char *coding = request_header(&exchange->request, "Content-Encoding");
    int position = coding && *coding ? name_position(text_trimmed(text_of(coding)), codings) : 0;
    if (position < 0)
        return task_fail(&exchange->task, ERROR_BAD_MEDIA_TYPE, NULL,
                         "Content-Encoding %s is not offered: expected gzip, deflate or none",
                         text_label(text_of(coding)).text);
    return position == 0 ? route_request(exchange)
                         : exchange_then(exchange, LANE_COMPUTE, expand_body);
}

static bool accepts_gzip(const Request *request) {
    const char *accepted = request_header(request, "Accept-Encoding");
    const char *item = accepted ? strcasestr(accepted, "gzip") : NULL;
    const char *quality = item ? memchr(item, '=', strcspn(item, ",")) : NULL;
    return item && (!quality || strtod(quality + 1, NULL) > 0);
}

static bool pack_answer(Exchange *exchange) {
    Response *response = &exchange->response;
    Rope packed;
    if (!gzip_pack(&exchange->task, &response->body, &packed)) {
        task_clear_error(&exchange->task);
    } else if (packed.count > 0) {
        response->body = packed;
        response_set_header(response, "Content-Encoding", "gzip");
    }
    return true;
}

bool compress_answer(Exchange *exchange) {
    size_t length = rope_length(&exchange->response.body);
    if (length < SHORTEST_PACKED)
        return true;
    response_set_header(&exchange->response, "Vary", "Accept, Accept-Encoding");
    return !accepts_gzip(&exchange->request) ||
           exchange_then(exchange, length <= LONGEST_BRIEF ? LANE_ANY : LANE_COMPUTE, pack_answer);
}
