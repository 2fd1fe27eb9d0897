/* The stamp that each object had when a request first saw it, by the object's number. */
#pragma once

#include "core/runtime/buffer.h"

/* It starts as all zeros, and is outside the arena, so it may grow during any read. */
typedef struct Stamps {
    Buffer *table;
    size_t count;
} Stamps;

/* 0 if there is none. */
uint64_t stamps_find(const Stamps *stamps, int64_t number);

/* The number must be new, and the stamp not 0. */
bool stamps_add(Stamps *stamps, Task *task, int64_t number, uint64_t stamp);

void stamps_release(Stamps *stamps);
