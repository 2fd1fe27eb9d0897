#pragma once

#include "api/exchange.h"

/* The first step of every exchange: hands it to the route for its method and path. */
bool route_request(Exchange *exchange);
