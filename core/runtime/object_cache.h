/* A cache of things that are costly to build and never change, each with an arena of its own.
 *
 * An object is found by its key, and used only if its version is the one wanted. It replaces any
 * other with that key. Objects count against the budget, and give way when it is short. Any thread
 * may call these. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

typedef struct ObjectCache ObjectCache;

typedef struct Object {
    void *value; /* NULL until it is built */
    void (*release)(
        void *value); /* if it holds more than the arena. It is called before that goes. */
    Arena arena;      /* to build it in: see object_swap_arena */
    bool is_shared;   /* and so is whole, and must not change */
} Object;

/* NULL if the system refuses the memory. */
ObjectCache *object_cache_create(void);

/* No task may still hold an object. Accepts NULL. */
void object_cache_destroy(ObjectCache *cache);

/* The shared object, or else an empty one for this task to build. Either way it counts among what
 * the task holds, and lasts until that finishes. NULL on failure. The cache may be NULL,
 * and then has nothing. */
Object *object_cache_get(ObjectCache *cache, Task *task, Text key, Text version);

/* Trades the task's arena for the object's. Call it before and after building the object. For NULL
 * it does nothing, and the value is built in the task's own arena. */
void object_swap_arena(Object *object, Task *task);

/* Shares an object that the task has built. Beside the arena, its value must hold nothing of the
 * task's. */
void object_cache_put(ObjectCache *cache, Task *task, Object *object);

/* Frees early what the task has built and will not share. */
void object_discard(Object *object, Task *task);

/* Drops the least recently used object that no task holds. False if there is none. */
bool object_cache_evict(ObjectCache *cache);
