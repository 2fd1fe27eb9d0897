/* Who may ask: keys, and the checks that keep other sites' pages from using a browser to get in. */
#pragma once

#include "api/pipeline/exchange.h"
#include "server/auth/keys.h"
#include "server/auth/origins.h"

typedef struct Access {
    Keys keys;
    const TextList *allowed_hosts; /* NULL where any Host will do */
    TextList origins;              /* other sites that may call */
} Access;

/* Prints why, if a key cannot be read or the server would be open to a network by mistake. Call
 * keys_close either way. */
bool access_open(Access *access, const Settings *settings, bool is_loopback);

/* Judges a request by its headers: fails its task, or gives it `is_read_only` and its `scope`.
 * Either way `*key` may become a reference, which the caller releases after the exchange's end. */
bool access_check(Access *access, Exchange *exchange, Key **key);
