/* Requests written as text, and sent to the API without a socket. Any bytes are a script.
 *
 *     PUT /variables/v?dtype=int8
 *     Idempotency-Key: first
 *
 *     [1,2,3]
 *     --
 *     GET /variables/v
 */
#pragma once

#include "api/pipeline/exchange.h"
#include "core/state/transaction.h"

#define THEN "\n--\n"

/* Gives what comes before the first `separator`, and leaves what follows it in `rest`. */
Text take_until(Text *rest, const char *separator);

/* Only one exchange may be in progress. `storage` may be NULL. */
void script_start(Exchange *exchange, Storage *storage);

/* Gives a started exchange one request. Nothing is percent-decoded. */
void script_fill(Exchange *exchange, Text request);

/* Runs every stage on this thread. True if one of them was for writing to the store. */
bool script_answer(Exchange *exchange);

/* "" if there is none. */
const char *header_or_empty(Response *response, const char *name);
