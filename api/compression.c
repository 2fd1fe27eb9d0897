#include "api/compression.h"

#include "api/codec/gzip.h"
#include "api/formats.h"
#include "api/names.h"
#include "api/preferences.h"
#include "api/router.h"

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

static bool accepts_gzip(const Request *request) {
    const char *accepted = request_header(request, "Accept-Encoding");
    return accepted && preference_for(accepted, "gzip") > 0;
}

static bool check_can_be_answered(Task *task, const Request *request) {
    const char *accepted = request_header(request, "Accept-Encoding");
    return !accepted || !is_ruled_out(accepted, "identity") || accepts_gzip(request) ||
           task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                     "Accept-Encoding is %s, which is not offered: expected gzip or identity",
                     text_label(text_of(accepted)).text);
}

bool receive_request(Exchange *exchange) {
    static const char *const codings[] = {"identity", "gzip", "x-gzip", "deflate", NULL};
    const char *coding = request_header(&exchange->request, "Content-Encoding");
    int position = coding && *coding ? name_position(text_trimmed(text_of(coding)), codings) : 0;
    if (position < 0)
        return task_fail(&exchange->task, ERROR_BAD_MEDIA_TYPE, NULL,
                         "Content-Encoding %s is not offered: expected gzip, deflate or none",
                         text_label(text_of(coding)).text);
    if (!check_can_be_answered(&exchange->task, &exchange->request))
        return false;
    if (position > 0)
        return exchange_then(exchange, LANE_COMPUTE, expand_body);
    if (file_starts_with(request_body(&exchange->request), GZIP_MAGIC))
        return task_fail(&exchange->task, ERROR_BAD_FORMAT, NULL,
                         "the body is a gzip file: send it with Content-Encoding: gzip");
    return route_request(exchange);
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
    Response *response = &exchange->response;
    size_t length = rope_length(&response->body);
    /* A 304 must vary as its 200 did, whose length it does not know. */
    if (length >= SHORTEST_PACKED || response_header(response, "ETag"))
        response_set_header(response, "Vary", "Accept, Accept-Encoding");
    return length < SHORTEST_PACKED || !accepts_gzip(&exchange->request) ||
           exchange_then(exchange, length <= LONGEST_BRIEF ? LANE_ANY : LANE_COMPUTE, pack_answer);
}
