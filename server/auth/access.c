#include "server/auth/access.h"

#include "api/errors.h"
#include "api/names.h"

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

/* Prints why, unless a server with no key is safe and looks intended. */
static bool check_may_be_keyless(const Settings *settings, bool is_loopback) {
    Label reason = {""};
    if (*settings->empty_key_variable.text)
        label_append(&reason, "%s is set but empty, which leaves the server with no key",
                     settings->empty_key_variable.text);
    else if (!is_loopback)
        label_append(&reason, "on %s, anyone who can reach this machine could use the server",
                     settings->host);
    else if (origins_grant(&settings->cors_origins, "*"))
        label_append(&reason, "with --cors-origin '*', any web page could use the server");
    else
        return true;
    fprintf(stderr,
            "tensord: %s. Give it --api-key or --api-key-file, or pass --no-auth if that is what "
            "you want.\n",
            reason.text);
    return false;
}

bool access_open(Access *access, const Settings *settings, bool is_loopback) {
    Complaint complaint;
    if (!keys_open(&access->keys, settings, &complaint))
        return complaint_print(&complaint);
    if (!check_host_names(&settings->allowed_hosts) || !origins_check(&settings->cors_origins))
        return false;
    access->origins = settings->cors_origins;
    bool is_keyless = !access->keys.are_required;
    access->allowed_hosts = is_keyless && is_loopback ? &settings->allowed_hosts : NULL;
    return !is_keyless || settings->no_auth || check_may_be_keyless(settings, is_loopback);
}

static bool is_loopback_name(Text name) {
    struct in_addr address;
    const char *dot = memrchr(name.bytes, '.', name.length), *last = dot ? dot + 1 : name.bytes;
    Text last_label = {last, (size_t)(name.bytes + name.length - last)};
    return text_equals_in_any_case(last_label, text_of("localhost")) ||
           text_equals_in_any_case(name, text_of("[::1]")) ||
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

static void grant(Exchange *exchange, const Key *key) {
    exchange->is_read_only = !key->may_write;
    exchange->scope = key->scope;
}

static bool check_key(Keys *keys, Exchange *exchange, Key **key) {
    const char *header = request_header(&exchange->request, "Authorization");
    bool is_bearer = header && strncasecmp(header, "Bearer ", 7) == 0;
    *key = is_bearer ? keys_find(keys, text_trimmed(text_of(header + 7))) : NULL;
    if (!*key)
        return task_fail(&exchange->task, ERROR_UNAUTHORIZED, NULL,
                         "%s: send a valid one as Authorization: Bearer KEY",
                         is_bearer ? "that key is not one of this server's"
                                   : "this server needs a key");
    grant(exchange, *key);
    /* Whether a POST writes is known only once it is bound. */
    const char *method = exchange->request.method;
    return (strcmp(method, "PUT") != 0 && strcmp(method, "DELETE") != 0) ||
           exchange_may_write(exchange);
}

/* Addresses end up in histories and in proxies' logs, so a key that writes may not be in one. */
static bool check_token(Keys *keys, Exchange *exchange, Key **key) {
    Fields query = exchange->request.query;
    const Field *token = NULL;
    for (size_t i = 0; i < query.count; i++)
        if (name_is(text_of(query.items[i].name), "access_token"))
            token = &query.items[i];
    if (!token)
        return task_fail(&exchange->task, ERROR_UNAUTHORIZED, NULL,
                         "this server needs a key: send a valid one as Authorization: Bearer KEY, "
                         "or a read key as ?access_token=KEY");
    *key = strlen(token->value.bytes) == token->value.length ? keys_find(keys, token->value) : NULL;
    if (!*key)
        return task_fail(&exchange->task, ERROR_UNAUTHORIZED, NULL,
                         "access_token is not one of this server's keys: expected a read key, "
                         "percent-encoded");
    grant(exchange, *key);
    return !(*key)->may_write ||
           task_fail(&exchange->task, ERROR_FORBIDDEN, NULL,
                     "access_token is a key that can write, and a URL is no place for one: give a "
                     "read key (--read-key), or send this one as Authorization: Bearer KEY");
}

static bool has_body(const Request *request) {
    const char *length = request_header(request, "Content-Length");
    return (length && strcmp(length, "0") != 0) || request_header(request, "Transfer-Encoding");
}

bool access_check(Access *access, Exchange *exchange, Key **key) {
    const Request *request = &exchange->request;
    Guard guard = request_guard(exchange->service->routes, request);
    if ((guard == GUARD_KEYLESS || guard == GUARD_NONE) && has_body(request))
        guard = GUARD_KEY; /* or a stranger's body could take memory */
    else if (is_preflight(request) && !has_body(request))
        guard = GUARD_KEYLESS;
    if (guard == GUARD_NONE)
        return true;
    const char *host = request_header(request, "Host"), *origin = request_header(request, "Origin");
    if (access->allowed_hosts && host && !is_allowed_host(access->allowed_hosts, host))
        return task_fail(
            &exchange->task, ERROR_FORBIDDEN, NULL,
            "Host is %s: a server with no key expects localhost or a loopback address. "
            "Behind a proxy, name it with --allow-host",
            text_label(text_of(host)).text);
    if (origin && !is_same_origin(origin, host) && !origins_grant(&access->origins, origin))
        return task_fail(&exchange->task, ERROR_FORBIDDEN, NULL,
                         "Origin is %s: a web page may call only the host that it came from, "
                         "unless the server lists its origin in --cors-origin",
                         text_label(text_of(origin)).text);
    if (!access->keys.are_required || guard == GUARD_KEYLESS)
        return true;
    return guard == GUARD_KEY_OR_TOKEN && !request_header(request, "Authorization")
               ? check_token(&access->keys, exchange, key)
               : check_key(&access->keys, exchange, key);
}
