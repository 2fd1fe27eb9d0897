#include "server/store/postgresql/internal.h"

#include <stdio.h>

const char *conninfo_value(const PQconninfoOption *conninfo, const char *keyword) {
    for (; conninfo && conninfo->keyword; conninfo++)
        if (conninfo->val && strcmp(conninfo->keyword, keyword) == 0)
            return conninfo->val;
    return "";
}

/* libpq quotes a URL that it cannot parse. And it would take a piece of a password that is not
 * encoded for the host, the port or the database, which its errors quote. */
static bool is_valid_url(const char *url) {
    if (strncmp(url, "postgresql://", 13) != 0 && strncmp(url, "postgres://", 11) != 0)
        return false;
    const char *rest = strchr(url, '/') + 2, *at = strrchr(rest, '@');
    PQconninfoOption *options = PQconninfoParse(url, NULL);
    const char *ports = conninfo_value(options, "port");
    bool is_valid = options && (!at || at == rest + strcspn(rest, "@/?")) &&
                    !ports[strspn(ports, "0123456789,")];
    PQconninfoFree(options);
    return is_valid;
}

bool check_url(const char *url) {
    if (is_valid_url(url))
        return true;
    fputs("tensord: cannot read the store's URL: expected "
          "postgresql://USER:PASSWORD@HOST:PORT/DATABASE?NAME=VALUE, with libpq's parameters, and "
          "any @ / ? & = or % inside a part written as %40 %2F %3F %26 %3D or %25\n",
          stderr);
    return false;
}
