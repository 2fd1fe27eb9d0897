/* What the server needs of a connection's socket, beside what libmicrohttpd does with it. */
#pragma once

#include "core/base/text.h"

#include <microhttpd.h>

int connection_socket(struct MHD_Connection *connection);

const struct sockaddr *connection_address(struct MHD_Connection *connection);

/* Whether the other end is on this machine, or a round trip to it takes as little as on a wired
 * local network. */
bool connection_is_near(struct MHD_Connection *connection);

/* Sends a few bytes ahead of the library's next ones, through TLS if it is in use. The library must
 * not be in the middle of a response. If it is false, the connection can only be closed. */
bool connection_send(struct MHD_Connection *connection, Text text);
