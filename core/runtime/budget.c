#include "core/runtime/budget.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/runtime/pool.h"

enum { GUESTS_SHARE = 4 }; /* one part in so many of the budget */

/* In seconds. */
#define MAX_WAIT 2.0
#define GUEST_RETRY 0.05

static size_t limit = SIZE_MAX / 4;
static atomic_size_t used;
static _Atomic(Task *) waiter;
static bool (*reclaimer)(void *context);
static void *reclaimer_context;

void budget_set_reclaimer(bool (*reclaim)(void *context), void *context) {
    reclaimer = reclaim;
    reclaimer_context = context;
}

void budget_set_limit(size_t bytes) {
    limit = min_size(bytes, SIZE_MAX / 4);
}

size_t budget_limit(void) {
    return limit;
}

size_t budget_used(void) {
    return used;
}

bool budget_could_fit(Task *task, size_t bytes) {
    size_t needed = saturating_add(task->held, bytes);
    return needed <= limit ||
           task_fail(task, ERROR_TOO_LARGE, NULL,
                     "the request needs at least %s of memory, and the limit is %s (--max-memory)",
                     size_label(needed).text, size_label(limit).text);
}

static bool try_to_take(size_t bytes) {
    size_t before = used;
    for (;;) {
        if (before + bytes > limit) {
            if (!reclaimer || !reclaimer(reclaimer_context))
                return false;
            before = used;
        } else if (atomic_compare_exchange_weak(&used, &before, before + bytes)) {
            return true;
        }
    }
}

bool budget_is_awaited(void) {
    return waiter != NULL;
}

static bool wait_to_take(Task *task, size_t bytes) {
    Task *earlier = NULL; /* which may be this one, on another of its threads */
    if (!task->may_wait ||
        (!atomic_compare_exchange_strong(&waiter, &earlier, task) && earlier != task))
        return false;
    bool is_taken = false;
    for (double start = clock_seconds();
         !is_taken && task_continues(task) && clock_seconds() - start < MAX_WAIT;) {
        pool_sleep(0.001);
        is_taken = try_to_take(bytes);
    }
    if (!earlier)
        waiter = NULL;
    return is_taken;
}

/* Were every job that shares the threads to take what it liked, they would all run short together.
 * So a guest waits, until there is room within the guests' share or it is a resident. */
static bool take(Task *task, size_t bytes) {
    while (pool_is_guest()) {
        if (bytes <= pool_guest_allowance(limit / GUESTS_SHARE) && try_to_take(bytes))
            return true;
        pool_sleep(GUEST_RETRY);
        if (!task_continues(task))
            return false;
    }
    return try_to_take(bytes) || wait_to_take(task, bytes);
}

bool budget_charge(Task *task, size_t bytes) {
    if (!budget_could_fit(task, bytes))
        return false;
    if (task->held + bytes <= task->allowance)
        used += bytes;
    else if (!take(task, bytes))
        return task_fail(task, ERROR_OVERLOADED, NULL,
                         "other requests hold the memory that this one needs, out of %s "
                         "(--max-memory): try again shortly",
                         size_label(limit).text);
    task->held += bytes;
    pool_count_memory((ptrdiff_t)bytes);
    return true;
}

void budget_refund(Task *task, size_t bytes) {
    if (task) {
        task->held -= bytes;
        pool_count_memory(-(ptrdiff_t)bytes);
    }
    used -= bytes;
}
