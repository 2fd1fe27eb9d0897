#include "server/sources/fetch/url.h"

#include <ctype.h>
#include <curl/curl.h>
#include <stdio.h>

bool url_check(Task *task, const char *url, const char *complaint) {
    CURLU *parsed = curl_url();
    CURLUcode result = parsed ? curl_url_set(parsed, CURLUPART_URL, url, 0) : CURLUE_OUT_OF_MEMORY;
    curl_url_cleanup(parsed);
    if (!curl_strnequal(url, "http://", 7) && !curl_strnequal(url, "https://", 8))
        return task_fail(task, ERROR_BAD_VALUE, NULL, "%s", complaint);
    return result == CURLUE_OK ||
           task_fail(task, ERROR_BAD_VALUE, NULL, "%s (%s)", complaint, curl_url_strerror(result));
}

char *url_folder(Task *task, Text url) {
    while (url.length > 0 && url.bytes[url.length - 1] == '/')
        url.length--;
    const char *bare = task_copy_string(task, url.bytes, url.length);
    return bare ? URL_JOIN(task, bare, url.length > 0 ? "/" : "") : NULL;
}

char *url_encode(Task *task, Text text, const char *kept) {
    char *encoded = task_allocate(task, 3 * text.length + 1, 1), *out = encoded;
    for (size_t i = 0; encoded && i < text.length; i++) {
        unsigned char byte = (unsigned char)text.bytes[i];
        bool is_kept = isalnum(byte) || (byte && (strchr("-._~", byte) || strchr(kept, byte)));
        out += snprintf(out, sizeof "%00", is_kept ? "%c" : "%%%02X", byte);
    }
    return encoded;
}

char *url_join(Task *task, const char *const *parts) {
    size_t size = 1;
    for (const char *const *part = parts; *part; part++)
        size += strlen(*part);
    char *joined = task_allocate(task, size, 1);
    for (char *out = joined; out && *parts; parts++)
        out = stpcpy(out, *parts);
    return joined;
}
