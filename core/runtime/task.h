/* A task is one request's share of the process: its memory, its threads, its time and its error.
 *
 * A function that takes a task and returns false or NULL has recorded why in that task. */
#pragma once

#include "core/base/error.h"

#include <pthread.h>
#include <stdatomic.h>

typedef struct Buffer Buffer;
typedef struct Pool Pool;

/* Memory that is freed all at once. It starts as all zeros. */
typedef struct Arena {
    char *room;
    size_t room_size;
    size_t size;    /* of its chunks */
    size_t charged; /* by task_charge */
    struct Cleanup *cleanups;
} Arena;

/* A value for one of a request's options, with which it would not have failed as it did. */
typedef struct Offer {
    struct Offer *previous;
    const char *option; /* a constant */
    size_t length;
    char value[];
} Offer;

typedef struct Task {
    Pool *pool;         /* helps with parallel_for; NULL keeps the work on the calling thread */
    double started;     /* by clock_seconds */
    double timeout;     /* seconds from `started`; 0 for none */
    atomic_size_t held; /* bytes of the budget */
    size_t borrowed;    /* bytes that no task holds, but that this one keeps from being reclaimed */
    size_t allowance;   /* it may hold this much however full the budget is */
    bool may_wait;      /* for memory, briefly: it is not on a thread that others need at once */
    bool can_retry;     /* if it fails for memory, all that it is doing will be done again */
    atomic_bool is_abandoned; /* any thread may set it, to stop the work */
    atomic_bool is_long;      /* task_continues has found pool_is_long */
    atomic_bool failed;
    Error error;                 /* read it only once no other thread works for the task */
    _Atomic(Offer *) last_offer; /* that goes with the error */
    atomic_bool has_lost_offer;  /* for want of memory, so the rest would mislead */
    Arena arena;
} Task;

void task_start(Task *task, Pool *pool, double timeout);

/* Frees the arena. */
void task_finish(Task *task);

/* Records an error unless the task has one, and is false. Any thread may call it. */
#define task_fail(...) visibly_false(task_record_error(__VA_ARGS__))
bool task_record_error(Task *task, ErrorCode code, const Location *location, const char *format,
                       ...) PRINTF_LIKE(4);

/* Shows compilers and analysers the result that a variadic function hides from them. */
static inline bool visibly_false(bool result) {
    (void)result;
    return false;
}

/* For a library that could not allocate. */
static inline bool fail_out_of_memory(Task *task) {
    return task_fail(task, ERROR_OVERLOADED, NULL, "the system refused memory");
}

/* Adds an offer to the error that has just been recorded. Any thread may call it. */
void task_offer(Task *task, const char *option, const char *value, size_t length);

/* Gives the error a new message, which may quote `task->error.detail`, and is false. Its code,
 * location and offers stay. No other thread may be working for the task. */
#define task_reword(...) visibly_false(task_replace_detail(__VA_ARGS__))
bool task_replace_detail(Task *task, const char *format, ...) PRINTF_LIKE(2);

/* Forgets the error, so that the work can go on or fail in another way. */
void task_clear_error(Task *task);

/* False once the task has failed, been abandoned or run out of time. Long loops ask every
 * millisecond or so, which is also when other jobs get their share of the threads
 * (core/runtime/pool.h). */
bool task_continues(Task *task);

/* The arena: memory that lasts until task_finish. One thread at a time may use these. */
void *task_allocate(Task *task, size_t count, size_t size); /* zeroed */
void *task_allocate_raw(Task *task, size_t size);
char *task_copy_string(Task *task, const char *bytes, size_t length);

/* The same for a string that is terminated. NULL stays NULL, which is no error. */
char *task_duplicate(Task *task, const char *string);

/* task_allocate_raw for the pieces of a parallel_for, which must all pass the same lock. */
void *task_allocate_shared(Task *task, size_t size, pthread_mutex_t *lock);

/* Makes room for one more element in an arena array, and returns its new address. */
void *task_grow(Task *task, void *array, size_t count, size_t *capacity, size_t size);

/* Charges the budget for memory that a library holds, until the arena is freed. */
bool task_charge(Task *task, size_t bytes);

/* Has task_finish call `cleanup(object)`. On failure it is called at once. */
bool task_defer(Task *task, void (*cleanup)(void *), void *object);

/* These give the parent itself if the arena fails, which is the task's error from then on. */
const Location *location_key(Task *task, const Location *parent, const char *key);
const Location *location_index(Task *task, const Location *parent, size_t index);

/* Has the task allocate in another arena, and gives the one that it had. */
Arena task_swap_arena(Task *task, Arena arena);

/* Frees what the task has allocated since its arena was `earlier`. */
void task_roll_back_arena(Task *task, const Arena *earlier);

/* Lets an arena outlive the task that filled it. It stays in the budget. */
void arena_disown(Arena *arena, Task *owner);

/* Runs the cleanups, newest first, and frees the memory. `owner` is NULL if it has been disowned.
 */
void arena_free(Arena *arena, Task *owner);
