#include "core/kernels/reduce/summary.h"

#include "core/base/half.h"

/* NOLINTBEGIN(clang-analyzer-core.*): it cannot see that every column has a lane */

enum { ROWS_AT_ONCE = 4 }; /* for each load and store of a lane */

/* What a pass keeps for each column. */
typedef struct Pair {
    double first, second;
} Pair;

typedef Pair Step(Pair pair, double x, double centre);

/* Narrow rows are taken several at a time, as one row of `lanes` elements. */
typedef struct Passes {
    const double *tile;
    size_t size, width, lanes;
    _Alignas(64) double centre[SUMMARY_TILE_WIDTH], first[SUMMARY_TILE_WIDTH],
        second[SUMMARY_TILE_WIDTH];
} Passes;

static void passes_start(Passes *passes, SummaryTile tile) {
    passes->tile = tile.elements;
    passes->size = tile.rows * tile.width;
    passes->width = passes->lanes = tile.width;
    while (passes->lanes < tile.lanes && 8 * passes->lanes <= passes->size)
        passes->lanes *= 2;
    memset(passes->centre, 0, passes->lanes * sizeof(double));
}

static inline double larger(double a, double b) {
    return b > a ? b : a;
}

static ALWAYS_INLINE void take_rows(Passes *restrict passes, Step *step,
                                    const double *restrict first, size_t rows, size_t lanes) {
    for (size_t j = 0; j < lanes; j++) {
        Pair pair = {passes->first[j], passes->second[j]};
#pragma GCC unroll 4
        for (size_t row = 0; row < rows; row++)
            pair = step(pair, first[row * lanes + j], passes->centre[j]);
        passes->first[j] = pair.first;
        passes->second[j] = pair.second;
    }
}

/* Leaves each column's pair in `first` and `second`. Both are sums, unless the first is a peak. */
static ALWAYS_INLINE void pass(Passes *restrict passes, Step *step, bool first_is_peak) {
    const double *restrict tile = passes->tile;
    size_t lanes = passes->lanes, size = passes->size, width = passes->width;
    for (size_t j = 0; j < lanes; j++) {
        passes->first[j] = first_is_peak ? -INFINITY : 0;
        passes->second[j] = 0;
    }
    size_t at = 0;
    for (; at + ROWS_AT_ONCE * lanes <= size; at += ROWS_AT_ONCE * lanes)
        take_rows(passes, step, tile + at, ROWS_AT_ONCE, lanes);
    for (; at < size; at += lanes)
        take_rows(passes, step, tile + at, 1, min_size(lanes, size - at));
    for (size_t half = lanes / 2; half >= width; half /= 2) {
        for (size_t j = 0; j < half; j++) {
            double a = passes->first[j], b = passes->first[half + j];
            passes->first[j] = first_is_peak ? larger(a, b) : a + b;
            passes->second[j] += passes->second[half + j];
        }
    }
}

/* Gives every lane the centre of its column. */
static void share_centres(Passes *passes) {
    for (size_t done = passes->width; done < passes->lanes; done *= 2)
        memcpy(passes->centre + done, passes->centre, done * sizeof(double));
}

/* Deviations. */

static inline Pair add_element(Pair sums, double x, double centre) {
    return (Pair){sums.first + (x - centre), sums.second};
}

static inline Pair add_number(Pair sums, double x, double centre) {
    return isnan(x) ? sums : (Pair){sums.first + (x - centre), sums.second + 1};
}

static inline Pair add_deviation(Pair sums, double x, double centre) {
    return (Pair){sums.first + (x - centre), sums.second + (x - centre) * (x - centre)};
}

static inline Pair add_deviation_of_number(Pair sums, double x, double centre) {
    return add_deviation(sums, isnan(x) ? centre : x, centre);
}

/* Chan, Golub and LeVeque's update. */
static inline Summary join_deviations(Summary a, Summary b) {
    double centre = a.count > 0 ? a.centre : b.centre;
    double count = a.count + b.count, share = b.count / larger(count, 1);
    double gap = b.count > 0 ? (b.centre - centre) + (b.offset - a.offset) : 0;
    return (Summary){count, centre, a.offset + gap * share,
                     a.total + b.total + gap * (gap * (a.count * share))};
}

static ALWAYS_INLINE void take_deviations(Summary *restrict summaries, SummaryTile tile,
                                          bool skip_nan) {
    Passes passes;
    double counts[SUMMARY_TILE_WIDTH];
    passes_start(&passes, tile);
    pass(&passes, skip_nan ? add_number : add_element, false);
    for (size_t j = 0; j < tile.width; j++) {
        counts[j] = skip_nan ? passes.second[j] : (double)tile.rows;
        passes.centre[j] = passes.first[j] / larger(counts[j], 1);
    }
    share_centres(&passes);
    pass(&passes, skip_nan ? add_deviation_of_number : add_deviation, false);
    for (size_t j = 0; j < tile.width; j++) {
        double offset = passes.first[j] / larger(counts[j], 1); /* what rounding cost the centre */
        double total = passes.second[j] - passes.first[j] * offset;
        summaries[j] =
            join_deviations(summaries[j], (Summary){counts[j], passes.centre[j], offset, total});
    }
}

static void take_all_deviations(Summary *summaries, SummaryTile tile) {
    take_deviations(summaries, tile, false);
}

static void take_deviations_of_numbers(Summary *summaries, SummaryTile tile) {
    take_deviations(summaries, tile, true);
}

