/* malloc and its kin for libraries whose hooks take no context. Blocks come from the budget. */
#pragma once

#include "core/runtime/task.h"

/* Names the task that this thread's new blocks are charged to, and that records a refusal. Call it
 * before entering the library. */
void library_memory_charge_to(Task *task);

void *library_malloc(size_t size);
void *library_calloc(size_t count, size_t size);
void *library_realloc(void *block, size_t size);
void library_free(void *block);
