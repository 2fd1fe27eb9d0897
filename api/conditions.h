/* ETags, and the If-Match and If-None-Match headers (RFC 9110). */
#pragma once

#include "api/exchange.h"
#include "core/state/transaction.h"

/* Sets the ETag that a token stands for, and has caches check it on each use. */
bool set_etag(Exchange *exchange, uint64_t token);

/* The same for a GET, and makes the response 304 if the client has that version. */
bool set_etag_or_not_modified(Exchange *exchange, uint64_t token);

/* A record's token for an answer in that format. Browsers offer the tag of one format when they ask
 * for another, so each has its own. A write's condition takes any of them. */
uint64_t record_token(const Record *record, int format);

/* Fails with version_mismatch unless both headers hold for each variable and graph that is written.
 */
bool check_write_conditions(Exchange *exchange, const Transaction *transaction);

/* A token over all that decides an answer: the build, the query, the format and each item read. */
uint64_t answer_token(const Exchange *exchange, const Transaction *transaction, int format);
