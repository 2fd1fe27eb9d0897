#include "core/pool.h"

#include "core/clock.h"

#include <pthread.h>
#include <sched.h>
#include <stdlib.h>

/* Waking a thread takes up to half of this, so a wait that is likely to be shorter does not sleep.
 */
#define BRIEF_SECONDS 1e-4

/* One parallel_for. It lives on its caller's stack, who leaves only after every helper has. */
typedef struct Loop {
    Task *task;
    Piece *piece;
    void *context;
    size_t count, grain;
    atomic_size_t claimed;
    atomic_bool cancelled;

    /* Changed under the pool's lock. */
    atomic_size_t helpers;
    struct Loop *next;
} Loop;

struct Pool {
    pthread_mutex_t lock;
    pthread_cond_t work_arrived, helper_left;
    Loop *loops;
    Job *first_job, **last_job;
    atomic_size_t queued;
    bool closing;
    size_t thread_count;
    pthread_t threads[];
};

static bool has_pieces(const Loop *loop) {
    return !loop->cancelled && loop->claimed < loop->count;
}

static void run_pieces(Loop *loop) {
    while (!loop->cancelled) {
        size_t begin = atomic_fetch_add(&loop->claimed, loop->grain);
        if (begin >= loop->count)
            return;
        size_t end = min_size(begin + loop->grain, loop->count);
        if (!task_continues(loop->task) || !loop->piece(loop->context, begin, end))
            loop->cancelled = true;
    }
}

/* These two are entered and left with the lock held, and are false if there was nothing to do. */

static bool help_a_loop(Pool *pool) {
    Loop *loop = pool->loops;
    while (loop && !has_pieces(loop))
        loop = loop->next;
    if (!loop)
        return false;
    loop->helpers++;
    pthread_mutex_unlock(&pool->lock);
    run_pieces(loop);
    pthread_mutex_lock(&pool->lock);
    if (--loop->helpers == 0)
        pthread_cond_broadcast(&pool->helper_left);
    return true;
}

static bool run_a_job(Pool *pool) {
    Job *job = pool->first_job;
    if (!job)
        return false;
    pool->first_job = job->next;
    pool->queued--;
    if (!job->next)
        pool->last_job = &pool->first_job;
    pthread_mutex_unlock(&pool->lock);
    job->run(job);
    pthread_mutex_lock(&pool->lock);
    return true;
}

static void *work(void *argument) {
    Pool *pool = argument;
    pthread_mutex_lock(&pool->lock);
    for (;;) {
        /* Jobs come first: a loop advances without help, and a queued job does not. */
        if (run_a_job(pool) || help_a_loop(pool))
            continue;
        if (pool->closing)
            break;
        pthread_cond_wait(&pool->work_arrived, &pool->lock);
    }
    pthread_mutex_unlock(&pool->lock);
    return NULL;
}

Pool *pool_create(size_t threads) {
    Pool *pool = calloc(1, sizeof *pool + threads * sizeof *pool->threads);
    if (!pool)
        return NULL;
    pthread_mutex_init(&pool->lock, NULL);
    pthread_cond_init(&pool->work_arrived, NULL);
    pthread_cond_init(&pool->helper_left, NULL);
    pool->last_job = &pool->first_job;

    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, POOL_STACK_SIZE);
    while (pool->thread_count < threads &&
           pthread_create(&pool->threads[pool->thread_count], &attributes, work, pool) == 0)
        pool->thread_count++;
    pthread_attr_destroy(&attributes);
    if (pool->thread_count == threads)
        return pool;
    pool_destroy(pool);
    return NULL;
}

void pool_destroy(Pool *pool) {
    if (!pool)
        return;
    pthread_mutex_lock(&pool->lock);
    pool->closing = true;
    pthread_cond_broadcast(&pool->work_arrived);
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < pool->thread_count; i++)
        pthread_join(pool->threads[i], NULL);
    pthread_cond_destroy(&pool->helper_left);
    pthread_cond_destroy(&pool->work_arrived);
    pthread_mutex_destroy(&pool->lock);
    free(pool);
}

void pool_submit(Pool *pool, Job *job) {
    job->next = NULL;
    pthread_mutex_lock(&pool->lock);
    *pool->last_job = job;
    pool->last_job = &job->next;
    pool->queued++;
    /* While locked, as the pool may be destroyed once the job has run. */
    pthread_cond_signal(&pool->work_arrived);
    pthread_mutex_unlock(&pool->lock);
}

size_t pool_queued(const Pool *pool) {
    return pool->queued;
}

static void offer(Pool *pool, Loop *loop, size_t helpers) {
    pthread_mutex_lock(&pool->lock);
    loop->next = pool->loops;
    pool->loops = loop;
    pthread_mutex_unlock(&pool->lock);
    for (size_t i = 0; i < helpers; i++)
        pthread_cond_signal(&pool->work_arrived);
}

static void withdraw(Pool *pool, Loop *loop) {
    for (double start = clock_seconds();
         loop->helpers > 0 && clock_seconds() - start < BRIEF_SECONDS;)
        sched_yield();
    pthread_mutex_lock(&pool->lock);
    Loop **link = &pool->loops;
    while (*link != loop)
        link = &(*link)->next;
    *link = loop->next;
    while (loop->helpers > 0)
        pthread_cond_wait(&pool->helper_left, &pool->lock);
    pthread_mutex_unlock(&pool->lock);
}

bool parallel_for(Task *task, size_t count, size_t grain, Piece *piece, void *context) {
    if (count <= grain)
        return task_continues(task) && (count == 0 || piece(context, 0, count));
    Loop loop = {.task = task, .piece = piece, .context = context, .count = count, .grain = grain};
    size_t helpers =
        task->pool ? min_size(task->pool->thread_count, divide_up(count, grain)) - 1 : 0;
    if (helpers > 0)
        offer(task->pool, &loop, helpers);
    run_pieces(&loop);
    if (helpers > 0)
        withdraw(task->pool, &loop);
    return !loop.cancelled;
}
