#include "api/bind/binder.h"
#include "api/bind/values.h"
#include "api/codec/common/base64.h"

typedef struct Bytes {
    Source source; /* first, so that a Source * is a Bytes * */
    Text text;
    const Location *location;
} Bytes;

static bool read_bytes(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    const Bytes *bytes = (const Bytes *)source;
    if (!tensor_allocate(task, tensor) ||
        !base64_decode(task, tensor->data, bytes->text, bytes->location))
        return false;
    uint8_t *flags = tensor->data;
    for (size_t i = 0, count = tensor->dtype == DTYPE_BOOL ? tensor_count(tensor) : 0; i < count;
         i++)
        flags[i] = flags[i] != 0;
    return true;
}

bool bind_bytes(Binder *binder, JsonValue b64, JsonValue dtype, JsonValue shape, Edge *edge) {
    Task *task = binder->task;
    if (!value_is_present(dtype))
        return task_fail(task, ERROR_MISSING_ARGUMENT, edge->location,
                         "b64 needs a \"dtype\", to say what its bytes are");
    Bytes *bytes = task_allocate(task, 1, sizeof *bytes);
    if (!bytes || !read_dtype(dtype, &bytes->source.dtype) ||
        !value_string(b64, "b64", &bytes->text))
        return false;
    Source *source = &bytes->source;
    if (source->dtype == DTYPE_STRING)
        return task_fail(task, ERROR_BAD_DTYPE, dtype.location,
                         "strings have no b64 form: send them as \"data\"");

    size_t length = base64_decoded_length(bytes->text), size = dtype_size(source->dtype);
    *source = (Source){{1, {(int64_t)(length / size)}}, source->dtype, true, 0, length, read_bytes};
    bytes->location = b64.location;
    if (value_is_present(shape) && !read_shape(shape, "shape", false, &source->shape))
        return false;
    if (!value_is_present(shape) && length % size != 0)
        return base64_check(task, bytes->text, b64.location) &&
               task_fail(task, ERROR_BAD_SHAPE, b64.location,
                         "b64 holds %zu bytes: expected a multiple of %zu, the size of one %s",
                         length, size, dtype_name(source->dtype));
    if (saturating_multiply(shape_count(&source->shape), size) != length)
        return base64_check(task, bytes->text, b64.location) &&
               task_fail(task, ERROR_BAD_SHAPE, b64.location,
                         "b64 holds %zu bytes: expected %zu for each %s element of shape %s",
                         length, size, dtype_name(source->dtype), shape_label(&source->shape).text);
    edge->node = builder_add_source(&binder->builder, source, edge->location);
    return edge->node != NULL;
}
