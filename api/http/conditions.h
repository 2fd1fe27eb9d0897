/* ETags, and the If-Match and If-None-Match headers (RFC 9110).
 *
 * A token stands for one version of something. Each format and each content coding of that version
 * has a tag of its own, since a cache must not take one for another. If-Match takes any of them. */
#pragma once

#include "api/codec/formats.h"
#include "api/http/message.h"
#include "core/state/transaction.h"

/* Sets the ETag that a token stands for, and has caches check it on each use. */
bool set_etag(Task *task, Response *response, uint64_t token);

/* Sets a read's ETag, and makes the response 304 if If-None-Match has it. */
bool set_etag_or_not_modified(Task *task, const Request *request, Response *response,
                              uint64_t token, Format format);

/* Marks the response's ETag, if it has one, as that of a compressed answer. */
bool add_coding_to_etag(Task *task, Response *response, const char *coding);

/* Whether If-None-Match has the response's ETag with that mark. */
bool holds_etag_with_coding(const Request *request, Response *response, const char *coding);

/* Fails with version_mismatch if there is an If-Match, and it does not name that token. */
bool check_if_match(Task *task, const Request *request, uint64_t token);

/* For a request that only reads: fails with version_mismatch unless If-Match names either the
 * answer, if that has a token, or each variable that is read. */
bool check_read_conditions(const Request *request, const Transaction *transaction,
                           const uint64_t *answer);

/* Fails with version_mismatch unless both headers hold for each variable and graph that is written.
 */
bool check_write_conditions(const Request *request, const Transaction *transaction);

/* A token over all that decides an answer but its format: the build, the query and each item read.
 */
uint64_t answer_token(const Request *request, const Transaction *transaction);
