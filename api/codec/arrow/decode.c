/* An array's chunks as one tensor. Each pass covers all its rows in parallel, whatever the chunks'
 * sizes. What lies under a null is arbitrary, so it is never checked or followed. */
#include "api/codec/arrow/reader.h"
#include "core/base/half.h"
#include "core/runtime/budget.h"
#include "core/runtime/pool.h"
#include "core/tensor/time.h"

#include <math.h>

/* Some rows of a chunk. */
typedef struct Run {
    Task *task;
    const ArrowArray *array;
    const Tensor *input; /* the dictionary, or the integers that are to become floats */
    Tensor *output;
    bool (*decode)(const struct Run *run);

    const ArrowChunk *chunk;
    const ArrowBuffer *buffers;
    size_t begin, end; /* in the chunk */
} Run;

static bool bit_at(Text bitmap, size_t index) {
    return (unsigned char)bitmap.bytes[index / 8] >> index % 8 & 1;
}

static bool is_null(const Run *run, size_t row) {
    return run->chunk->has_nulls && !bit_at(run->buffers[VALIDITY_BUFFER].bytes, row);
}

/* An item of any width and alignment, extended with zeros. */
static ALWAYS_INLINE uint64_t unsigned_at(const char *items, size_t index, size_t width) {
    uint64_t value = 0;
    switch (width) { /* a constant size makes each copy one load */
    case 1:
        memcpy(&value, items + index, 1);
        break;
    case 2:
        memcpy(&value, items + index * 2, 2);
        break;
    case 4:
        memcpy(&value, items + index * 4, 4);
        break;
    default:
        memcpy(&value, items + index * 8, 8);
    }
    return value;
}

static ALWAYS_INLINE int64_t signed_at(const char *items, size_t index, size_t width) {
    size_t spare_bits = 64 - 8 * width;
    return (int64_t)(unsigned_at(items, index, width) << spare_bits) >> spare_bits;
}

/* Where the output has the chunk's first row. */
static void *output_of(const Run *run) {
    return tensor_at(run->output, run->chunk->first_row);
}

static bool fail_in_row(const Run *run, size_t row, const char *cause) {
    return task_fail(
        run->task, ERROR_BAD_FORMAT, NULL, "the Arrow data is damaged: row %zu of column \"%s\" %s",
        run->chunk->first_row + row + 1, text_label(text_of(run->array->name)).text, cause);
}

static bool decode_bits(const Run *run) {
    uint8_t *out = output_of(run);
    for (size_t i = run->begin; i < run->end; i++)
        out[i] = bit_at(run->buffers[VALUES_BUFFER].bytes, i);
    return true;
}

static bool decode_fixed(const Run *run) {
    const char *values = run->buffers[VALUES_BUFFER].bytes.bytes;
    size_t width = run->array->width, at = run->begin * width;
    if (width == dtype_size(run->output->dtype))
        memcpy((char *)output_of(run) + at, values + at, (run->end - run->begin) * width);
    else /* date32 */
        for (size_t i = run->begin; i < run->end; i++)
            ((int64_t *)output_of(run))[i] = signed_at(values, i, sizeof(int32_t));
    return true;
}

static bool decode_indices(const Run *run) {
    const char *indices = run->buffers[VALUES_BUFFER].bytes.bytes, *entries = run->input->data;
    size_t size = dtype_size(run->output->dtype), first = run->chunk->first_entry;
    size_t highest = dtype_traits[run->array->dtype].highest; /* a negative index is above it */
    char *out = output_of(run);
    for (size_t i = run->begin; i < run->end; i++) {
        size_t index = unsigned_at(indices, i, run->array->width);
        if (is_null(run, i))
            memcpy(out + i * size, zero_element(run->output->dtype), size);
        else if (index > highest || index >= run->chunk->entry_count)
            return fail_in_row(run, i, "is not in its dictionary");
        else if (size == sizeof(Text))
            memcpy(out + i * size, entries + (first + index) * size, sizeof(Text));
        else
            memcpy(out + i * size, entries + (first + index) * size, size);
    }
    return true;
}

