/* A task's arena, which task.h declares. */
#include "core/runtime/budget.h"
#include "core/runtime/buffer.h"

#include <sanitizer/asan_interface.h>
#include <stdalign.h>
#include <string.h>

#define MIN_CHUNK (8 * KIB)
#define MAX_CHUNK (4 * MIB)

typedef struct Cleanup {
    struct Cleanup *next;
    void (*run)(void *);
    void *object;
} Cleanup;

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
    if (padded(size) <= task->arena.room_size)
        return 0;
    size_t chunk = MIN_CHUNK;
    while (chunk < MAX_CHUNK && (chunk < task->arena.size / 2 || chunk < 2 * padded(size)))
        chunk *= 2;
    return chunk;
}

/* Takes over `chunk`, which is NULL if none is needed. */
static void *carve(Task *task, size_t size, Buffer *chunk) {
    if (chunk) {
        Cleanup *cleanup = chunk->bytes;
        *cleanup = (Cleanup){task->arena.cleanups, release_chunk, chunk};
        task->arena.cleanups = cleanup;
        task->arena.size += chunk->size;
        if (has_own_chunk(size))
            return (char *)chunk->bytes + CHUNK_HEADER;
        task->arena.room = (char *)chunk->bytes + CHUNK_HEADER;
        task->arena.room_size = chunk->size - CHUNK_HEADER;
        ASAN_POISON_MEMORY_REGION(task->arena.room, task->arena.room_size);
    }
    char *bytes = task->arena.room;
    task->arena.room += padded(size);
    task->arena.room_size -= padded(size);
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

char *task_duplicate(Task *task, const char *string) {
    return string ? task_copy_string(task, string, strlen(string)) : NULL;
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
    *entry = (Cleanup){task->arena.cleanups, cleanup, object};
    task->arena.cleanups = entry;
    return true;
}

bool task_charge(Task *task, size_t bytes) {
    bool is_charged = budget_charge(task, bytes);
    task->arena.charged += is_charged ? bytes : 0;
    return is_charged;
}

Arena task_swap_arena(Task *task, Arena arena) {
    Arena former = task->arena;
    task->arena = arena;
    return former;
}

void arena_disown(Arena *arena, Task *owner) {
    for (const Cleanup *cleanup = arena->cleanups; cleanup; cleanup = cleanup->next)
        if (cleanup->run == release_chunk)
            buffer_disown(cleanup->object);
    owner->held -= arena->charged;
}

static void free_since(Arena *arena, const Arena *earlier, Task *owner) {
    while (arena->cleanups != earlier->cleanups) {
        Cleanup cleanup = *arena->cleanups; /* it may free the chunk that holds it */
        arena->cleanups = cleanup.next;
        cleanup.run(cleanup.object);
    }
    if (arena->charged > earlier->charged)
        budget_refund(owner, arena->charged - earlier->charged);
    *arena = *earlier;
}

void task_roll_back_arena(Task *task, const Arena *earlier) {
    free_since(&task->arena, earlier, task);
}

void arena_free(Arena *arena, Task *owner) {
    free_since(arena, &(Arena){0}, owner);
}
