#pragma once

#include "api/http/message.h"

/* Replaces the response with an error, as application/problem+json (RFC 9457), or
 * under /v2 as the KServe protocol has it. */
void respond_with_problem(Error *error, const Offer *last_offer, const char *path,
                          Response *response);

bool is_kserve_path(const char *path);

/* The `code` that clients see. */
const char *problem_code(ErrorCode error);

/* Each error in turn, in the order in which clients see them listed, and then ERROR_NONE. */
ErrorCode problem_error(size_t position);

/* Errors of different statuses may share a code. This is the first that has that of `error`. */
ErrorCode problem_first_with_code(ErrorCode error);
