#include "api/kserve/binary.h"

#include "api/errors.h"
#include "api/kserve/protocol.h"
#include "core/runtime/pool.h"

#include <assert.h>

typedef uint32_t Length;

typedef struct Binary {
    Source source; /* first, so that a Source * is a Binary * */
    Buffer *body;  /* borrowed */
    Text bytes;
    const Location *location;
    Tensor *tensor; /* while it is being filled */
} Binary;

static bool copy_elements(void *context, size_t begin, size_t end) {
    const Binary *binary = context;
    size_t size = dtype_size(binary->tensor->dtype);
    uint8_t *to = tensor_at(binary->tensor, begin);
    memcpy(to, binary->bytes.bytes + begin * size, (end - begin) * size);
    if (binary->tensor->dtype == DTYPE_BOOL)
        for (size_t i = 0; i < end - begin; i++)
            to[i] = to[i] != 0;
    return true;
}

/* False if what is left is too short. */
static bool take_string(Text *rest, Text *string) {
    Length length;
    if (rest->length < sizeof length)
        return false;
    memcpy(&length, rest->bytes, sizeof length);
    if (length > rest->length - sizeof length)
        return false;
    *string = (Text){rest->bytes + sizeof length, length};
    *rest = (Text){string->bytes + length, rest->length - sizeof length - length};
    return true;
}

static bool check_is_text(Task *task, const Binary *binary, Text string, size_t position) {
    return utf8_is_valid(string) ||
           task_fail(
               task, ERROR_BAD_VALUE, binary->location,
               "string %zu is not UTF-8, and a BYTES tensor holds only text: send other bytes "
               "as UINT8",
               position);
}

static bool read_strings(Task *task, const Binary *binary, Tensor *tensor) {
    Text rest = binary->bytes, *strings = tensor->data;
    for (size_t i = 0, count = tensor_count(tensor); i < count; i++) {
        if (i % PIECE_ELEMENTS == 0 && !task_continues(task))
            return false;
        if (!take_string(&rest, &strings[i]))
            return task_fail(task, ERROR_BAD_FORMAT, binary->location,
                             "string %zu runs past binary_data_size, %zu: expected a 4-byte "
                             "little-endian length before each string",
                             i, binary->bytes.length);
        if (!check_is_text(task, binary, strings[i], i))
            return false;
    }
    if (rest.length > 0)
        return task_fail(task, ERROR_BAD_SHAPE, binary->location,
                         "%zu bytes are left after the strings of shape %s: expected none",
                         rest.length, shape_label(&tensor->shape).text);
    return tensor_own_strings(task, tensor); /* or a cached variable could pin the whole body */
}

static bool read_binary(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    const Binary *binary = (const Binary *)source;
    size_t size = dtype_size(tensor->dtype);
    if (dtype_in(tensor->dtype, DTYPES_NUMBER) && binary->bytes.length > 0 &&
        (uintptr_t)binary->bytes.bytes % size == 0) {
        tensor->buffer = buffer_retain(binary->body);
        tensor->data = (void *)binary->bytes.bytes;
        return true;
    }
    Binary copying = *binary;
    copying.tensor = tensor;
    return tensor_allocate(task, tensor) &&
           (tensor->dtype == DTYPE_STRING
                ? read_strings(task, binary, tensor)
                : parallel_for(task, tensor_count(tensor), 4 * (size_t)PIECE_ELEMENTS,
                               copy_elements, &copying));
}

static bool check_size(Task *task, const Tensor *tensor, size_t size, const Location *location) {
    bool is_text = tensor->dtype == DTYPE_STRING;
    size_t each = is_text ? sizeof(Length) : dtype_size(tensor->dtype);
    size_t least = saturating_multiply(tensor_count(tensor), each);
    return size == least || (is_text && size > least) ||
           task_fail(
               task, ERROR_BAD_SHAPE, location,
               "binary_data_size is %zu: expected %zu bytes%s for each %s element of shape %s",
               size, each, is_text ? " or more" : "", datatype_name(tensor->dtype),
               shape_label(&tensor->shape).text);
}

static Source *new_source(Task *task, Binary model) {
    Binary *binary = task_allocate(task, 1, sizeof *binary);
    if (!binary)
        return NULL;
    *binary = model;
    binary->source.is_typed = true;
    binary->source.cost = binary->bytes.length;
    return &binary->source;
}

Source *binary_source(Task *task, const Tensor *description, Buffer *body, Text bytes,
                      const Location *location) {
    Source source = {description->shape, description->dtype, .read = read_binary};
    return check_size(task, description, bytes.length, location)
               ? new_source(task, (Binary){source, body, bytes, location})
               : NULL;
}

static bool read_whole_string(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    const Binary *binary = (const Binary *)source;
    if (!check_is_text(task, binary, binary->bytes, 0) || !tensor_allocate(task, tensor))
        return false;
    *(Text *)tensor->data = binary->bytes;
    return tensor_own_strings(task, tensor);
}

Source *string_source(Task *task, const Shape *shape, Text bytes, const Location *location) {
    assert(shape_count(shape) == 1);
    Source source = {*shape, DTYPE_STRING, .read = read_whole_string};
    return new_source(task, (Binary){source, .bytes = bytes, .location = location});
}

static bool write_strings(Task *task, Rope *rope, const Tensor *tensor, size_t *size) {
    const Text *strings = tensor->data;
    size_t count = tensor_count(tensor);
    *size = count * sizeof(Length);
    for (size_t i = 0; i < count; i++) {
        if (strings[i].length > UINT32_MAX)
            return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                             "string %zu is too long for a 4-byte length: ask for JSON", i);
        *size = saturating_add(*size, strings[i].length);
    }
    char *out = rope_reserve(task, rope, *size);
    for (size_t i = 0; out && i < count; i++) {
        if (i % PIECE_ELEMENTS == 0 && !task_continues(task))
            return false;
        out = mempcpy(out, &(Length){(Length)strings[i].length}, sizeof(Length));
        if (strings[i].length > 0)
            out = mempcpy(out, strings[i].bytes, strings[i].length);
    }
    return out != NULL;
}

bool binary_write(Task *task, Rope *rope, const Tensor *tensor, size_t *size) {
    *size = tensor_bytes(tensor);
    if (*size == 0)
        return true;
    if (tensor->dtype == DTYPE_STRING)
        return write_strings(task, rope, tensor, size);
    Text *piece = rope_add_pieces(task, rope, 1);
    if (piece)
        *piece = (Text){tensor->data, *size};
    return piece && buffer_keep(task, tensor->buffer);
}
