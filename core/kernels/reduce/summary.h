/* Statistics that need two passes: one to find a centre, and one to sum terms around it.
 *
 * Both passes run over a tile of doubles that fits the cache. Each column of the tile yields a
 * summary, and summaries with different centres can be merged. */
#pragma once

#include "core/base/isa.h"

#include <math.h>

enum { SUMMARY_TILE_SIZE = 4096, SUMMARY_TILE_WIDTH = 128 }; /* at most */

typedef enum SummaryKind {
    /* `count` elements have the mean `centre + offset`, and squared deviations that sum to `total`.
     * The mean is kept in two parts, so a large one costs the deviations no digits. */
    SUMMARY_DEVIATIONS,
    SUMMARY_DEVIATIONS_SKIPPING_NAN,

    /* `count` elements equal the largest, `centre`. Over the rest, exp(x - centre) sums to `total`.
     */
    SUMMARY_EXPONENTIALS,

    /* (x / centre)^2 sums to `total`. The centre is a power of two near the largest magnitude. */
    SUMMARY_SQUARES,

    SUMMARY_KIND_COUNT
} SummaryKind;

typedef struct Summary {
    double count, centre, offset, total;
} Summary;

typedef struct SummaryTile {
    const double *elements; /* contiguous */
    size_t rows, width;
    size_t lanes; /* rows are taken several at a time until they fill this many, or are too few */
} SummaryTile;

typedef struct Summariser {
    /* Summary j takes column j. */
    void (*take)(Summary *summaries, SummaryTile tile);
    void (*merge)(Summary *summaries, const Summary *others, size_t count);
} Summariser;

typedef struct SummaryKernels {
    Summariser of[SUMMARY_KIND_COUNT];
} SummaryKernels;

DECLARE_KERNELS(SummaryKernels, summary_kernels)

/* A summary of any kind that has taken nothing. */
#define EMPTY_SUMMARY ((Summary){.centre = -INFINITY})
