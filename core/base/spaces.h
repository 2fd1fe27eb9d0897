/* The characters that Unicode, and so Python, counts as white space. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

static inline bool is_unicode_space(uint32_t code) {
    return (code >= '\t' && code <= '\r') || (code >= 0x1C && code <= ' ') || code == 0x85 ||
           code == 0xA0 || code == 0x1680 || (code >= 0x2000 && code <= 0x200A) || code == 0x2028 ||
           code == 0x2029 || code == 0x202F || code == 0x205F || code == 0x3000;
}
