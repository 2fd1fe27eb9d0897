#include "core/drivers/sparse_entries.h"

#include "core/drivers/copy_item.h"
#include "core/drivers/keys.h"
#include "core/drivers/piece_starts.h"
#include "core/ops/arithmetic.h"
#include "core/pool.h"

/* Picking out what is not zero. One test serves every dtype: whether the word that decides, which
 * for a text is its length, has any bit set but a float's sign. */

typedef struct Picking {
    const Tensor *input;
    Tensor *output;
    PieceStarts pieces;
} Picking;

static uint64_t deciding_bits(DType dtype) {
    return dtype_in(dtype, DTYPES_FLOAT) ? ((uint64_t)1 << (8 * dtype_size(dtype) - 1)) - 1
                                         : UINT64_MAX;
}

static ALWAYS_INLINE bool is_nonzero(const void *data, size_t at, size_t size, uint64_t bits) {
    uint64_t word = size == 1   ? ((const uint8_t *)data)[at]
                    : size == 2 ? ((const uint16_t *)data)[at]
                    : size == 4 ? ((const uint32_t *)data)[at]
                    : size == 8 ? ((const uint64_t *)data)[at]
                                : ((const Text *)data)[at].length;
    return (word & bits) != 0;
}

static size_t count_nonzero(const void *context, size_t begin, size_t end) {
    const Tensor *input = context;
    size_t size = dtype_size(input->dtype), count = 0;
    uint64_t bits = deciding_bits(input->dtype);
    for (size_t i = begin; i < end; i++)
        count += is_nonzero(input->data, i, size, bits);
    return count;
}

static bool pick_nonzero(void *context, size_t begin, size_t end) {
    (void)end;
    const Picking *picking = context;
    const char *data = picking->input->data;
    char *values = picking->output->data;
    int64_t *offsets = picking->output->offsets;
    size_t first = piece_start(&picking->pieces, begin), last = piece_end(&picking->pieces, begin);
    size_t size = dtype_size(picking->input->dtype);
    uint64_t bits = deciding_bits(picking->input->dtype);
    for (size_t entry = first, i = begin; entry < last; i++) {
        offsets[entry] = (int64_t)i; /* a zero's is overwritten, which saves a branch */
        entry += is_nonzero(data, i, size, bits);
    }
    for (size_t entry = first; entry < last; entry++)
        copy_item(values + entry * size, data + offsets[entry] * size, size);
    for (size_t entry = first; picking->input->is_sparse && entry < last; entry++)
        offsets[entry] = picking->input->offsets[offsets[entry]];
    return true;
}

bool sparse_from_nonzero(Task *task, const Tensor *input, Tensor *output) {
    Picking picking = {input, output};
    size_t count = tensor_count(input);
    if (!measure_pieces(task, count, PIECE_ELEMENTS, count_nonzero, input, &picking.pieces))
        return false;
    output->entries = picking.pieces.total;
    return tensor_allocate(task, output) &&
           parallel_for(task, count, PIECE_ELEMENTS, pick_nonzero, &picking);
}

/* Adding. The two lists of offsets are merged, and each operand's values are spread over the merged
 * list, with zeros between. What is left is a dense sum. */

typedef struct Merging {
    const Tensor *a, *b;
    Tensor *output, spread_a, spread_b;
    PieceStarts pieces;
} Merging;

/* A position in both lists. */
typedef struct Front {
    size_t a, b;
} Front;

/* Where the merge stands after `taken` entries, or one more if it would part an equal pair. */
static Front front_after(const Merging *merging, size_t taken) {
    const int64_t *a = merging->a->offsets, *b = merging->b->offsets;
    size_t low = taken - min_size(taken, merging->b->entries);
    size_t high = min_size(taken, merging->a->entries);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (a[middle] <= b[taken - middle - 1])
            low = middle + 1;
        else
            high = middle;
    }
    Front front = {low, taken - low};
    front.b += front.a > 0 && front.b < merging->b->entries && a[front.a - 1] == b[front.b];
    return front;
}

/* No offset is as large as INT64_MAX. */
static inline int64_t offset_or_end(const int64_t *offsets, size_t at, size_t end) {
    return at < end ? offsets[at] : INT64_MAX;
}

