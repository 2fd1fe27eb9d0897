/* The snapshot number rises before and after each commit, so it is odd during one. A cached record
 * is valid only under the even number that it was read under. So a commit invalidates them all at
 * once, and the records of one number belong to one snapshot. */
#include "server/store/sqlite/record_cache.h"

#include "core/base/digest.h"

#include <pthread.h>
#include <stdlib.h>

enum { SLOTS = 512, MAX_NAME_LENGTH = 128, MAX_VALUE_LENGTH = 4096 };

typedef struct CachedRecord {
    uint64_t snapshot;
    RecordKind kind;
    int64_t version;
    uint64_t token;
    size_t length;
    char name[MAX_NAME_LENGTH + 1], value[MAX_VALUE_LENGTH];
} CachedRecord;

struct RecordCache {
    _Atomic uint64_t snapshot;
    pthread_mutex_t lock;
    CachedRecord slots[SLOTS]; /* direct-mapped: a record evicts whatever had its slot */
};

RecordCache *record_cache_create(void) {
    RecordCache *cache = calloc(1, sizeof *cache);
    if (cache)
        pthread_mutex_init(&cache->lock, NULL);
    return cache;
}

void record_cache_advance(RecordCache *cache) {
    cache->snapshot++;
}

uint64_t record_cache_snapshot(const RecordCache *cache) {
    return cache->snapshot;
}

static CachedRecord *slot_of(RecordCache *cache, const Record *record) {
    return &cache->slots[digest_add(record->kind, text_of(record->name)) % SLOTS];
}

void record_cache_put(RecordCache *cache, uint64_t snapshot, const Record *record) {
    size_t name_length = strlen(record->name);
    bool is_current = snapshot % 2 == 0 && snapshot == cache->snapshot; /* no commit came between */
    if (!is_current || !record->version || name_length > MAX_NAME_LENGTH ||
        record->value.length > MAX_VALUE_LENGTH)
        return;
    CachedRecord *cached = slot_of(cache, record);
    pthread_mutex_lock(&cache->lock);
    cached->snapshot = snapshot;
    cached->kind = record->kind;
    cached->version = record->version;
    cached->token = record->token;
    cached->length = record->value.length;
    memcpy(cached->name, record->name, name_length + 1);
    memcpy(cached->value, record->value.bytes, cached->length);
    pthread_mutex_unlock(&cache->lock);
}

static bool look_up_one(RecordCache *cache, uint64_t snapshot, Task *task, Record *record) {
    char value[MAX_VALUE_LENGTH]; /* since the arena may wait for memory, and the lock must not */
    const CachedRecord *cached = slot_of(cache, record);
    pthread_mutex_lock(&cache->lock);
    bool is_hit = cached->snapshot == snapshot && cached->kind == record->kind &&
                  strcmp(cached->name, record->name) == 0;
    if (is_hit) {
        record->version = cached->version;
        record->token = cached->token;
        record->value.length = cached->length;
        memcpy(value, cached->value, cached->length);
    }
    pthread_mutex_unlock(&cache->lock);
    return is_hit && (record->value.bytes = task_copy_string(task, value, record->value.length));
}

bool record_cache_look_up(RecordCache *cache, Task *task, const Use *uses, size_t count) {
    uint64_t snapshot = cache->snapshot;
    for (size_t i = 0; i < count; i++)
        if (!look_up_one(cache, snapshot, task, uses[i].record))
            return false;
    return true;
}
