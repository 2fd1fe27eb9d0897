/* An error is a code, the location at fault, and the first detailed message. */
#pragma once

#include "core/base/base.h"

/* One of these, or one that a layer above has numbered from CORE_ERROR_COUNT. */
typedef int ErrorCode;

enum {
    ERROR_NONE,
    ERROR_BAD_JSON,
    ERROR_BAD_FORMAT,
    ERROR_NOT_FOUND,
    ERROR_UNSUPPORTED,
    ERROR_VERSION_MISMATCH,
    ERROR_TOO_LARGE,
    ERROR_MISSING_ARGUMENT,
    ERROR_UNKNOWN_ARGUMENT,
    ERROR_BAD_DTYPE,
    ERROR_BAD_SHAPE,
    ERROR_BAD_AXIS,
    ERROR_BAD_VALUE,
    ERROR_BAD_GRAPH,
    ERROR_BAD_PROGRAM,
    ERROR_INTERNAL,
    ERROR_OUTCOME_UNKNOWN,
    ERROR_OVERLOADED,
    ERROR_STORE_UNAVAILABLE,
    ERROR_SOURCE_UNAVAILABLE, /* a mounted source is down, or changed while it was read */
    ERROR_BAD_SOURCE,         /* it is damaged, refuses us, or uses what cannot be read */
    ERROR_DEADLINE,
    ERROR_STORE_FULL,
    ERROR_ABANDONED, /* nobody is left to tell */
    CORE_ERROR_COUNT
};

/* The input is well formed, and asks for what cannot be done. */
static inline bool is_mistake(ErrorCode code) {
    return code >= ERROR_MISSING_ARGUMENT && code <= ERROR_BAD_PROGRAM;
}

/* A path into the task's input, from the leaf up. NULL is the input as a whole. */
typedef struct Location {
    const struct Location *parent;
    const char *key; /* NULL for a position in a list */
    size_t index;
    uint32_t line, column; /* from 1, of a position in the text that the parent is; else 0 */
} Location;

typedef struct Error {
    ErrorCode code;
    const Location *location; /* lives as long as the task */
    char detail[640];         /* what was found, what was expected and, where possible, the fix */
} Error;
