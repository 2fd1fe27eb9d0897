/* Large blocks, mapped from the system and kept for a while after use: the page faults of a fresh
 * block cost more than most ops do. Any thread may call these. */
#pragma once

#include "core/base/base.h"

/* The size of the block that serves `bytes`: at most a sixteenth more. */
size_t pages_size_class(size_t bytes);

/* A block of a class's size, or NULL. If none is idle, it replaces blocks that have been idle since
 * before `stale_before`, so that one job's leftovers do not add to the next one's peak. */
void *pages_acquire(size_t size, double stale_before);

/* Moves a block to a larger class without copying. On failure it is NULL and the block stands. */
void *pages_grow(void *block, size_t size, size_t new_size);

void pages_release(void *block, size_t size);

/* Unmaps blocks that have been idle since before `stale_before`, oldest first, until no more than
 * `keep` bytes are idle. */
void pages_trim(size_t keep, double stale_before);
