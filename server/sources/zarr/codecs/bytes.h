/* The codecs that turn bytes into bytes: compressors, filters and checksums. */
#pragma once

#include "core/tensor/dtype.h"

typedef enum Decoded { DECODED, DECODE_NEEDS_ROOM, DECODE_DAMAGED } Decoded;

typedef struct ByteStep ByteStep;

/* It has either `decode` or `checksum`. */
typedef struct ByteCodec {
    const char *name; /* without "numcodecs." */
    bool is_compressor;

    /* `*size` is the room at `out`, and then the length of what is there. Both lengths fit an int.
     */
    Decoded (*decode)(const ByteStep *step, Text in, void *out, size_t *size);

    uint32_t (*checksum)(Text bytes);
    bool is_checksum_first; /* unless it is configured otherwise */
} ByteCodec;

/* A codec as one array uses it. */
struct ByteStep {
    const ByteCodec *codec;
    bool is_checksum_first;
    size_t width; /* of the elements that `shuffle` takes apart */
    DType dtype;  /* of the differences that `delta` stores */
};

/* NULL if there is none. */
const ByteCodec *byte_codec_named(const char *name);

/* Their names, for a message. */
Label byte_codecs_label(void);
