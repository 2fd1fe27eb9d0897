#include "server/sources/fetch/http.h"

#include "server/sources/fetch/url.h"

#include <stdio.h>
#include <stdlib.h>

enum { CONNECT_SECONDS = 5, STALL_SECONDS = 10, RECEIVE_BYTES = 128 * 1024 };

FetchOutcome http_explain(Fetch *fetch, long status, const char *detail) {
    if (status == 404)
        return FETCH_MISSING;
    bool is_redirect = status / 100 == 3;
    fetch->is_transient = status == 408 || status == 429 || status >= 500;
    fetch_fail(fetch, fetch->is_transient ? ERROR_SOURCE_UNAVAILABLE : ERROR_BAD_SOURCE,
               "the server answered %ld%s%s", status,
               is_redirect ? ", and a redirect is never followed" : "", detail);
    return status == 403 ? FETCH_DENIED : FETCH_FAILED;
}

static CURL *take_handle(HttpBackend *http) {
    pthread_mutex_lock(&http->lock);
    CURL *handle = http->idle_count > 0 ? http->idle[--http->idle_count] : NULL;
    pthread_mutex_unlock(&http->lock);
    return handle ? handle : curl_easy_init();
}

static void return_handle(HttpBackend *http, CURL *handle) {
    curl_easy_reset(handle);
    pthread_mutex_lock(&http->lock);
    http->idle[http->idle_count++] = handle;
    pthread_mutex_unlock(&http->lock);
}

static int is_cancelled(void *context, curl_off_t to_receive, curl_off_t received,
                        curl_off_t to_send, curl_off_t sent) {
    (void)to_receive, (void)received, (void)to_send, (void)sent;
    const Fetch *fetch = context;
    return fetch->task.is_abandoned;
}

static bool configure(CURL *handle, const HttpBackend *http, const char *url, HttpAnswer *answer) {
    curl_easy_setopt(handle, CURLOPT_NOSIGNAL, 1L);
    curl_easy_setopt(handle, CURLOPT_CONNECTTIMEOUT, (long)CONNECT_SECONDS);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_LIMIT, 1L);
    curl_easy_setopt(handle, CURLOPT_LOW_SPEED_TIME, (long)STALL_SECONDS);
    curl_easy_setopt(handle, CURLOPT_BUFFERSIZE, (long)RECEIVE_BYTES);
    curl_easy_setopt(handle, CURLOPT_HTTP_VERSION, (long)CURL_HTTP_VERSION_1_1);
    curl_easy_setopt(handle, CURLOPT_NOPROGRESS, 0L);
    curl_easy_setopt(handle, CURLOPT_XFERINFOFUNCTION, is_cancelled);
    curl_easy_setopt(handle, CURLOPT_XFERINFODATA, answer->fetch);
    curl_easy_setopt(handle, CURLOPT_WRITEFUNCTION, http_answer_take);
    curl_easy_setopt(handle, CURLOPT_WRITEDATA, answer);
    const struct {
        CURLoption option;
        const char *value;
    } strings[] = {{CURLOPT_URL, url},
                   {CURLOPT_PROTOCOLS_STR, "http,https"},
                   {CURLOPT_USERAGENT, "tensord"},
                   {CURLOPT_CAINFO, http->ca_bundle},
                   {CURLOPT_AWS_SIGV4, http->signing},
                   {CURLOPT_USERNAME, http->access_key},
                   {CURLOPT_PASSWORD, http->secret_key}};
    for (size_t i = 0; i < COUNT_OF(strings); i++)
        if (strings[i].value &&
            curl_easy_setopt(handle, strings[i].option, strings[i].value) != CURLE_OK)
            return false;
    return true;
}

typedef struct Conditions {
    char range[64], etag[128];
    struct curl_slist links[2];
} Conditions;

