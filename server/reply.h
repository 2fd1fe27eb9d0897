#pragma once

#include "api/exchange.h"

#include <microhttpd.h>

/* How much of a body has been handed over. */
typedef struct Reply {
    const Text *piece;
    size_t offset; /* in that piece */
    size_t left;   /* in all */
} Reply;

/* Queues a response. It and `reply` must last until the request is complete. */
enum MHD_Result reply_send(Reply *reply, struct MHD_Connection *connection,
                           const Response *response, const char *id, bool closes);
