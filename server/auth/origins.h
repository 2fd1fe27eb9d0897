/* Which origins' pages may call. access.h enforces these rules, and cors.h tells the browser. */
#pragma once

#include "api/http/message.h"
#include "server/config/setting_values.h"

/* Prints why, if an item of --cors-origin is not spelt as a browser would send it. */
bool origins_check(const TextList *origins);

/* The Access-Control-Allow-Origin for an origin, or NULL if it is not listed. */
const char *origins_grant(const TextList *origins, const char *origin);

/* Whether a page calls the host that it came from. `host` may be NULL. */
bool is_same_origin(const char *origin, const char *host);

/* Whether a browser is asking what it may send. That needs no key. */
bool is_preflight(const Request *request);
