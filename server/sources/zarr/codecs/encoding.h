/* An encoding says how a chunk's elements become the bytes that are stored, and so how to get them
 * back. */
#pragma once

#include "api/codec/npy/npy.h"
#include "core/drivers/common/cursor.h"
#include "server/sources/zarr/codecs/bytes.h"

#define MAX_CHUNK_BYTES (3 * GIB / 2) /* so that, encoded, its length still fits an int */

enum { MAX_BYTE_STEPS = 8 };

typedef struct Encoding {
    NpyItem item;                   /* of the kind 'O' for text of any length */
    Strides axes;                   /* of the chunk, as its elements are stored */
    ByteStep steps[MAX_BYTE_STEPS]; /* in the order of encoding */
    size_t step_count;
} Encoding;

/* The most bytes that a chunk takes when it is stored. With no compressor and items of one size, it
 * takes just so many. */
size_t encoding_limit(const Encoding *encoding);

/* The elements of a chunk, in the order of `axes`, or NULL on failure. It takes over the only
 * reference to `stored`. `key` is for errors. Any thread may call it. */
Buffer *encoding_decode(const Encoding *encoding, Task *task, const char *key, Buffer *stored);

#define fail_damaged(...) visibly_false(record_damage(__VA_ARGS__))
bool record_damage(Task *task, const char *key, const char *format, ...) PRINTF_LIKE(3);
