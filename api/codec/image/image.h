/* PNG and JPEG, as tensors of shape [height, width, channels]. */
#pragma once

#include "api/codec/rope.h"
#include "core/graph/graph.h"

#define PNG_MAGIC "\x89PNG\r\n\x1A\n"
#define JPEG_MAGIC "\xFF\xD8\xFF"

static inline bool file_starts_with(Text file, const char *magic) {
    return text_is((Text){file.bytes, min_size(file.length, strlen(magic))}, magic);
}

typedef struct ImageOptions {
    size_t max_decoded; /* bytes of samples; 0 for no limit */
    DType dtype;        /* that the client asked for, if it did */
} ImageOptions;

/* Literals, which borrow `file`. Only its header is read until they are. NULL on failure. */
Source *png_source(Task *task, Text file, const ImageOptions *options);
Source *jpeg_source(Task *task, Text file, const ImageOptions *options);

/* png_write.c: appends a file. */
bool png_write(Task *task, Rope *rope, const Tensor *tensor);

/* For the decoders. */

/* Fills `samples`, which is as the header described it. */
typedef bool ImageDecoder(Task *task, Text file, Tensor *samples);

/* source.c: `samples` describes the image, as uint8 or uint16. Refuses one that is too large. */
Source *image_source(Task *task, Text file, const Tensor *samples, ImageDecoder *decode,
                     const ImageOptions *options);

/* source.c: fails with bad_format unless the file starts as that format does. */
bool image_check_magic(Task *task, Text file, const char *name, const char *magic);
