/* A raw request has no JSON: its body is one input, whose datatype and shape the model gives. */
#include "api/kserve/binary.h"
#include "api/kserve/inference.h"
#include "api/kserve/protocol.h"

#define SEND_JSON                                                                                  \
    "Or describe it in JSON before the bytes, and give that JSON's length as " JSON_LENGTH_HEADER

static bool check_is_one_string(Task *task, const Shape *shape, const Location *location) {
    return (shape_is_known(shape) && shape_count(shape) == 1) ||
           task_fail(task, ERROR_BAD_SHAPE, location,
                     "a raw BYTES input is one string, but the model takes shape %s: declare the "
                     "shape [1]. " SEND_JSON,
                     shape_label(shape).text);
}

/* Sets the size that the tensor leaves open, if there is one, so that it has `length` bytes. */
static bool deduce_shape(Task *task, Tensor *tensor, size_t length, const Location *location) {
    Shape *shape = &tensor->shape;
    int64_t *open = NULL;
    size_t open_count = 0;
    for (int i = 0; i < shape->rank; i++) {
        if (shape->dims[i] == UNKNOWN) {
            open = &shape->dims[i];
            open_count++;
        }
    }
    size_t step = saturating_multiply(shape_count(shape), dtype_size(tensor->dtype));
    if (open_count > 1 || (open && step == 0))
        return task_fail(task, ERROR_BAD_SHAPE, location,
                         "a raw body's length cannot settle the shape %s: declare %s. " SEND_JSON,
                         shape_label(shape).text, step ? "all its sizes but one" : "all its sizes");
    if (open ? length % step != 0 : length != step)
        return task_fail(task, ERROR_BAD_SHAPE, location,
                         "the raw body has %zu bytes: expected %s%zu, for %s of shape %s", length,
                         open ? "a multiple of " : "", step, datatype_name(tensor->dtype),
                         shape_label(shape).text);
    if (open)
        *open = (int64_t)(length / step);
    return true;
}

bool bind_raw_input(Inference *inference, const char *name, Tensor declared, Edge *edge) {
    Task *task = inference->binder->task;
    const Location *location = location_key(task, location_key(task, NULL, "inputs"), name);
    Text bytes = request_body(inference->raw);
    bool is_text = declared.dtype == DTYPE_STRING;
    if (declared.shape.rank == UNKNOWN)
        declared.shape = (Shape){1, {is_text ? 1 : UNKNOWN}};
    if (is_text ? !check_is_one_string(task, &declared.shape, location)
                : !deduce_shape(task, &declared, bytes.length, location))
        return false;
    Source *source = is_text
                         ? string_source(task, &declared.shape, bytes, location)
                         : binary_source(task, &declared, inference->raw->body, bytes, location);
    *edge =
        (Edge){source ? builder_add_source(&inference->binder->builder, source, location) : NULL, 0,
               location};
    return edge->node != NULL;
}