static bool decode_offsets(const Run *run) {
    const char *offsets = run->buffers[VALUES_BUFFER].bytes.bytes;
    Text bytes = run->buffers[FIRST_TEXT_BUFFER].bytes, *out = output_of(run);
    size_t width = run->array->width, begin = unsigned_at(offsets, run->begin, width);
    for (size_t i = run->begin; i < run->end; i++) {
        size_t end = unsigned_at(offsets, i + 1, width);
        if (begin > end || end > bytes.length)
            return fail_in_row(run, i, "lies outside its buffer");
        out[i] = (Text){bytes.bytes + begin, is_null(run, i) ? 0 : end - begin};
        begin = end;
    }
    return true;
}

/* A text of up to 12 bytes stands in place of all that follows the length. */
typedef struct TextView {
    uint32_t length;
    char prefix[4];
    uint32_t buffer, offset;
} TextView;

static bool decode_views(const Run *run) {
    const ArrowBuffer *texts = run->buffers + FIRST_TEXT_BUFFER;
    Text *out = output_of(run);
    for (size_t i = run->begin; i < run->end; i++) {
        TextView view = {0};
        const char *at = run->buffers[VALUES_BUFFER].bytes.bytes + i * sizeof view;
        if (!is_null(run, i))
            memcpy(&view, at, sizeof view);
        if (view.length <= sizeof view - sizeof view.length)
            out[i] = (Text){at + sizeof view.length, view.length};
        else if (view.buffer < run->chunk->buffer_count - FIRST_TEXT_BUFFER &&
                 (size_t)view.offset + view.length <= texts[view.buffer].size)
            out[i] = (Text){texts[view.buffer].bytes.bytes + view.offset, view.length};
        else
            return fail_in_row(run, i, "lies outside its buffer");
    }
    return true;
}

static bool is_ascii(Text text) {
    unsigned char bits = 0;
    for (size_t i = 0; i < text.length; i++)
        bits |= (unsigned char)text.bytes[i];
    return bits < 0x80;
}

static bool check_utf8(const Run *run) {
    const Text *texts = output_of(run), *last = &texts[run->end - 1];
    const char *first = texts[run->begin].bytes;
    if (run->array->layout == CELLS_OFFSETS &&
        is_ascii((Text){first, (size_t)(last->bytes - first) + last->length}))
        return true;
    for (size_t i = run->begin; i < run->end; i++)
        if (!is_ascii(texts[i]) && !utf8_is_valid(texts[i]))
            return fail_in_row(run, i, "is not UTF-8");
    return true;
}

static bool convert_to_floats(const Run *run) {
    const char *integers = tensor_at(run->input, run->chunk->first_row);
    size_t width = dtype_size(run->input->dtype);
    bool is_signed = dtype_in(run->input->dtype, DTYPES_SIGNED);
    double *out = output_of(run);
    for (size_t i = run->begin; i < run->end; i++) {
        int64_t value = is_signed ? signed_at(integers, i, width) : 0;
        uint64_t magnitude = !is_signed  ? unsigned_at(integers, i, width)
                             : value < 0 ? -(uint64_t)value
                                         : (uint64_t)value;
        if (magnitude >> 53 && magnitude >> __builtin_ctzll(magnitude) >> 53 && !is_null(run, i))
            return task_fail(
                run->task, ERROR_BAD_VALUE, NULL,
                "column \"%s\" has missing cells, so it would be float64, which cannot "
                "hold its %s%" PRIu64 ": fill the gaps, or cast it to string",
                text_label(text_of(run->array->name)).text, value < 0 ? "-" : "", magnitude);
        out[i] = is_signed ? (double)value : (double)magnitude;
    }
    return true;
}

static bool mark_nulls(const Run *run) {
    DType dtype = run->output->dtype;
    uint64_t missing = dtype == DTYPE_FLOAT16   ? float16_from_float(NAN)
                       : dtype == DTYPE_FLOAT32 ? float_bits(NAN)
                       : dtype == DTYPE_FLOAT64 ? double_bits(NAN)
                                                : (uint64_t)NAT;
    for (size_t i = run->begin; i < run->end; i++)
        if (is_null(run, i))
            memcpy(tensor_at(run->output, run->chunk->first_row + i), &missing, dtype_size(dtype));
    return true;
}

