/* What pool.c, which hands out the slots, shares with parallel_for.c. */
#pragma once

#include "core/runtime/pool.h"

#include <sys/queue.h>

struct Pool {
    size_t slots, max_guests;

    pthread_mutex_t lock; /* over the rest, and over the workers and loops */
    pthread_cond_t helper_left, thread_ended;
    size_t free_slots, thread_count;
    TAILQ_HEAD(, Worker) idle;    /* the last to have worked is first, as its cache is warm */
    TAILQ_HEAD(, Worker) started; /* those that have a job, oldest first */
    size_t started_count;
    Job *first_job, **last_job; /* not yet started */
    atomic_size_t waiting;      /* those, and the started ones that want a slot */
    double owed_to_residents;   /* seconds by which the guests have had more slot time */
    struct Loop *loops;
    bool is_closing;
    bool has_ended_thread;
    pthread_t last_ended; /* which has yet to be joined */
};

/* All of these are entered and left with the lock held. */

/* pool.c: gives free slots to idle threads, which then call loops_help. */
void pool_wake_helpers(Pool *pool, size_t count);

/* pool.c: brackets a wait, so that the calling job holds no slot during it. */
void pool_leave_slot(Pool *pool);
void pool_regain_slot(Pool *pool);

/* parallel_for.c */
bool loops_want_help(const Pool *pool);

/* parallel_for.c: runs pieces of a loop, until it has none left or a job wants the slot. */
void loops_help(Pool *pool);
