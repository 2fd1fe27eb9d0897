#include "core/runtime/name_map.h"

#include "core/base/digest.h"

enum { SMALLEST = 32 }; /* too few for collisions to matter, so it needs no seed */

typedef struct NameSlot {
    const char *name;
    void *value;
} NameSlot;

static NameSlot *slot_for(const NameMap *map, const char *name) {
    for (size_t at = digest_add(map->seed, text_of(name));; at++) {
        NameSlot *slot = &map->slots[at & (map->capacity - 1)];
        if (!slot->name || strcmp(slot->name, name) == 0)
            return slot;
    }
}

void *name_map_find(const NameMap *map, const char *name) {
    return map->count ? slot_for(map, name)->value : NULL;
}

bool name_map_add(Task *task, NameMap *map, const char *name, void *value) {
    if (2 * map->count >= map->capacity) {
        size_t capacity = max_size(SMALLEST, 4 * map->capacity);
        NameMap larger = {task_allocate(task, capacity, sizeof(NameSlot)), map->count, capacity,
                          capacity > SMALLEST ? random_token() : 0};
        if (!larger.slots)
            return false;
        for (size_t i = 0; i < map->capacity; i++)
            if (map->slots[i].name)
                *slot_for(&larger, map->slots[i].name) = map->slots[i];
        *map = larger;
    }
    *slot_for(map, name) = (NameSlot){name, value};
    map->count++;
    return true;
}
