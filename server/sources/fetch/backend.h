/* What each kind of location gives a fetcher. */
#pragma once

#include "server/sources/fetch/fetch.h"

typedef struct Backend {
    /* Each makes one attempt, on one of the fetcher's threads, and may block. It adds to the
     * fetch's `bytes`, which start empty, and records a failure in the fetch's task. */
    FetchOutcome (*get)(struct Backend *backend, Fetch *fetch);
    FetchOutcome (*list)(struct Backend *backend, Fetch *fetch);

    void (*close)(struct Backend *backend);
    size_t threads;
    bool is_local;
} Backend;

/* NULL on failure. */
Backend *folder_open(Task *task, const char *path);
Backend *web_open(Task *task, const char *url);
Backend *s3_open(Task *task, const char *bucket_and_prefix);

/* Records why the key could not be read, and is FETCH_FAILED. */
FetchOutcome fetch_fail(Fetch *fetch, ErrorCode code, const char *format, ...) PRINTF_LIKE(3);

typedef struct Extent {
    size_t offset, length;
} Extent;

/* The bytes that a request wants of an object of that size. */
Extent fetch_extent(const FetchRequest *request, size_t size);

/* Makes `bytes` so long, within the request's limit. */
bool fetch_resize(Fetch *fetch, size_t size);

bool fetch_append(Fetch *fetch, Text text);
