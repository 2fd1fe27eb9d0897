/* What a browser must be told before it lets another origin's page call. origins.h says who may. */
#pragma once

#include "server/auth/access.h"

#include <microhttpd.h>

/* What a preflight is routed to, whatever its path. */
extern const Match cors_preflight;

/* Adds what any answer to that request needs. False if memory is refused. */
bool cors_add_headers(const Access *access, const Request *request, struct MHD_Response *response);
