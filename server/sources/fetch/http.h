/* GET requests through libcurl, for web servers and S3 alike. No redirect is ever followed. */
#pragma once

#include "server/sources/fetch/http_answer.h"

enum { HTTP_THREADS = 16 };

/* Any of its strings but `before_key` may be NULL. */
typedef struct HttpBackend {
    Backend backend;                    /* first, so that a Backend * is an HttpBackend * */
    const char *before_key, *after_key; /* in an object's URL */
    const char *ca_bundle;
    const char *signing, *access_key, *secret_key; /* for AWS's signature, version 4 */
    struct curl_slist *headers;                    /* owned */
    Arena arena;                                   /* of its strings */

    /* Says what a refusal means, as a backend's `get` does. */
    FetchOutcome (*explain)(Fetch *fetch, const HttpRefusal *refusal);

    /* A handle keeps its connection open for the next request. */
    pthread_mutex_t lock;
    CURL *idle[HTTP_THREADS];
    size_t idle_count;
} HttpBackend;

/* Sets `list`, `before_key`, `explain` and whatever else the location needs. What it allocates in
 * the arena lasts as long as the backend. */
typedef bool HttpSetup(Task *task, HttpBackend *http, const char *location);

/* A backend of `size` bytes, which start with an HttpBackend. NULL on failure. */
Backend *http_backend_open(Task *task, size_t size, HttpSetup *set_up, const char *location);

/* NULL if the variable is unset or empty. */
const char *environment_value(const char *name);

/* One attempt, as a backend's `get`, at any URL of the backend. */
FetchOutcome http_get(HttpBackend *http, Fetch *fetch, const char *url);

/* What a status means on any server. `detail` follows it in a message. */
FetchOutcome http_explain(Fetch *fetch, long status, const char *detail);
