/* Objects beneath a URL on any web server. The URL's user, password and query go with each. */
#include "server/sources/fetch/http.h"
#include "server/sources/fetch/url.h"

static FetchOutcome explain(Fetch *fetch, const HttpRefusal *refusal) {
    return http_explain(fetch, refusal->status,
                        refusal->status / 100 == 3 ? ": mount the URL that it leads to" : "");
}

static FetchOutcome refuse_listing(Backend *backend, Fetch *fetch) {
    (void)backend;
    fetch_fail(fetch, ERROR_BAD_SOURCE, "a web server has no listing");
    return FETCH_DENIED;
}

static bool set_up(Task *task, HttpBackend *http, const char *url) {
    http->backend.list = refuse_listing;
    http->explain = explain;
    size_t path_end = strcspn(url, "?#"), query_end = strcspn(url, "#");
    return url_check(task, url,
                     "expected a path, s3://bucket/prefix, or a valid http:// or https:// URL") &&
           (http->before_key = url_folder(task, (Text){url, path_end})) &&
           (http->after_key = task_copy_string(task, url + path_end, query_end - path_end));
}

Backend *web_open(Task *task, const char *url) {
    return http_backend_open(task, sizeof(HttpBackend), set_up, url);
}
