/* The entries are cut into bands, and the result's columns into tiles. A piece is a band and a
 * tile, and takes whole each row that starts in the band. */
#include "core/drivers/sparse/sparse_product.h"

#include "core/drivers/move/view.h"
#include "core/drivers/sparse/sparse_entries.h"
#include "core/kernels/sparse/sparse_rows.h"
#include "core/runtime/pool.h"

#include <assert.h>

typedef struct SparseProduct {
    const Tensor *sparse, *dense;
    Tensor *output;
    size_t width, tiles, band;
} SparseProduct;

static void multiply_band(const SparseProduct *product, size_t begin, size_t end, size_t column) {
    const Tensor *sparse = product->sparse;
    const int64_t *offsets = sparse->offsets, depth = sparse->shape.dims[1];
    SparseRowKernel *kernel = sparse_row_kernels()->of[sparse->dtype];
    size_t columns = min_size(SPARSE_ROW_TILE, product->width - column);
    int64_t first_new_row = begin ? offsets[begin - 1] / depth + 1 : 0;
    while (begin < end && offsets[begin] < first_new_row * depth)
        begin++;
    for (size_t next = begin; begin < end; begin = next) {
        int64_t row = offsets[begin] / depth;
        while (next < sparse->entries && offsets[next] < (row + 1) * depth)
            next++;
        kernel(tensor_at(product->output, (size_t)row * product->width + column),
               &(SparseRow){tensor_at(sparse, begin), offsets + begin, next - begin, row * depth},
               tensor_at(product->dense, column), product->width, columns);
    }
}

static bool multiply_pieces(void *context, size_t begin, size_t end) {
    const SparseProduct *product = context;
    for (size_t piece = begin; piece < end; piece++) {
        size_t first = piece / product->tiles * product->band;
        multiply_band(product, first, min_size(first + product->band, product->sparse->entries),
                      piece % product->tiles * SPARSE_ROW_TILE);
    }
    return true;
}

static bool sparse_times_dense(Task *task, const Tensor *a, const Tensor *b, Tensor *output) {
    size_t width = (size_t)b->shape.dims[1], tile = min_size(width, SPARSE_ROW_TILE);
    SparseProduct product = {
        a, b, output, width, divide_up(width, SPARSE_ROW_TILE), grain_for(tile)};
    return tensor_allocate_zeros(task, output) &&
           parallel_for(task, divide_up(a->entries, product.band) * product.tiles,
                        grain_for(min_size(a->entries, product.band) * tile), multiply_pieces,
                        &product);
}

/* The description of a matrix's transpose. */
static Tensor turned(const Tensor *matrix) {
    const int64_t *dims = matrix->shape.dims;
    return (Tensor){matrix->dtype, {2, {dims[1], dims[0]}}};
}

static bool transpose_dense(Task *task, const Tensor *matrix, Tensor *output) {
    View view = {matrix};
    strides_append(&view.axes, (size_t)matrix->shape.dims[1], 1);
    strides_append(&view.axes, (size_t)matrix->shape.dims[0], matrix->shape.dims[1]);
    return view_to_tensor(task, &view, output);
}

bool sparse_product(Task *task, const Tensor *a, const Tensor *b, Tensor *output) {
    assert(a->is_sparse != b->is_sparse);
    if (a->is_sparse)
        return sparse_times_dense(task, a, b, output);
    /* A product is the transpose of the product of the transposes, taken in the other order. */
    Tensor transposed_a = turned(a), transposed_b = turned(b), transposed_output = turned(output);
    bool done = transpose_dense(task, a, &transposed_a) &&
                sparse_transpose(task, b, (const int[]){1, 0}, &transposed_b) &&
                sparse_times_dense(task, &transposed_b, &transposed_a, &transposed_output) &&
                transpose_dense(task, &transposed_output, output);
    tensor_release(&transposed_a);
    tensor_release(&transposed_b);
    tensor_release(&transposed_output);
    return done;
}
