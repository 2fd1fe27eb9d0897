#include "api/bind/binder.h"
#include "api/bind/values.h"
#include "api/codec/json/decode.h"
#include "api/codec/json/document.h"

typedef struct Literal {
    Source source; /* first, so that a Source * is a Literal * */
    JsonValue data;
    bool is_decoded;
    struct Literal *next;
} Literal;

static bool read_literal(Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)task;
    Literal *literal = (Literal *)source;
    literal->is_decoded = true; /* or found at fault, with the best message there is */
    return span_decode(literal->data.span, literal->data.location, tensor, is_guess);
}

/* Data may be flat. If it is nested and empty, it cannot show the sizes that follow a 0. */
static bool data_suits_shape(const Shape *data, const Shape *shape) {
    if (shape_count(data) != shape_count(shape))
        return false;
    Shape shown = *shape;
    if (shape_count(shape) == 0 && data->rank < shown.rank)
        shown.rank = data->rank;
    return data->rank <= 1 || shape_equals(data, &shown);
}

static bool take_shape(Literal *literal, JsonValue shape) {
    Task *task = value_task(shape);
    Shape counted = literal->source.shape, *given = &literal->source.shape;
    if (!read_shape(shape, "shape", false, given))
        return false;
    if (!data_suits_shape(&counted, given))
        return task_fail(
            task, ERROR_BAD_SHAPE, shape.location,
            "shape is %s, but data has %zu elements in shape %s: expected data of that "
            "shape, or flat with as many elements",
            shape_label(given).text, shape_count(&counted), shape_label(&counted).text);
    return true;
}

bool bind_typed_literal(Binder *binder, JsonValue data, DType dtype, JsonValue shape, Edge *edge) {
    Task *task = binder->task;
    if (!data.span)
        return task_fail(
            task, ERROR_BAD_VALUE, data.location,
            "found %s: expected numbers, booleans or strings, in nested arrays. To make "
            "one tensor of several, use the op \"stack\"",
            value_label(data).text);
    Literal *literal = task_allocate(task, 1, sizeof *literal);
    if (!literal)
        return false;
    literal->data = data;
    literal->source =
        (Source){span_shape(data.span), dtype ? dtype : data.span->dtype, dtype != DTYPE_UNKNOWN,
                 data.span->adapts_to,  span_text(data.span).length / 2,  read_literal};
    *binder->last_literal = literal;
    binder->last_literal = &literal->next;
    if (value_is_present(shape) && !take_shape(literal, shape))
        return false;
    edge->node = node_of_source(task, &literal->source, edge->location);
    return edge->node != NULL;
}

bool bind_literal(Binder *binder, JsonValue data, JsonValue dtype, JsonValue shape, Edge *edge) {
    DType given = DTYPE_UNKNOWN;
    return (!value_is_present(dtype) || read_dtype(dtype, &given)) &&
           bind_typed_literal(binder, data, given, shape, edge);
}

JsonValue binder_literal_at(const Binder *binder, const Location *location) {
    for (const Literal *literal = binder->literals; literal; literal = literal->next)
        if (literal->data.location == location)
            return literal->data;
    return (JsonValue){0};
}

bool binder_check_literals(Binder *binder) {
    Task *task = binder->task;
    Error earlier = task->error;
    task_clear_error(task);
    if (binder->body && !document_check_syntax(binder->body))
        return false;
    for (Literal *literal = binder->literals; literal; literal = literal->next)
        if (!literal->is_decoded && (!span_check_syntax(literal->data.span) ||
                                     !span_check_shape(literal->data.span, literal->data.location)))
            return false;
    return !earlier.code || task_fail(task, earlier.code, earlier.location, "%s", earlier.detail);
}

/* What fits any dtype fits one of these. Its own comes last, and so explains a failure. */
static bool check_fits_a_dtype(Task *task, Literal *literal) {
    const DType dtypes[] = {DTYPE_FLOAT64, DTYPE_INT64,  DTYPE_UINT64,
                            DTYPE_BOOL,    DTYPE_STRING, literal->source.dtype};
    for (size_t i = 0;; i++) {
        Tensor tensor = {dtypes[i], literal->source.shape};
        bool fits = read_literal(&literal->source, task, &tensor, false);
        tensor_release(&tensor);
        if (fits || task->error.code != ERROR_BAD_VALUE || i + 1 == COUNT_OF(dtypes))
            return fits;
        task_clear_error(task);
    }
}

bool binder_check_elements(Binder *binder) {
    for (Literal *literal = binder->literals; literal; literal = literal->next)
        if (!literal->is_decoded && !check_fits_a_dtype(binder->task, literal))
            return false;
    return true;
}
