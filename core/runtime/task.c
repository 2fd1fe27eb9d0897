#include "core/runtime/task.h"

#include "core/base/clock.h"
#include "core/runtime/buffer.h"
#include "core/runtime/pool.h"

#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#define MIN_CHUNK (8 * KIB)
#define MAX_CHUNK (4 * MIB)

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

bool task_record_error(Task *task, ErrorCode code, const Location *location, const char *format,
                       ...) {
    if (atomic_exchange(&task->failed, true))
        return false;
    task->error.code = code;
    task->error.location = location;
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

/* A chunk starts with the cleanup that frees it. */
enum { CHUNK_HEADER = 2 * alignof(max_align_t) };
_Static_assert(sizeof(Cleanup) <= CHUNK_HEADER, "a chunk's header holds its cleanup");

/* With a gap for the sanitizer to watch. */
static size_t padded(size_t size) {
    return round_up(size + 1, alignof(max_align_t));
}

static bool has_own_chunk(size_t size) {
    return size > MAX_CHUNK / 8;
}

/* The size of the chunk that must be added to serve `size` bytes, or 0 if there is room. Shared
 * ones are powers of two, so that other tasks can reuse the pages. */
static size_t chunk_needed(const Task *task, size_t size) {
    if (has_own_chunk(size))
        return saturating_add(size, CHUNK_HEADER);
    if (padded(size) <= task->room_size)
        return 0;
    size_t chunk = MIN_CHUNK;
    while (chunk < MAX_CHUNK && (chunk < task->arena_size / 2 || chunk < 2 * padded(size)))
        chunk *= 2;
    return chunk;
}

/* Takes over `chunk`, which is NULL if none is needed. */
static void *carve(Task *task, size_t size, Buffer *chunk) {
    if (chunk) {
        Cleanup *cleanup = chunk->bytes;
        *cleanup = (Cleanup){task->cleanups, release_chunk, chunk};
        task->cleanups = cleanup;
        task->arena_size += chunk->size;
        if (has_own_chunk(size))
            return (char *)chunk->bytes + CHUNK_HEADER;
        task->room = (char *)chunk->bytes + CHUNK_HEADER;
        task->room_size = chunk->size - CHUNK_HEADER;
        ASAN_POISON_MEMORY_REGION(task->room, task->room_size);
    }
    char *bytes = task->room;
    task->room += padded(size);
    task->room_size -= padded(size);
    ASAN_UNPOISON_MEMORY_REGION(bytes, size);
    return bytes;
}

void *task_allocate_raw(Task *task, size_t size) {
    size_t needed = chunk_needed(task, size);
    Buffer *chunk = needed ? buffer_new(task, needed) : NULL;
    return chunk || !needed ? carve(task, size, chunk) : NULL;
}

void *task_allocate_shared(Task *task, size_t size, pthread_mutex_t *lock) {
    Buffer *chunk = NULL;
    pthread_mutex_lock(lock);
    size_t needed = chunk_needed(task, size);
    if (needed) {
        pthread_mutex_unlock(lock); /* as taking memory may sleep */
        if (!(chunk = buffer_new(task, needed)))
            return NULL;
        pthread_mutex_lock(lock);
        needed = chunk_needed(task, size); /* another thread may have added one meanwhile */
    }
    void *bytes = carve(task, size, needed ? chunk : NULL);
    pthread_mutex_unlock(lock);
    if (!needed)
        buffer_release(chunk);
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

static const Location *new_location(Task *task, Location location) {
    Location *copy = task_allocate_raw(task, sizeof *copy);
    if (!copy)
        return location.parent;
    *copy = location;
    return copy;
}

const Location *location_key(Task *task, const Location *parent, const char *key) {
    return new_location(task, (Location){.parent = parent, .key = key});
}

const Location *location_index(Task *task, const Location *parent, size_t index) {
    return new_location(task, (Location){.parent = parent, .index = index});
}
