/* Encoding a tensor as a PNG file with libspng. */
#include "api/codec/image/image.h"
#include "api/codec/image/png.h"
#include "api/errors.h"

enum { FASTEST_LEVEL = 1 };

typedef struct Sink {
    Task *task;
    Rope *rope;
} Sink;

static int write_bytes(spng_ctx *context, void *user, void *bytes, size_t length) {
    (void)context;
    const Sink *sink = user;
    return task_continues(sink->task) && rope_append(sink->task, sink->rope, bytes, length)
               ? 0
               : SPNG_IO_ERROR;
}

static bool describe(Task *task, const Tensor *tensor, struct spng_ihdr *header) {
    static const uint8_t color_types[] = {
        SPNG_COLOR_TYPE_GRAYSCALE, SPNG_COLOR_TYPE_GRAYSCALE_ALPHA, SPNG_COLOR_TYPE_TRUECOLOR,
        SPNG_COLOR_TYPE_TRUECOLOR_ALPHA};
    const Shape *shape = &tensor->shape;
    int64_t channels = image_channels(shape);
    if (channels < 1 || channels > 4 || tensor_count(tensor) == 0 || shape->dims[0] > INT32_MAX ||
        shape->dims[1] > INT32_MAX)
        return task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                         "PNG holds [height,width] or [height,width,channels], with 1 to 4 "
                         "channels and sides from 1 to %d, but the result has shape %s: reshape "
                         "it, or ask for JSON",
                         INT32_MAX, shape_label(shape).text);
    *header = (struct spng_ihdr){(uint32_t)shape->dims[1], (uint32_t)shape->dims[0],
                                 tensor->dtype == DTYPE_UINT16 ? 16 : 8, color_types[channels - 1]};
    return dtype_in(tensor->dtype, DTYPES_FLOAT | DTYPE_RANGE(DTYPE_UINT8, DTYPE_UINT16)) ||
           task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                     "PNG holds uint8, uint16, or floats from 0 to 1, but the result is %s: cast "
                     "it, or ask for JSON",
                     dtype_name(tensor->dtype));
}

/* Gives libspng's error. */
static int encode_rows(Task *task, spng_ctx *context, const ImageRows *rows) {
    int error = spng_encode_image(context, NULL, 0, SPNG_FMT_PNG,
                                  SPNG_ENCODE_PROGRESSIVE | SPNG_ENCODE_FINALIZE);
    for (size_t row = 0; !error && task_continues(task); row++)
        error = spng_encode_row(context, image_row(rows, row), rows->size);
    return error;
}

bool png_write(Task *task, Rope *rope, const Tensor *tensor) {
    struct spng_ihdr header;
    ImageRows rows;
    if (!describe(task, tensor, &header) || !image_rows_open(task, tensor, &rows))
        return false;
    spng_ctx *context = png_context_new(task, SPNG_CTX_ENCODER);
    if (!context)
        return false;
    Sink sink = {task, rope};
    /* One filter for every row: trying them all takes longer than compressing does. */
    bool done = !spng_set_png_stream(context, write_bytes, &sink) &&
                !spng_set_option(context, SPNG_IMG_COMPRESSION_LEVEL, FASTEST_LEVEL) &&
                !spng_set_option(context, SPNG_FILTER_CHOICE, SPNG_FILTER_CHOICE_SUB) &&
                !spng_set_ihdr(context, &header) && encode_rows(task, context, &rows) == SPNG_EOI;
    spng_ctx_free(context);
    return done || task_fail(task, ERROR_NOT_ACCEPTABLE, NULL,
                             "a PNG of shape %s cannot be written: ask for JSON or npy",
                             shape_label(&tensor->shape).text);
}
