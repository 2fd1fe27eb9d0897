#pragma once

#include "api/exchange.h"

#include <microhttpd.h>

/* Queues an exchange's response, whose body is sent from where it lies. It adds X-Request-Id. */
enum MHD_Result reply_send(struct MHD_Connection *connection, const Exchange *exchange,
                           bool closes);
