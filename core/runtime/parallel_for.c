#include "core/base/clock.h"
#include "core/runtime/pool_internal.h"

#include <sched.h>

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

/* False if there was none to run, or it failed. */
static bool run_next_piece(Loop *loop) {
    size_t begin = loop->cancelled ? loop->count : atomic_fetch_add(&loop->claimed, loop->grain);
    if (begin >= loop->count)
        return false;
    size_t end = min_size(begin + loop->grain, loop->count);
    if (task_continues(loop->task) && loop->piece(loop->context, begin, end))
        return true;
    loop->cancelled = true;
    return false;
}

static Loop *find_unfinished(const Pool *pool) {
    Loop *loop = pool->loops;
    while (loop && (loop->cancelled || loop->claimed >= loop->count))
        loop = loop->next;
    return loop;
}

bool loops_want_help(const Pool *pool) {
    return find_unfinished(pool) != NULL;
}

/* Jobs come first: a loop advances without help, and a job that waits does not. */
void loops_help(Pool *pool) {
    Loop *loop = find_unfinished(pool);
    if (!loop)
        return;
    loop->helpers++;
    pthread_mutex_unlock(&pool->lock);
    while (run_next_piece(loop) && pool->waiting == 0)
        continue;
    pthread_mutex_lock(&pool->lock);
    if (--loop->helpers == 0)
        pthread_cond_broadcast(&pool->helper_left);
}

static void offer(Pool *pool, Loop *loop, size_t helpers) {
    pthread_mutex_lock(&pool->lock);
    loop->next = pool->loops;
    pool->loops = loop;
    pool_wake_helpers(pool, helpers);
    pthread_mutex_unlock(&pool->lock);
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
    if (loop->helpers > 0) {
        pool_leave_slot(pool);
        while (loop->helpers > 0)
            pthread_cond_wait(&pool->helper_left, &pool->lock);
        pool_regain_slot(pool);
    }
    pthread_mutex_unlock(&pool->lock);
}

bool parallel_for(Task *task, size_t count, size_t grain, Piece *piece, void *context) {
    if (count <= grain)
        return task_continues(task) && (count == 0 || piece(context, 0, count));
    Loop loop = {.task = task, .piece = piece, .context = context, .count = count, .grain = grain};
    size_t helpers = task->pool ? min_size(task->pool->slots, divide_up(count, grain)) - 1 : 0;
    if (helpers > 0)
        offer(task->pool, &loop, helpers);
    while (run_next_piece(&loop))
        continue;
    if (helpers > 0)
        withdraw(task->pool, &loop);
    return !loop.cancelled;
}
