/* zlib's working memory, which is charged to the budget like any other. */
#pragma once

#include "core/buffer.h"

#define ZLIB_CONST
#include <zlib.h>

typedef struct ZlibMemory {
    Buffer *buffer;
    size_t used;
} ZlibMemory;

static inline void *zlib_take(void *context, unsigned count, unsigned size) {
    ZlibMemory *memory = context;
    size_t start = (memory->used + 15) / 16 * 16;
    memory->used = start + (size_t)count * size;
    return memory->used <= memory->buffer->size ? (char *)memory->buffer->bytes + start : NULL;
}

static inline void zlib_leave(void *context, void *block) {
    (void)context;
    (void)block;
}

/* Releasing the memory's buffer ends the stream. */
static inline z_stream zlib_stream(ZlibMemory *memory) {
    return (z_stream){.zalloc = zlib_take, .zfree = zlib_leave, .opaque = memory};
}
