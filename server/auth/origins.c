#include "server/auth/origins.h"

#include <ctype.h>
#include <regex.h>
#include <stdio.h>
#include <strings.h>

enum { MAX_ORIGIN_LENGTH = 512 };

static Text without_suffix(Text text, const char *suffix) {
    size_t length = strlen(suffix);
    bool has_it =
        text.length >= length &&
        text_equals_in_any_case((Text){text.bytes + text.length - length, length}, text_of(suffix));
    return (Text){text.bytes, text.length - (has_it ? length : 0)};
}

static const char *default_port(const char *origin) {
    return strncasecmp(origin, "https:", 6) == 0 ? ":443" : ":80";
}

/* The origin that a browser would send from a page at this address, or else nothing. */
static Text origin_of(Text address, char buffer[MAX_ORIGIN_LENGTH]) {
    size_t length = min_size(address.length, MAX_ORIGIN_LENGTH - 1);
    for (size_t i = 0; i < length; i++)
        buffer[i] = (char)tolower((unsigned char)address.bytes[i]);
    buffer[length] = '\0';
    regex_t pattern;
    regmatch_t parts[2];
    if (regcomp(&pattern,
                "^([a-z][a-z0-9+.-]*://([a-z0-9_.-]+|\\[[0-9a-f:]+])(:[1-9][0-9]{0,4})?)([/?#]|$)",
                REG_EXTENDED) != 0)
        return text_of("");
    bool is_address = regexec(&pattern, buffer, COUNT_OF(parts), parts, 0) == 0;
    regfree(&pattern);
    return without_suffix((Text){buffer, is_address ? (size_t)parts[1].rm_eo : 0},
                          default_port(buffer));
}

/* An origin that is not spelt as browsers send it would never match, and a browser's console would
 * not say why. */
bool origins_check(const TextList *origins) {
    for (const Text *given = origins->items; given < origins->items + origins->count; given++) {
        char buffer[MAX_ORIGIN_LENGTH];
        Text origin = origin_of(*given, buffer);
        if (text_is(*given, "*") || (origin.length > 0 && text_equals(*given, origin)))
            continue;
        fprintf(stderr, "tensord: --cors-origin is \"%s\": expected ", text_label(*given).text);
        if (origin.length > 0)
            fprintf(stderr,
                    "\"%.*s\", as a browser sends it: in lower case, with no path, final slash or "
                    "default port\n",
                    (int)origin.length, origin.bytes);
        else
            fputs("SCHEME://HOST or SCHEME://HOST:PORT, such as http://localhost:5173, or * alone "
                  "for every origin\n",
                  stderr);
        return false;
    }
    return true;
}

bool is_same_origin(const char *origin, const char *host) {
    const char *authority = strstr(origin, "://");
    return authority && host &&
           text_equals_in_any_case(without_suffix(text_of(authority + 3), default_port(origin)),
                                   without_suffix(text_of(host), default_port(origin)));
}

const char *origins_grant(const TextList *origins, const char *origin) {
    for (size_t i = 0; i < origins->count; i++) {
        if (text_is(origins->items[i], "*"))
            return "*";
        if (text_is(origins->items[i], origin))
            return origin;
    }
    return NULL;
}

bool is_preflight(const Request *request) {
    return strcmp(request->method, "OPTIONS") == 0 && request_header(request, "Origin") &&
           request_header(request, "Access-Control-Request-Method");
}
