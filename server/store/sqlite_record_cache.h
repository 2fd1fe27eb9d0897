/* Copies of the short records that were read since the last commit. They stand in for a database
 * that only this process writes. Any thread may call these. */
#pragma once

#include "core/state/store.h"

typedef struct Recent Recent;

/* NULL if the system refuses the memory. Release it with free. */
Recent *recent_create(void);

/* The one writer calls this just before each commit, and again after it, whatever came of it. */
void recent_advance(Recent *recent);

/* A reader takes the moment before its snapshot begins, and offers what it reads with that. */
uint64_t recent_moment(const Recent *recent);
void recent_keep(Recent *recent, uint64_t moment, const Record *record);

/* As Store.recall. */
bool recent_recall(Recent *recent, Task *task, const Use *uses, size_t count);
