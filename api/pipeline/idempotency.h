/* Idempotency-Key. An idempotency record is the response to a write, committed with it, for a
 * repeat to get. */
#pragma once

#include "api/pipeline/exchange.h"
#include "core/state/transaction.h"

/* Adds the request's idempotency record to a transaction that writes. `*idempotency record` is NULL
 * if it sent no key. */
bool idempotency_declare(Exchange *exchange, Transaction *transaction, Item **idempotency_record);

/* Once the transaction is open: if this is a repeat, makes the response the first one. */
bool idempotency_replay(Exchange *exchange, Item *idempotency_record, bool *is_repeat);

/* Once the response is ready. */
bool idempotency_save(Exchange *exchange, const Transaction *transaction, Item *idempotency_record);
