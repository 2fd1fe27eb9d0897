/* The error codes that only a request over HTTP can have. api/http/problem.c gives every code its
 * status. */
#pragma once

#include "core/base/error.h"

enum {
    ERROR_UNAUTHORIZED = CORE_ERROR_COUNT,
    ERROR_FORBIDDEN,
    ERROR_RATE_LIMITED,
    ERROR_NOT_ACCEPTABLE,
    ERROR_BAD_MEDIA_TYPE,
    ERROR_TARGET_TOO_LARGE,
    ERROR_HEADERS_TOO_LARGE,
    ERROR_CODE_COUNT
};
