/* What every image format shares: its limits, its orientation, and how samples become elements. */
#include "api/codec/image/image.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/move/view.h"
#include "core/runtime/budget.h"
#include "core/runtime/pool.h"

enum { SAMPLE_COST = 10, FILE_BYTE_COST = 20, BLOCK = 1024 };

typedef struct Image {
    Source source; /* first, so that a Source * is an Image * */
    Text file;
    Tensor stored; /* describes the samples as the file holds them */
    Orientation orientation;
    ImageDecoder *decode;
} Image;

typedef struct Scaling {
    const Tensor *samples;
    Tensor *fractions;
} Scaling;

static bool scale_samples(void *context, size_t begin, size_t end) {
    const Scaling *scaling = context;
    const Tensor *samples = scaling->samples, *fractions = scaling->fractions;
    double white = (double)dtype_traits[samples->dtype].highest, block[BLOCK];
    for (size_t at = begin; at < end; at += BLOCK) {
        size_t count = min_size(BLOCK, end - at);
        convert_elements(block, DTYPE_FLOAT64, tensor_at(samples, at), samples->dtype, count);
        for (size_t i = 0; i < count; i++)
            block[i] /= white;
        convert_elements(tensor_at(fractions, at), fractions->dtype, block, DTYPE_FLOAT64, count);
    }
    return true;
}

static Shape upright_shape(Shape stored, Orientation orientation) {
    const int64_t *dims = stored.dims;
    return orientation.transposes ? (Shape){3, {dims[1], dims[0], dims[2]}} : stored;
}

/* Gives elements to `upright`, which has the samples' dtype and the source's shape. */
static bool decode_upright(const Image *image, Task *task, Tensor *upright) {
    Tensor stored = image->stored;
    Orientation orientation = image->orientation;
    ptrdiff_t height = stored.shape.dims[0], width = stored.shape.dims[1];
    ptrdiff_t channels = stored.shape.dims[2];
    View view = {&stored};
    if (orientation.transposes) {
        strides_append(&view.axes, (size_t)width, channels);
        strides_append(&view.axes, (size_t)height, width * channels);
        strides_append(&view.axes, (size_t)channels, 1);
    } else {
        view = view_of(&stored);
    }
    if (orientation.flips_y)
        view_narrow(&view, orientation.transposes ? 1 : 0, height - 1, -1, height);
    if (orientation.flips_x)
        view_narrow(&view, orientation.transposes ? 0 : 1, width - 1, -1, width);
    bool done = tensor_allocate(task, &stored) && image->decode(task, image->file, &stored) &&
                view_to_tensor(task, &view, upright);
    tensor_release(&stored);
    return done;
}

static bool read_image(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    const Image *image = (const Image *)source;
    Tensor samples = {image->stored.dtype, tensor->shape};
    bool is_scaled = dtype_in(tensor->dtype, DTYPES_FLOAT);
    uint64_t white = dtype_traits[samples.dtype].highest;
    if (!is_scaled && dtype_traits[tensor->dtype].highest < white)
        return task_fail(task, ERROR_BAD_DTYPE, NULL,
                         "the image's samples run from 0 to %" PRIu64
                         ", which does not fit %s: expected a float, %s or a wider integer",
                         white, dtype_name(tensor->dtype), dtype_name(samples.dtype));
    size_t converted = tensor->dtype == samples.dtype ? 0 : tensor_bytes(tensor);
    bool done = budget_could_fit(task, saturating_add(tensor_bytes(&samples), converted)) &&
                decode_upright(image, task, &samples);
    if (done && is_scaled)
        done = tensor_allocate(task, tensor) &&
               parallel_for(task, tensor_count(tensor), PIECE_ELEMENTS, scale_samples,
                            &(Scaling){&samples, tensor});
    else if (done && (done = convert_tensor(task, &samples, tensor->dtype)))
        *tensor = tensor_share(&samples);
    tensor_release(&samples);
    if (!done)
        tensor_release(tensor);
    return done;
}

Source *image_source(Task *task, Text file, const Tensor *samples, Text exif, ImageDecoder *decode,
                     const ImageOptions *options) {
    if (options->max_decoded && tensor_bytes(samples) > options->max_decoded) {
        task_record_error(task, ERROR_TOO_LARGE, NULL,
                          "the image has shape %s, so it expands to %s, and the limit is %s "
                          "(--max-body)",
                          shape_label(&samples->shape).text, size_label(tensor_bytes(samples)).text,
                          size_label(options->max_decoded).text);
        return NULL;
    }
    Image *image = tensor_check_size(task, samples) ? task_allocate(task, 1, sizeof *image) : NULL;
    if (!image)
        return NULL;
    /* Taking the dtype here keeps `cast` from truncating fractions that were made only for it. */
    DType dtype = dtype_in(options->dtype, DTYPES_NUMBER) ? options->dtype : DTYPE_FLOAT32;
    size_t cost = tensor_bytes(samples) * SAMPLE_COST + file.length * FILE_BYTE_COST;
    Orientation orientation = options->ignores_exif ? (Orientation){0} : exif_orientation(exif);
    *image = (Image){{upright_shape(samples->shape, orientation), dtype,
                      .adapts_to = DTYPE_BIT(dtype), .cost = cost, .read = read_image},
                     file,
                     *samples,
                     orientation,
                     decode};
    return &image->source;
}

bool image_check_magic(Task *task, Text file, const char *name, const char *magic) {
    return file_starts_with(file, magic) ||
           task_fail(task, ERROR_BAD_FORMAT, NULL, "the body is not a %s%s", name,
                     file_starts_with(file, PNG_MAGIC) ? " but a PNG: send Content-Type: image/png"
                     : file_starts_with(file, JPEG_MAGIC)
                         ? " but a JPEG: send Content-Type: image/jpeg"
                         : ": send the file's own bytes, as curl --data-binary does");
}
