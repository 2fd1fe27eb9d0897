/* Moving one small item, in a loop where every item has the same size. */
#pragma once

#include "core/base/text.h"

/* As memcpy, but the sizes of single elements cost one move and no call. */
static ALWAYS_INLINE void copy_item(void *to, const void *from, size_t size) {
    if (size == 8)
        memcpy(to, from, 8);
    else if (size == 4)
        memcpy(to, from, 4);
    else if (size == 2)
        memcpy(to, from, 2);
    else if (size == 1)
        memcpy(to, from, 1);
    else if (size == 16)
        memcpy(to, from, 16);
    else
        memcpy(to, from, size);
}
