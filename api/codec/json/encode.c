#include "api/codec/json/encode.h"

#include "api/codec/common/base64.h"
#include "api/codec/json/nesting.h"
#include "api/codec/kernels/structure.h"
#include "core/drivers/sparse/sparse.h"
#include "core/runtime/budget.h"
#include "core/runtime/pool.h"

#include <pthread.h>

/* A piece is printed on the stack, where it stays in cache, and then copied at its exact size. */
#define SCRATCH (192 * KIB)

typedef struct Encoding {
    Task *task;
    const Tensor *tensor;
    NumberStyle style;
    Nesting nesting;
    size_t grain;
    bool is_empty;
    Rope *rope;
    Text *pieces;         /* NULL if there is one, which is appended */
    pthread_mutex_t lock; /* over the task's arena */
} Encoding;

static char escape_of(unsigned char c) {
    return (char)(c == '"' || c == '\\' ? c
                  : c == '\n'           ? 'n'
                  : c == '\r'           ? 'r'
                  : c == '\t'           ? 't'
                  : c < ' '             ? 'u'
                                        : 0);
}

size_t quoted_length(Text text) {
    size_t length = text.length + 2;
    for (size_t i = 0; i < text.length; i++) {
        char escape = escape_of((unsigned char)text.bytes[i]);
        length += escape == 'u' ? 5 : escape != 0;
    }
    return length;
}

char *put_quoted(char *out, Text text) {
    *out++ = '"';
    for (size_t i = 0; i < text.length; i++) {
        char c = text.bytes[i], escape = escape_of((unsigned char)c);
        if (escape)
            *out++ = '\\';
        *out++ = (char)(escape ? escape : c);
        if (escape == 'u')
            out = mempcpy(out, (char[]){'0', '0', (char)('0' + c / 16), "0123456789abcdef"[c % 16]},
                          4);
    }
    *out++ = '"';
    return out;
}

bool encode_string(Task *task, Rope *rope, Text text) {
    char *room = rope_reserve(task, rope, quoted_length(text));
    return room && put_quoted(room, text);
}

/* Each complex number as [re,im], and a comma after it. */
static char *put_pairs(const Encoding *encoding, char *out, size_t first, size_t count) {
    const Tensor *tensor = encoding->tensor;
    for (size_t i = first; i < first + count; i++) {
        *out = '[';
        out = numbers_print(out + 1, tensor_at(tensor, i), dtype_real(tensor->dtype), 2,
                            encoding->style);
        out = mempcpy(out - 1, "],", 2);
    }
    return out;
}

/* Each leaf, and a comma after it. */
static char *put_leaves(const Encoding *encoding, char *out, size_t first, size_t count) {
    const Tensor *tensor = encoding->tensor;
    if (!encoding->is_empty && dtype_in(tensor->dtype, DTYPES_COMPLEX))
        return put_pairs(encoding, out, first, count);
    if (!encoding->is_empty && tensor->dtype != DTYPE_STRING)
        return numbers_print(out, tensor_at(tensor, first), tensor->dtype, count, encoding->style);
    for (size_t i = first; i < first + count; i++) {
        out =
            encoding->is_empty ? mempcpy(out, "[]", 2) : put_quoted(out, ((Text *)tensor->data)[i]);
        *out++ = ',';
    }
    return out;
}

static char *put_repeated(char *out, char c, int count) {
    while (count-- > 0)
        *out++ = c;
    return out;
}

/* Replaces the comma after a row with the brackets that stand before `leaf`. */
static inline char *put_row_end(const Nesting *nesting, char *out, size_t leaf) {
    int arrays = arrays_between(nesting, leaf);
    out = put_repeated(out - 1, ']', arrays);
    if (leaf == nesting->leaves)
        return out;
    *out++ = ',';
    return put_repeated(out, '[', arrays);
}

static char *put_rows(const Encoding *encoding, char *out, size_t begin, size_t end) {
    size_t row = encoding->nesting.leaves_in[0];
    for (size_t next = begin - begin % row + row; next <= end; begin = next, next += row)
        out = put_row_end(&encoding->nesting, put_leaves(encoding, out, begin, next - begin), next);
    return put_leaves(encoding, out, begin, end - begin);
}