static size_t count_merged(const void *context, size_t begin, size_t end) {
    const Merging *merging = context;
    Front at = front_after(merging, begin), stop = front_after(merging, end);
    size_t count = 0;
    for (; at.a < stop.a && at.b < stop.b; count++) {
        int64_t a = merging->a->offsets[at.a], b = merging->b->offsets[at.b];
        at.a += a <= b;
        at.b += b <= a;
    }
    return count + (stop.a - at.a) + (stop.b - at.b);
}

static bool merge_piece(void *context, size_t begin, size_t end) {
    const Merging *merging = context;
    const Tensor a = *merging->a, b = *merging->b;
    Front at = front_after(merging, begin), stop = front_after(merging, end);
    size_t first = piece_start(&merging->pieces, begin), last = piece_end(&merging->pieces, begin);
    size_t size = dtype_size(a.dtype);
    char *spread_a = merging->spread_a.data, *spread_b = merging->spread_b.data;
    static const int64_t zero = 0;
    for (size_t entry = first; entry < last; entry++) {
        int64_t x = offset_or_end(a.offsets, at.a, stop.a);
        int64_t y = offset_or_end(b.offsets, at.b, stop.b);
        /* Choosing by an index takes no branch, which would be a guess. */
        const void *from_a[] = {&zero, (char *)a.data + at.a * size};
        const void *from_b[] = {&zero, (char *)b.data + at.b * size};
        merging->output->offsets[entry] = x < y ? x : y;
        copy_item(spread_a + entry * size, from_a[x <= y], size);
        copy_item(spread_b + entry * size, from_b[y <= x], size);
        at.a += x <= y;
        at.b += y <= x;
    }
    return true;
}

bool sparse_add(Task *task, const Tensor *a, const Tensor *b, Tensor *output) {
    Merging merging = {a, b, output};
    size_t count = a->entries + b->entries, grain = grain_for(4);
    if (!measure_pieces(task, count, grain, count_merged, &merging, &merging.pieces))
        return false;
    output->entries = merging.pieces.total;
    if (!tensor_allocate(task, output))
        return false;
    Tensor sums = sparse_values(output);
    merging.spread_a = merging.spread_b = tensor_described(&sums);
    bool done =
        output->entries == 0 ||
        (tensor_allocate(task, &merging.spread_a) && tensor_allocate(task, &merging.spread_b) &&
         parallel_for(task, count, grain, merge_piece, &merging) &&
         tensor_add(task, &sums, &merging.spread_a, &merging.spread_b));
    tensor_release(&merging.spread_a);
    tensor_release(&merging.spread_b);
    return done;
}

/* Moving entries. */

typedef struct Restriding {
    const Tensor *sparse;
    const int64_t *strides;
    Tensor *offsets;
} Restriding;

static bool restride_piece(void *context, size_t begin, size_t end) {
    const Restriding *restriding = context;
    const Shape *shape = &restriding->sparse->shape;
    const int64_t *strides = restriding->strides;
    for (size_t entry = begin; entry < end; entry++) {
        int64_t rest = restriding->sparse->offsets[entry], offset = 0;
        for (int axis = shape->rank - 1; axis > 0; rest /= shape->dims[axis--])
            offset += rest % shape->dims[axis] * strides[axis];
        ((int64_t *)restriding->offsets->data)[entry] =
            shape->rank ? offset + rest * strides[0] : 0;
    }
    return true;
}

bool sparse_offsets_by(Task *task, const Tensor *sparse, const int64_t *strides, Tensor *offsets) {
    *offsets = (Tensor){DTYPE_INT64, {1, {(int64_t)sparse->entries}}};
    return tensor_allocate(task, offsets) &&
           parallel_for(task, sparse->entries, grain_for(4 * (size_t)sparse->shape.rank),
                        restride_piece, &(Restriding){sparse, strides, offsets});
}

bool sparse_transpose(Task *task, const Tensor *input, const int *order, Tensor *output) {
    const Shape *shape = &output->shape;
    int64_t strides[MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++)
        strides[order[axis]] = (int64_t)shape_product(shape, axis + 1, shape->rank);
    Tensor offsets, values = sparse_values(input);
    buffer_retain(values.buffer);
    bool done = sparse_offsets_by(task, input, strides, &offsets) &&
                keys_sort(task, &offsets, &values, shape_count(shape));
    *output = (Tensor){output->dtype,
                       *shape,
                       values.data,
                       values.buffer,
                       .is_sparse = true,
                       .entries = input->entries,
                       .offsets = offsets.data,
                       .offsets_buffer = offsets.buffer};
    return done;
}
