/* Content-Encoding and Accept-Encoding, which stand before and after every route. */
#pragma once

#include "api/pipeline/exchange.h"

/* The first step of an exchange: expands its body, and hands it to the router. */
bool receive_request(Exchange *exchange);

/* The step after a route's last. It never fails, as a write may have been committed by then. */
bool compress_answer(Exchange *exchange);
