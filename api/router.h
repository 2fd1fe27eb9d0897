#pragma once

#include "api/exchange.h"

/* The first step of every exchange: hands it to the route for its method and path. */
bool route_request(Exchange *exchange);

/* Whether it asks for liveness or readiness, which anyone may. */
bool request_is_probe(const Request *request);
