/* Long calls into a library, which cannot stop to let other jobs have their share of the pool. */
#pragma once

#include "core/runtime/pool.h"

/* Gives up the calling thread's slot, and then calls the function, which must start no parallel
 * loop. It runs beside the pool's threads, so the caller must bound how many do so at once. */
bool pool_run_aside(bool (*function)(void *context), void *context);

/* 1 for NULL. */
size_t pool_slots(const Pool *pool);
