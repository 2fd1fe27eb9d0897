/* Calling the API as the server does, without a socket. */
#pragma once

#include "api/pipeline/exchange.h"
#include "tests/support/reply.h"

typedef struct Sending {
    const char *method; /* POST, if NULL */
    const char *target; /* a path and a query, which is not percent-encoded */
    const char *body;
    const char *header, *value;
    Pool *pool;
    double timeout;
} Sending;

/* The reply has one more header than the API's: X-Lane, if the work left the I/O thread. */
Reply send_request(Sending sending);

static inline Reply post(const char *target, const char *body) {
    return send_request((Sending){.target = target, .body = body});
}