enum { SHORT_ROW = 32, STRETCH = 256 }; /* leaves */

/* Vectors need long runs, so this prints a stretch as a flat list, and then cuts that into rows. */
static char *put_short_rows(const Encoding *encoding, char *out, size_t begin, size_t end) {
    char flat[STRETCH * MAX_NUMBER_LENGTH + PRINT_SLACK];
    size_t commas[STRETCH + COMMA_SLACK], row = encoding->nesting.leaves_in[0], copied = 0;
    size_t length = (size_t)(put_leaves(encoding, flat, begin, end - begin) - flat);
    structure_kernels()->find_commas(commas, flat, 0, length);
    for (size_t next = begin - begin % row + row; next <= end; next += row) {
        size_t row_end = commas[next - begin - 1] + 1;
        out = put_row_end(&encoding->nesting, mempcpy(out, flat + copied, row_end - copied), next);
        copied = row_end;
    }
    return mempcpy(out, flat + copied, length - copied);
}

static char *put_range(const Encoding *encoding, char *out, size_t begin, size_t end) {
    const Nesting *nesting = &encoding->nesting;
    out = put_repeated(out, '[', begin == 0 ? nesting->rank : 0);
    if (nesting->rank < 2 || nesting->leaves_in[0] > SHORT_ROW || encoding->is_empty ||
        !numbers_use_vectors(encoding->tensor->dtype, encoding->style))
        return put_rows(encoding, out, begin, end);
    for (; begin < end; begin += STRETCH)
        out = put_short_rows(encoding, out, begin, min_size(begin + STRETCH, end));
    return out;
}

static size_t leaf_bound(const Encoding *encoding) {
    DType dtype = encoding->tensor->dtype;
    size_t length = max_printed_length(dtype);
    return (dtype_in(dtype, DTYPES_COMPLEX) ? 2 * length + 2 : length) +
           2 * (size_t)encoding->nesting.rank;
}

static bool keep_piece(Encoding *encoding, size_t begin, Text printed) {
    if (!encoding->pieces)
        return rope_append(encoding->task, encoding->rope, printed.bytes, printed.length);
    char *copy = task_allocate_shared(encoding->task, printed.length, &encoding->lock);
    encoding->pieces[begin / encoding->grain] = (Text){copy, printed.length};
    return copy && memcpy(copy, printed.bytes, printed.length);
}

static bool encode_piece(void *context, size_t begin, size_t end) {
    Encoding *encoding = context;
    char scratch[SCRATCH + PRINT_SLACK];
    size_t bound = (end - begin) * leaf_bound(encoding);
    if (encoding->tensor->dtype == DTYPE_STRING && !encoding->is_empty)
        for (size_t i = begin; i < end; i++)
            bound += quoted_length(((Text *)encoding->tensor->data)[i]);
    Buffer *larger = bound > SCRATCH ? buffer_new(encoding->task, bound) : NULL;
    if (bound > SCRATCH && !larger)
        return false;
    char *start = larger ? larger->bytes : scratch;
    size_t length = (size_t)(put_range(encoding, start, begin, end) - start);
    bool kept = keep_piece(encoding, begin, (Text){start, length});
    buffer_release(larger);
    return kept;
}

/* The dimensions that get brackets. Those of an empty tensor stop at its first 0. */
static Shape bracketed_shape(const Tensor *tensor, JsonStyle style) {
    Shape shape = tensor->shape;
    if (style.layout != LAYOUT_NESTED)
        shape = (Shape){1, {(int64_t)tensor_count(tensor)}};
    for (int i = 0; i < shape.rank; i++)
        if (shape.dims[i] == 0)
            shape.rank = i;
    return shape;
}

size_t encoded_leaves(const Tensor *tensor, JsonStyle style) {
    Shape shape = bracketed_shape(tensor, style);
    return tensor->is_sparse ? tensor->entries : shape_count(&shape);
}

