/* Neighbours are compared a block at a time, into the bits of a word. So no branch depends on where
 * in its block a segment starts. */
#include "core/kernels/reduce/segment_starts.h"

#include "core/kernels/common/cache.h"

enum { BLOCK = 64, HALF = BLOCK / 2, AHEAD = 4096 /* bytes */ };

/* A table, since not every instruction set can shift each lane by its own count. */
#define FOUR_BITS(i) 1U << (i), 2U << (i), 4U << (i), 8U << (i)
static const uint32_t bits[HALF] = {FOUR_BITS(0),  FOUR_BITS(4),  FOUR_BITS(8),  FOUR_BITS(12),
                                    FOUR_BITS(16), FOUR_BITS(20), FOUR_BITS(24), FOUR_BITS(28)};

static ALWAYS_INLINE uint32_t id_at(const void *ids, size_t i, size_t id_size) {
    return id_size == 4 ? ((const uint32_t *)ids)[i] : (uint32_t)((const uint64_t *)ids)[i];
}

static ALWAYS_INLINE uint64_t changes_in_half(const void *ids, size_t first, size_t id_size) {
    uint32_t changes = 0;
#pragma GCC unroll 2
    for (size_t i = 0; i < HALF; i++) {
        bool differs = id_at(ids, first + i, id_size) != id_at(ids, first + i - 1, id_size);
        changes |= bits[i] & -(uint32_t)differs;
    }
    return changes;
}

/* It writes STARTS_SLACK at a time, whether or not there are that many. */
static ALWAYS_INLINE size_t list_bits(uint16_t *list, uint64_t word, size_t first) {
    size_t count = (size_t)__builtin_popcountll(word);
    do {
#pragma GCC unroll 4
        for (size_t i = 0; i < STARTS_SLACK; i++, word &= word - 1)
            *list++ = (uint16_t)(first + (size_t)__builtin_ctzll(word | (uint64_t)1 << 63));
    } while (word);
    return count;
}

static ALWAYS_INLINE size_t find_as(uint16_t *starts, const void *ids, size_t count,
                                    size_t id_size) {
    size_t found = 0, at = 1;
    for (; at + BLOCK <= count; at += BLOCK) {
        prefetch_near(ids, (ptrdiff_t)(at * id_size + AHEAD), BLOCK * id_size);
        uint64_t changes =
            changes_in_half(ids, at, id_size) | changes_in_half(ids, at + HALF, id_size) << HALF;
        found += list_bits(starts + found, changes, at);
    }
    for (; at < count; at++) {
        starts[found] = (uint16_t)at;
        found += id_at(ids, at, id_size) != id_at(ids, at - 1, id_size);
    }
    return found;
}

static size_t find(uint16_t *starts, const void *ids, size_t count, size_t id_size) {
    return id_size == 4 ? find_as(starts, ids, count, 4) : find_as(starts, ids, count, 8);
}

const SegmentStartKernels THIS_ISA(segment_start_kernels) = {find};
