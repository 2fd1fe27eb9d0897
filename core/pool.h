/* A fixed set of threads that runs whole jobs, and helps any job with its parallel loops. */
#pragma once

#include "core/task.h"

/* Each pool thread has this much stack, so a piece may keep up to 1 MiB of scratch there. */
#define POOL_STACK_SIZE (8 * MIB)

typedef struct Job {
    void (*run)(struct Job *job);
    struct Job *next; /* the pool's */
} Job;

/* NULL if the system refuses the threads. */
Pool *pool_create(size_t threads);

/* Runs the jobs that are still queued, then ends the threads. Accepts NULL. */
void pool_destroy(Pool *pool);

/* Jobs start in the order submitted. The caller keeps `job` alive until it has run. */
void pool_submit(Pool *pool, Job *job);

/* The jobs that have yet to start. */
size_t pool_queued(const Pool *pool);

/* Does the items from `begin` up to `end`. Returning false cancels the pieces not yet started. */
typedef bool Piece(void *context, size_t begin, size_t end);

/* Elements that are worth waking another thread for, when each costs about a nanosecond. */
enum { PIECE_ELEMENTS = 1 << 16 };

/* The `grain` for items that each cost as much as `elements` of those. */
static inline size_t grain_for(size_t elements) {
    return max_size(1, PIECE_ELEMENTS / max_size(1, elements));
}

/* Calls `piece` on [0, grain), [grain, 2 * grain) and so on up to `count`, on this thread and any
 * idle ones. The pieces never depend on the number of threads, so results need not either.
 *
 * False if a piece was false or the task has stopped. As a task keeps its first error, the caller
 * can explain a false piece without asking which: `return parallel_for(...) || task_fail(...)`. */
bool parallel_for(Task *task, size_t count, size_t grain, Piece *piece, void *context);
