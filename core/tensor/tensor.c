#include "core/tensor/tensor.h"

#include "core/runtime/budget.h"
#include "core/runtime/pool.h"

bool tensor_check_size(Task *task, const Tensor *tensor) {
    const Shape *shape = &tensor->shape;
    bool may_be_empty = !shape_is_known(shape);
    if (!shape_is_countable(shape) || (!may_be_empty && tensor_count(tensor) > MAX_ELEMENTS))
        return task_fail(
            task, ERROR_TOO_LARGE, NULL, "a tensor of shape %s passes the limit of %zu elements",
            shape_label(shape).text, tensor->is_sparse ? (size_t)INT64_MAX : MAX_ELEMENTS);
    if (!may_be_empty && tensor_bytes(tensor) > budget_limit())
        return task_fail(task, ERROR_TOO_LARGE, NULL,
                         "a tensor of dtype %s and shape %s takes %s, and the limit is %s "
                         "(--max-memory)",
                         dtype_name(tensor->dtype), shape_label(shape).text,
                         size_label(tensor_bytes(tensor)).text, size_label(budget_limit()).text);
    return true;
}

bool tensor_allocate(Task *task, Tensor *tensor) {
    Buffer *buffer =
        tensor_check_size(task, tensor) ? buffer_new(task, tensor_bytes(tensor)) : NULL;
    tensor->buffer = buffer;
    tensor->data = buffer ? buffer->bytes : NULL;
    if (!buffer || !tensor->is_sparse)
        return buffer != NULL;
    tensor->offsets_buffer = buffer_new(task, tensor->entries * sizeof *tensor->offsets);
    if (!tensor->offsets_buffer) {
        tensor_release(tensor);
        return false;
    }
    tensor->offsets = tensor->offsets_buffer->bytes;
    return true;
}

Tensor tensor_share(const Tensor *tensor) {
    buffer_retain(tensor->buffer);
    buffer_retain(tensor->offsets_buffer);
    return *tensor;
}

void tensor_view(Tensor *view, const Tensor *base, size_t offset) {
    view->data = tensor_at(base, offset);
    view->buffer = buffer_retain(base->buffer);
}

void tensor_share_strings(Tensor *copy, const Tensor *original) {
    if (original->buffer && copy->buffer != original->buffer)
        copy->buffer->strings = buffer_retain(original->buffer->strings);
}

void tensor_release(Tensor *tensor) {
    buffer_release(tensor->buffer);
    buffer_release(tensor->offsets_buffer);
    tensor->buffer = tensor->offsets_buffer = NULL;
    tensor->data = tensor->offsets = NULL;
    tensor->lazy = NULL;
}

typedef struct Filling {
    Tensor *tensor;
    const void *element;
} Filling;

static bool fill_piece(void *context, size_t begin, size_t end) {
    const Filling *filling = context;
    size_t size = dtype_size(filling->tensor->dtype), total = (end - begin) * size;
    char *start = memcpy(tensor_at(filling->tensor, begin), filling->element, size);
    for (size_t done = size, step; done < total; done += step) {
        step = min_size(min_size(done, total - done), 16 * KIB); /* the source stays in cache */
        memcpy(start + done, start, step);
    }
    return true;
}

bool tensor_fill(Task *task, Tensor *tensor, const void *element) {
    return parallel_for(task, tensor_count(tensor), 4 * (size_t)PIECE_ELEMENTS, fill_piece,
                        &(Filling){tensor, element});
}

const Element *zero_element(DType dtype) {
    static const Element no_text = {.text = {"", 0}}, no_bits = {0};
    return dtype == DTYPE_STRING ? &no_text : &no_bits;
}

bool tensor_allocate_zeros(Task *task, Tensor *tensor) {
    return tensor_allocate(task, tensor) && tensor_fill(task, tensor, zero_element(tensor->dtype));
}

bool tensor_own_strings(Task *task, Tensor *tensor) {
    Text *elements = tensor->data;
    size_t count = tensor_count(tensor), total = 0;
    for (size_t i = 0; i < count; i++)
        total = saturating_add(total, elements[i].length);
    Buffer *strings = buffer_new(task, total);
    if (!strings)
        return false;
    char *next = strings->bytes;
    for (size_t i = 0; i < count; i++) {
        if (elements[i].length > 0)
            memcpy(next, elements[i].bytes, elements[i].length);
        elements[i].bytes = next;
        next += elements[i].length;
    }
    buffer_release(tensor->buffer->strings);
    tensor->buffer->strings = strings;
    return true;
}
