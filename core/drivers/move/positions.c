#include "core/drivers/move/positions.h"

#include "core/drivers/common/piece_starts.h"
#include "core/kernels/move/move.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum { RARE = 16 }; /* elements of a mask for each true one */

typedef struct Translation {
    const int64_t *from;
    int64_t *to;
    const int64_t *dims;
    size_t depth;
} Translation;

static bool flatten_piece(void *context, size_t begin, size_t end) {
    const Translation translation = *(const Translation *)context;
    for (size_t i = begin; i < end; i++) {
        int64_t position = 0;
        for (size_t j = 0; j < translation.depth; j++)
            position = position * translation.dims[j] + translation.from[i * translation.depth + j];
        translation.to[i] = position;
    }
    return true;
}

bool positions_of_coordinates(Task *task, const Tensor *indices, const Shape *shape,
                              Tensor *positions) {
    int last = indices->shape.rank - 1;
    size_t count = shape_product(&indices->shape, 0, last), depth = indices->shape.dims[last];
    *positions = (Tensor){DTYPE_INT64, {1, {(int64_t)count}}};
    if (depth == 1) {
        tensor_view(positions, indices, 0);
        return true;
    }
    return tensor_allocate(task, positions) &&
           parallel_for(task, count, grain_for(depth), flatten_piece,
                        &(Translation){indices->data, positions->data, shape->dims, depth});
}

/* Each coordinate is the one before plus the gap, so most take no division. */
static bool unflatten_piece(void *context, size_t begin, size_t end) {
    const Translation translation = *(const Translation *)context;
    int64_t coordinate[MAX_RANK] = {0}, previous = 0;
    for (size_t i = begin; i < end; previous = translation.from[i++]) {
        int64_t carry = translation.from[i] - previous;
        for (size_t j = translation.depth; j-- > 0;) {
            int64_t sum = coordinate[j] + carry, size = translation.dims[j];
            carry = sum < size ? 0 : sum / size;
            translation.to[i * translation.depth + j] = coordinate[j] = sum - carry * size;
        }
    }
    return true;
}

bool positions_to_coordinates(Task *task, const Tensor *positions, const Shape *shape,
                              Tensor *output) {
    size_t depth = (size_t)shape->rank;
    if (depth == 1) {
        tensor_view(output, positions, 0);
        return true;
    }
    return tensor_allocate(task, output) &&
           parallel_for(task, tensor_count(positions), grain_for(depth), unflatten_piece,
                        &(Translation){positions->data, output->data, shape->dims, depth});
}

typedef struct Search {
    const uint8_t *mask;
    PieceStarts pieces;
    int64_t *positions;
} Search;

static size_t count_true(const void *mask, size_t begin, size_t end) {
    return move_kernels()->count_true((const uint8_t *)mask + begin, end - begin);
}

/* Rare true elements are sought. Otherwise every position is written, and a false one is then
 * overwritten, so that nothing is mispredicted. */
static bool list_piece(void *context, size_t begin, size_t end) {
    const Search *search = context;
    const uint8_t *mask = search->mask;
    int64_t *next = search->positions + piece_start(&search->pieces, begin);
    const int64_t *last = search->positions + piece_end(&search->pieces, begin);
    bool are_rare = (size_t)(last - next) * RARE < end - begin;
    for (size_t i = begin; next < last; next += mask[i++]) {
        if (are_rare)
            i = (size_t)((const uint8_t *)memchr(mask + i, true, end - i) - mask);
        *next = (int64_t)i;
    }
    return true;
}

bool positions_of_mask(Task *task, const Tensor *mask, Tensor *positions) {
    assert(mask->dtype == DTYPE_BOOL);
    size_t length = tensor_count(mask);
    *positions = (Tensor){DTYPE_INT64, {.rank = 1}};
    Search search = {mask->data};
    if (!measure_pieces(task, length, PIECE_ELEMENTS, count_true, mask->data, &search.pieces))
        return false;
    positions->shape.dims[0] = (int64_t)search.pieces.total;
    if (!tensor_allocate(task, positions))
        return false;
    search.positions = positions->data;
    return parallel_for(task, length, PIECE_ELEMENTS, list_piece, &search);
}
