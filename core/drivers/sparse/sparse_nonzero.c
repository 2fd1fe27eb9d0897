/* Picking out what is not zero. One test serves every dtype: whether any bit that decides is set.
 * Those are a text's length, and all of a number's bits but a float's sign. */
#include "core/drivers/sparse/sparse_entries.h"
#include "core/tensor/floats.h"

#include "core/drivers/common/piece_starts.h"
#include "core/kernels/common/for_width.h"
#include "core/runtime/pool.h"

typedef struct Picking {
    const Tensor *input;
    Tensor *output;
    PieceStarts pieces;
} Picking;

static Element deciding_bits(DType dtype) {
    if (dtype == DTYPE_STRING)
        return (Element){.text = {NULL, SIZE_MAX}};
    uint64_t ignored = dtype_in(dtype, DTYPES_FLOAT) ? float_sign_bit(dtype) : 0;
    return (Element){{~ignored, ~ignored}};
}

static ALWAYS_INLINE bool is_nonzero(const void *data, size_t at, size_t size, Element bits) {
    if (size == sizeof(Element)) {
        const uint64_t *words = ((const Element *)data)[at].words;
        return ((words[0] & bits.words[0]) | (words[1] & bits.words[1])) != 0;
    }
    uint64_t word = size == 1   ? ((const uint8_t *)data)[at]
                    : size == 2 ? ((const uint16_t *)data)[at]
                    : size == 4 ? ((const uint32_t *)data)[at]
                                : ((const uint64_t *)data)[at];
    return (word & bits.words[0]) != 0;
}

static ALWAYS_INLINE size_t count_sized(const Tensor *input, size_t begin, size_t end,
                                        size_t size) {
    size_t count = 0;
    Element bits = deciding_bits(input->dtype);
    for (size_t i = begin; i < end; i++)
        count += is_nonzero(input->data, i, size, bits);
    return count;
}

static size_t count_nonzero(const void *context, size_t begin, size_t end) {
    const Tensor *input = context;
    return FOR_WIDTH(dtype_size(input->dtype), count_sized, input, begin, end);
}

static ALWAYS_INLINE void pick_sized(const Picking *picking, size_t begin, size_t size) {
    const char *data = picking->input->data;
    char *values = picking->output->data;
    int64_t *offsets = picking->output->offsets;
    size_t first = piece_start(&picking->pieces, begin), last = piece_end(&picking->pieces, begin);
    Element bits = deciding_bits(picking->input->dtype);
    for (size_t entry = first, i = begin; entry < last; i++) {
        offsets[entry] = (int64_t)i; /* a zero's is overwritten, which saves a branch */
        entry += is_nonzero(data, i, size, bits);
    }
    for (size_t entry = first; entry < last; entry++)
        memcpy(values + entry * size, data + offsets[entry] * size, size);
    for (size_t entry = first; picking->input->is_sparse && entry < last; entry++)
        offsets[entry] = picking->input->offsets[offsets[entry]];
}

static bool pick_nonzero(void *context, size_t begin, size_t end) {
    (void)end;
    const Picking *picking = context;
    FOR_WIDTH(dtype_size(picking->input->dtype), pick_sized, picking, begin);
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
