#include "api/bind/binder.h"
#include "api/bind/values.h"
#include "api/codec/json/decode.h"
#include "api/codec/json/document.h"

typedef struct Literal {
    Source source; /* first, so that a Source * is a Literal * */
    JsonValue data;
    bool is_shared; /* between tasks. It was checked when it was stored. */
} Literal;

/* Decoding notes in the span what it has found out, and fails the task that scanned the text. So a
 * shared literal is decoded through copies. */
static bool read_literal(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    const Literal *literal = (const Literal *)source;
    Span *span = literal->data.span, span_copy;
    Lexer lexer_copy;
    if (literal->is_shared) {
        lexer_copy = (Lexer){task, span->lexer->text, span->lexer->origin};
        span_copy = *span;
        span_copy.lexer = &lexer_copy;
        span = &span_copy;
    }
    span->is_decoded = true;
    return span_decode(span, literal->data.location, tensor, is_guess);
}

/* The next literal from the node at `*index` on, in the order bound, or NULL. */
static const Literal *next_literal(const Binder *binder, size_t *index) {
    const Definition *definition = binder->builder.definition;
    while (definition && *index < definition->count) {
        const Source *source = definition_node(definition, (*index)++)->source;
        if (source && source->read == read_literal)
            return (const Literal *)source;
    }
    return NULL;
}

static bool is_unchecked(const Literal *literal) {
    return !literal->is_shared && !literal->data.span->is_decoded;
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
    Shape reals = span_shape(literal->data.span); /* if what look like pairs are not */
    if (!data_suits_shape(&counted, given) && !data_suits_shape(&reals, given))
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
    if (dtype_in(dtype, DTYPES_COMPLEX) && data.span->rank > 0 &&
        data.span->dims[data.span->rank - 1] == 2)
        literal->source.shape.rank--; /* an element is [re, im] */
    literal->is_shared = binder->is_for_sharing;
    edge->node = builder_add_source(&binder->builder, &literal->source, edge->location);
    return edge->node && (!value_is_present(shape) || take_shape(literal, shape));
}

bool bind_literal(Binder *binder, JsonValue data, JsonValue dtype, JsonValue shape, Edge *edge) {
    DType given = DTYPE_UNKNOWN;
    return (!value_is_present(dtype) || read_dtype(dtype, &given)) &&
           bind_typed_literal(binder, data, given, shape, edge);
}

JsonValue binder_literal_at(const Binder *binder, const Location *location) {
    const Literal *literal;
    for (size_t index = 0; (literal = next_literal(binder, &index));)
        if (literal->data.location == location)
            return literal->data;
    return (JsonValue){0};
}

bool binder_check_literals(Binder *binder) {
    Task *task = binder->task;
    Error earlier = task->error;
    Offer *offers = atomic_exchange(&task->last_offer, NULL); /* a file's, whichever error stands */
    task_clear_error(task);
    task->last_offer = offers;
    if (binder->body && !document_check_syntax(binder->body))
        return false;
    const Literal *literal;
    for (size_t index = 0; (literal = next_literal(binder, &index));)
        if (is_unchecked(literal) &&
            (!span_check_syntax(literal->data.span) ||
             !span_check_shape(literal->data.span, literal->data.location)))
            return false;
    return !earlier.code || task_fail(task, earlier.code, earlier.location, "%s", earlier.detail);
}

/* What fits any dtype fits one of these. Its own comes last, and so explains a failure. */
static bool check_fits_a_dtype(Task *task, const Literal *literal) {
    const DType dtypes[] = {DTYPE_FLOAT64,        DTYPE_INT64,  DTYPE_UINT64,
                            DTYPE_BOOL,           DTYPE_STRING, DTYPE_TIMEDELTA_SECOND,
                            literal->source.dtype};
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
    const Literal *literal;
    for (size_t index = 0; (literal = next_literal(binder, &index));)
        if (is_unchecked(literal) && !check_fits_a_dtype(binder->task, literal))
            return false;
    return true;
}
