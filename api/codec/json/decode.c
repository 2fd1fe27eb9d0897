#include "api/codec/json/decode.h"

#include "core/drivers/common/convert.h"

static Fit decode_quoted(void *element, DType dtype, Text quoted, bool is_guess) {
    double unused;
    char room[MAX_ESCAPED_NUMBER];
    Text number = string_as_number(quoted, room);
    if (dtype_in(dtype, DTYPES_TIME))
        return time_read(element, dtype, number);
    return dtype_in(dtype, DTYPES_INTEGER) || number_is_non_finite(number, &unused)
               ? number_read(element, dtype, number, is_guess)
               : FIT_NOT_A_NUMBER;
}

Fit decode_token(void *element, DType dtype, Text token, bool is_guess) {
    char first = (char)(token.length ? token.bytes[0] : '\0');
    if (first == '"' && token.length >= 2 && token.bytes[token.length - 1] == '"')
        return decode_quoted(element, dtype, token, is_guess);
    if (first == 'n' && text_is(token, "null")) {
        if (dtype_in(dtype, DTYPES_TIME))
            return time_read(element, dtype, text_of("NaT"));
        token = text_of("NaN");
    } else if (dtype == DTYPE_BOOL && (text_is(token, "true") || text_is(token, "false"))) {
        *(uint8_t *)element = first == 't';
        return FITS;
    } else if (dtype == DTYPE_BOOL && is_guess) {
        return FIT_NOT_A_NUMBER; /* 0 and 1 are booleans only if the client says so */
    }
    return number_read(element, dtype_underlying(dtype), token, is_guess);
}

static bool fill(Span *span, const Location *location, Tensor *tensor, bool is_guess) {
    bool is_plain = span->rank > 0 && !dtype_in(tensor->dtype, DTYPES_STRING | DTYPES_TIME) &&
                    tensor_count(tensor) > 0;
    if (is_plain && tensor_count(tensor) == span->leaves &&
        decode_quickly(span, tensor, is_guess)) {
        span->is_well_formed = true;
        return true;
    }
    return task_continues(span->lexer->task) && span_check_syntax(span) &&
           span_check_shape(span, location) && decode_carefully(span, location, tensor, is_guess);
}

/* From pairs if the span has two numbers for each element, and else from real numbers. */
static bool decode_complex(Span *span, const Location *location, Tensor *tensor) {
    Tensor parts = {dtype_real(tensor->dtype), span_shape(span)};
    if (!span_decode(span, location, &parts, false))
        return false;
    if (tensor_count(&parts) == 2 * tensor_count(tensor))
        parts.dtype = tensor->dtype;
    parts.shape = tensor->shape;
    bool done = convert_tensor(span->lexer->task, &parts, tensor->dtype);
    if (done)
        *tensor = tensor_share(&parts);
    tensor_release(&parts);
    return done;
}

bool span_decode(Span *span, const Location *location, Tensor *tensor, bool is_guess) {
    Task *task = span->lexer->task;
    DType wanted = tensor->dtype;
    if (dtype_in(wanted, DTYPES_COMPLEX))
        return decode_complex(span, location, tensor);
    if (span->dtype == DTYPE_BOOL && dtype_in(wanted, DTYPES_NUMBER)) {
        tensor->dtype = DTYPE_BOOL; /* booleans read as 0 and 1, but never mixed with numbers */
        is_guess = true;
    }
    if (tensor_allocate(task, tensor) && fill(span, location, tensor, is_guess) &&
        convert_tensor(task, tensor, wanted))
        return true;
    tensor_release(tensor);
    return false;
}
