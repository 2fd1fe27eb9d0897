#include "core/runtime/table.h"

#include "core/base/digest.h"

enum { SMALLEST = 32 }; /* too few for collisions to matter, so it needs no seed */

typedef struct TableSlot {
    const char *name;
    void *value;
} TableSlot;

static TableSlot *slot_for(const Table *table, const char *name) {
    for (size_t at = digest_add(table->seed, text_of(name));; at++) {
        TableSlot *slot = &table->slots[at & (table->capacity - 1)];
        if (!slot->name || strcmp(slot->name, name) == 0)
            return slot;
    }
}

void *table_find(const Table *table, const char *name) {
    return table->count ? slot_for(table, name)->value : NULL;
}

bool table_add(Task *task, Table *table, const char *name, void *value) {
    if (2 * table->count >= table->capacity) {
        size_t capacity = max_size(SMALLEST, 4 * table->capacity);
        Table larger = {task_allocate(task, capacity, sizeof(TableSlot)), table->count, capacity,
                        capacity > SMALLEST ? random_token() : 0};
        if (!larger.slots)
            return false;
        for (size_t i = 0; i < table->capacity; i++)
            if (table->slots[i].name)
                *slot_for(&larger, table->slots[i].name) = table->slots[i];
        *table = larger;
    }
    *slot_for(table, name) = (TableSlot){name, value};
    table->count++;
    return true;
}
