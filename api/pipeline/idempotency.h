/* Idempotency-Key. A receipt is the response to a write, committed with it, for a repeat to get. */
#pragma once

#include "api/pipeline/exchange.h"
#include "core/state/transaction.h"

/* Adds the request's receipt to a transaction that writes. `*receipt` is NULL if it sent no key. */
bool receipt_declare(Exchange *exchange, Transaction *transaction, Item **receipt);

/* Once the transaction is open: if this is a repeat, makes the response the first one. */
bool receipt_replay(Exchange *exchange, Item *receipt, bool *is_repeat);

/* Once the response is ready. */
bool receipt_stage(Exchange *exchange, const Transaction *transaction, Item *receipt);
