/* Room in the arena for the cells that differ from their bytes in the file. It is for one thread's
 * stretch of the file, and is taken only when the first such cell comes. */
#pragma once

#include "core/runtime/task.h"

typedef struct Unescaping {
    Task *task;
    pthread_mutex_t *lock; /* as task_allocate_shared needs */
    size_t size;           /* of the stretch, which its cells cannot pass */
    char *next;
} Unescaping;

/* NULL on failure. */
static inline char *unescaping_room(Unescaping *unescaping, size_t length) {
    char *room = unescaping->next
                     ? unescaping->next
                     : task_allocate_shared(unescaping->task, unescaping->size, unescaping->lock);
    unescaping->next = room ? room + length : NULL;
    return room;
}