static void merge_deviations(Summary *restrict summaries, const Summary *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        summaries[i] = join_deviations(summaries[i], others[i]);
}

/* Exponentials. */

/* exp(x) for x up to 0, as 2^n exp(r) with |r| at most ln(2) / 2. Subnormal results are 0. Unlike a
 * library's, it can be inlined into the loops that sum and merge. */
static ALWAYS_INLINE double decay(double x) {
    const double rounder = 0x1.8p52 + 1023; /* leaves n's biased exponent in the last bits */
    const double ln2_high = 0x1.62e42feep-1, ln2_low = 0x1.a39ef35793c76p-33;
    double bounded = x < -708 ? -708 : x;
    double rounded = bounded * M_LOG2E + rounder, n = rounded - rounder;
    double r = (bounded - n * ln2_high) - n * ln2_low, r2 = r * r, r4 = r2 * r2;

    /* Taylor's series, in groups of four terms that can be worked out side by side. */
    double from_2 = (1.0 / 2 + r * (1.0 / 6)) + r2 * (1.0 / 24 + r * (1.0 / 120));
    double from_6 = (1.0 / 720 + r * (1.0 / 5040)) + r2 * (1.0 / 40320 + r * (1.0 / 362880));
    double from_10 =
        (1.0 / 3628800 + r * (1.0 / 39916800)) + r2 * (1.0 / 479001600 + r * (1.0 / 6227020800));
    double series = 1 + (r + r2 * (from_2 + r4 * (from_6 + r4 * from_10)));
    return x < -708 ? 0 : series * double_from_bits(double_bits(rounded) << 52);
}

static inline Pair keep_peak(Pair peak, double x, double centre) {
    return (Pair){larger(peak.first, x - centre), peak.second};
}

static ALWAYS_INLINE Pair add_exponential(Pair sums, double x, double peak) {
    double term = decay(x - peak);
    return (Pair){sums.first + (x == peak ? 1.0 : 0.0), sums.second + (x == peak ? 0 : term)};
}

static ALWAYS_INLINE Summary join_exponentials(Summary a, Summary b) {
    bool tied = a.centre == b.centre, a_wins = a.centre > b.centre;
    double beaten = a_wins ? b.count + b.total : a.count + a.total;
    double total = (a_wins ? a.total : b.total) + beaten * decay(-fabs(a.centre - b.centre));
    double count = a_wins ? a.count : b.count;
    return (Summary){tied ? a.count + b.count : count, larger(a.centre, b.centre), 0,
                     tied ? a.total + b.total : total};
}

static void take_exponentials(Summary *restrict summaries, SummaryTile tile) {
    Passes passes;
    passes_start(&passes, tile);
    pass(&passes, keep_peak, true);
    memcpy(passes.centre, passes.first, tile.width * sizeof(double));
    share_centres(&passes);
    pass(&passes, add_exponential, false);
    for (size_t j = 0; j < tile.width; j++)
        summaries[j] = join_exponentials(
            summaries[j], (Summary){passes.first[j], passes.centre[j], 0, passes.second[j]});
}

static void merge_exponentials(Summary *restrict summaries, const Summary *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        summaries[i] = join_exponentials(summaries[i], others[i]);
}

/* Squares. */

static inline Pair keep_magnitude(Pair peak, double x, double centre) {
    return keep_peak(peak, fabs(x), centre);
}

static inline Pair add_square(Pair sums, double x, double scale) {
    return (Pair){sums.first + (x * scale) * (x * scale), sums.second};
}

/* A power of two near the magnitude. It and its inverse are normal, so scaling is exact. */
static inline double unit_of(double magnitude) {
    double bounded = larger(0x1p-1022, magnitude < 0x1p1022 ? magnitude : 0x1p1022);
    return double_from_bits(double_bits(bounded) >> 52 << 52);
}

static inline Summary join_squares(Summary a, Summary b) {
    double unit = larger(a.centre, b.centre), scale = 1 / unit;
    double a_ratio = larger(a.centre, 0) * scale, b_ratio = b.centre * scale;
    return (Summary){0, unit, 0, a.total * a_ratio * a_ratio + b.total * b_ratio * b_ratio};
}

static void take_squares(Summary *restrict summaries, SummaryTile tile) {
    Passes passes;
    double units[SUMMARY_TILE_WIDTH];
    passes_start(&passes, tile);
    pass(&passes, keep_magnitude, true);
    for (size_t j = 0; j < tile.width; j++) {
        units[j] = unit_of(passes.first[j]);
        passes.centre[j] = 1 / units[j];
    }
    share_centres(&passes);
    pass(&passes, add_square, false);
    for (size_t j = 0; j < tile.width; j++)
        summaries[j] = join_squares(summaries[j], (Summary){0, units[j], 0, passes.first[j]});
}

static void merge_squares(Summary *restrict summaries, const Summary *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        summaries[i] = join_squares(summaries[i], others[i]);
}

/* NOLINTEND(clang-analyzer-core.*) */

const SummaryKernels THIS_ISA(summary_kernels) = {{
    [SUMMARY_DEVIATIONS] = {take_all_deviations, merge_deviations},
    [SUMMARY_DEVIATIONS_SKIPPING_NAN] = {take_deviations_of_numbers, merge_deviations},
    [SUMMARY_EXPONENTIALS] = {take_exponentials, merge_exponentials},
    [SUMMARY_SQUARES] = {take_squares, merge_squares},
}};
