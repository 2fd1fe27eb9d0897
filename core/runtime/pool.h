/* Threads that run whole jobs, and help any job with its parallel loops.
 *
 * A pool has a fixed number of slots, and a thread works only while it holds one. The oldest jobs,
 * one for each slot, are its residents. Later ones may start as guests, each on a thread of its
 * own. Jobs then share the slots in time slices of a few milliseconds, changing over inside
 * task_continues. So a short job never waits for the end of a long one, and the residents still get
 * most of the time, which lets a backlog drain in order. */
#pragma once

#include "core/runtime/task.h"

/* Each thread has this much stack, so a piece may keep up to 1 MiB of scratch there. */
#define POOL_STACK_SIZE (8 * MIB)

typedef struct Job {
    void (*run)(struct Job *job);

    /* The pool's. */
    struct Job *next;
    double queued_at;
} Job;

/* A pool that takes no guests. NULL if the system refuses a thread for each slot. */
Pool *pool_create(size_t slots);

/* Call it before any job. The jobs must hold no lock when they call task_continues or allocate. */
void pool_allow_guests(Pool *pool, size_t count);

/* Runs the jobs that are still queued, then ends the threads. Accepts NULL. */
void pool_destroy(Pool *pool);

/* Jobs start in the order submitted. The caller keeps `job` alive until it has run. */
void pool_submit(Pool *pool, Job *job);

/* The jobs that wait for a slot, to start or to go on. */
size_t pool_queued(const Pool *pool);

/* The functions from here to pool_is_long concern the job that the calling thread runs. Any
 * other thread may call them too, and counts as a resident that nobody waits for. */

/* Lets another job have the slot for a while, if one waits and this time slice is over. */
void pool_yield(void);

/* Gives up the slot for that long, or until a guest becomes a resident. */
void pool_sleep(double seconds);

bool pool_is_guest(void);

/* Whether it has had a tenth of a second in a slot. */
bool pool_is_long(void);

/* Does the items from `begin` up to `end`. Returning false cancels the pieces not yet started. */
typedef bool Piece(void *context, size_t begin, size_t end);

/* Elements that are worth waking another thread for, when each costs about a nanosecond. */
enum { PIECE_ELEMENTS = 1 << 16 };

/* The `grain` for items that each cost as much as `elements` of those. */
static inline size_t grain_for(size_t elements) {
    return max_size(1, PIECE_ELEMENTS / max_size(1, elements));
}

/* Calls `piece` on [0, grain), [grain, 2 * grain) and so on up to `count`, on this thread and in
 * any free slots. The pieces never depend on the number of threads, so results need not either.
 *
 * False if a piece was false or the task has stopped. As a task keeps its first error, the caller
 * can explain a false piece without asking which: `return parallel_for(...) || task_fail(...)`. */
bool parallel_for(Task *task, size_t count, size_t grain, Piece *piece, void *context);
