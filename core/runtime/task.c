#include "core/runtime/task.h"

#include "core/base/clock.h"
#include "core/runtime/budget.h"
#include "core/runtime/pool.h"

#include <assert.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void task_start(Task *task, Pool *pool, double timeout) {
    *task = (Task){.pool = pool, .started = clock_seconds(), .timeout = timeout};
}

static void drop_offers(Task *task) {
    while (task->last_offer) {
        Offer *offer = task->last_offer;
        task->last_offer = offer->previous;
        free(offer);
    }
}

void task_finish(Task *task) {
    drop_offers(task);
    arena_free(&task->arena, task);
}

bool task_record_error(Task *task, ErrorCode code, const Location *location, const char *format,
                       ...) {
    if (atomic_exchange(&task->failed, true))
        return false;
    task->error.code = code;
    task->error.location = location;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(task->error.detail, sizeof task->error.detail, format, arguments);
    va_end(arguments);
    return false;
}

bool task_replace_detail(Task *task, const char *format, ...) {
    assert(task->failed);
    char detail[sizeof task->error.detail];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(detail, sizeof detail, format, arguments);
    va_end(arguments);
    memcpy(task->error.detail, detail, strlen(detail) + 1);
    return false;
}

/* It is not in the arena, which only one thread at a time may use. */
void task_offer(Task *task, const char *option, const char *value, size_t length) {
    Offer *offer = malloc(sizeof *offer + length);
    if (!offer) {
        task->has_lost_offer = true;
        return;
    }
    offer->option = option;
    offer->length = length;
    memcpy(offer->value, value, length);
    offer->previous = atomic_exchange(&task->last_offer, offer);
}

void task_clear_error(Task *task) {
    drop_offers(task);
    task->error.code = ERROR_NONE;
    task->failed = false;
}

bool task_continues(Task *task) {
    pool_yield();
    if (!task->is_long && pool_is_long())
        task->is_long = true;
    if (task->failed || !budget_may_keep(task))
        return false;
    if (task->is_abandoned)
        return task_fail(task, ERROR_ABANDONED, NULL, "the client left");
    if (task->timeout > 0 && clock_seconds_roughly() - task->started > task->timeout)
        return task_fail(task, ERROR_DEADLINE, NULL,
                         "the request ran past the limit of %g seconds (--timeout)", task->timeout);
    return true;
}

static const Location *new_location(Task *task, Location location) {
    Location *copy = task_allocate_raw(task, sizeof *copy);
    if (!copy)
        return location.parent;
    *copy = location;
    return copy;
}

const Location *location_key(Task *task, const Location *parent, const char *key) {
    return new_location(task, (Location){.parent = parent, .key = key});
}

const Location *location_index(Task *task, const Location *parent, size_t index) {
    return new_location(task, (Location){.parent = parent, .index = index});
}
