#include "server/sources/fetch/http_answer.h"

#include "core/base/digest.h"

#include <ctype.h>
#include <stdlib.h>

#define MAX_REFUSAL_BYTES (64 * KIB) /* that are worth reading to keep the connection */

/* Many servers make an ETag of a file's size and its time in whole seconds. */
enum { ETAG_TICK_SECONDS = 2 };

const char *http_header(CURL *handle, const char *name) {
    struct curl_header *header;
    return curl_easy_header(handle, name, 0, CURLH_HEADER, -1, &header) == CURLHE_OK ? header->value
                                                                                     : "";
}

static ObjectVersion version_of(CURL *handle, size_t size) {
    Text etag = text_of(http_header(handle, "ETag"));
    const char *modified = http_header(handle, "Last-Modified");
    ObjectVersion version = {0};
    if (etag.bytes[0] != '"' || etag.length >= sizeof version.etag) {
        version.stamp = digest_add(digest_add(size, etag), text_of(modified)) | 1;
        return version;
    }
    time_t now = curl_getdate(http_header(handle, "Date"), NULL);
    time_t then = curl_getdate(modified, NULL);
    version.stamp = digest_add(0, etag) | 1;
    version.is_reliable = then < 0 || (now < 0 ? time(NULL) : now) - then > ETAG_TICK_SECONDS;
    memcpy(version.etag, etag.bytes, etag.length);
    return version;
}

/* Reads a number that follows `before`. */
static bool take_number(const char **at, const char *before, size_t *number) {
    size_t length = strlen(before);
    if (strncmp(*at, before, length) != 0 || !isdigit((unsigned char)(*at)[length]))
        return false;
    char *end;
    *number = strtoull(*at + length, &end, 10);
    *at = end;
    return true;
}

/* Checks that a 206 holds just the range that was asked for, and finds the object's size. */
static bool accept_part(HttpAnswer *answer, size_t *size) {
    const char *range = http_header(answer->refusal.handle, "Content-Range");
    size_t first, last;
    if (take_number(&range, "bytes ", &first) && take_number(&range, "-", &last) &&
        take_number(&range, "/", size)) {
        Extent asked = fetch_extent(&answer->fetch->request, *size);
        answer->wanted = (Extent){0, asked.length};
        if (first == asked.offset && last + 1 == first + asked.length)
            return true;
    }
    fetch_fail(answer->fetch, ERROR_BAD_SOURCE, "the server sent another range than was asked for");
    return false;
}

/* A server may ignore a range, and send the whole object. */
static bool accept_whole(HttpAnswer *answer, size_t *size) {
    const FetchRequest *request = &answer->fetch->request;
    curl_off_t length = -1;
    curl_easy_getinfo(answer->refusal.handle, CURLINFO_CONTENT_LENGTH_DOWNLOAD_T, &length);
    *size = length < 0 ? SIZE_MAX : (size_t)length;
    answer->wanted = fetch_extent(request, *size);
    if (length >= 0 || !request->is_suffix)
        return true;
    fetch_fail(answer->fetch, ERROR_BAD_SOURCE,
               "the server sends neither ranges nor a Content-Length, and a shard needs one");
    return false;
}

static bool begin(HttpAnswer *answer) {
    if (answer->has_begun)
        return true;
    answer->has_begun = true;
    Fetch *fetch = answer->fetch;
    CURL *handle = answer->refusal.handle;
    curl_easy_getinfo(handle, CURLINFO_RESPONSE_CODE, &answer->refusal.status);
    bool is_part = answer->refusal.status == 206;
    answer->is_object = is_part || answer->refusal.status == 200;
    if (!answer->is_object)
        return true;
    size_t size;
    if (!(is_part ? accept_part : accept_whole)(answer, &size))
        return false;
    fetch->version = version_of(handle, size);
    /* Room for all of it, so that it is not moved as it grows. */
    return answer->wanted.length == SIZE_MAX ||
           (fetch_resize(fetch, answer->wanted.length) && fetch_resize(fetch, 0));
}

/* The part of the body's next piece that lies in an extent of the body. */
static Text part_within(const HttpAnswer *answer, Text piece, Extent extent) {
    size_t start = answer->received, end = saturating_add(extent.offset, extent.length);
    size_t from = min_size(piece.length, extent.offset - min_size(extent.offset, start));
    size_t to = min_size(piece.length, end - min_size(end, start));
    return (Text){piece.bytes + from, to - from};
}

/* NOLINTNEXTLINE(readability-non-const-parameter): libcurl's signature */
size_t http_answer_take(char *bytes, size_t size, size_t count, void *context) {
    HttpAnswer *answer = context;
    Text piece = {bytes, size * count};
    if (!begin(answer))
        return 0;
    size_t end = MAX_REFUSAL_BYTES;
    if (answer->is_object) {
        if (!fetch_append(answer->fetch, part_within(answer, piece, answer->wanted)))
            return 0;
        end = saturating_add(answer->wanted.offset, answer->wanted.length);
    } else {
        Text start = part_within(answer, piece, (Extent){0, sizeof answer->refusal.body - 1});
        if (start.length > 0)
            memcpy(answer->refusal.body + answer->received, start.bytes, start.length);
    }
    answer->received += piece.length;
    answer->has_enough = answer->received > end;
    return answer->has_enough ? 0 : piece.length;
}

bool http_answer_finish(HttpAnswer *answer) {
    Fetch *fetch = answer->fetch;
    if (!begin(answer))
        return false;
    if (!answer->is_object)
        return true;
    if (answer->wanted.length != SIZE_MAX && fetch->bytes->size < answer->wanted.length) {
        fetch->is_transient = true;
        fetch_fail(fetch, ERROR_SOURCE_UNAVAILABLE, "the server's answer was cut short");
        return false;
    }
    if (!fetch->version.etag[0] && fetch->request.length == 0)
        fetch->version.stamp = digest_add(0, fetch_text(fetch)) | 1;
    return true;
}
