/* Picking out what is not zero. One test serves every dtype: whether the word that decides, which
 * for a text is its length, has any bit set but a float's sign. */
#include "core/drivers/sparse/sparse_entries.h"

#include "core/drivers/common/copy_item.h"
#include "core/drivers/common/piece_starts.h"
#include "core/runtime/pool.h"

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