/* The request's own headers, ahead of the backend's. */
static struct curl_slist *add_conditions(Conditions *own, const FetchRequest *request,
                                         struct curl_slist *headers) {
    if (request->is_suffix)
        snprintf(own->range, sizeof own->range, "Range: bytes=-%zu", request->length);
    else
        snprintf(own->range, sizeof own->range, "Range: bytes=%zu-%zu", request->offset,
                 request->offset + request->length - 1);
    snprintf(own->etag, sizeof own->etag, "If-None-Match: %s", request->cached.etag);
    own->links[0] = (struct curl_slist){own->range, headers};
    headers = request->length > 0 ? &own->links[0] : headers;
    own->links[1] = (struct curl_slist){own->etag, headers};
    return request->cached.is_reliable ? &own->links[1] : headers;
}

/* libcurl's longer messages name the host, so only the short ones are shown. */
static FetchOutcome fail_transfer(Fetch *fetch, CURLcode result) {
    bool is_untrusted =
        result == CURLE_PEER_FAILED_VERIFICATION || result == CURLE_SSL_CACERT_BADFILE;
    fetch->is_transient = !is_untrusted;
    return fetch_fail(fetch, is_untrusted ? ERROR_BAD_SOURCE : ERROR_SOURCE_UNAVAILABLE, "%s%s",
                      curl_easy_strerror(result),
                      is_untrusted ? ". AWS_CA_BUNDLE names the certificates to trust" : "");
}

static FetchOutcome transfer(HttpBackend *http, CURL *handle, Fetch *fetch, const char *url) {
    HttpAnswer answer = {fetch, .refusal.handle = handle};
    Conditions conditions;
    curl_easy_setopt(handle, CURLOPT_HTTPHEADER,
                     add_conditions(&conditions, &fetch->request, http->headers));
    CURLcode result =
        configure(handle, http, url, &answer) ? curl_easy_perform(handle) : CURLE_OUT_OF_MEMORY;
    if (fetch->task.failed)
        return FETCH_FAILED;
    if (result != CURLE_OK && !answer.has_enough)
        return fail_transfer(fetch, result);
    if (!http_answer_finish(&answer))
        return FETCH_FAILED;
    if (answer.is_object)
        return FETCH_FOUND;
    if (answer.refusal.status != 304 || !fetch->request.cached.is_reliable)
        return http->explain(fetch, &answer.refusal);
    fetch->version = fetch->request.cached;
    return FETCH_UNCHANGED;
}

FetchOutcome http_get(HttpBackend *http, Fetch *fetch, const char *url) {
    CURL *handle = take_handle(http);
    if (!handle) {
        fail_out_of_memory(&fetch->task);
        return FETCH_FAILED;
    }
    FetchOutcome outcome = transfer(http, handle, fetch, url);
    return_handle(http, handle);
    return outcome;
}

static FetchOutcome get_object(Backend *backend, Fetch *fetch) {
    HttpBackend *http = (HttpBackend *)backend;
    const char *key = url_encode(&fetch->task, text_of(fetch->key), "/");
    const char *url = key ? URL_JOIN(&fetch->task, http->before_key, key, http->after_key) : NULL;
    return url ? http_get(http, fetch, url) : FETCH_FAILED;
}

static void http_backend_close(Backend *backend) {
    HttpBackend *http = (HttpBackend *)backend;
    while (http->idle_count > 0)
        curl_easy_cleanup(http->idle[--http->idle_count]);
    curl_slist_free_all(http->headers);
    arena_free(&http->arena, NULL);
    free(http);
    curl_global_cleanup();
}

Backend *http_backend_open(Task *task, size_t size, HttpSetup *set_up, const char *location) {
    HttpBackend *http = calloc(1, size);
    if (!http || curl_global_init(CURL_GLOBAL_DEFAULT) != CURLE_OK) {
        free(http);
        fail_out_of_memory(task);
        return NULL;
    }
    *http = (HttpBackend){{get_object, NULL, http_backend_close, HTTP_THREADS},
                          .ca_bundle = environment_value("AWS_CA_BUNDLE"),
                          .lock = PTHREAD_MUTEX_INITIALIZER};
    Arena callers = task_swap_arena(task, (Arena){0});
    bool is_set_up = set_up(task, http, location);
    http->arena = task_swap_arena(task, callers);
    arena_disown(&http->arena, task);
    if (is_set_up)
        return &http->backend;
    http_backend_close(&http->backend);
    return NULL;
}

const char *environment_value(const char *name) {
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}
