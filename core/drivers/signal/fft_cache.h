/* The process's cache of the tables of Fourier transforms. They count against the budget. While it
 * is not open, each transform makes its own. */
#pragma once

#include "core/drivers/signal/fft_plan.h"

typedef struct FftTables {
    FftPlan plan; /* of half the signal's length, if that is folded */
    Roots roots;  /* of the signal's length, and only if it is folded */
} FftTables;

/* Call these while no task runs. Opening is false if the system refuses the memory. */
bool fft_cache_open(void);
void fft_cache_close(void);

/* Drops the least recently used tables that no task holds. False if there are none. */
bool fft_cache_evict(void);

/* They last as long as the task's arena. NULL on failure. */
const FftTables *fft_tables(Task *task, size_t length, bool is_folded);
