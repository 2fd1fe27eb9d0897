/* The moment is odd during a commit. A copy holds for as long as the even moment that it was read
 * in lasts, so a commit outdates them all at once, and copies of one moment are one snapshot. */
#include "server/store/sqlite/record_cache.h"

#include "core/base/digest.h"

#include <pthread.h>
#include <stdlib.h>

enum { SLOTS = 512, MAX_NAME_LENGTH = 128, MAX_VALUE_LENGTH = 4096 };

typedef struct Copy {
    uint64_t snapshot;
    RecordKind kind;
    int64_t version;
    uint64_t token;
    size_t length;
    char name[MAX_NAME_LENGTH + 1], value[MAX_VALUE_LENGTH];
} Copy;

struct RecordCache {
    _Atomic uint64_t snapshot;
    pthread_mutex_t lock;
    Copy slots[SLOTS]; /* a record has one place, which a rival for it takes over */
};

RecordCache *record_cache_create(void) {
    RecordCache *record_cache = calloc(1, sizeof *record_cache);
    if (record_cache)
        pthread_mutex_init(&record_cache->lock, NULL);
    return record_cache;
}

void record_cache_advance(RecordCache *record_cache) {
    record_cache->snapshot++;
}

uint64_t record_cache_snapshot(const RecordCache *record_cache) {
    return record_cache->snapshot;
}

static Copy *slot_of(RecordCache *record_cache, const Record *record) {
    return &record_cache->slots[digest_add(record->kind, text_of(record->name)) % SLOTS];
}

void record_cache_put(RecordCache *record_cache, uint64_t snapshot, const Record *record) {
    size_t name_length = strlen(record->name);
    bool is_of_snapshot =
        snapshot % 2 == 0 && snapshot == record_cache->snapshot; /* no commit came between */
    if (!is_of_snapshot || !record->version || name_length > MAX_NAME_LENGTH ||
        record->value.length > MAX_VALUE_LENGTH)
        return;
    Copy *copy = slot_of(record_cache, record);
    pthread_mutex_lock(&record_cache->lock);
    copy->snapshot = snapshot;
    copy->kind = record->kind;
    copy->version = record->version;
    copy->token = record->token;
    copy->length = record->value.length;
    memcpy(copy->name, record->name, name_length + 1);
    memcpy(copy->value, record->value.bytes, copy->length);
    pthread_mutex_unlock(&record_cache->lock);
}

static bool look_up_one(RecordCache *record_cache, uint64_t snapshot, Task *task, Record *record) {
    char value[MAX_VALUE_LENGTH]; /* since the arena may wait for memory, and the lock must not */
    const Copy *copy = slot_of(record_cache, record);
    pthread_mutex_lock(&record_cache->lock);
    bool is_held = copy->snapshot == snapshot && copy->kind == record->kind &&
                   strcmp(copy->name, record->name) == 0;
    if (is_held) {
        record->version = copy->version;
        record->token = copy->token;
        record->value.length = copy->length;
        memcpy(value, copy->value, copy->length);
    }
    pthread_mutex_unlock(&record_cache->lock);
    return is_held && (record->value.bytes = task_copy_string(task, value, record->value.length));
}

bool record_cache_look_up(RecordCache *record_cache, Task *task, const Use *uses, size_t count) {
    uint64_t snapshot = record_cache->snapshot;
    for (size_t i = 0; i < count; i++)
        if (!look_up_one(record_cache, snapshot, task, uses[i].record))
            return false;
    return true;
}
