/* Base64 (RFC 4648), straight between text and tensor memory, in parallel. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

static inline size_t base64_encoded_length(size_t bytes) {
    return saturating_multiply(divide_up(bytes, 3), 4);
}

/* Padding is optional. */
size_t base64_decoded_length(Text text);

bool base64_encode(Task *task, char *text, const void *bytes, size_t length);

/* Checking and decoding take the standard alphabet and the URL-safe one. Anything else is
 * bad_value at `location`. */
bool base64_check(Task *task, Text text, const Location *location);
bool base64_decode(Task *task, void *bytes, Text text, const Location *location);
