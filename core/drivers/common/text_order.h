/* Strings are ordered by their bytes, which in UTF-8 is by code point. */
#pragma once

#include "core/base/text.h"

static inline int text_compare(Text a, Text b) {
    size_t shared = a.bytes == b.bytes ? 0 : min_size(a.length, b.length);
    int order = shared ? memcmp(a.bytes, b.bytes, shared) : 0;
    return order ? order : (a.length > b.length) - (a.length < b.length);
}
