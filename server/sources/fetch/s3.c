/* Objects under a prefix of an S3 bucket. Credentials come from the environment alone. */
#include "server/sources/fetch/http.h"
#include "server/sources/fetch/url.h"

#include <ctype.h>

#define EMPTY_SHA256 "e3b0c44298fc1c149afbf4c8996fb92427ae41e4649b934ca495991b7852b855"

enum { MAX_PAGES = 100 }; /* of a listing, each of up to 1,000 keys */

typedef struct Bucket {
    HttpBackend http;   /* first, so that a Backend * is a Bucket * */
    const char *url;    /* ends with a slash */
    const char *prefix; /* is empty, or ends with a slash */
} Bucket;

/* What follows the next `tag` in `*xml`, up to a further tag. Its bytes are NULL if there is none.
 */
static Text take_element(Text *xml, const char *tag) {
    const char *end = xml->bytes + xml->length;
    const char *start = memmem(xml->bytes, xml->length, tag, strlen(tag));
    const char *stop = start ? memchr(start + 1, '<', (size_t)(end - start - 1)) : NULL;
    if (!stop)
        return (Text){0};
    *xml = (Text){stop, (size_t)(end - stop)};
    return (Text){start + strlen(tag), (size_t)(stop - start) - strlen(tag)};
}

static Text find_element(Text xml, const char *tag) {
    return take_element(&xml, tag);
}

static bool is_word(Text text, const char *others) {
    for (size_t i = 0; i < text.length; i++)
        if (!isalnum((unsigned char)text.bytes[i]) && !strchr(others, text.bytes[i]))
            return false;
    return text.length > 0 && isalnum((unsigned char)text.bytes[0]);
}

