#pragma once

#include "api/exchange.h"

#include <microhttpd.h>

/* How much of a body has been handed over. */
typedef struct Reply {
    const Text *piece;
    size_t offset; /* in that piece */
    size_t left;   /* in all */
} Reply;

/* The body and `reply` must last until the request is complete. NULL if memory is refused. */
struct MHD_Response *reply_wrap_body(Reply *reply, const Rope *body);

bool reply_add_headers(struct MHD_Response *wrapped, const Response *response, const char *id,
                       bool closes);