/* The last chunk that starts at or before a row. */
static const ArrowChunk *find_chunk(const ArrowArray *array, size_t row) {
    size_t low = 0;
    for (size_t high = array->chunk_count; high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        if (array->chunks[middle].first_row <= row)
            low = middle;
        else
            high = middle;
    }
    return &array->chunks[low];
}

static bool decode_piece(void *context, size_t begin, size_t end) {
    Run run = *(const Run *)context;
    for (; begin < end; begin += run.end - run.begin) {
        run.chunk = find_chunk(run.array, begin);
        run.buffers = run.array->buffers + run.chunk->first_buffer;
        run.begin = begin - run.chunk->first_row;
        run.end = min_size(run.chunk->rows, end - run.chunk->first_row);
        if (!run.decode(&run))
            return false;
    }
    return true;
}

static bool each_run(Run run, bool (*decode)(const Run *run)) {
    run.decode = decode;
    return parallel_for(run.task, run.array->rows, PIECE_ELEMENTS, decode_piece, &run);
}

/* Views and indices may name the same bytes any number of times, and all that handles the column
 * from here on pays for each. */
static bool check_text_size(Task *task, const Tensor *tensor) {
    size_t total = 0, count = tensor_count(tensor);
    for (size_t i = 0; i < count; i++)
        total = saturating_add(total, ((const Text *)tensor->data)[i].length);
    return budget_could_fit(task, total);
}

static bool finish_text(Run run) {
    ArrowLayout layout = run.array->layout;
    return (layout == CELLS_OFFSETS || check_text_size(run.task, run.output)) &&
           (layout == CELLS_INDICES || each_run(run, check_utf8));
}

/* Integers and bools have no value for a missing cell, and so become float64. */
static bool finish_nulls(Run run) {
    if (!dtype_in(run.output->dtype, DTYPES_INTEGER | DTYPES_BOOL))
        return each_run(run, mark_nulls);
    Tensor integers = *run.output;
    run.input = &integers;
    *run.output = (Tensor){DTYPE_FLOAT64, integers.shape};
    bool done = tensor_allocate(run.task, run.output) && each_run(run, convert_to_floats) &&
                each_run(run, mark_nulls);
    tensor_release(&integers);
    return done;
}

static bool decode_cells(Task *task, ArrowArray *array, const Tensor *dictionary, Tensor *tensor) {
    static bool (*const decoders[])(const Run *) = {[CELLS_BITS] = decode_bits,
                                                    [CELLS_FIXED] = decode_fixed,
                                                    [CELLS_INDICES] = decode_indices,
                                                    [CELLS_OFFSETS] = decode_offsets,
                                                    [CELLS_VIEWS] = decode_views};
    *tensor = (Tensor){dictionary ? dictionary->dtype : array->dtype,
                       {.rank = 1, .dims = {(int64_t)array->rows}}};
    if (!tensor_allocate(task, tensor))
        return false;
    if (array->layout == CELLS_ABSENT)
        return tensor_fill(task, tensor, &(double){NAN});
    if (dictionary)
        tensor_share_strings(tensor, dictionary);
    Buffer *scratch = NULL;
    Run run = {task, array, dictionary, tensor};
    bool done =
        arrow_load_buffers(task, array, &tensor->buffer->strings, &scratch) &&
        each_run(run, decoders[array->layout]) &&
        (tensor->dtype == DTYPE_STRING ? finish_text(run) : !array->has_nulls || finish_nulls(run));
    buffer_release(scratch);
    return done;
}

bool arrow_decode(Task *task, ArrowArray *array, Tensor *tensor) {
    if (!array->dictionary)
        return decode_cells(task, array, NULL, tensor);
    Tensor dictionary;
    bool done = decode_cells(task, array->dictionary, NULL, &dictionary) &&
                decode_cells(task, array, &dictionary, tensor);
    tensor_release(&dictionary);
    return done;
}
