/* A tensor as the rows of samples that an encoder takes. */
#include "api/codec/image/image.h"
#include "core/drivers/common/convert.h"

enum { BLOCK = 1024 };

bool image_rows_open(Task *task, const Tensor *tensor, ImageRows *rows) {
    size_t length = tensor_count(tensor) / (size_t)tensor->shape.dims[0];
    *rows = (ImageRows){tensor, length, length * dtype_size(tensor->dtype)};
    if (!dtype_in(tensor->dtype, DTYPES_FLOAT))
        return true;
    rows->size = length;
    rows->quantised = task_allocate_raw(task, length);
    return rows->quantised != NULL;
}

/* The conversion truncates and saturates, and NaN is 0. */
void *image_row(const ImageRows *rows, size_t row) {
    const Tensor *tensor = rows->tensor;
    size_t first = row * rows->length;
    if (!rows->quantised)
        return tensor_at(tensor, first);
    double block[BLOCK];
    for (size_t at = 0; at < rows->length; at += BLOCK) {
        size_t count = min_size(BLOCK, rows->length - at);
        convert_elements(block, DTYPE_FLOAT64, tensor_at(tensor, first + at), tensor->dtype, count);
        for (size_t i = 0; i < count; i++)
            block[i] = block[i] * UINT8_MAX + 0.5;
        convert_elements(rows->quantised + at, DTYPE_UINT8, block, DTYPE_FLOAT64, count);
    }
    return rows->quantised;
}
