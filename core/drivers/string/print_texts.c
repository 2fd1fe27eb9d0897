/* Everything is printed twice: once to be measured, and once into memory of just that size. */
#include "core/drivers/string/print_texts.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/common/piece_starts.h"
#include "core/number/decimal.h"
#include "core/runtime/pool.h"
#include "core/tensor/time.h"

#include <assert.h>
#include <math.h>
#include <stdlib.h>

typedef struct State {
    max_align_t room[256 / sizeof(max_align_t)];
} State;

typedef struct Printing {
    Printer *printer;
    State state;
    Tensor *output;
    PieceStarts pieces;
} Printing;

static size_t measure_texts(const void *context, size_t begin, size_t end) {
    const Printing *printing = context;
    State state = printing->state;
    char scratch[MAX_PRINTED_LENGTH];
    size_t total = 0;
    for (size_t i = begin; i < end; i++)
        total += (size_t)(printing->printer(scratch, &state, i) - scratch);
    return total;
}

static bool write_texts(void *context, size_t begin, size_t end) {
    const Printing *printing = context;
    State state = printing->state;
    char scratch[MAX_PRINTED_LENGTH], *next = printing->output->buffer->strings->bytes;
    next += piece_start(&printing->pieces, begin);
    for (size_t i = begin; i < end; i++) { /* a printer may scribble past its end */
        size_t length = (size_t)(printing->printer(scratch, &state, i) - scratch);
        ((Text *)printing->output->data)[i] = (Text){next, length};
        next = mempcpy(next, scratch, length);
    }
    return true;
}

bool print_texts(Task *task, Printer *printer, const void *state, size_t state_size, size_t cost,
                 Tensor *output) {
    Printing printing = {printer, .output = output};
    assert(state_size <= sizeof printing.state);
    memcpy(&printing.state, state, state_size);
    size_t count = tensor_count(output), grain = grain_for(cost);
    if (!measure_pieces(task, count, grain, measure_texts, &printing, &printing.pieces))
        return false;
    output->buffer->strings = buffer_new(task, printing.pieces.total);
    return output->buffer->strings && parallel_for(task, count, grain, write_texts, &printing);
}

static char *put_digits(char *out, uint64_t value) {
    char digits[20], *first = digits + sizeof digits;
    do
        *--first = (char)('0' + value % 10);
    while (value /= 10);
    return mempcpy(out, first, (size_t)(digits + sizeof digits - first));
}

static char *put_zeros(char *out, int count) {
    while (count-- > 0)
        *out++ = '0';
    return out;
}

/* The digits, with the decimal point after `point` of them. */
static char *put_positional(char *out, const char *digits, int count, int point) {
    if (point <= 0)
        return mempcpy(put_zeros(stpcpy(out, "0."), -point), digits, (size_t)count);
    if (point >= count)
        return stpcpy(put_zeros(mempcpy(out, digits, (size_t)count), point - count), ".0");
    out = stpcpy(mempcpy(out, digits, (size_t)point), ".");
    return mempcpy(out, digits + point, (size_t)(count - point));
}

static char *put_float(char *out, double value, DType dtype) {
    if (isnan(value))
        return stpcpy(out, "nan");
    out = stpcpy(out, signbit(value) ? "-" : "");
    value = fabs(value);
    if (isinf(value) || value == 0)
        return stpcpy(out, value == 0 ? "0.0" : "inf");
    bool is_double = dtype == DTYPE_FLOAT64;
    Decimal decimal = is_double ? decimal_of_double(value) : decimal_of_float((float)value);
    char digits[20];
    int count = (int)(put_digits(digits, decimal.digits) - digits);
    int point = count + decimal.exponent;
    if (value >= 1e-4 && value < (is_double ? 1e16 : 1e6))
        return put_positional(out, digits, count, point);
    out = count > 1 ? put_positional(out, digits, count, 1) : mempcpy(out, digits, 1);
    out = put_zeros(stpcpy(out, point > 0 ? "e+" : "e-"), abs(point - 1) < 10);
    return put_digits(out, (uint64_t)abs(point - 1));
}

static char *print_element(char *out, void *state, size_t at) {
    const Tensor *input = *(const Tensor **)state;
    DType dtype = input->dtype;
    if (dtype_in(dtype, DTYPES_FLOAT))
        return put_float(out, tensor_real(input, at), dtype);
    int64_t value;
    convert_elements(&value, DTYPE_INT64, tensor_at(input, at), dtype, 1);
    if (dtype == DTYPE_BOOL)
        return stpcpy(out, value ? "True" : "False");
    if (dtype_in(dtype, DTYPES_DATETIME))
        return time_print(out, value, time_unit(dtype));
    if (dtype_in(dtype, DTYPES_TIMEDELTA))
        return stpcpy(out, time_label(value, dtype).text);
    bool is_negative = value < 0 && dtype != DTYPE_UINT64;
    *out = '-';
    return put_digits(out + is_negative, is_negative ? -(uint64_t)value : (uint64_t)value);
}

bool elements_to_texts(Task *task, const Tensor *input, Tensor *output) {
    return print_texts(task, print_element, (const void *)&input, sizeof(const Tensor *), 32,
                       output);
}
