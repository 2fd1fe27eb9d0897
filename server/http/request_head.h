/* Reading the request line and the headers, within their limits.
 *
 * libmicrohttpd keeps them in a fixed block for each connection, along with a record for each
 * header, query parameter and cookie, and the answer's own headers. When that runs out it may never
 * answer, even after a write. So it is kept from parsing queries and cookies, and whatever is
 * within the limits is then sure to fit. */
#pragma once

#include "api/errors.h"
#include "api/http/message.h"

#include <microhttpd.h>

#define MAX_HEAD (32 * KIB) /* the request line, the headers and any trailers */
enum { MAX_HEADERS = 128, MAX_PARAMETERS = 1000 };

/* The head, 64 bytes for each header, slack in the read buffer, and the answer's headers. It is
 * cleared after every request, so more would slow the small ones. */
#define CONNECTION_MEMORY (48 * KIB)

/* What is kept of a request line until its headers have come. */
typedef struct RequestLine {
    size_t target_length;
    char *query; /* in the connection's memory, or NULL */
    char first;  /* its first byte, over which a NUL hides it from the library */
} RequestLine;

/* Call it from the library's URI callback. */
RequestLine request_head_begin(struct MHD_Connection *connection, const char *target);

/* The library's unescape callback. It leaves the path as it came, to be decoded here. */
size_t request_head_keep_escapes(void *context, struct MHD_Connection *connection, char *text);

/* Decodes the request's path, and fills in its query and headers, as far as it can on failure. */
bool request_head_read(Task *task, struct MHD_Connection *connection, RequestLine line,
                       Request *request);

/* Reading does this. Call it again after a chunked body, whose trailers count too. */
bool request_head_check_size(Task *task, struct MHD_Connection *connection);

/* Whether the task failed for these limits, so that the library may have no room for an answer. */
static inline bool request_head_is_too_large(const Task *task) {
    return task->error.code == ERROR_TARGET_TOO_LARGE ||
           task->error.code == ERROR_HEADERS_TOO_LARGE;
}
