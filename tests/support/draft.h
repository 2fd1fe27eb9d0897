/* A string that grows, for building requests. Start it as {0}, and free its `bytes`. */
#pragma once

#include "core/base/text.h"

typedef struct Draft {
    char *bytes; /* terminated, once anything has been added */
    size_t length, capacity;
} Draft;

void draft_print(Draft *draft, const char *format, ...) PRINTF_LIKE(2);
void draft_repeat(Draft *draft, const char *string, size_t times);

/* Puts `inserted` in place of the `removed` bytes at `at`. */
void draft_splice(Draft *draft, size_t at, size_t removed, Text inserted);

static inline Text draft_text(const Draft *draft) {
    return (Text){draft->bytes, draft->length};
}
