/* Every element's place in the shape is known from the commas before it, so each thread knows which
 * brackets must surround it. With those stripped, what lies between two commas must be one token.
 * That checks the whole grammar, and the shape, with no parser. */
#include "api/codec/json/decode.h"

#include "api/codec/json/nesting.h"
#include "api/codec/kernels/decimals.h"
#include "api/codec/kernels/structure.h"
#include "core/drivers/common/convert.h"
#include "core/runtime/pool.h"
#include "core/tensor/floats.h"

#include <float.h>
#include <math.h>

enum { WINDOW = 4096 }; /* bytes of text in a batch, which with its tokens stays in L1 */

typedef struct Decoding {
    const Span *span;
    const char *text;
    Tensor *tensor;
    bool is_guess;
    DecimalLimits limits;
    Nesting nesting;
} Decoding;

typedef struct Batch {
    size_t first, count; /* leaves */
    bool trims;          /* since a token has had more white space than the kernel skips */
    size_t begins[WINDOW + 1], ends[WINDOW + 1 + COMMA_SLACK];
    double values[WINDOW + 1], echoes[WINDOW + 1];
} Batch;

static DecimalLimits limits_for(DType dtype, bool is_guess) {
    if (dtype == DTYPE_BOOL && is_guess) /* no number passes */
        return (DecimalLimits){.largest = -1};
    if (!dtype_in(dtype, DTYPES_FLOAT)) /* to 15 digits, a double is whole only if the decimal is */
        return (DecimalLimits){15, 0, DBL_MAX, 0};
    if (dtype == DTYPE_FLOAT64)
        return (DecimalLimits){32, 0, DBL_MAX, 0};
    int dropped = dtype_traits[DTYPE_FLOAT64].fraction_bits - dtype_traits[dtype].fraction_bits;
    return (DecimalLimits){32, float_least_normal(dtype), float_largest(dtype),
                           ((uint64_t)1 << dropped) - 1};
}

static inline void trim(const char *text, size_t *begin, size_t *end) {
    while (*begin < *end && is_space(text[*begin]))
        ++*begin;
    while (*begin < *end && is_space(text[*end - 1]))
        --*end;
}

static inline bool strip_opening(const char *text, size_t *begin, size_t end, int count) {
    for (size_t at = *begin; at < end; at++) {
        if (text[at] == '[' && --count == 0) {
            *begin = at + 1;
            return true;
        }
        if (text[at] != '[' && !is_space(text[at]))
            break;
    }
    return false;
}

static inline bool strip_closing(const char *text, size_t begin, size_t *end, int count) {
    for (size_t at = *end; at-- > begin;) {
        if (text[at] == ']' && --count == 0) {
            *end = at;
            return true;
        }
        if (text[at] != ']' && !is_space(text[at]))
            break;
    }
    return false;
}

static bool strip_brackets(const Decoding *decoding, Batch *batch) {
    const char *text = decoding->text;
    size_t row = decoding->nesting.leaves_in[0], count = batch->count, first = batch->first;
    for (size_t i = (row - first % row) % row; i <= count; i += row) {
        int arrays = arrays_between(&decoding->nesting, first + i);
        if (i > 0 && !strip_closing(text, batch->begins[i - 1], &batch->ends[i - 1], arrays))
            return false;
        if (i < count && !strip_opening(text, &batch->begins[i], batch->ends[i], arrays))
            return false;
    }
    return true;
}

static bool decode_batch(const Decoding *decoding, Batch *batch) {
    const char *text = decoding->text;
    size_t count = batch->count;
    if (!strip_brackets(decoding, batch))
        return false;
    if (batch->trims)
        for (size_t i = 0; i < count; i++)
            trim(text, &batch->begins[i], &batch->ends[i]);

    DType dtype = decoding->tensor->dtype;
    char *elements = tensor_at(decoding->tensor, batch->first);
    double *values = dtype == DTYPE_FLOAT64 ? (void *)elements : batch->values, *echoes = values;
    bool complete = decimal_kernels()->read(values, decoding->span->lexer->text, batch->begins,
                                            batch->ends, count, &decoding->limits);
    if (dtype != DTYPE_FLOAT64)
        convert_elements(elements, dtype, values, DTYPE_FLOAT64, count);
    if (!dtype_in(dtype, DTYPES_FLOAT)) { /* a value fits if it survives the way back */
        echoes = batch->echoes;
        convert_elements(echoes, DTYPE_FLOAT64, elements, dtype, count);
        complete = memcmp(echoes, values, count * sizeof *values) == 0;
    }
    for (size_t i = 0; !complete && i < count; i++) {
        if (UNLIKELY(echoes[i] != values[i])) { /* as NaN never does */
            size_t padded = batch->ends[i] - batch->begins[i];
            trim(text, &batch->begins[i], &batch->ends[i]);
            Text token = {text + batch->begins[i], batch->ends[i] - batch->begins[i]};
            batch->trims |= token.length + (token.bytes[-1] == ' ') < padded;
            if (decode_token(elements + i * dtype_size(dtype), dtype, token, decoding->is_guess))
                return false;
        }
    }
    return true;
}

/* The span's start and end count as checkpoints, the end as if a comma followed. */
static Checkpoint checkpoint(const Span *span, size_t position) {
    if (position == 0)
        return (Checkpoint){span->begin, 0};
    return position > span->checkpoint_count ? (Checkpoint){span->end + 1, span->leaves}
                                             : span->checkpoints[position - 1];
}

static bool decode_piece(void *context, size_t begin, size_t end) {
    const Decoding *decoding = context;
    Checkpoint next = checkpoint(decoding->span, begin), last = checkpoint(decoding->span, end);
    Batch batch;
    batch.trims = false;
    for (size_t at = next.offset, stop = last.offset - 1; at <= stop; at += WINDOW) {
        size_t count = structure_kernels()->find_commas(batch.ends, decoding->text, at,
                                                        min_size(at + WINDOW, stop));
        if (stop < at + WINDOW)
            batch.ends[count++] = stop;
        if (count == 0)
            continue;
        if (next.leaf + count > last.leaf) /* a string held a comma */
            return false;
        batch.begins[0] = next.offset;
        for (size_t i = 1; i < count; i++)
            batch.begins[i] = batch.ends[i - 1] + 1;
        batch.first = next.leaf;
        batch.count = count;
        next = (Checkpoint){batch.ends[count - 1] + 1, next.leaf + count};
        if (!decode_batch(decoding, &batch))
            return false;
    }
    return true;
}

bool decode_quickly(const Span *span, Tensor *tensor, bool is_guess) {
    Decoding decoding = {span, span->lexer->text.bytes, tensor, is_guess,
                         .limits = limits_for(tensor->dtype, is_guess)};
    nesting_start(&decoding.nesting, span->dims, span->rank);
    return decoding.nesting.leaves == span->leaves &&
           parallel_for(span->lexer->task, span->checkpoint_count + 1, 1, decode_piece, &decoding);
}
