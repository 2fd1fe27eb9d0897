#include "server/access.h"

#include "api/router.h"

#include <arpa/inet.h>
#include <stdio.h>
#include <strings.h>

static bool check_host_names(const TextList *names) {
    for (const Text *name = names->items; name < names->items + names->count; name++) {
        if (memchr(name->bytes, '/', name->length) || memchr(name->bytes, '*', name->length)) {
            fprintf(stderr,
                    "tensord: --allow-host is \"%s\": expected NAME or NAME:PORT, with no scheme, "
                    "path or wildcard\n",
                    text_label(*name).text);
            return false;
        }
    }
    return true;
}

bool access_open(Access *access, const Settings *settings, bool is_loopback) {
    if (!keys_load(&access->keys, settings) || !check_host_names(&settings->allowed_hosts))
        return false;
    bool is_keyless = access->keys.count == 0;
    access->allowed_hosts = is_keyless && is_loopback ? &settings->allowed_hosts : NULL;
    if (!is_keyless || is_loopback || settings->no_auth)
        return true;
    fprintf(stderr,
            "tensord: on %s, anyone who can reach this machine could use the server. Give it "
            "--api-key or --api-key-file, or pass --no-auth if that is what you want.\n",
            settings->host);
    return false;
}

static Text without_suffix(Text text, const char *suffix) {
    size_t length = strlen(suffix);
    bool has_it =
        text.length >= length &&
        text_equals_in_any_case((Text){text.bytes + text.length - length, length}, text_of(suffix));
    return (Text){text.bytes, text.length - (has_it ? length : 0)};
}

static bool is_same_origin(const char *origin, const char *host) {
    const char *authority = strstr(origin, "://");
    const char *usual_port = strncasecmp(origin, "https:", 6) == 0 ? ":443" : ":80";
    return authority && host &&
           text_equals_in_any_case(without_suffix(text_of(authority + 3), usual_port),
                                   without_suffix(text_of(host), usual_port));
}

static bool is_loopback_name(Text name) {
    struct in_addr address;
    return text_equals_in_any_case(name, text_of("localhost")) ||
           text_equals_in_any_case(name, text_of("[::1]")) ||
           without_suffix(name, ".localhost").length < name.length ||
           (name.length < INET_ADDRSTRLEN &&
            inet_pton(AF_INET, text_label(name).text, &address) == 1 &&
            ntohl(address.s_addr) >> 24 == IN_LOOPBACKNET);
}

/* A site can point its own name at 127.0.0.1, and its pages are then of the same origin. */
static bool is_allowed_host(const TextList *allowed, const char *host) {
    Text name = {host, *host == '[' ? min_size(strcspn(host, "]") + 1, strlen(host))
                                    : strcspn(host, ":")};
    for (size_t i = 0; i < allowed->count; i++)
        if (text_equals_in_any_case(allowed->items[i], name) ||
            text_equals_in_any_case(allowed->items[i], text_of(host)))
            return true;
    return is_loopback_name(name);
}

static bool check_key(const Keys *keys, Exchange *exchange) {
    const char *header = request_header(&exchange->request, "Authorization");
    bool is_bearer = header && strncasecmp(header, "Bearer ", 7) == 0;
    Right right = is_bearer ? keys_check(keys, text_trimmed(text_of(header + 7))) : RIGHT_NONE;
    exchange->is_read_only = right != RIGHT_WRITE;
    if (right == RIGHT_NONE)
        return task_fail(&exchange->task, ERROR_UNAUTHORIZED, NULL,
                         "%s: send a valid one as Authorization: Bearer KEY",
                         is_bearer ? "that key is not one of this server's"
                                   : "this server needs a key");
    /* Whether a POST writes is known only once it is bound. */
    const char *method = exchange->request.method;
    return (strcmp(method, "PUT") != 0 && strcmp(method, "DELETE") != 0) ||
           exchange_may_write(exchange);
}

bool access_check(const Access *access, Exchange *exchange) {
    const Request *request = &exchange->request;
    Guard guard = request_guard(request);
    if (guard == GUARD_NONE)
        return true;
    const char *host = request_header(request, "Host"), *origin = request_header(request, "Origin");
    if (access->allowed_hosts && host && !is_allowed_host(access->allowed_hosts, host))
        return task_fail(
            &exchange->task, ERROR_FORBIDDEN, NULL,
            "Host is %s: a server with no key expects localhost or a loopback address. "
            "Behind a proxy, name it with --allow-host",
            text_label(text_of(host)).text);
    if (origin && !is_same_origin(origin, host))
        return task_fail(&exchange->task, ERROR_FORBIDDEN, NULL,
                         "Origin is %s: a web page may call only the host that it came from",
                         text_label(text_of(origin)).text);
    return access->keys.count == 0 || guard == GUARD_KEYLESS || check_key(&access->keys, exchange);
}
