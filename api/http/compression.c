#include "api/http/compression.h"

#include "api/codec/compression/gzip.h"
#include "api/codec/compression/zstd.h"
#include "api/codec/formats.h"
#include "api/errors.h"
#include "api/http/conditions.h"
#include "api/http/preferences.h"
#include "api/http/server_timing.h"
#include "api/names.h"
#include "core/base/clock.h"

#define MIN_COMPRESSED 1400 /* a shorter answer fits in one packet */
#define SAMPLE (8 * KIB)

struct Coding {
    const char *name;
    bool (*pack)(Task *task, const Rope *plain, Rope *packed);
};

static const Coding gzip = {"gzip", gzip_pack}, zstd = {"zstd", zstd_pack};

/* zstd is quicker at both ends, but a client that says only * may not know it. */
const Coding *accepted_coding(const Request *request, Compression setting) {
    const char *accepted = request_header(request, "Accept-Encoding");
    if (!accepted || setting == COMPRESSION_NEVER)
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

/* Its position among those that are read, of which the first is none; or -1. */
static int body_coding(const Request *request) {
    static const char *const codings[] = {"identity", "gzip", "x-gzip", "deflate", NULL};
    const char *coding = request_header(request, "Content-Encoding");
    return coding && *coding ? name_position(text_of(coding), codings) : 0;
}

bool check_codings(Task *task, const Request *request, Compression setting) {
    int coding = body_coding(request);
    if (coding < 0)
        return task_fail(task, ERROR_BAD_MEDIA_TYPE, NULL,
                         "Content-Encoding %s is not offered: expected gzip, deflate or none",
                         text_label(text_of(request_header(request, "Content-Encoding"))).text);
    if (refuses_identity(request) && !accepted_coding(request, setting))
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "Accept-Encoding is %s, which is not offered: expected %s",
                         text_label(text_of(request_header(request, "Accept-Encoding"))).text,
                         setting == COMPRESSION_NEVER ? "identity (--compression)"
                                                      : "zstd, gzip or identity");
    return coding > 0 || !file_starts_with(request_body(request), GZIP_MAGIC) ||
           request_header(request, JSON_LENGTH_HEADER) || /* a raw tensor may start so */
           task_fail(task, ERROR_BAD_FORMAT, NULL,
                     "the body is a gzip file: send it with Content-Encoding: gzip");
}

bool body_is_compressed(const Request *request) {
    return body_coding(request) > 0;
}

bool expand_body(Task *task, Request *request, size_t limit) {
    Buffer *plain = gzip_expand(task, request_body(request), limit);
    buffer_release(request->body);
    request->body = plain;
    return plain != NULL;
}

bool describe_codings(Task *task, const Request *request, Response *response,
                      const Coding *coding) {
    /* A 304 must vary as its 200 did, whose length it does not know. */
    if (rope_length(&response->body) >= MIN_COMPRESSED || response_header(response, "ETag"))
        response_set_header(response, "Vary", "Accept, Accept-Encoding");
    return !coding || response->status != 304 ||
           !holds_etag_with_coding(request, response, coding->name) ||
           add_coding_to_etag(task, response, coding->name);
}

static bool is_proxied(const Request *request) {
    static const char *const headers[] = {"Forwarded",         "Via",
                                          "X-Forwarded-For",   "X-Forwarded-Host",
                                          "X-Forwarded-Proto", "X-Real-IP"};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        if (request_header(request, headers[i]))
            return true;
    return false;
}

/* Compressing digits takes longer than a fast network takes to carry them. What lies behind a proxy
 * is not known, and is taken to be slow. */
Advice compression_advice(const Request *request, Compression setting, size_t length) {
    if (length > 0 && refuses_identity(request))
        return COMPRESS;
    if (length < MIN_COMPRESSED)
        return DO_NOT_COMPRESS;
    return setting == COMPRESSION_ALWAYS || is_proxied(request) ? COMPRESS : COMPRESS_UNLESS_NEAR;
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

void compress_answer(Task *task, const Request *request, Response *response, const Coding *coding) {
    bool is_required = refuses_identity(request);
    double start = clock_seconds();
    Rope packed;
    if ((is_required || looks_worthwhile(task, coding, &response->body)) &&
        coding->pack(task, &response->body, &packed) &&
        (is_required || is_worthwhile(&response->body, &packed)) &&
        add_coding_to_etag(task, response, coding->name)) {
        response->body = packed;
        response_set_header(response, "Content-Encoding", coding->name);
    }
    server_timing_add(task, response, &(Timing){"compress", clock_seconds() - start}, 1);
    task_clear_error(task);
}
