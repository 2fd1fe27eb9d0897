/* Reading a server's answer into a fetch: the bytes that were asked for, and their version. */
#pragma once

#include "server/sources/fetch/backend.h"

#include <curl/curl.h>

/* An answer that does not hold the object. */
typedef struct HttpRefusal {
    long status;
    CURL *handle;    /* for its headers */
    char body[1024]; /* how it starts, and a NUL */
} HttpRefusal;

/* It starts with only `fetch` and the refusal's `handle` set. */
typedef struct HttpAnswer {
    Fetch *fetch;
    HttpRefusal refusal;
    bool is_object;
    bool has_enough; /* so it ended the transfer, which is then no failure */

    bool has_begun;
    size_t received; /* bytes of the body */
    Extent wanted;   /* of the body. Its length is SIZE_MAX if the server does not say. */
} HttpAnswer;

/* libcurl's write callback, whose context is the answer. */
size_t http_answer_take(char *bytes, size_t size, size_t count, void *context);

/* Once the transfer has succeeded. Failures go to the fetch's task. */
bool http_answer_finish(HttpAnswer *answer);

/* The value of a header, or "". It lasts as long as the answer. */
const char *http_header(CURL *handle, const char *name);
