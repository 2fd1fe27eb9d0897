#include "core/runtime/budget.h"

#include "core/base/clock.h"
#include "core/base/text.h"
#include "core/runtime/pool.h"

#define MIN_GIVEN_BACK MIB /* a guest that holds less is soon done */

enum { RESIDUE_SHARE = 256 }; /* of the budget, which may be in use however long a task waits */

/* In seconds. */
#define MAX_WAIT 2.0
#define MAX_GUEST_WAIT 0.25
#define GUEST_PAUSE 0.05

static size_t limit = SIZE_MAX / 4;
static atomic_size_t used;
static _Atomic(Task *) waiter;
static atomic_size_t waiting_short_guests;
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

/* Whether a guest that would hold so much must leave it to others. It yields to the resident that
 * waits and, once it has proved long, to guests that have not. */
static bool must_yield(size_t held) {
    return (waiter || (waiting_short_guests > 0 && pool_is_long())) && held >= MIN_GIVEN_BACK &&
           pool_is_guest();
}

static bool take_if_free(Task *task, size_t bytes) {
    return !must_yield(task->held + bytes) && try_to_take(bytes);
}

static bool keep_trying(Task *task, size_t bytes, double seconds) {
    for (double start = clock_seconds();
         task_continues(task) && clock_seconds() - start < seconds;) {
        pool_sleep(0.001);
        if (take_if_free(task, bytes))
            return true;
    }
    return false;
}

static bool wait_as_resident(Task *task, size_t bytes) {
    Task *earlier = NULL; /* which may be this one, on another of its threads */
    if (!task->may_wait ||
        (!atomic_compare_exchange_strong(&waiter, &earlier, task) && earlier != task))
        return false;
    bool is_taken = keep_trying(task, bytes, MAX_WAIT);
    if (!earlier)
        waiter = NULL;
    return is_taken;
}

static bool wait_as_short_guest(Task *task, size_t bytes) {
    waiting_short_guests++;
    bool is_taken = keep_trying(task, bytes, MAX_GUEST_WAIT);
    waiting_short_guests--;
    return is_taken;
}

/* A guest never takes the place of the one resident that may wait. If it can be tried again it soon
 * fails, and so frees what it holds. */
static bool take(Task *task, size_t bytes) {
    while (!take_if_free(task, bytes)) {
        if (!budget_could_fit(task, bytes + task->borrowed + limit / RESIDUE_SHARE))
            return false;
        if (!pool_is_guest())
            return wait_as_resident(task, bytes);
        if (task->can_retry)
            return !pool_is_long() && wait_as_short_guest(task, bytes);
        pool_sleep(GUEST_PAUSE);
        if (!task_continues(task))
            return false;
    }
    return true;
}

static bool fail_overloaded(Task *task) {
    return task_fail(task, ERROR_OVERLOADED, NULL,
                     "other requests hold the memory that this one needs, out of %s "
                     "(--max-memory): try again shortly",
                     size_label(limit).text);
}

bool budget_may_keep(Task *task) {
    return !task->can_retry || !must_yield(task->held) || fail_overloaded(task);
}

bool budget_charge(Task *task, size_t bytes) {
    if (!budget_could_fit(task, bytes))
        return false;
    if (task->held + bytes <= task->allowance)
        used += bytes;
    else if (!take(task, bytes))
        return fail_overloaded(task);
    task->held += bytes;
    return true;
}

void budget_refund(Task *task, size_t bytes) {
    if (task)
        task->held -= bytes;
    used -= bytes;
}
