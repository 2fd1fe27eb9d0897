/* Copies of the short records that were read since the last commit. They stand in for a database
 * that only this process writes. Any thread may use the cache. */
#pragma once

#include "core/state/store.h"

typedef struct RecordCache RecordCache;

/* NULL if the system refuses the memory. Release it with free. */
RecordCache *record_cache_create(void);

/* The one writer calls this just before each commit, and again after it, whatever came of it. */
void record_cache_advance(RecordCache *cache);

/* The current snapshot number, which a reader takes before its transaction begins. */
uint64_t record_cache_snapshot(const RecordCache *cache);

/* Keeps a short record that was read under `snapshot`, unless a commit has begun since. */
void record_cache_put(RecordCache *cache, uint64_t snapshot, const Record *record);

/* Fills in the uses' records from one snapshot, without blocking. A miss gives false and no error,
 * and may leave other records filled in. */
bool record_cache_look_up(RecordCache *cache, Task *task, const Use *uses, size_t count);
