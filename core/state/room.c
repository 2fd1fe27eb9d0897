#include "core/state/room.h"

#include "core/runtime/budget.h"
#include "core/state/chunks.h"

#include <assert.h>

Room room_taken(const Tensor *tensor) {
    Room taken = {tensor_count(tensor)};
    for (size_t i = 0; tensor->dtype == DTYPE_STRING && i < taken.elements; i++)
        taken.text_bytes += ((const Text *)tensor->data)[i].length;
    return taken;
}

/* The text's share counts the elements' bytes too, since a move copies both: otherwise many empty
 * strings would move for each that is not. */
Room room_to_spare(DType dtype, Room taken) {
    size_t size = dtype_size(dtype);
    size_t bytes = saturating_add(saturating_multiply(taken.elements, size), taken.text_bytes);
    size_t most = (budget_limit() - min_size(bytes, budget_limit())) / 12;
    return (Room){min_size(taken.elements / 4, most / size),
                  dtype == DTYPE_STRING ? min_size(bytes / 4, most) : 0};
}

bool room_allocate(Task *task, Tensor *tensor, size_t spare) {
    if (!tensor_check_size(task, tensor))
        return false;
    tensor->buffer = buffer_new(task, (tensor_count(tensor) + spare) * dtype_size(tensor->dtype));
    tensor->data = tensor->buffer ? tensor->buffer->bytes : NULL;
    return tensor->buffer != NULL;
}

bool room_add_text(Tensor *tensor, size_t spare) {
    Buffer *strings = tensor->buffer->strings;
    if (!buffer_grow(strings, strings->size + spare))
        return false;
    texts_point_in_order(tensor);
    return true;
}

void room_fill(Room *room, const Tensor *into, size_t at, const Tensor *from) {
    size_t count = tensor_count(from);
    assert(count <= room->elements);
    room->elements -= count;
    if (into->dtype != DTYPE_STRING) {
        memcpy(tensor_at(into, at), from->data, tensor_bytes(from));
        return;
    }
    const Buffer *strings = into->buffer->strings;
    const Text *texts = from->data;
    Text *copies = tensor_at(into, at);
    for (size_t i = 0; i < count; i++) {
        assert(texts[i].length <= room->text_bytes);
        char *next = (char *)strings->bytes + strings->size - room->text_bytes;
        if (texts[i].length > 0)
            memcpy(next, texts[i].bytes, texts[i].length);
        copies[i] = (Text){next, texts[i].length};
        room->text_bytes -= texts[i].length;
    }
}
