#include "core/stream/regions/paste.h"

#include "core/drivers/move/view.h"

static bool copy_into(Task *task, Tensor *whole, const Region *region, const Tensor *block) {
    View to = view_of(whole), from = view_of(block);
    for (int i = 0; i < region->rank; i++)
        view_narrow(&to, i, region->axes[i].start, region->axes[i].step, region->axes[i].count);
    return view_copy(task, &to, &from);
}

/* The bytes of strings may yet move, so until the end an element only says where they start. */
typedef union PastedText {
    Text text;
    struct {
        size_t offset, length;
    };
} PastedText;

static bool append_texts(Buffer *strings, const Tensor *block, PastedText *pasted) {
    const Text *texts = block->data;
    size_t count = tensor_count(block), offset = strings->size, size = offset;
    for (size_t i = 0; i < count; i++)
        size = saturating_add(size, texts[i].length);
    if (!buffer_grow(strings, size))
        return false;
    for (size_t i = 0; i < count; offset += texts[i++].length) {
        if (texts[i].length > 0)
            memcpy((char *)strings->bytes + offset, texts[i].bytes, texts[i].length);
        pasted[i] = (PastedText){.offset = offset, .length = texts[i].length};
    }
    return true;
}

bool paste_block(Task *task, Tensor *whole, const Region *region, const Tensor *block) {
    if (whole->dtype != DTYPE_STRING)
        return copy_into(task, whole, region, block);
    Buffer **strings = &whole->buffer->strings;
    Tensor pasted = tensor_described(block);
    bool done = (*strings || (*strings = buffer_new(task, 0))) && tensor_allocate(task, &pasted) &&
                append_texts(*strings, block, pasted.data) &&
                copy_into(task, whole, region, &pasted);
    tensor_release(&pasted);
    return done;
}

void paste_finish(Tensor *whole) {
    if (whole->dtype != DTYPE_STRING)
        return;
    PastedText *texts = whole->data;
    for (size_t i = 0, count = tensor_count(whole); i < count; i++)
        texts[i].text.bytes = (const char *)whole->buffer->strings->bytes + texts[i].offset;
}
