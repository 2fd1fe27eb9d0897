#include "core/task.h"

#include "core/buffer.h"
#include "core/clock.h"
#include "core/pool.h"

#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define SMALLEST_CHUNK (8 * KIB)
#define LARGEST_CHUNK (4 * MIB)

typedef struct Cleanup {
    struct Cleanup *next;
    void (*run)(void *);
    void *object;
} Cleanup;

void task_start(Task *task, Pool *pool, double timeout) {
    *task = (Task){.pool = pool, .started = clock_seconds(), .timeout = timeout};
}

void task_finish(Task *task) {
    while (task->cleanups) {
        Cleanup cleanup = *task->cleanups; /* it may free the chunk that holds it */
        task->cleanups = cleanup.next;
        cleanup.run(cleanup.object);
    }
    task->room_size = 0;
}

bool task_record_error(Task *task, ErrorCode code, const Place *place, const char *format, ...) {
    if (atomic_exchange(&task->failed, true))
        return false;
    task->error.code = code;
    task->error.place = place;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(task->error.detail, sizeof task->error.detail, format, arguments);
    va_end(arguments);
    return false;
}

void task_clear_error(Task *task) {
    task->error.code = ERROR_NONE;
    task->failed = false;
}

bool task_continues(Task *task) {
    pool_yield();
    if (task->failed)
        return false;
    if (task->is_abandoned)
        return task_fail(task, ERROR_ABANDONED, NULL, "the client left");
    if (task->timeout > 0 && clock_seconds_roughly() - task->started > task->timeout)
        return task_fail(task, ERROR_DEADLINE, NULL,
                         "the request ran past the limit of %g seconds (--timeout)", task->timeout);
    return true;
}

static void release_chunk(void *chunk) {
    buffer_release(chunk);
}

/* A chunk starts with the cleanup that frees it. Returns the bytes that follow. */
static char *add_chunk(Task *task, size_t size) {
    size_t header = round_up(sizeof(Cleanup), alignof(max_align_t));
    Buffer *chunk = buffer_new(task, saturating_add(size, header));
    if (!chunk)
        return NULL;
    Cleanup *cleanup = chunk->bytes;
    *cleanup = (Cleanup){task->cleanups, release_chunk, chunk};
    task->cleanups = cleanup;
    task->arena_size += size;
    return (char *)chunk->bytes + header;
}

void *task_allocate_raw(Task *task, size_t size) {
    if (size > LARGEST_CHUNK / 8)
        return add_chunk(task, size);
    size_t padded = round_up(size + 1, alignof(max_align_t)); /* a gap for the sanitizer to watch */
    if (padded > task->room_size) {
        /* Powers of two, less the header, so that other tasks can reuse the pages. */
        size_t chunk = SMALLEST_CHUNK;
        while (chunk < LARGEST_CHUNK && (chunk < task->arena_size / 2 || chunk < 2 * padded))
            chunk *= 2;
        chunk -= 2 * sizeof(Cleanup);
        char *room = add_chunk(task, chunk);
        if (!room)
            return NULL;
        ASAN_POISON_MEMORY_REGION(room, chunk);
        task->room = room;
        task->room_size = chunk;
    }
    char *bytes = task->room;
    task->room += padded;
    task->room_size -= padded;
    ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    return bytes;
}

void *task_allocate(Task *task, size_t count, size_t size) {
    size_t total = saturating_multiply(count, size);
    void *bytes = task_allocate_raw(task, total);
    return bytes ? memset(bytes, 0, total) : NULL;
}

char *task_copy_string(Task *task, const char *bytes, size_t length) {
    char *copy = task_allocate(task, length + 1, 1);
    return copy && length ? memcpy(copy, bytes, length) : copy;
}

void *task_grow(Task *task, void *array, size_t count, size_t *capacity, size_t size) {
    if (count < *capacity)
        return array;
    size_t larger = max_size(8, 2 * count);
    void *moved = task_allocate_raw(task, saturating_multiply(larger, size));
    if (!moved)
        return NULL;
    *capacity = larger;
    return count ? memcpy(moved, array, count * size) : moved;
}

bool task_defer(Task *task, void (*cleanup)(void *), void *object) {
    Cleanup *entry = task_allocate_raw(task, sizeof *entry);
    if (!entry) {
        cleanup(object);
        return false;
    }
    *entry = (Cleanup){task->cleanups, cleanup, object};
    task->cleanups = entry;
    return true;
}

static const Place *new_place(Task *task, Place place) {
    Place *copy = task_allocate_raw(task, sizeof *copy);
    if (!copy)
        return place.parent;
    *copy = place;
    return copy;
}

const Place *place_key(Task *task, const Place *parent, const char *key) {
    return new_place(task, (Place){.parent = parent, .key = key});
}

const Place *place_index(Task *task, const Place *parent, size_t index) {
    return new_place(task, (Place){.parent = parent, .index = index});
}
