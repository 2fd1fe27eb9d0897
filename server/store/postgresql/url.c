#include "server/store/postgresql/internal.h"

#include <stdio.h>

const char *find_setting(const PQconninfoOption *settings, const char *keyword) {
    for (; settings && settings->keyword; settings++)
        if (settings->val && strcmp(settings->keyword, keyword) == 0)
            return settings->val;
    return "";
}

/* libpq quotes a URL that it cannot parse. And it would take a piece of a password that is not
 * encoded for the host, the port or the database, which its errors quote. */
static bool is_sound(const char *url) {
    if (strncmp(url, "postgresql://", 13) != 0 && strncmp(url, "postgres://", 11) != 0)
        return false;
    const char *rest = strchr(url, '/') + 2, *at = strrchr(rest, '@');
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    const char *ports = find_setting(options, "port");
    bool is_fit = options && (!at || at == rest + strcspn(rest, "@/?")) &&
                  !ports[strspn(ports, "0123456789,")];
    PQconninfoFree(options);
    return is_fit;
}

bool check_url(const char *url) {
    if (is_sound(url))
        return true;
    fputs("tensord: cannot read the store's URL: expected "
          "postgresql://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE, with libpq's parameters, and "
          "any @ / ? & = or % inside a part written as %40 %2F %3F %26 %3D or %25\n",
          stderr);
    return false;
}