/* Of S3's own explanation only the code is shown, since the rest may quote the access key. */
static FetchOutcome explain(Fetch *fetch, const HttpRefusal *refusal) {
    Text code = find_element(text_of(refusal->body), "<Code>");
    Text region = text_of(http_header(refusal->handle, "x-amz-bucket-region"));
    Label detail = {0};
    if (is_word(code, ""))
        label_append(&detail, " (%s)", text_label(code).text);
    if (refusal->status == 404 && code.bytes && !text_is(code, "NoSuchKey"))
        return fetch_fail(fetch, ERROR_BAD_SOURCE, "the server answered 404%s", detail.text);
    if (refusal->status == 403 && text_is(code, "AccessDenied"))
        label_append(&detail, ": it needs s3:GetObject, and s3:ListBucket to tell that a key is "
                              "missing");
    else if (refusal->status == 403)
        label_append(&detail, ": check AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    else if (refusal->status <= 400 && is_word(region, "-"))
        label_append(&detail, ": set AWS_REGION to %s", text_label(region).text);
    return http_explain(fetch, refusal->status, detail.text);
}

/* S3 encodes a key as a form does. NULL on failure. */
static char *decode_key(Task *task, Text encoded) {
    char *spaced = task_copy_string(task, encoded.bytes, encoded.length);
    if (!spaced)
        return NULL;
    for (char *plus = spaced; (plus = strchr(plus, '+'));)
        *plus = ' ';
    char *decoded = curl_easy_unescape(NULL, spaced, 0, NULL);
    char *key = decoded ? task_duplicate(task, decoded) : NULL;
    curl_free(decoded);
    return key || fail_out_of_memory(task) ? key : NULL;
}

/* Adds the last name of each of a page's prefixes that lies directly in `folder`. */
static bool take_subfolders(Fetch *fetch, Text page, const char *folder, Buffer *names) {
    size_t shared = strlen(folder);
    for (Text encoded; (encoded = take_element(&page, "<Prefix>")).bytes;) {
        const char *key = decode_key(&fetch->task, encoded);
        if (!key)
            return false;
        if (strncmp(key, folder, shared) != 0 || !key[shared])
            continue;
        size_t length = strcspn(key + shared, "/"), at = names->size;
        if (!buffer_grow(names, at + length + 1))
            return false;
        *(char *)mempcpy((char *)names->bytes + at, key + shared, length) = '\0';
    }
    return true;
}

/* A signed query must be encoded and sorted. NULL on failure. */
static const char *page_url(Task *task, const Bucket *bucket, const char *folder, Text token) {
    const char *prefix = url_encode(task, text_of(folder), "");
    const char *from = prefix ? url_encode(task, token, "") : NULL;
    return from ? URL_JOIN(task, bucket->url, *from ? "?continuation-token=" : "?", from,
                           *from ? "&" : "",
                           "delimiter=%2F&encoding-type=url&list-type=2&prefix=", prefix)
                : NULL;
}

static FetchOutcome list_pages(Bucket *bucket, Fetch *fetch, const char *folder, Buffer *names) {
    Text token = {0};
    for (int pages = 0; pages < MAX_PAGES; pages++) {
        const char *url = page_url(&fetch->task, bucket, folder, token);
        FetchOutcome outcome =
            url && fetch_resize(fetch, 0) ? http_get(&bucket->http, fetch, url) : FETCH_FAILED;
        if (outcome != FETCH_FOUND)
            return outcome;
        Text page = fetch_text(fetch);
        if (!memmem(page.bytes, page.length, "</ListBucketResult>", 19))
            return fetch_fail(fetch, ERROR_BAD_SOURCE, "the server's answer is no S3 listing");
        if (!take_subfolders(fetch, page, folder, names))
            return FETCH_FAILED;
        if ((token = find_element(page, "<NextContinuationToken>")).length == 0)
            return FETCH_FOUND;
    }
    return fetch_fail(fetch, ERROR_BAD_SOURCE, "its listing has over %d pages", MAX_PAGES);
}

static FetchOutcome list(Backend *backend, Fetch *fetch) {
    Bucket *bucket = (Bucket *)backend;
    const char *folder = URL_JOIN(&fetch->task, bucket->prefix, fetch->key);
    Buffer *names = folder ? buffer_new(&fetch->task, 0) : NULL;
    FetchOutcome outcome = names ? list_pages(bucket, fetch, folder, names) : FETCH_FAILED;
    buffer_release(fetch->bytes);
    fetch->bytes = names;
    return outcome;
}

static const char *first_value(const char *name, const char *other_name) {
    const char *value = environment_value(name);
    return value ? value : environment_value(other_name);
}

/* A name with a dot cannot go in AWS's host, whose certificate would not cover it. */
static const char *bucket_url(Task *task, const char *name, const char *region) {
    const char *endpoint = first_value("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL");
    const char *domain = strncmp(region, "cn-", 3) == 0 ? ".amazonaws.com.cn/" : ".amazonaws.com/";
    if (!endpoint)
        return strchr(name, '.') ? URL_JOIN(task, "https://s3.", region, domain, name, "/")
                                 : URL_JOIN(task, "https://", name, ".s3.", region, domain);
    if (!url_check(task, strpbrk(endpoint, "?#") ? "" : endpoint,
                   "AWS_ENDPOINT_URL must be an http:// or https:// URL, with no query") ||
        !(endpoint = url_folder(task, text_of(endpoint))))
        return NULL;
    return URL_JOIN(task, endpoint, name, "/");
}

static bool add_header(Task *task, HttpBackend *http, const char *header) {
    struct curl_slist *headers = header ? curl_slist_append(http->headers, header) : NULL;
    http->headers = headers ? headers : http->headers;
    return headers || fail_out_of_memory(task);
}

static bool take_credentials(Task *task, HttpBackend *http, const char *region) {
    http->access_key = environment_value("AWS_ACCESS_KEY_ID");
    http->secret_key = environment_value("AWS_SECRET_ACCESS_KEY");
    const char *token = environment_value("AWS_SESSION_TOKEN");
    if (!http->access_key && !http->secret_key)
        return true;
    if (!http->access_key || !http->secret_key)
        return task_fail(task, ERROR_BAD_VALUE, NULL,
                         "set both AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or neither");
    if (strpbrk(http->access_key, "\r\n") || (token && strpbrk(token, "\r\n")))
        return task_fail(task, ERROR_BAD_VALUE, NULL,
                         "AWS_ACCESS_KEY_ID or AWS_SESSION_TOKEN holds a line break");
    return (http->signing = URL_JOIN(task, "aws:amz:", region, ":s3")) &&
           add_header(task, http, "x-amz-content-sha256: " EMPTY_SHA256) &&
           (!token || add_header(task, http, URL_JOIN(task, "x-amz-security-token: ", token)));
}

static bool set_up(Task *task, HttpBackend *http, const char *location) {
    Bucket *bucket = (Bucket *)http;
    http->backend.list = list;
    http->explain = explain;
    const char *region = first_value("AWS_REGION", "AWS_DEFAULT_REGION");
    region = region ? region : "us-east-1";
    if (!is_word(text_of(region), "-_"))
        return task_fail(task, ERROR_BAD_VALUE, NULL, "AWS_REGION must be like us-east-1");

    size_t length = strcspn(location, "/");
    const char *name = task_copy_string(task, location, length);
    const char *prefix = url_folder(task, text_of(location + length + (location[length] == '/')));
    if (!name || !prefix)
        return false;
    if (!is_word(text_of(name), "-._") ||
        (*prefix && !key_is_safe((Text){prefix, strlen(prefix) - 1})))
        return task_fail(task, ERROR_BAD_VALUE, NULL,
                         "expected s3://bucket/prefix, with no '.', '..' or empty part, and with "
                         "credentials only in AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY");
    bucket->prefix = prefix;
    return (bucket->url = bucket_url(task, name, region)) &&
           (prefix = url_encode(task, text_of(prefix), "/")) &&
           (http->before_key = URL_JOIN(task, bucket->url, prefix)) &&
           take_credentials(task, http, region);
}

Backend *s3_open(Task *task, const char *bucket_and_prefix) {
    return http_backend_open(task, sizeof(Bucket), set_up, bucket_and_prefix);
}
