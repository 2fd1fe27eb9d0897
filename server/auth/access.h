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

/* Prints why, if a key cannot be read or the server would be open to a network by mistake. */
bool access_open(Access *access, const Settings *settings, bool is_loopback);

/* Judges a request by its headers: fails its task, or says whether it `is_read_only`. */
bool access_check(const Access *access, Exchange *exchange);
