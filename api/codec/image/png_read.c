/* Decoding a PNG file with libspng. */
#include "api/codec/image/image.h"
#include "api/codec/image/png.h"

/* A chunk has a length and a type before its data, and a checksum after it. */
enum { TYPE_AT = 4, DATA_AT = 8, CHUNK_FRAME = 12 };

typedef struct Png {
    Task *task;
    spng_ctx *context;
    Text rest;
    size_t left_in_chunk;
    int format; /* libspng's, for the samples */
} Png;

/* Text and colour profiles may be compressed, so they are kept from libspng altogether. */
static bool affects_samples(const char *type) {
    return !(*type & 0x20) || memcmp(type, "tRNS", 4) == 0;
}

static void advance(Png *png, size_t length) {
    png->rest = (Text){png->rest.bytes + length, png->rest.length - length};
}

/* The size of the chunk that starts a text, with its frame, or 0 if it is cut short. */
static size_t chunk_size(Text text) {
    uint32_t length;
    if (text.length < CHUNK_FRAME)
        return 0;
    memcpy(&length, text.bytes, sizeof length);
    size_t size = CHUNK_FRAME + (size_t)__builtin_bswap32(length);
    return size <= text.length ? size : 0;
}

static bool find_chunk(Png *png) {
    for (size_t size; (size = chunk_size(png->rest)); advance(png, size)) {
        if (affects_samples(png->rest.bytes + TYPE_AT)) {
            png->left_in_chunk = size;
            return true;
        }
    }
    return false;
}

/* The EXIF data. It may stand before or after the samples, but what follows the last chunk is no
 * part of the PNG.
 */
static Text find_exif(Text file) {
    Png png = {.rest = file};
    advance(&png, strlen(PNG_MAGIC));
    for (size_t size; (size = chunk_size(png.rest)); advance(&png, size)) {
        if (memcmp(png.rest.bytes + TYPE_AT, "eXIf", 4) == 0)
            return (Text){png.rest.bytes + DATA_AT, size - CHUNK_FRAME};
        if (memcmp(png.rest.bytes + TYPE_AT, "IEND", 4) == 0)
            break;
    }
    return (Text){0};
}

static int read_bytes(spng_ctx *context, void *user, void *out, size_t length) {
    (void)context;
    Png *png = user;
    if (!task_continues(png->task))
        return SPNG_IO_ERROR;
    while (length > 0) {
        if (png->left_in_chunk == 0 && !find_chunk(png))
            return SPNG_IO_EOF;
        size_t step = min_size(length, png->left_in_chunk);
        out = mempcpy(out, png->rest.bytes, step);
        advance(png, step);
        png->left_in_chunk -= step;
        length -= step;
    }
    return 0;
}

static bool check(const Png *png, int error) {
    return error == SPNG_OK ||
           task_fail(png->task, ERROR_BAD_FORMAT, NULL, "the PNG is %s: %s",
                     error == SPNG_IO_EOF ? "cut short" : "damaged",
                     error == SPNG_IO_EOF ? "send the whole file" : spng_strerror(error));
}

/* A palette is looked up, fewer than 8 bits are widened, and a transparent colour adds alpha. */
static int64_t choose_format(Png *png, const struct spng_ihdr *header, bool has_transparency) {
    bool is_deep = header->bit_depth == 16;
    png->format = SPNG_FMT_PNG;
    switch (header->color_type) {
    case SPNG_COLOR_TYPE_GRAYSCALE_ALPHA:
        return 2;
    case SPNG_COLOR_TYPE_TRUECOLOR_ALPHA:
        return 4;
    case SPNG_COLOR_TYPE_GRAYSCALE:
        if (has_transparency)
            png->format = is_deep ? SPNG_FMT_GA16 : SPNG_FMT_GA8;
        else if (!is_deep)
            png->format = SPNG_FMT_G8;
        return 1 + has_transparency;
    default:
        if (has_transparency)
            png->format = is_deep ? SPNG_FMT_RGBA16 : SPNG_FMT_RGBA8;
        else if (!is_deep)
            png->format = SPNG_FMT_RGB8;
        return 3 + has_transparency;
    }
}

/* Reads up to the image's data. The caller frees the context, after a failure too. */
static bool open_png(Png *png, Task *task, Text file, Tensor *samples) {
    *png = (Png){task, png_context_new(task, 0), file, sizeof PNG_MAGIC - 1};
    struct spng_ihdr header;
    struct spng_trns transparency;
    if (!png->context || !check(png, spng_set_png_stream(png->context, read_bytes, png)) ||
        !check(png, spng_set_crc_action(png->context, SPNG_CRC_ERROR, SPNG_CRC_ERROR)) ||
        !check(png, spng_get_ihdr(png->context, &header)))
        return false;
    int error = spng_get_trns(png->context, &transparency);
    *samples =
        (Tensor){header.bit_depth == 16 ? DTYPE_UINT16 : DTYPE_UINT8,
                 {3, {header.height, header.width, choose_format(png, &header, error == SPNG_OK)}}};
    return error == SPNG_ECHUNKAVAIL || check(png, error);
}

/* An interlaced image visits a row several times. */
static bool decode_rows(Png *png, Tensor *samples) {
    size_t row_size = tensor_bytes(samples) / (size_t)samples->shape.dims[0];
    int error = spng_decode_image(png->context, NULL, 0, png->format,
                                  SPNG_DECODE_TRNS | SPNG_DECODE_PROGRESSIVE);
    struct spng_row_info row;
    while (!error && !(error = spng_get_row_info(png->context, &row))) {
        if (!task_continues(png->task))
            return false;
        error =
            spng_decode_row(png->context, (char *)samples->data + row.row_num * row_size, row_size);
    }
    return check(png, error == SPNG_EOI ? spng_decode_chunks(png->context) : error);
}

static bool decode_png(Task *task, Text file, Tensor *samples) {
    Png png;
    Tensor described;
    bool done = open_png(&png, task, file, &described) && decode_rows(&png, samples);
    spng_ctx_free(png.context);
    return done;
}

Source *png_source(Task *task, Text file, const ImageOptions *options) {
    if (!image_check_magic(task, file, "PNG", PNG_MAGIC))
        return NULL;
    Png png;
    Tensor samples;
    bool opened = open_png(&png, task, file, &samples);
    spng_ctx_free(png.context);
    return opened ? image_source(task, file, &samples, find_exif(file), decode_png, options) : NULL;
}
