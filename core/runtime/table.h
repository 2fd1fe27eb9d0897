/* A map from names to pointers, in a task's arena. It starts as all zeros. */
#pragma once

#include "core/runtime/task.h"

typedef struct Table {
    struct TableSlot *slots;
    size_t count, capacity;
    uint64_t seed; /* random, so that no client can choose names that collide */
} Table;

/* NULL if the name is absent. */
void *table_find(const Table *table, const char *name);

/* The name is borrowed, and must be absent. */
bool table_add(Task *task, Table *table, const char *name, void *value);
