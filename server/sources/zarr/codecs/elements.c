#include "server/sources/zarr/codecs/elements.h"

#include "server/sources/zarr/codecs/encoding.h"

static void swap_bytes(Buffer *buffer, size_t width) {
    for (size_t i = 0; width == 2 && i < buffer->size / 2; i++)
        ((uint16_t *)buffer->bytes)[i] = __builtin_bswap16(((uint16_t *)buffer->bytes)[i]);
    for (size_t i = 0; width == 4 && i < buffer->size / 4; i++)
        ((uint32_t *)buffer->bytes)[i] = __builtin_bswap32(((uint32_t *)buffer->bytes)[i]);
    for (size_t i = 0; width == 8 && i < buffer->size / 8; i++)
        ((uint64_t *)buffer->bytes)[i] = __builtin_bswap64(((uint64_t *)buffer->bytes)[i]);
}

static void normalise_bools(uint8_t *bools, size_t count) {
    for (size_t i = 0; i < count; i++)
        bools[i] = bools[i] != 0;
}

static bool fail_not_text(Task *task, const char *key, size_t position) {
    return fail_damaged(task, key, "its string %zu is not Unicode, or bytes in UTF-8", position);
}

static bool read_padded_texts(const NpyItem *item, Task *task, const char *key, const Buffer *bytes,
                              Buffer *elements) {
    if (!(elements->strings = buffer_new(task, bytes->size)))
        return false;
    Text *texts = elements->bytes;
    char *next = elements->strings->bytes;
    for (size_t i = 0; i < elements->size / sizeof *texts; i++) {
        char *end = npy_copy_text(next, (const unsigned char *)bytes->bytes + i * item->size, item);
        if (!end)
            return fail_not_text(task, key, i);
        texts[i] = (Text){next, (size_t)(end - next)};
        next = end;
    }
    return true;
}

static bool take(Text *rest, size_t length, Text *taken) {
    if (length > rest->length)
        return false;
    *taken = (Text){rest->bytes, length};
    *rest = (Text){rest->bytes + length, rest->length - length};
    return true;
}

static bool take_length(Text *rest, uint32_t *length) {
    Text bytes;
    return take(rest, sizeof *length, &bytes) && memcpy(length, bytes.bytes, sizeof *length);
}

/* The count comes first, and then each text after its length. */
static bool read_counted_texts(Task *task, const char *key, Buffer *bytes, Buffer *elements) {
    elements->strings = buffer_retain(bytes);
    Text *texts = elements->bytes, rest = {bytes->bytes, bytes->size};
    uint32_t count, length;
    if (!take_length(&rest, &count) || count != elements->size / sizeof *texts)
        return fail_damaged(task, key, "it does not hold %zu strings",
                            elements->size / sizeof *texts);
    for (size_t i = 0; i < count; i++) {
        if (!take_length(&rest, &length) || !take(&rest, length, &texts[i]))
            return fail_damaged(task, key, "it ends within its string %zu", i);
        if (!utf8_is_valid(texts[i]))
            return fail_not_text(task, key, i);
    }
    return rest.length == 0 || fail_damaged(task, key, "it goes on after its last string");
}

static Buffer *decode_texts(const NpyItem *item, size_t count, Task *task, const char *key,
                            Buffer *bytes) {
    Buffer *elements = buffer_new(task, count * sizeof(Text));
    if (elements && (item->kind == 'O' ? read_counted_texts(task, key, bytes, elements)
                                       : read_padded_texts(item, task, key, bytes, elements)))
        return elements;
    buffer_release(elements);
    return NULL;
}

Buffer *elements_decode(const NpyItem *item, size_t count, Task *task, const char *key,
                        Buffer *bytes) {
    if (item->kind != 'O' && bytes->size != count * item->size) {
        record_damage(task, key, "it decodes to %zu bytes: expected %zu", bytes->size,
                      count * item->size);
        return NULL;
    }
    if (item->dtype == DTYPE_STRING)
        return decode_texts(item, count, task, key, bytes);
    if (item->dtype == DTYPE_BOOL)
        normalise_bools(bytes->bytes, count);
    if (item->is_big_endian)
        swap_bytes(bytes, dtype_size(dtype_real(item->dtype)));
    return buffer_retain(bytes);
}
