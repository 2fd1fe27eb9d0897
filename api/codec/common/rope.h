/* An answer in pieces, which need never be joined. It lives in a task's arena. */
#pragma once

#include "core/base/text.h"
#include "core/runtime/task.h"

typedef struct Rope {
    Text *pieces;
    size_t count, capacity;
    char *room; /* just after the last piece, if that was appended */
    size_t room_size;
} Rope;

/* Appending and printing copy the bytes into the rope. */
bool rope_append(Task *task, Rope *rope, const void *bytes, size_t length);
bool rope_print(Task *task, Rope *rope, const char *string);

/* Adds `count` empty pieces, for the caller to point at bytes that last as long as the task. The
 * address holds until the rope next changes. */
Text *rope_add_pieces(Task *task, Rope *rope, size_t count);

/* Adds a piece of `length` bytes for the caller to fill. */
char *rope_reserve(Task *task, Rope *rope, size_t length);

size_t rope_length(const Rope *rope);

/* Copies it all into one text, which is also terminated. */
bool rope_join(Task *task, const Rope *rope, Text *joined);

/* A stretch of a rope. All of one is {rope->pieces, 0, rope_length(rope)}. */
typedef struct RopeReader {
    const Text *piece;
    size_t offset; /* in that piece */
    size_t left;
} RopeReader;

/* The next 1 to `most` bytes that lie together. Some must be left. */
Text rope_read(RopeReader *reader, size_t most);

/* Moves past up to `length` bytes, and gives a reader of those. */
RopeReader rope_take(RopeReader *reader, size_t length);
