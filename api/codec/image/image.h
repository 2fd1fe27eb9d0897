/* PNG and JPEG, as tensors of shape [height, width, channels]. */
#pragma once

#include "api/codec/common/rope.h"
#include "core/tensor/source.h"

#define PNG_MAGIC "\x89PNG\r\n\x1A\n"
#define JPEG_MAGIC "\xFF\xD8\xFF"

static inline bool file_starts_with(Text file, const char *magic) {
    return text_is((Text){file.bytes, min_size(file.length, strlen(magic))}, magic);
}

typedef struct ImageOptions {
    size_t max_decoded; /* bytes of samples; 0 for no limit */
    DType dtype;        /* that the client asked for, if it did */
    bool ignores_exif;  /* so the pixels come as they are stored */
    int32_t quality;    /* of a JPEG that is written, from 1 to 100; 0 for the default */
} ImageOptions;

/* Literals, which borrow `file`. Only its header is read until they are. NULL on failure. */
Source *png_source(Task *task, Text file, const ImageOptions *options);
Source *jpeg_source(Task *task, Text file, const ImageOptions *options);

/* A writer appends a whole image file to the rope. */
bool png_write(Task *task, Rope *rope, const Tensor *tensor);
bool jpeg_write(Task *task, Rope *rope, const Tensor *tensor, const ImageOptions *options);

/* For the decoders. */

/* What turns stored pixels upright. The flips come first. All zeros leaves them as they are. */
typedef struct Orientation {
    bool flips_x, flips_y, transposes;
} Orientation;

/* In a JPEG, and in some PNGs, EXIF data follows this word and two NULs. */
#define EXIF_MAGIC "Exif"
enum { EXIF_PREFIX_SIZE = 6 };

/* exif.c: takes the data with or without that prefix. If it is damaged, nothing is turned. */
Orientation exif_orientation(Text exif);

/* Fills `samples`, which is as the header described it. */
typedef bool ImageDecoder(Task *task, Text file, Tensor *samples);

/* source.c: `samples` describes the stored pixels, as uint8 or uint16, and `exif` may be empty.
 * Refuses an image that is too large. */
Source *image_source(Task *task, Text file, const Tensor *samples, Text exif, ImageDecoder *decode,
                     const ImageOptions *options);

/* source.c: fails with bad_format unless the file starts as that format does. */
bool image_check_magic(Task *task, Text file, const char *name, const char *magic);

/* For the encoders. */

/* 0 for a rank that no image has. */
static inline int64_t image_channels(const Shape *shape) {
    return shape->rank == 2 ? 1 : shape->rank == 3 ? shape->dims[2] : 0;
}

typedef struct ImageRows {
    const Tensor *tensor;
    size_t length, size; /* of a row, in samples and in bytes */
    uint8_t *quantised;  /* room for a row, if the tensor holds floats */
} ImageRows;

/* rows.c: for a tensor that is not empty. Integers stay as they are, and floats from 0 to 1 become
 * 8 bits. */
bool image_rows_open(Task *task, const Tensor *tensor, ImageRows *rows);

/* rows.c: the samples of a row, which last until the next call. */
void *image_row(const ImageRows *rows, size_t row);
