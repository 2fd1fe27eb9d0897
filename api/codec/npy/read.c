/* The elements of a .npy file, as the source of a tensor. */
#include "api/codec/npy/npy.h"

#include "core/drivers/move/view.h"
#include "core/runtime/pool.h"

typedef struct NpyFile {
    Source source; /* first, so that a Source * is an NpyFile * */
    NpyHeader header;
    Buffer *buffer; /* borrowed */
    const unsigned char *elements;
    Tensor *tensor; /* while it is being filled */
} NpyFile;

static bool copy_numbers(void *context, size_t begin, size_t end) {
    const NpyFile *file = context;
    size_t size = file->header.item.size;
    size_t flip =
        file->header.item.is_big_endian ? dtype_size(dtype_real(file->header.item.dtype)) - 1 : 0;
    unsigned char *to = file->tensor->data;
    const unsigned char *from = file->elements;
    bool is_bool = file->header.item.dtype == DTYPE_BOOL;
    for (size_t i = begin * size; i < end * size; i++)
        to[i] = is_bool ? from[i] != 0 : from[i ^ flip];
    return true;
}

char *npy_copy_text(char *out, const unsigned char *bytes, const NpyItem *item) {
    char *start = out;
    if (item->kind == 'S')
        out = mempcpy(out, bytes, item->size);
    for (size_t at = 0; item->kind == 'U' && at < item->size; at += sizeof(uint32_t)) {
        uint32_t code;
        memcpy(&code, bytes + at, sizeof code);
        code = item->is_big_endian ? __builtin_bswap32(code) : code;
        if (code > 0x10FFFF)
            return NULL;
        out = utf8_put(out, code);
    }
    while (out > start && out[-1] == '\0')
        out--;
    return utf8_is_valid((Text){start, (size_t)(out - start)}) ? out : NULL;
}

static bool copy_strings(Task *task, const NpyFile *file) {
    Tensor *tensor = file->tensor;
    size_t count = tensor_count(tensor), size = file->header.item.size;
    if (!(tensor->buffer->strings = buffer_new(task, count * size)))
        return false;
    char *next = tensor->buffer->strings->bytes;
    for (size_t i = 0; i < count; i++) {
        if (i % PIECE_ELEMENTS == 0 && !task_continues(task))
            return false;
        char *end = npy_copy_text(next, file->elements + i * size, &file->header.item);
        if (!end)
            return task_fail(
                task, ERROR_BAD_VALUE, NULL,
                "string %zu of the .npy file is not text: expected Unicode, or bytes in UTF-8", i);
        ((Text *)tensor->data)[i] = (Text){next, (size_t)(end - next)};
        next = end;
    }
    return true;
}

/* The elements in the file's own order. */
static bool read_elements(Task *task, NpyFile *file, Tensor *tensor) {
    const NpyHeader *header = &file->header;
    if (dtype_in(header->item.dtype, DTYPES_TIME | DTYPES_NUMBER | DTYPES_COMPLEX) &&
        !header->item.is_big_endian && header->length % header->item.size == 0) {
        tensor->buffer = buffer_retain(file->buffer);
        tensor->data = (char *)file->buffer->bytes + header->length;
        return true;
    }
    file->tensor = tensor;
    return tensor_allocate(task, tensor) &&
           (header->item.dtype == DTYPE_STRING
                ? copy_strings(task, file)
                : parallel_for(task, tensor_count(tensor), grain_for(header->item.size),
                               copy_numbers, file));
}

static bool read_file(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    NpyFile file = *(const NpyFile *)source; /* a copy, as a source never changes */
    if (!file.header.is_fortran_order || tensor_count(tensor) == 0)
        return read_elements(task, &file, tensor);
    Tensor stored = *tensor;
    View view = {&stored};
    for (int i = 0; i < tensor->shape.rank; i++)
        strides_append(&view.axes, (size_t)tensor->shape.dims[i],
                       (ptrdiff_t)shape_product(&tensor->shape, 0, i));
    bool done = read_elements(task, &file, &stored) && view_read(task, &view, tensor);
    tensor_release(&stored);
    return done;
}

Source *npy_source(Task *task, Buffer *buffer) {
    NpyFile *file = task_allocate(task, 1, sizeof *file);
    if (!file ||
        !npy_read_header(task, buffer ? (Text){buffer->bytes, buffer->size} : text_of(""),
                         &file->header) ||
        !buffer)
        return NULL;
    file->buffer = buffer;
    file->elements = (unsigned char *)buffer->bytes + file->header.length;
    file->source = (Source){file->header.shape, file->header.item.dtype, .is_typed = true,
                            .cost = buffer->size, .read = read_file};
    return &file->source;
}
