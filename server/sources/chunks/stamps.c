/* A hash table with linear probing, which is at most half full. */
#include "server/sources/chunks/stamps.h"

#include "core/base/digest.h"

enum { MIN_CAPACITY = 64 };

typedef struct Sighting {
    int64_t number;
    uint64_t stamp;
} Sighting;

static size_t capacity_of(const Buffer *table) {
    return table ? table->size / sizeof(Sighting) : 0;
}

/* The number's place, or else the empty one that it would take. */
static Sighting *place_of(const Buffer *table, int64_t number) {
    Sighting *sightings = table->bytes;
    size_t mask = capacity_of(table) - 1;
    size_t at = digest_add(0, (Text){(const char *)&number, sizeof number}) & mask;
    while (sightings[at].stamp && sightings[at].number != number)
        at = (at + 1) & mask;
    return &sightings[at];
}

static bool grow(Stamps *stamps, Task *task) {
    size_t capacity = capacity_of(stamps->table);
    Buffer *table = buffer_new(task, max_size(MIN_CAPACITY, 2 * capacity) * sizeof(Sighting));
    if (!table)
        return false;
    memset(table->bytes, 0, table->size);
    for (size_t i = 0; i < capacity; i++) {
        Sighting sighting = ((const Sighting *)stamps->table->bytes)[i];
        if (sighting.stamp)
            *place_of(table, sighting.number) = sighting;
    }
    buffer_release(stamps->table);
    stamps->table = table;
    return true;
}

uint64_t stamps_find(const Stamps *stamps, int64_t number) {
    return stamps->table ? place_of(stamps->table, number)->stamp : 0;
}

bool stamps_add(Stamps *stamps, Task *task, int64_t number, uint64_t stamp) {
    if ((!stamps->table || 2 * stamps->count >= capacity_of(stamps->table)) && !grow(stamps, task))
        return false;
    *place_of(stamps->table, number) = (Sighting){number, stamp};
    stamps->count++;
    return true;
}

void stamps_release(Stamps *stamps) {
    buffer_release(stamps->table);
    *stamps = (Stamps){0};
}
