/* For parallel loops that may meet an item they cannot do, and must then name the first such. */
#pragma once

#include "core/runtime/task.h"

/* Does the items from `begin` on, and returns the first that it cannot do, or `end`. */
typedef size_t Attempt(const void *context, size_t begin, size_t end);

/* As parallel_for. If it is false and the task continues, `*fault` is the first such item. */
bool attempt_all(Task *task, size_t count, size_t grain, Attempt *attempt, const void *context,
                 size_t *fault);
