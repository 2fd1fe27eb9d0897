#include "core/runtime/buffer.h"

#include "core/base/text.h"
#include "core/runtime/budget.h"
#include "core/runtime/pages.h"

#include <math.h>
#include <sanitizer/asan_interface.h>
#include <stdlib.h>

/* From here up, malloc would map and unmap fresh pages each time. */
#define MIN_MAPPED (128 * KIB)

static bool is_mapped(size_t capacity) {
    return capacity >= MIN_MAPPED;
}

static size_t capacity_for(size_t size) {
    return is_mapped(size) && size <= budget_limit() ? pages_size_class(size) : max_size(size, 1);
}

static bool system_refused(Task *task, size_t size) {
    return task_fail(task, ERROR_OVERLOADED, NULL,
                     "the system refused %s of memory: try again shortly, or lower --max-memory",
                     size_label(size).text);
}

static void *allocate(Task *task, size_t capacity) {
    if (!is_mapped(capacity))
        return malloc(capacity);
    void *block = pages_acquire(capacity, task->started);
    /* Idle pages fit in the budget too. */
    pages_trim(budget_limit() - min_size(budget_used(), budget_limit()), INFINITY);
    return block;
}

static void deallocate(void *bytes, size_t capacity) {
    if (is_mapped(capacity))
        pages_release(bytes, capacity);
    else
        free(bytes);
}

static void set_size(Buffer *buffer, size_t size) {
    buffer->size = size;
    ASAN_UNPOISON_MEMORY_REGION(buffer->bytes, size);
    ASAN_POISON_MEMORY_REGION((char *)buffer->bytes + size, buffer->capacity - size);
}

Buffer *buffer_new(Task *task, size_t size) {
    size_t capacity = capacity_for(size), charge = saturating_add(capacity, sizeof(Buffer));
    if (!budget_charge(task, charge))
        return NULL;
    Buffer *buffer = malloc(sizeof *buffer);
    void *bytes = buffer ? allocate(task, capacity) : NULL;
    if (!bytes) {
        free(buffer);
        budget_refund(task, charge);
        system_refused(task, size);
        return NULL;
    }
    *buffer = (Buffer){.bytes = bytes, .references = 1, .capacity = capacity, .owner = task};
    set_size(buffer, size);
    return buffer;
}

static void *reallocate(Buffer *buffer, size_t capacity) {
    set_size(buffer, buffer->capacity);
    if (is_mapped(buffer->capacity))
        return pages_grow(buffer->bytes, buffer->capacity, capacity);
    void *bytes = allocate(buffer->owner, capacity);
    if (bytes) {
        memcpy(bytes, buffer->bytes, buffer->capacity);
        free(buffer->bytes);
    }
    return bytes;
}

bool buffer_grow(Buffer *buffer, size_t size) {
    if (size > buffer->capacity) {
        size_t doubled = min_size(2 * buffer->capacity, MIN_MAPPED);
        size_t capacity = capacity_for(max_size(size, doubled));
        size_t more = capacity - buffer->capacity;
        if (!budget_charge(buffer->owner, more))
            return false;
        void *bytes = reallocate(buffer, capacity);
        if (!bytes) {
            budget_refund(buffer->owner, more);
            return system_refused(buffer->owner, size);
        }
        buffer->bytes = bytes;
        buffer->capacity = capacity;
    }
    set_size(buffer, size);
    return true;
}

void buffer_disown(Buffer *buffer) {
    for (; buffer; buffer = buffer->strings) {
        if (buffer->owner) {
            buffer->owner->held -= buffer->capacity + sizeof *buffer;
            buffer->owner = NULL;
        }
    }
}

Buffer *buffer_retain(Buffer *buffer) {
    if (buffer)
        buffer->references++;
    return buffer;
}

void buffer_release(Buffer *buffer) {
    while (buffer && --buffer->references == 0) {
        Buffer *strings = buffer->strings;
        set_size(buffer, buffer->capacity);
        deallocate(buffer->bytes, buffer->capacity);
        budget_refund(buffer->owner, buffer->capacity + sizeof *buffer);
        free(buffer);
        buffer = strings;
    }
}

static void release_kept(void *buffer) {
    buffer_release(buffer);
}

bool buffer_keep(Task *task, Buffer *buffer) {
    return task_defer(task, release_kept, buffer_retain(buffer));
}
