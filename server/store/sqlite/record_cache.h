/* Copies of the short records that were read since the last commit. They stand in for a database
 * that only this process writes. Any thread may call these. */
#pragma once

#include "core/state/store.h"

typedef struct RecordCache RecordCache;

/* NULL if the system refuses the memory. Release it with free. */
RecordCache *record_cache_create(void);

/* The one writer calls this just before each commit, and again after it, whatever came of it. */
void record_cache_advance(RecordCache *record_cache);

/* A reader takes the moment before its snapshot begins, and offers what it reads with that. */
uint64_t record_cache_snapshot(const RecordCache *record_cache);
void record_cache_put(RecordCache *record_cache, uint64_t snapshot, const Record *record);

/* As Store.look_up_cached. */
bool record_cache_look_up(RecordCache *record_cache, Task *task, const Use *uses, size_t count);
