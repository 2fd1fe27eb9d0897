/* The process's one memory budget. It counts bytes and refuses; it allocates nothing. */
#pragma once

#include "core/runtime/task.h"

/* Set before any task starts. Without a call there is no limit. */
void budget_set_limit(size_t bytes);
size_t budget_limit(void);
size_t budget_used(void);

/* Names who to ask when the budget is short: `reclaim` frees something, or is false. It must not
 * allocate. Set it while no task runs. */
void budget_set_reclaimer(bool (*reclaim)(void *context), void *context);

/* Fails with too_large if the task could never hold `bytes` more, however idle the server. */
bool budget_could_fit(Task *task, size_t bytes);

/* As budget_could_fit, then takes the bytes, or fails with overloaded if others hold them.
 * If it is the task's own borrowing that leaves them no room, that too is too_large.
 *
 * One task at a time may wait a moment for them instead. Any other that runs short meanwhile fails
 * and frees what it holds, so two that each need most of the budget do not both fail. */
bool budget_charge(Task *task, size_t bytes);

/* Fails with overloaded for a guest of a pool that should give its memory to a waiting resident,
 * and start again later. Were all that share the threads to keep theirs, they would all run short.
 */
bool budget_may_keep(Task *task);

/* Whether a task is waiting, and so no new work should start. */
bool budget_is_awaited(void);

/* `task` is the one that was charged, or NULL if it has since disowned the bytes. */
void budget_refund(Task *task, size_t bytes);
