#include "api/codec/kernels/structure.h"

enum { BLOCK = 64 };

/* A mask has a bit for each byte of a block, the first byte's lowest. */
#if defined(__AVX512BW__)
#include <immintrin.h>
typedef signed char Bytes __attribute__((vector_size(64)));
#define EQUAL(bytes, c) _mm512_cmpeq_epi8_mask((__m512i)(bytes), _mm512_set1_epi8(c))
#define ABOVE(bytes, c) _mm512_cmpgt_epi8_mask((__m512i)(bytes), _mm512_set1_epi8(c))
#define MASK_OF(comparison) (comparison)
#else
#define EQUAL(bytes, c) ((bytes) == (c))
#define ABOVE(bytes, c) ((bytes) > (c))
#if defined(__AVX2__)
#include <immintrin.h>
typedef signed char Bytes __attribute__((vector_size(32)));
#define MASK_OF(comparison) (uint32_t) _mm256_movemask_epi8((__m256i)(comparison))
#elif defined(__SSE2__)
#include <emmintrin.h>
typedef signed char Bytes __attribute__((vector_size(16)));
#define MASK_OF(comparison) (uint32_t) _mm_movemask_epi8((__m128i)(comparison))
#else
typedef signed char Bytes __attribute__((vector_size(8)));
/* The multiplication gathers each byte's top bit into the top byte. */
#define MASK_OF(comparison) (((uint64_t)(comparison)&0x8080808080808080) * 0x2040810204081 >> 56)
#endif
#endif

typedef struct Masks {
    uint64_t commas, opens, closes, stops;
    uint64_t unusual; /* those last three, and letters: cheaper to find */
} Masks;

/* Only the masks that the caller uses are computed. */
static ALWAYS_INLINE Masks classify(const char *text, size_t length) {
    char padded[BLOCK];
    if (UNLIKELY(length < BLOCK))
        text = memcpy(memset(padded, '0', BLOCK), text, length);
    Masks masks = {0};
#pragma GCC unroll 8
    for (size_t i = 0; i < BLOCK; i += sizeof(Bytes)) {
        Bytes bytes;
        memcpy(&bytes, text + i, sizeof bytes);
        masks.commas |= (uint64_t)MASK_OF(EQUAL(bytes, ',')) << i;
        masks.opens |= (uint64_t)MASK_OF(EQUAL(bytes, '[')) << i;
        masks.closes |= (uint64_t)MASK_OF(EQUAL(bytes, ']')) << i;
        masks.stops |= (uint64_t)MASK_OF(EQUAL(bytes, '"') | EQUAL(bytes, '{') | EQUAL(bytes, '}'))
                       << i;
        masks.unusual |= (uint64_t)MASK_OF(EQUAL(bytes, '"') | ABOVE(bytes, 'Z')) << i;
    }
    return masks;
}

/* The CPU's own prefetcher loses the thread between the batches of a long text. */
static inline void prefetch_after(const char *text) {
    // NOLINTNEXTLINE(performance-no-int-to-ptr): it may be past the end, where no pointer can go
    __builtin_prefetch((const void *)((uintptr_t)text + 4 * KIB));
}

/* All ones if there is no bit. */
static inline uint64_t below_lowest(uint64_t mask) {
    return (mask - 1) & ~mask;
}

static inline size_t count_bits(uint64_t mask) {
    return (size_t)__builtin_popcountll(mask);
}

/* The position of the lowest set bit, or anything if there is none. */
static inline size_t lowest_bit(uint64_t mask) {
#ifdef __BMI__
    return _tzcnt_u64(mask);
#else
    return (size_t)__builtin_ctzll(mask | (uint64_t)1 << 63);
#endif
}

static inline size_t highest_bit(uint64_t mask) {
    return 63 - (size_t)__builtin_clzll(mask);
}

/* Passes the blocks that hold only commas and plain numbers, and returns where it stops. */
static ALWAYS_INLINE size_t pass_long_row(const char *text, size_t at, size_t end, size_t *commas,
                                          size_t *last_comma) {
    uint64_t last = 0;
    for (; at + BLOCK <= end; at += BLOCK) {
        Masks masks = classify(text + at, BLOCK);
        if (masks.unusual || !masks.commas)
            break;
        last = masks.commas;
        *commas += count_bits(last);
        prefetch_after(text + at);
    }
    if (last)
        *last_comma = at - BLOCK + highest_bit(last);
    return at;
}

static void skim(Skim *state, const char *text, size_t end) {
    size_t at = state->at, depth = state->depth, commas = state->commas;
    size_t last_comma = state->last_comma;
    while (depth > 0 && at < end) {
        Masks masks = classify(text + at, end - at);
        uint64_t taken = below_lowest(masks.stops);
        size_t closed = 0;
        for (uint64_t closes = masks.closes & taken; closes; closes &= closes - 1) {
            uint64_t before = below_lowest(closes);
            size_t level = depth + count_bits(masks.opens & before) - closed++;
            if (UNLIKELY(level == state->open_firsts)) {
                state->leaves[--state->open_firsts] =
                    commas + count_bits(masks.commas & before) + 1;
                if (level == 1) {
                    taken = before << 1 | 1;
                    break;
                }
            }
        }
        depth += count_bits(masks.opens & taken) - closed;
        commas += count_bits(masks.commas & taken);
        if (masks.commas & taken)
            last_comma = at + highest_bit(masks.commas & taken);
        if (UNLIKELY(taken != UINT64_MAX)) {
            at += count_bits(taken);
            break;
        }
        at += BLOCK;
        if (!masks.closes)
            at = pass_long_row(text, at, end, &commas, &last_comma);
    }
    state->at = min_size(at, end);
    state->depth = depth;
    state->commas = commas;
    state->last_comma = last_comma;
}

static ALWAYS_INLINE uint64_t list_bits(size_t *offsets, size_t base, uint64_t mask, size_t count) {
#pragma GCC unroll 8
    for (size_t i = 0; i < count; i++, mask &= mask - 1)
        offsets[i] = base + lowest_bit(mask);
    return mask;
}

static size_t find_commas(size_t *offsets, const char *text, size_t begin, size_t end) {
    size_t found = 0;
    for (size_t at = begin; at < end; at += BLOCK) {
        uint64_t mask = classify(text + at, end - at).commas;
        size_t count = count_bits(mask);
        prefetch_after(text + at);
        /* Listing too many costs less than mispredicting where the loop ends. */
        mask = list_bits(offsets + found, at, mask, 7);
        for (size_t listed = 7; listed < count; listed += 4)
            mask = list_bits(offsets + found + listed, at, mask, 4);
        found += count;
    }
    return found;
}

const StructureKernels THIS_ISA(structure_kernels) = {skim, find_commas};
