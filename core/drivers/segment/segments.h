/* Reducing runs of rows that share a sorted id. */
#pragma once

#include "core/kernels/common/fold.h"
#include "core/tensor/tensor.h"

typedef struct SortedRows {
    const Tensor *data;
    size_t width; /* elements in a row of `data`, and of the output */
    size_t count;
    const Tensor *ids;    /* int64 or int32: ascending, and rows of the output */
    const int64_t *picks; /* the row of `data` that each id labels; NULL for one after another */
} SortedRows;

/* Row s of the allocated `output` becomes the reduction of the rows whose id is s. The other rows
 * are left alone. Fails as `reduce` does. */
bool reduce_segments(Task *task, const Reducer *reducer, const SortedRows *rows, Tensor *output,
                     const Location *location);

/* The row after the last that has the id of `row`. */
size_t segment_end(const SortedRows *rows, size_t row);

/* Accumulator j takes column j of some rows. */
static inline void fold_rows(const Fold *fold, void *accumulators, const void *first, size_t rows,
                             size_t stride, size_t columns) {
    if (stride == 1)
        fold->runs(accumulators, first, 1, rows, rows);
    else
        fold->columns(accumulators, first, rows, stride, columns);
}
