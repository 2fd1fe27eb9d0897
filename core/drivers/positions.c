#include "core/drivers/positions.h"

#include "core/drivers/piece_starts.h"
#include "core/kernels/move.h"
#include "core/pool.h"

enum {
    CHECK_BLOCK = 256,
    RARE = 16, /* elements of a mask for each true one */
};

typedef struct Checking {
    const int64_t *indices;
    size_t period;               /* whole coordinates that fill most of a block */
    int64_t limits[CHECK_BLOCK]; /* repeated to match them */
    atomic_size_t first_fault;
} Checking;

static void record_fault(Checking *checking, size_t at) {
    size_t known = checking->first_fault;
    while (at < known && !atomic_compare_exchange_weak(&checking->first_fault, &known, at))
        continue;
}

/* Every piece runs, so the fault that is named does not depend on the threads. */
static bool check_piece(void *context, size_t begin, size_t end) {
    Checking *checking = context;
    const MoveKernels *kernels = move_kernels();
    for (size_t at = begin; at < end; at += checking->period) {
        const int64_t *indices = checking->indices + at;
        if (kernels->are_below(indices, checking->limits, min_size(checking->period, end - at)))
            continue;
        size_t i = 0;
        while (indices[i] >= 0 && indices[i] < checking->limits[i])
            i++;
        record_fault(checking, at + i);
        break;
    }
    return true;
}

static bool fail_index(Call *call, int argument, size_t offset, const Shape *shape, int axis) {
    const Tensor *indices = call_tensor(call, argument);
    Label advice = {""};
    if (shape->dims[axis] == 0)
        label_append(&advice, "that axis is empty");
    else
        label_append(&advice, "expected 0 to %" PRId64, shape->dims[axis] - 1);
    return call_fail(call, argument, ERROR_BAD_VALUE,
                     "%s%s is %" PRId64 ", which is out of range for axis %d of shape %s: %s",
                     call_name(call, argument),
                     indices->shape.rank > 0 ? position_label(&indices->shape, offset).text : "",
                     ((const int64_t *)indices->data)[offset], axis, shape_label(shape).text,
                     advice.text);
}

bool call_check_indices(Call *call, int argument, const Shape *shape, int axis, int depth) {
    const Tensor *indices = call_tensor(call, argument);
    size_t count = tensor_count(indices);
    if (!indices->data || count == 0)
        return true;
    for (int i = axis; i < axis + depth; i++)
        if (shape->dims[i] == UNKNOWN)
            return true;
    Checking checking = {indices->data, CHECK_BLOCK - CHECK_BLOCK % depth, .first_fault = count};
    for (int i = 0; i < (int)min_size(checking.period, count); i++)
        checking.limits[i] = shape->dims[axis + i % depth];
    if (!parallel_for(call->task, count, checking.period * grain_for(checking.period), check_piece,
                      &checking))
        return false;
    size_t fault = checking.first_fault;
    return fault == count || fail_index(call, argument, fault, shape, axis + (int)(fault % depth));
}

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
