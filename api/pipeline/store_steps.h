/* The steps before and after the work of a request that uses the store. Each takes the exchange to
 * a store lane if it must block, and the exchange's `state` must be a Computation. */
#pragma once

#include "api/pipeline/exchange.h"
#include "core/state/store.h"

/* Waits its turn if it writes, and reads all that it needs. Then goes on to `work`, unless the
 * answer is already known: a repeat of a write, or 304. */
bool enter_store(Exchange *exchange, Step *work);

/* The last step, once the response is ready. Commits if there is anything to. */
bool leave_store(Exchange *exchange);

/* For a step on LANE_STORE_READ that only looks. The caller aborts the session. NULL on failure. */
Session *begin_reading(Exchange *exchange);
