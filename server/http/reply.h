/* Handing a response to libmicrohttpd. */
#pragma once

#include "api/http/message.h"

#include <microhttpd.h>

/* The body and `unsent` must last until the request is complete. NULL if memory is refused. */
struct MHD_Response *reply_wrap_body(RopeReader *unsent, const Rope *body);

bool reply_add_headers(struct MHD_Response *wrapped, const Response *response, const char *id,
                       bool closes);

bool reply_queue(struct MHD_Connection *connection, int status, struct MHD_Response *wrapped);

/* Writes a problem past the library, which may have no room for its headers. Then close the
 * connection. */
bool reply_directly(struct MHD_Connection *connection, const Request *request,
                    const Response *response, struct MHD_Response *wrapped);
