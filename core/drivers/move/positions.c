#include "core/drivers/move/positions.h"

#include "core/drivers/common/piece_starts.h"
#include "core/drivers/move/gather.h"
#include "core/drivers/segment/keys.h"
#include "core/kernels/move/move.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum { RARE = 16 };   /* elements of a mask for each true one */
enum { NARROW = 16 }; /* bytes of an item */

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

typedef struct Unravelling {
    const Tensor *positions;
    int64_t *coordinates;
    const Shape *shape;
} Unravelling;

static bool unravel_piece(void *context, size_t begin, size_t end) {
    const Unravelling *unravelling = context;
    const Shape *shape = unravelling->shape;
    size_t count = tensor_count(unravelling->positions);
    for (size_t i = begin; i < end; i++) {
        int64_t rest = tensor_index(unravelling->positions, i);
        for (size_t axis = (size_t)shape->rank; axis-- > 0; rest /= shape->dims[axis])
            unravelling->coordinates[axis * count + i] = rest % shape->dims[axis];
    }
    return true;
}

bool positions_unravel(Task *task, const Tensor *positions, const Shape *shape, Tensor *output) {
    return tensor_allocate(task, output) &&
           parallel_for(task, tensor_count(positions), grain_for(4 * (size_t)shape->rank),
                        unravel_piece, &(Unravelling){positions, output->data, shape});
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

static bool count_mask(Task *task, const Tensor *mask, Search *search) {
    assert(mask->dtype == DTYPE_BOOL);
    *search = (Search){mask->data};
    return measure_pieces(task, tensor_count(mask), PIECE_ELEMENTS, count_true, mask->data,
                          &search->pieces);
}

static bool list_positions(Task *task, Search *search, size_t length, Tensor *positions) {
    *positions = (Tensor){DTYPE_INT64, {1, {(int64_t)search->pieces.total}}};
    if (!tensor_allocate(task, positions))
        return false;
    search->positions = positions->data;
    return parallel_for(task, length, PIECE_ELEMENTS, list_piece, search);
}

bool positions_of_mask(Task *task, const Tensor *mask, Tensor *positions) {
    Search search;
    *positions = (Tensor){DTYPE_INT64, {.rank = 1}};
    return count_mask(task, mask, &search) &&
           list_positions(task, &search, tensor_count(mask), positions);
}

typedef struct Compression {
    const Search *search;
    const char *from;
    char *to;
    size_t width; /* of an item, in bytes */
} Compression;

static bool compress_piece(void *context, size_t begin, size_t end) {
    (void)end;
    const Compression *compression = context;
    const Search *search = compression->search;
    size_t first = piece_start(&search->pieces, begin), width = compression->width;
    move_kernels()->compress(compression->to + first * width,
                             piece_end(&search->pieces, begin) - first,
                             compression->from + begin * width, search->mask + begin, width);
    return true;
}

bool gather_by_mask(Task *task, const Tensor *input, int axis, const Tensor *mask, Tensor *output) {
    Search search;
    if (!count_mask(task, mask, &search))
        return false;
    size_t length = tensor_count(mask), kept = search.pieces.total;
    output->shape.dims[axis] = (int64_t)kept;
    if (kept == length) {
        tensor_view(output, input, 0);
        return true;
    }
    /* Narrow items that are often kept cost less to copy than their positions would to list. */
    size_t width = tensor_bytes(input) / length;
    if (shape_product(&input->shape, 0, axis) == 1 && width > 0 && width <= NARROW &&
        kept * RARE >= length)
        return tensor_allocate(task, output) &&
               parallel_for(task, length, PIECE_ELEMENTS, compress_piece,
                            &(Compression){&search, input->data, output->data, width});
    Tensor positions;
    bool done = list_positions(task, &search, length, &positions) &&
                gather_positions(task, input, axis, axis + mask->shape.rank, &positions, output);
    tensor_release(&positions);
    return done;
}

typedef struct Repetition {
    const int64_t *counts;
    PieceStarts pieces;
    int64_t *positions;
} Repetition;

static size_t sum_counts(const void *counts, size_t begin, size_t end) {
    size_t sum = 0;
    for (size_t i = begin; i < end; i++)
        sum += (size_t)((const int64_t *)counts)[i];
    return sum;
}

static bool repeat_piece(void *context, size_t begin, size_t end) {
    const Repetition *repetition = context;
    int64_t *next = repetition->positions + piece_start(&repetition->pieces, begin);
    for (size_t i = begin; i < end; i++)
        for (int64_t left = repetition->counts[i]; left > 0; left--)
            *next++ = (int64_t)i;
    return true;
}

bool positions_of_counts(Task *task, const Tensor *counts, Tensor *positions) {
    assert(counts->dtype == DTYPE_INT64);
    size_t length = tensor_count(counts), grain = grain_for(8);
    *positions = (Tensor){DTYPE_INT64, {.rank = 1}};
    Repetition repetition = {counts->data};
    if (!measure_pieces(task, length, grain, sum_counts, counts->data, &repetition.pieces))
        return false;
    positions->shape.dims[0] = (int64_t)repetition.pieces.total;
    if (!tensor_allocate(task, positions))
        return false;
    repetition.positions = positions->data;
    return parallel_for(task, length, grain, repeat_piece, &repetition);
}

typedef struct Resolution {
    const int64_t *indices;
    int64_t size;
    int64_t *positions;
} Resolution;

static bool resolve_piece(void *context, size_t begin, size_t end) {
    const Resolution resolution = *(const Resolution *)context;
    uint64_t size = (uint64_t)resolution.size, strays = 0;
    for (size_t i = begin; i < end; i++) {
        uint64_t position =
            (uint64_t)resolution.indices[i] + (resolution.indices[i] < 0 ? size : 0);
        strays |= position >= size;
        resolution.positions[i] = (int64_t)position;
    }
    return !strays;
}

bool positions_of_indices(Task *task, const Tensor *indices, int64_t size, Tensor *output) {
    uint64_t largest;
    if (!keys_largest_unsigned(task, indices, &largest))
        return false;
    if (largest < (uint64_t)size) {
        tensor_view(output, indices, 0);
        return true;
    }
    return tensor_allocate(task, output) &&
           parallel_for(task, tensor_count(indices), PIECE_ELEMENTS, resolve_piece,
                        &(Resolution){indices->data, size, output->data});
}
