#include "core/drivers/reduce/summary_folds.h"

#include "core/base/nan.h"
#include "core/drivers/common/convert.h"
#include "core/kernels/reduce/root_sums.h"

#include <assert.h>

enum {
    MIN_LONE_RUN = 128, /* shorter runs share a tile, as its columns */
    ENOUGH_LANES = 32,
};

typedef struct Recipe {
    SummaryKind kind;
    DType dtype;
    double scale;
} Recipe;

/* The rows as contiguous doubles: in `tile`, unless they are that already. */
static const double *load_tile(Recipe recipe, double *tile, const char *data, size_t rows,
                               size_t stride, size_t width) {
    if (stride == width) {
        if (recipe.dtype == DTYPE_FLOAT64 && recipe.scale == 1)
            return (const double *)data;
        width *= rows;
        rows = 1;
    }
    for (size_t row = 0; row < rows; row++)
        convert_elements(tile + row * width, DTYPE_FLOAT64,
                         data + row * stride * dtype_size(recipe.dtype), recipe.dtype, width);
    for (size_t i = 0; recipe.scale != 1 && i < rows * width; i++)
        tile[i] *= recipe.scale;
    return tile;
}

static void take_columns(Recipe recipe, Summary *summaries, const char *data, size_t rows,
                         size_t stride, size_t width) {
    _Alignas(64) double tile[SUMMARY_TILE_SIZE];
    size_t size = dtype_size(recipe.dtype),
           most_rows = SUMMARY_TILE_SIZE / min_size(width, SUMMARY_TILE_WIDTH);
    for (size_t row = 0; row < rows; row += most_rows) {
        for (size_t column = 0; column < width; column += SUMMARY_TILE_WIDTH) {
            size_t height = min_size(most_rows, rows - row);
            size_t across = min_size(SUMMARY_TILE_WIDTH, width - column);
            const char *corner = data + (row * stride + column) * size;
            SummaryTile loaded = {load_tile(recipe, tile, corner, height, stride, across), height,
                                  across, stride == width ? ENOUGH_LANES : 0};
            summary_kernels()->of[recipe.kind].take(summaries + column, loaded);
        }
    }
}

/* A short run has one lane, so its bits do not depend on how many share its tile. */
static void take_runs(Recipe recipe, Summary *summaries, const char *data, size_t count,
                      size_t stride, size_t length) {
    size_t step = stride * dtype_size(recipe.dtype);
    if (length >= MIN_LONE_RUN) {
        for (size_t i = 0; i < count; i++)
            take_columns(recipe, &summaries[i], data + i * step, length, 1, 1);
        return;
    }
    _Alignas(64) double loaded[SUMMARY_TILE_SIZE], tile[SUMMARY_TILE_SIZE];
    size_t most = min_size(SUMMARY_TILE_SIZE / length, SUMMARY_TILE_WIDTH);
    for (size_t first = 0; first < count; first += most) {
        size_t width = min_size(most, count - first);
        const double *runs = load_tile(recipe, loaded, data + first * step, width, stride, length);
        for (size_t row = 0; row < length; row++)
            for (size_t column = 0; column < width; column++)
                tile[row * width + column] = runs[column * length + row];
        summary_kernels()->of[recipe.kind].take(summaries + first,
                                                (SummaryTile){tile, length, width});
    }
}

static void start(void *summaries, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((Summary *)summaries)[i] = EMPTY_SUMMARY;
}

/* A Fold has no context, so each recipe gets functions of its own. */
#define DEFINE_FOLD(name, kind, dtype, scale)                                                      \
    static void name##_columns(void *into, const void *data, size_t rows, size_t stride,           \
                               size_t width) {                                                     \
        take_columns((Recipe){kind, dtype, scale}, into, data, rows, stride, width);               \
    }                                                                                              \
    static void name##_runs(void *into, const void *data, size_t count, size_t stride,             \
                            size_t length) {                                                       \
        take_runs((Recipe){kind, dtype, scale}, into, data, count, stride, length);                \
    }                                                                                              \
    static void name##_merge(void *into, const void *others, size_t count) {                       \
        summary_kernels()->of[kind].merge(into, others, count);                                    \
    }                                                                                              \
    static const Fold name = {sizeof(Summary), start, name##_columns, name##_runs, name##_merge}

#define DEFINE_FOLDS(type, dtype, ...)                                                             \
    DEFINE_FOLD(deviations_##type, SUMMARY_DEVIATIONS, dtype, 1);                                  \
    DEFINE_FOLD(nan_deviations_##type, SUMMARY_DEVIATIONS_SKIPPING_NAN, dtype, 1);                 \
    DEFINE_FOLD(exponentials_##type, SUMMARY_EXPONENTIALS, dtype, 1);
#define FOLDS(type, dtype, ...)                                                                    \
    [dtype] = {[SUMMARY_DEVIATIONS] = &deviations_##type,                                          \
               [SUMMARY_DEVIATIONS_SKIPPING_NAN] = &nan_deviations_##type,                         \
               [SUMMARY_EXPONENTIALS] = &exponentials_##type},

EACH_FLOAT(DEFINE_FOLDS)
DEFINE_FOLD(squares, SUMMARY_SQUARES, DTYPE_FLOAT64, 1);
DEFINE_FOLD(shrunk, SUMMARY_DEVIATIONS, DTYPE_FLOAT64, 1 / DEVIATION_SCALE);
DEFINE_FOLD(nan_shrunk, SUMMARY_DEVIATIONS_SKIPPING_NAN, DTYPE_FLOAT64, 1 / DEVIATION_SCALE);
DEFINE_FOLD(enlarged, SUMMARY_DEVIATIONS, DTYPE_FLOAT64, DEVIATION_SCALE);
DEFINE_FOLD(nan_enlarged, SUMMARY_DEVIATIONS_SKIPPING_NAN, DTYPE_FLOAT64, DEVIATION_SCALE);

const Fold *summary_fold(SummaryKind kind, DType dtype) {
    static const Fold *const folds[DTYPE_COUNT][SUMMARY_KIND_COUNT] = {EACH_FLOAT(FOLDS)};
    assert(folds[dtype][kind]);
    return folds[dtype][kind];
}

const Fold *shrunk_deviations_fold(bool skip_nan) {
    return skip_nan ? &nan_shrunk : &shrunk;
}

const Fold *enlarged_deviations_fold(bool skip_nan) {
    return skip_nan ? &nan_enlarged : &enlarged;
}

static bool finish_norms(void *results, const void *summaries, size_t count, size_t taken) {
    (void)taken;
    const Summary *sums = summaries;
    for (size_t i = 0; i < count; i++) {
        double norm = sums[i].total == 0 ? 0 : sqrt(sums[i].total) * sums[i].centre;
        ((double *)results)[i] = canonical(norm);
    }
    return true;
}

const Reducer *norm_reducer(DType dtype) {
    static const Reducer scaled = {&squares, finish_norms, NULL};
    return dtype == DTYPE_FLOAT64 ? &scaled : &root_sum_kernels()->norms[dtype];
}
