/* The last step of decoding a chunk: from the bytes of its items to a tensor's elements. */
#pragma once

#include "api/codec/npy/npy.h"

/* A reference to `count` elements, or NULL on failure. They may be `bytes` itself, which it
 * changes.
 */
Buffer *elements_decode(const NpyItem *item, size_t count, Task *task, const char *key,
                        Buffer *bytes);
