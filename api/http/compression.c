#include "api/http/compression.h"

#include "api/codec/compression/gzip.h"
#include "api/codec/compression/zstd.h"
#include "api/codec/formats.h"
#include "api/http/conditions.h"
#include "api/http/preferences.h"
#include "api/http/server_timing.h"
#include "api/kserve/protocol.h"
#include "api/names.h"
#include "api/pipeline/router.h"
#include "core/base/clock.h"

#define MIN_PACKED 1400      /* a shorter answer fits in one packet */
#define MAX_BRIEF (16 * KIB) /* packed on an I/O thread */
#define SAMPLE (8 * KIB)

typedef struct Coding {
    const char *name;
    bool (*pack)(Task *task, const Rope *plain, Rope *packed);
} Coding;

static const Coding gzip = {"gzip", gzip_pack}, zstd = {"zstd", zstd_pack};

static Compression setting_of(const Exchange *exchange) {
    return exchange->service ? exchange->service->compression : COMPRESSION_AUTO;
}

/* NULL for none. zstd is quicker at both ends, but a client that says only * may not know it. */
static const Coding *accepted_coding(const Exchange *exchange) {
    const char *accepted = request_header(&exchange->request, "Accept-Encoding");
    if (!accepted || setting_of(exchange) == COMPRESSION_NEVER)
        return NULL;
    double for_zstd = quality_by_name(accepted, zstd.name);
    if (for_zstd > 0 && for_zstd >= quality_by_name(accepted, gzip.name))
        return &zstd;
    return preference_for(accepted, gzip.name) > 0 ? &gzip : NULL;
}

static bool refuses_identity(const Request *request) {
    const char *accepted = request_header(request, "Accept-Encoding");
    return accepted && is_ruled_out(accepted, "identity");
}

static bool check_can_be_answered(Exchange *exchange) {
    const Request *request = &exchange->request;
    return !refuses_identity(request) || accepted_coding(exchange) ||
           task_fail(&exchange->task, ERROR_NOT_ACCEPTABLE, NULL,
                     "Accept-Encoding is %s, which is not offered: expected %s",
                     text_label(text_of(request_header(request, "Accept-Encoding"))).text,
                     setting_of(exchange) == COMPRESSION_NEVER ? "identity (--compression)"
                                                               : "zstd, gzip or identity");
}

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
    int position = coding && *coding ? name_position(text_of(coding), codings) : 0;
    if (position < 0)
        return task_fail(&exchange->task, ERROR_BAD_MEDIA_TYPE, NULL,
                         "Content-Encoding %s is not offered: expected gzip, deflate or none",
                         text_label(text_of(coding)).text);
    if (!check_can_be_answered(exchange))
        return false;
    if (position > 0)
        return exchange_then(exchange, LANE_COMPUTE, expand_body);
    if (file_starts_with(request_body(&exchange->request), GZIP_MAGIC) &&
        !request_header(&exchange->request, JSON_LENGTH_HEADER)) /* a raw tensor may start so */
        return task_fail(&exchange->task, ERROR_BAD_FORMAT, NULL,
                         "the body is a gzip file: send it with Content-Encoding: gzip");
    return route_request(exchange);
}

/* Digits shrink by half. Base64 shrinks by a quarter, which does not repay the time. */
static bool is_worthwhile(const Rope *plain, const Rope *packed) {
    size_t length = rope_length(plain);
    return rope_length(packed) <= length - length / 3;
}

/* Tries the middle of a long answer, before time is spent on all of it. */
static bool looks_worthwhile(Task *task, const Coding *coding, const Rope *plain) {
    RopeReader reader = {plain->pieces, 0, rope_length(plain)};
    if (reader.left <= 4 * SAMPLE)
        return true;
    rope_take(&reader, reader.left / 2);
    reader.left = SAMPLE;
    Rope sample = {0}, packed;
    while (reader.left > 0) {
        Text text = rope_read(&reader, SAMPLE);
        if (!rope_append(task, &sample, text.bytes, text.length))
            return false;
    }
    return coding->pack(task, &sample, &packed) && is_worthwhile(&sample, &packed);
}

static bool pack_answer(Exchange *exchange) {
    Task *task = &exchange->task;
    Response *response = &exchange->response;
    const Coding *coding = accepted_coding(exchange);
    bool is_required = refuses_identity(&exchange->request);
    double start = clock_seconds();
    Rope packed;
    if ((is_required || looks_worthwhile(task, coding, &response->body)) &&
        coding->pack(task, &response->body, &packed) &&
        (is_required || is_worthwhile(&response->body, &packed)) &&
        add_coding_to_etag(exchange, coding->name)) {
        response->body = packed;
        response_set_header(response, "Content-Encoding", coding->name);
    }
    server_timing_add(exchange, &(Timing){"compress", clock_seconds() - start}, 1);
    task_clear_error(task);
    return true;
}

/* Compressing digits takes longer than a fast network takes to carry them. What lies behind a proxy
 * is not known, and is taken to be slow. */
static bool is_network_fast(Exchange *exchange) {
    static const char *const proxy_headers[] = {"Forwarded",         "Via",
                                                "X-Forwarded-For",   "X-Forwarded-Host",
                                                "X-Forwarded-Proto", "X-Real-IP"};
    for (size_t i = 0; i < COUNT_OF(proxy_headers); i++)
        if (request_header(&exchange->request, proxy_headers[i]))
            return false;
    return exchange->is_peer_near && exchange->is_peer_near(exchange);
}

static bool should_pack(Exchange *exchange, size_t length) {
    if (length == 0 || refuses_identity(&exchange->request))
        return length > 0;
    return length >= MIN_PACKED &&
           (setting_of(exchange) == COMPRESSION_ALWAYS || !is_network_fast(exchange));
}

bool compress_answer(Exchange *exchange) {
    Response *response = &exchange->response;
    size_t length = rope_length(&response->body);
    const Coding *coding = accepted_coding(exchange);
    /* A 304 must vary as its 200 did, whose length it does not know. */
    if (length >= MIN_PACKED || response_header(response, "ETag"))
        response_set_header(response, "Vary", "Accept, Accept-Encoding");
    if (coding && response->status == 304 && holds_etag_with_coding(exchange, coding->name))
        return add_coding_to_etag(exchange, coding->name);
    return !coding || !should_pack(exchange, length) ||
           exchange_then(exchange, length <= MAX_BRIEF ? LANE_ANY : LANE_COMPUTE, pack_answer);
}
