#pragma once

#include "api/pipeline/exchange.h"

/* Hands an exchange to the route for its method and path. */
bool route_request(Exchange *exchange);

/* What the server must check before it lets a request in. */
typedef enum Guard {
    GUARD_KEY,          /* Host, Origin and a key */
    GUARD_KEY_OR_TOKEN, /* the same, but a read key may be the query's access_token */
    GUARD_KEYLESS,      /* Host and Origin */
    GUARD_NONE,         /* a probe, which anyone may send */
} Guard;

Guard request_guard(const Request *request);
