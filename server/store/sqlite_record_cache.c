/* The moment is odd during a commit. A copy holds for as long as the even moment that it was read
 * in lasts, so a commit outdates them all at once, and copies of one moment are one snapshot. */
#include "server/store/sqlite_record_cache.h"

#include "core/base/digest.h"

#include <pthread.h>
#include <stdlib.h>

enum { SLOTS = 512, LONGEST_NAME = 128, LONGEST_VALUE = 4096 };

typedef struct Copy {
    uint64_t moment;
    RecordKind kind;
    int64_t version;
    uint64_t token;
    size_t length;
    char name[LONGEST_NAME + 1], value[LONGEST_VALUE];
} Copy;

struct Recent {
    _Atomic uint64_t moment;
    pthread_mutex_t lock;
    Copy slots[SLOTS]; /* a record has one place, which a rival for it takes over */
};

Recent *recent_create(void) {
    Recent *recent = calloc(1, sizeof *recent);
    if (recent)
        pthread_mutex_init(&recent->lock, NULL);
    return recent;
}

void recent_advance(Recent *recent) {
    recent->moment++;
}

uint64_t recent_moment(const Recent *recent) {
    return recent->moment;
}

static Copy *slot_of(Recent *recent, const Record *record) {
    return &recent->slots[digest_add(record->kind, text_of(record->name)) % SLOTS];
}

void recent_keep(Recent *recent, uint64_t moment, const Record *record) {
    size_t name_length = strlen(record->name);
    bool is_of_moment = moment % 2 == 0 && moment == recent->moment; /* no commit came between */
    if (!is_of_moment || !record->version || name_length > LONGEST_NAME ||
        record->value.length > LONGEST_VALUE)
        return;
    Copy *copy = slot_of(recent, record);
    pthread_mutex_lock(&recent->lock);
    copy->moment = moment;
    copy->kind = record->kind;
    copy->version = record->version;
    copy->token = record->token;
    copy->length = record->value.length;
    memcpy(copy->name, record->name, name_length + 1);
    memcpy(copy->value, record->value.bytes, copy->length);
    pthread_mutex_unlock(&recent->lock);
}

static bool recall_one(Recent *recent, uint64_t moment, Task *task, Record *record) {
    char value[LONGEST_VALUE]; /* since the arena may wait for memory, and the lock must not */
    const Copy *copy = slot_of(recent, record);
    pthread_mutex_lock(&recent->lock);
    bool is_held = copy->moment == moment && copy->kind == record->kind &&
                   strcmp(copy->name, record->name) == 0;
    if (is_held) {
        record->version = copy->version;
        record->token = copy->token;
        record->value.length = copy->length;
        memcpy(value, copy->value, copy->length);
    }
    pthread_mutex_unlock(&recent->lock);
    return is_held && (record->value.bytes = task_copy_string(task, value, record->value.length));
}

bool recent_recall(Recent *recent, Task *task, const Use *uses, size_t count) {
    uint64_t moment = recent->moment;
    for (size_t i = 0; i < count; i++)
        if (!recall_one(recent, moment, task, uses[i].record))
            return false;
    return true;
}
