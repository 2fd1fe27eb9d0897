/* What became of one request, for the log and the metrics. */
#pragma once

#include "api/pipeline/exchange.h"

#include <netinet/in.h>

enum { STATUS_CLIENT_LEFT = 499 }; /* as proxies log it; never sent */

typedef struct Outcome {
    /* Copies, because libmicrohttpd may reuse the request's memory before it reports the end. */
    char id[257], method[16], path[256];
    union {
        struct sockaddr_in ipv4;
        struct sockaddr_in6 ipv6;
    } client;

    const char *route; /* an op's name or a route's pattern, of which there are few */
    int status;
    ErrorCode error;
    const char *detail; /* for a fault of the server's */
    size_t bytes_in, bytes_out;
    double started, seconds;
} Outcome;

/* Call it once the request has its headers. The id is the client's X-Request-Id, or a new one. */
void outcome_open(Outcome *outcome, const Exchange *exchange, const struct sockaddr *client);

/* Call it before the exchange finishes. `detail` then points into the exchange. */
void outcome_close(Outcome *outcome, const Exchange *exchange, bool was_sent);
