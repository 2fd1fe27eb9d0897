#include "api/codec/common/library_memory.h"

#include "core/runtime/buffer.h"

#include <string.h>

/* Stands before each block. */
typedef union Prefix {
    Buffer *buffer;
    max_align_t alignment;
} Prefix;

static _Thread_local Task *charged;

void library_memory_charge_to(Task *task) {
    charged = task;
}

static Buffer *buffer_of(void *block) {
    return block ? ((Prefix *)block)[-1].buffer : NULL;
}

void *library_realloc(void *block, size_t size) {
    size_t whole = saturating_add(size, sizeof(Prefix));
    Buffer *buffer = block ? buffer_of(block) : buffer_new(charged, whole);
    if (!buffer || !buffer_grow(buffer, whole))
        return NULL;
    Prefix *prefix = buffer->bytes;
    prefix->buffer = buffer;
    return prefix + 1;
}

void *library_malloc(size_t size) {
    return library_realloc(NULL, size);
}

void *library_calloc(size_t count, size_t size) {
    void *block = library_malloc(saturating_multiply(count, size));
    return block ? memset(block, 0, count * size) : NULL;
}

void library_free(void *block) {
    buffer_release(buffer_of(block));
}
