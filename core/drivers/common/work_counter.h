/* Watches the deadline in a loop over texts, whose cost their number does not tell. */
#pragma once

#include "core/runtime/task.h"

typedef struct Meter {
    Task *task;
    size_t spent;
} Meter;

/* Counts `bytes` of work, and is false once the task has stopped. */
static inline bool meter_spend(Meter *meter, size_t bytes) {
    meter->spent += bytes;
    if (meter->spent < MIB)
        return true;
    meter->spent = 0;
    return task_continues(meter->task);
}
