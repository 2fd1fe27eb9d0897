/* Writing a tensor as a .npy file of version 1. */
#include "api/codec/npy/npy.h"

#include "api/errors.h"
#include "core/runtime/pool.h"

#include <stdio.h>

enum { ALIGNMENT = 64, PREAMBLE = sizeof NPY_MAGIC - 1 + 4 };

static bool write_header(Task *task, Rope *rope, const Tensor *tensor, size_t width) {
    char text[PREAMBLE + 64 + MAX_RANK * 22 + ALIGNMENT] = NPY_MAGIC "\1", *end = text + PREAMBLE;
    const char *unit = strchrnul(dtype_name(tensor->dtype), '['); /* of a time */
    end += snprintf(end, 64, "{'descr': '%c%c%zu%s', 'fortran_order': False, 'shape': (",
                    dtype_size(tensor->dtype) == 1 ? '|' : '<',
                    dtype_traits[tensor->dtype].npy_kind, width, unit);
    for (int i = 0; i < tensor->shape.rank; i++)
        end += snprintf(end, 22, "%s%" PRId64, i ? ", " : "", tensor->shape.dims[i]);
    end = stpcpy(end, tensor->shape.rank == 1 ? ",), }" : "), }");
    size_t length = round_up((size_t)(end - text) + 1, ALIGNMENT);
    memset(end, ' ', (size_t)(text + length - end));
    text[length - 1] = '\n';
    memcpy(text + PREAMBLE - 2, &(uint16_t){(uint16_t)(length - PREAMBLE)}, 2);
    return rope_append(task, rope, text, length);
}

/* Writes UCS-4, if there is somewhere to, and counts the characters. */
static size_t widen(char *out, Text text) {
    size_t count = 0;
    for (size_t at = 0; at < text.length; count++) {
        uint32_t code = utf8_take(text, &at);
        if (out)
            memcpy(out + count * sizeof code, &code, sizeof code);
    }
    return count;
}

static bool write_strings(Task *task, Rope *rope, const Tensor *tensor) {
    const Text *texts = tensor->data;
    size_t count = tensor_count(tensor), width = 1;
    for (size_t i = 0; i < count; i++) {
        if (texts[i].length > 0 && texts[i].bytes[texts[i].length - 1] == '\0')
            return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                             "string %zu ends with \\u0000, which .npy cannot hold: ask for JSON",
                             i);
        if (texts[i].length > width) {
            width = max_size(width, widen(NULL, texts[i]));
            if (!task_continues(task))
                return false;
        }
    }
    size_t item_size = width * sizeof(uint32_t);
    char *out = write_header(task, rope, tensor, width)
                    ? rope_reserve(task, rope, saturating_multiply(count, item_size))
                    : NULL;
    for (size_t i = 0; out && i < count; i++) {
        if (i % PIECE_ELEMENTS == 0 && !task_continues(task))
            return false;
        widen(memset(out + i * item_size, 0, item_size), texts[i]);
    }
    return out != NULL;
}

bool npy_write(Task *task, Rope *rope, const Tensor *tensor) {
    if (tensor->is_sparse)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         ".npy cannot hold a sparse tensor: use sparse_to_dense, or ask for JSON");
    if (!dtype_traits[tensor->dtype].npy_kind)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         ".npy cannot hold %s: cast it to %s, or ask for JSON",
                         dtype_name(tensor->dtype), dtype_name(dtype_computed(tensor->dtype)));
    if (tensor->dtype == DTYPE_STRING)
        return write_strings(task, rope, tensor);
    if (!write_header(task, rope, tensor, dtype_size(tensor->dtype)))
        return false;
    if (tensor_bytes(tensor) <= 16 * KIB)
        return rope_append(task, rope, tensor->data, tensor_bytes(tensor));
    Text *piece = buffer_keep(task, tensor->buffer) ? rope_add_pieces(task, rope, 1) : NULL;
    if (piece)
        *piece = (Text){tensor->data, tensor_bytes(tensor)};
    return piece != NULL;
}
