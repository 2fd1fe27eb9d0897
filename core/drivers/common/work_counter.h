/* Watches the deadline in a loop over texts, whose cost their number does not tell. */
#pragma once

#include "core/runtime/task.h"

typedef struct WorkCounter {
    Task *task;
    size_t spent;
} WorkCounter;

/* Counts `bytes` of work, and is false once the task has stopped. */
static inline bool count_work(WorkCounter *counter, size_t bytes) {
    counter->spent += bytes;
    if (counter->spent < MIB)
        return true;
    counter->spent = 0;
    return task_continues(counter->task);
}
