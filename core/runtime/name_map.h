/* A map from names to pointers, in a task's arena. It starts as all zeros. */
#pragma once

#include "core/runtime/task.h"

typedef struct NameMap {
    struct NameSlot *slots;
    size_t count, capacity;
    uint64_t seed; /* random, so that no client can choose names that collide */
} NameMap;

/* NULL if the name is absent. */
void *name_map_find(const NameMap *map, const char *name);

/* The name is borrowed, and must be absent. */
bool name_map_add(Task *task, NameMap *map, const char *name, void *value);