/* Refuses at once an answer that could never be held: many strings may share the same bytes. */
static bool could_fit(const Encoding *encoding) {
    size_t least = saturating_multiply(encoding->nesting.leaves, 2);
    if (encoding->tensor->dtype == DTYPE_STRING && !encoding->is_empty)
        for (size_t i = 0; i < encoding->nesting.leaves; i++)
            least = saturating_add(least, ((Text *)encoding->tensor->data)[i].length);
    return budget_could_fit(encoding->task, least);
}

bool encode_data(Task *task, Rope *rope, const Tensor *tensor, JsonStyle style) {
    Shape shape = bracketed_shape(tensor, style);
    Encoding encoding = {task,          tensor,
                         style.numbers, .is_empty = tensor_count(tensor) == 0,
                         .rope = rope,  .lock = PTHREAD_MUTEX_INITIALIZER};
    nesting_start(&encoding.nesting, shape.dims, shape.rank);
    size_t leaves = encoding.nesting.leaves;
    encoding.grain = max_size(1, SCRATCH / leaf_bound(&encoding));
    if (!could_fit(&encoding))
        return false;
    if (leaves > encoding.grain) {
        encoding.pieces = rope_add_pieces(task, rope, divide_up(leaves, encoding.grain));
        if (!encoding.pieces)
            return false;
    }
    return parallel_for(task, leaves, encoding.grain, encode_piece, &encoding);
}

bool encode_b64(Task *task, Rope *rope, const Tensor *tensor) {
    if (!rope_print(task, rope, ",\"b64\":\""))
        return false;
    char *room = rope_reserve(task, rope, base64_encoded_length(tensor_bytes(tensor)));
    return room && base64_encode(task, room, tensor->data, tensor_bytes(tensor)) &&
           rope_print(task, rope, "\"");
}

static bool encode_shape(Task *task, Rope *rope, const Shape *shape) {
    char text[1 + MAX_RANK * MAX_NUMBER_LENGTH + PRINT_SLACK], *end = stpcpy(text, "[");
    for (int i = 0; i < shape->rank; i++)
        end = shape->dims[i] == UNKNOWN
                  ? stpcpy(end, "null,")
                  : numbers_print(end, &shape->dims[i], DTYPE_INT64, 1, (NumberStyle){0});
    stpcpy(end - (shape->rank > 0), "]");
    return rope_print(task, rope, shape->rank == UNKNOWN ? "null" : text);
}

bool encode_description(Task *task, Rope *rope, const Tensor *tensor) {
    return rope_print(task, rope, "\"dtype\":") &&
           (tensor->dtype ? encode_string(task, rope, text_of(dtype_name(tensor->dtype)))
                          : rope_print(task, rope, "null")) &&
           rope_print(task, rope, ",\"shape\":") && encode_shape(task, rope, &tensor->shape);
}

static bool encode_entries(Task *task, Rope *rope, const Tensor *sparse, NumberStyle style) {
    Tensor indices, values = sparse_values(sparse);
    bool done = sparse_indices(task, sparse, &indices) && rope_print(task, rope, ",\"indices\":") &&
                encode_data(task, rope, &indices, (JsonStyle){0});
    tensor_release(&indices);
    return done && rope_print(task, rope, ",\"values\":") &&
           encode_data(task, rope, &values, (JsonStyle){.numbers = style});
}

bool encode_tensor(Task *task, Rope *rope, const Tensor *tensor, JsonStyle style) {
    if (style.layout == LAYOUT_RECORDS)
        return task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, "layout"),
                         "layout is records, which is for a table, but the result is a tensor: "
                         "expected nested, flat or b64");
    if (!rope_print(task, rope, "{\"dtype\":\"") ||
        !rope_print(task, rope, dtype_name(tensor->dtype)) ||
        !rope_print(task, rope, tensor->is_sparse ? "\",\"dense_shape\":" : "\",\"shape\":") ||
        !encode_shape(task, rope, &tensor->shape))
        return false;
    if (tensor->is_sparse)
        return encode_entries(task, rope, tensor, style.numbers) && rope_print(task, rope, "}");
    if (style.layout == LAYOUT_B64 && tensor->dtype != DTYPE_STRING)
        return encode_b64(task, rope, tensor) && rope_print(task, rope, "}");
    return rope_print(task, rope, ",\"data\":") && encode_data(task, rope, tensor, style) &&
           rope_print(task, rope, "}");
}
