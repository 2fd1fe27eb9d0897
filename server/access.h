/* Who may ask: keys, and the checks that keep other sites' pages from using a browser to get in. */
#pragma once

#include "api/exchange.h"
#include "server/keys.h"

typedef struct Access {
    Keys keys;
    const TextList *allowed_hosts; /* NULL where any Host will do */
    TextList origins;              /* other sites that may call */
} Access;

/* Prints why, if a key cannot be read or the server would be open to a network by mistake. */
bool access_open(Access *access, const Settings *settings, bool is_loopback);

/* The Access-Control-Allow-Origin for an origin, or NULL if it is not listed. */
const char *access_grant(const Access *access, const char *origin);

/* Whether a browser is asking what it may send. That needs no key. */
bool is_preflight(const Request *request);

/* Judges a request by its headers: fails its task, or says whether it `is_read_only`. */
bool access_check(const Access *access, Exchange *exchange);
