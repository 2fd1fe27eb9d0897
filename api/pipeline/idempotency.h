/* Idempotency-Key. An idempotency record is the response to a write, committed with it, for a
 * repeat to get. */
#pragma once

#include "api/http/message.h"
#include "core/state/transaction.h"

/* Adds the request's record to a transaction that writes. `*record` is NULL if it sent no key. */
bool idempotency_declare(const Request *request, Transaction *transaction, Item **record);

/* Once the transaction is open: if this is a repeat, makes the response the first one. */
bool idempotency_replay(Task *task, const Request *request, Response *response, Item *record,
                        bool *is_repeat);

/* Once the response is ready. */
bool idempotency_save(const Response *response, const Transaction *transaction, Item *record);
