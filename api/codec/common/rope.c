#include "api/codec/common/rope.h"

#include <assert.h>

Text *rope_add_pieces(Task *task, Rope *rope, size_t count) {
    for (size_t i = 0; i < count; i++) {
        Text *pieces = task_grow(task, rope->pieces, rope->count, &rope->capacity, sizeof *pieces);
        if (!pieces)
            return NULL;
        rope->pieces = pieces;
        pieces[rope->count++] = (Text){"", 0};
    }
    rope->room_size = 0;
    return rope->pieces + rope->count - count;
}

char *rope_reserve(Task *task, Rope *rope, size_t length) {
    if (length >= rope->room_size) {
        size_t spare = min_size(KIB * (rope->count + 1), 64 * KIB);
        char *room = task_allocate_raw(task, saturating_add(length, spare));
        Text *piece = room ? rope_add_pieces(task, rope, 1) : NULL;
        if (!piece)
            return NULL;
        piece->bytes = rope->room = room;
        rope->room_size = length + spare;
    }
    char *start = rope->room;
    rope->pieces[rope->count - 1].length += length;
    rope->room += length;
    rope->room_size -= length;
    return start;
}

bool rope_append(Task *task, Rope *rope, const void *bytes, size_t length) {
    char *room = rope_reserve(task, rope, length);
    return room && memcpy(room, bytes, length);
}

bool rope_print(Task *task, Rope *rope, const char *string) {
    return rope_append(task, rope, string, strlen(string));
}

size_t rope_length(const Rope *rope) {
    size_t length = 0;
    for (size_t i = 0; i < rope->count; i++)
        length += rope->pieces[i].length;
    return length;
}

bool rope_join(Task *task, const Rope *rope, Text *joined) {
    char *end = task_allocate_raw(task, rope_length(rope) + 1);
    if (!end)
        return false;
    *joined = (Text){end, rope_length(rope)};
    for (size_t i = 0; i < rope->count; i++)
        end = mempcpy(end, rope->pieces[i].bytes, rope->pieces[i].length);
    *end = '\0';
    return true;
}

Text rope_read(RopeReader *reader, size_t most) {
    assert(reader->left > 0 && most > 0);
    while (reader->offset == reader->piece->length)
        *reader = (RopeReader){reader->piece + 1, 0, reader->left};
    size_t length = min_size(min_size(most, reader->left), reader->piece->length - reader->offset);
    Text text = {reader->piece->bytes + reader->offset, length};
    reader->offset += length;
    reader->left -= length;
    return text;
}

RopeReader rope_take(RopeReader *reader, size_t length) {
    RopeReader taken = {reader->piece, reader->offset, min_size(length, reader->left)};
    for (size_t left = taken.left; left > 0;)
        left -= rope_read(reader, left).length;
    return taken;
}
