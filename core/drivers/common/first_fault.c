#include "core/drivers/common/first_fault.h"

#include "core/runtime/pool.h"

typedef struct Attempts {
    Attempt *attempt;
    const void *context;
} Attempts;

static bool attempt_piece(void *context, size_t begin, size_t end) {
    const Attempts *attempts = context;
    return attempts->attempt(attempts->context, begin, end) == end;
}

bool attempt_all(Task *task, size_t count, size_t grain, Attempt *attempt, const void *context,
                 size_t *fault) {
    *fault = 0;
    if (parallel_for(task, count, grain, attempt_piece, &(Attempts){attempt, context}))
        return true;
    for (size_t end = 0; *fault == end && end < count && task_continues(task);) {
        end = min_size(end + grain, count);
        *fault = attempt(context, *fault, end);
    }
    return false;
}
