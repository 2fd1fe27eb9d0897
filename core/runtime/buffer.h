/* Reference-counted bytes, charged to the budget before they are allocated. */
#pragma once

#include "core/runtime/task.h"

struct Buffer {
    void *bytes; /* aligned for every dtype */
    size_t size;
    Buffer *strings; /* owned: the bytes that this buffer's string elements point into */

    atomic_size_t references;
    size_t capacity;
    Task *owner; /* who is charged */
};

/* Uninitialised bytes with one reference. Any thread may call it. The buffer must be freed or
 * disowned before the task finishes. */
Buffer *buffer_new(Task *task, size_t size);

/* Resizes a buffer that has one reference. Its contents stay, but may move. */
bool buffer_grow(Buffer *buffer, size_t size);

/* Lets a buffer outlive the task that made it, which must be the caller. It stays in the budget. */
void buffer_disown(Buffer *buffer);

/* These accept NULL. */
Buffer *buffer_retain(Buffer *buffer);
void buffer_release(Buffer *buffer);

/* Holds a further reference until the task finishes. */
bool buffer_keep(Task *task, Buffer *buffer);
