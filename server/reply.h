#pragma once

#include "api/exchange.h"

#include <microhttpd.h>

/* Queues a response, whose body is sent from where it lies. */
enum MHD_Result reply_send(struct MHD_Connection *connection, const Response *response,
                           const char *id, bool closes);
