#include "server/sources/zarr/codecs/encoding.h"

#include "core/runtime/budget.h"
#include "server/sources/zarr/codecs/elements.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>

enum { CHECKSUM_BYTES = sizeof(uint32_t), GROWTH = 4 };

bool record_damage(Task *task, const char *key, const char *format, ...) {
    char reason[300];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    return task_fail(task, ERROR_BAD_SOURCE, NULL, "'%s' in the source is damaged: %s",
                     text_label(text_of(key)).text, reason);
}

/* The most bytes that there are after so many steps of encoding. */
static size_t limit_after(const Encoding *encoding, size_t steps) {
    size_t limit = encoding->item.kind == 'O'
                       ? MAX_CHUNK_BYTES
                       : strides_count(&encoding->axes) * encoding->item.size;
    for (size_t i = 0; i < steps; i++) {
        const ByteCodec *codec = encoding->steps[i].codec;
        limit += codec->is_compressor ? limit / 4 + KIB : codec->checksum ? CHECKSUM_BYTES : 0;
    }
    return min_size(limit, INT_MAX);
}

size_t encoding_limit(const Encoding *encoding) {
    return limit_after(encoding, encoding->step_count);
}

static bool remove_checksum(const ByteStep *step, Task *task, const char *key, Buffer *buffer) {
    if (buffer->size < CHECKSUM_BYTES)
        return fail_damaged(task, key, "it is too short to hold a checksum");
    char *bytes = buffer->bytes;
    Text rest = {bytes + (step->is_checksum_first ? CHECKSUM_BYTES : 0),
                 buffer->size - CHECKSUM_BYTES};
    uint32_t checksum;
    memcpy(&checksum, step->is_checksum_first ? bytes : bytes + rest.length, sizeof checksum);
    if (checksum != step->codec->checksum(rest))
        return fail_damaged(task, key, "its %s checksum is wrong", step->codec->name);
    if (step->is_checksum_first)
        memmove(bytes, rest.bytes, rest.length);
    return buffer_grow(buffer, rest.length);
}

/* How long text is once decoded is not known, so it gets more room until it has enough. */
static Buffer *decode_step(const Encoding *encoding, size_t position, Task *task, const char *key,
                           Text in) {
    const ByteStep *step = &encoding->steps[position];
    size_t limit = limit_after(encoding, position);
    size_t room = encoding->item.kind == 'O' ? min_size(GROWTH * in.length + KIB, limit) : limit;
    while (task_continues(task) && budget_could_fit(task, in.length + room)) {
        Buffer *out = buffer_new(task, room);
        if (!out)
            return NULL;
        size_t size = room;
        Decoded result = step->codec->decode(step, in, out->bytes, &size);
        if (result == DECODED && buffer_grow(out, size))
            return out;
        buffer_release(out);
        if (result == DECODE_DAMAGED)
            record_damage(task, key, "%s cannot decode it", step->codec->name);
        else if (room == limit)
            record_damage(task, key, "%s decodes it to more than %zu bytes", step->codec->name,
                          room);
        room = min_size(GROWTH * room, limit);
    }
    return NULL;
}

Buffer *encoding_decode(const Encoding *encoding, Task *task, const char *key, Buffer *stored) {
    Buffer *buffer = stored;
    for (size_t i = encoding->step_count; buffer && i-- > 0;) {
        Buffer *before = buffer;
        if (encoding->steps[i].codec->decode)
            buffer = decode_step(encoding, i, task, key, (Text){before->bytes, before->size});
        else if (remove_checksum(&encoding->steps[i], task, key, buffer))
            continue;
        else
            buffer = NULL;
        buffer_release(before);
    }
    Buffer *elements =
        buffer ? elements_decode(&encoding->item, strides_count(&encoding->axes), task, key, buffer)
               : NULL;
    buffer_release(buffer);
    return elements;
}
