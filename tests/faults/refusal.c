#include "tests/faults/refusal.h"

#include "core/runtime/budget.h"

#include <errno.h>
#include <sqlite3.h>
#include <stdlib.h>
#include <sys/mman.h>

const char *const allocator_names[] = {"malloc",     "mmap",      "mremap",
                                       "the budget", "the arena", "SQLite"};

static _Thread_local bool is_started; /* so the threads of BLAS are left alone */
static Refusing refusing;
static size_t asked;
static Allocator first_refused;
static bool is_arena_starved;

void refusal_start(Refusing plan) {
    refusing = plan;
    asked = 0;
    is_started = true;
}

bool refusal_stop(Allocator *first) {
    is_started = false;
    *first = first_refused;
    return asked > refusing.granted;
}

static bool refuses(Allocator allocator) {
    if (!is_started || asked++ < refusing.granted)
        return false;
    if (asked == refusing.granted + 1)
        first_refused = allocator;
    else if (!refusing.lasts)
        return false;
    errno = ENOMEM;
    return true;
}

/* NOLINTBEGIN(*-reserved-identifier,cert-dcl*,*-identifier-naming): the linker's names */

/* Starts the definition of a function's stand-in, which must have the same type. */
#define WRAP(type, name)                                                                           \
    __typeof__(name) __real_##name, __wrap_##name;                                                 \
    type __wrap_##name

WRAP(void *, malloc)(size_t size) {
    return refuses(BY_MALLOC) ? NULL : __real_malloc(size);
}

WRAP(void *, calloc)(size_t count, size_t size) {
    return refuses(BY_MALLOC) ? NULL : __real_calloc(count, size);
}

WRAP(void *, realloc)(void *bytes, size_t size) {
    return refuses(BY_MALLOC) ? NULL : __real_realloc(bytes, size);
}

WRAP(void *, mmap)(void *at, size_t size, int protection, int flags, int file, off_t offset) {
    return refuses(BY_MMAP) ? MAP_FAILED : __real_mmap(at, size, protection, flags, file, offset);
}

WRAP(void *, mremap)(void *block, size_t size, size_t new_size, int flags, ...) {
    return refuses(BY_MREMAP) ? MAP_FAILED : __real_mremap(block, size, new_size, flags);
}

WRAP(bool, budget_charge)(Task *task, size_t bytes) {
    if (!is_arena_starved && !refuses(BY_BUDGET))
        return __real_budget_charge(task, bytes);
    is_arena_starved = false;
    return task_fail(task, ERROR_OVERLOADED, NULL, "other requests hold the memory");
}

/* The arena fails in its own way: it finds its chunk full, and the budget refuses it another. */
static Task *maybe_starved(Task *task) {
    if (refuses(BY_ARENA)) {
        task->arena.room_size = 0;
        is_arena_starved = true;
    }
    return task;
}

WRAP(void *, task_allocate)(Task *task, size_t count, size_t size) {
    return __real_task_allocate(maybe_starved(task), count, size);
}

WRAP(void *, task_allocate_raw)(Task *task, size_t size) {
    return __real_task_allocate_raw(maybe_starved(task), size);
}

WRAP(char *, task_copy_string)(Task *task, const char *bytes, size_t length) {
    return __real_task_copy_string(maybe_starved(task), bytes, length);
}

WRAP(void *, task_grow)(Task *task, void *array, size_t count, size_t *capacity, size_t size) {
    return __real_task_grow(count < *capacity ? task : maybe_starved(task), array, count, capacity,
                            size);
}

WRAP(bool, task_defer)(Task *task, void (*cleanup)(void *), void *object) {
    return __real_task_defer(maybe_starved(task), cleanup, object);
}

WRAP(const Location *, location_key)(Task *task, const Location *parent, const char *key) {
    return __real_location_key(maybe_starved(task), parent, key);
}

WRAP(const Location *, location_index)(Task *task, const Location *parent, size_t index) {
    return __real_location_index(maybe_starved(task), parent, index);
}

/* NOLINTEND(*-reserved-identifier,cert-dcl*,*-identifier-naming) */

static sqlite3_mem_methods sqlite_own;

static void *sqlite_malloc(int size) {
    return refuses(BY_SQLITE) ? NULL : sqlite_own.xMalloc(size);
}

static void *sqlite_realloc(void *bytes, int size) {
    return refuses(BY_SQLITE) ? NULL : sqlite_own.xRealloc(bytes, size);
}

__attribute__((constructor)) static void hook_sqlite(void) {
    sqlite3_config(SQLITE_CONFIG_GETMALLOC, &sqlite_own);
    sqlite3_mem_methods hooked = sqlite_own;
    hooked.xMalloc = sqlite_malloc;
    hooked.xRealloc = sqlite_realloc;
    sqlite3_config(SQLITE_CONFIG_MALLOC, &hooked);
}
