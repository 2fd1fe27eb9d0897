/* Ops on an image of shape [height, width, channels], or on a batch of them. */
#include "core/drivers/common/convert.h"
#include "core/drivers/common/generate.h"
#include "core/drivers/image/resample.h"
#include "core/kernels/image/pixels.h"
#include "core/ops/catalogue.h"

#include <math.h>

enum { IMAGES, SIZE, METHOD, PRESERVE_ASPECT_RATIO };
enum { RGB = 3, RGBA = 4 };
enum { RESIZE_COST = 4 }; /* for each element of the input and of the output */

static const char *const methods[] = {[RESAMPLE_BILINEAR] = "bilinear",
                                      [RESAMPLE_NEAREST] = "nearest",
                                      [RESAMPLE_AREA] = "area",
                                      NULL};

/* Checks the rank, and starts the output with the same shape. */
static bool infer_images(Call *call) {
    const Shape *shape = &call_tensor(call, IMAGES)->shape;
    call->outputs->shape = *shape;
    return shape->rank == 3 || shape->rank == 4 ||
           call_fail(call, IMAGES, ERROR_BAD_SHAPE,
                     "images has shape %s: expected [height,width,channels] or "
                     "[batch,height,width,channels]%s",
                     shape_label(shape).text,
                     shape->rank == 2 ? ". Use expand_dims with axis -1 to add a channel" : "");
}

static bool infer_grayscale(Call *call) {
    if (!infer_images(call))
        return false;
    Shape *shape = &call->outputs->shape;
    int64_t *channels = &shape->dims[shape->rank - 1];
    if (!dim_agrees(*channels, RGB) && *channels != RGBA)
        return call_fail(call, IMAGES, ERROR_BAD_SHAPE,
                         "images has shape %s: expected 3 or 4 channels in the last dimension",
                         shape_label(shape).text);
    *channels = 1;
    return true;
}

static void compute_grayscale(const void *context, size_t first, size_t count, Generated *block) {
    const Tensor *images = context;
    size_t channels = (size_t)images->shape.dims[images->shape.rank - 1];
    double pixels[RGBA * GENERATED_BLOCK];
    convert_elements(pixels, DTYPE_FLOAT64, tensor_at(images, first * channels), images->dtype,
                     count * channels);
    pixel_kernels()->luminance(block->reals, pixels, count, channels);
    if (dtype_in(images->dtype, DTYPES_INTEGER))
        pixel_kernels()->round(block->reals, count);
}

static bool run_grayscale(Call *call) {
    return generate(call->task, call->outputs,
                    (Generator){compute_grayscale, call_tensor(call, IMAGES), DTYPE_FLOAT64, 2});
}

/* Scales both sides alike, until one meets its bound. The arithmetic is TensorFlow's: in float32,
 * with halves rounded to even. */
static bool fit_within(Call *call, int64_t sides[2], const int64_t bounds[2]) {
    float scale = fminf((float)bounds[0] / (float)sides[0], (float)bounds[1] / (float)sides[1]);
    int64_t fitted[2];
    for (int i = 0; i < 2; i++)
        fitted[i] = (int64_t)fminf(rintf(scale * (float)sides[i]), 0x1p62F);
    if (fitted[0] == 0 || fitted[1] == 0)
        return call_fail(call, SIZE, ERROR_BAD_VALUE,
                         "size is %s, so an image of %s would become %s: give a larger size, or "
                         "leave out preserve_aspect_ratio",
                         dims_label(bounds, 2).text, dims_label(sides, 2).text,
                         dims_label(fitted, 2).text);
    memcpy(sides, fitted, sizeof fitted);
    return true;
}

static bool check_size(Call *call, int argument) {
    const Tensor *size = call_tensor(call, argument);
    if (!shape_agrees(&size->shape, &(Shape){1, {2}}))
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "size has shape %s: expected two numbers, [height,width]",
                         shape_label(&size->shape).text);
    const int64_t *wanted = size->data;
    return !wanted || (wanted[0] >= 1 && wanted[1] >= 1) ||
           call_fail(call, argument, ERROR_BAD_VALUE,
                     "size is %s: expected a height and a width of 1 or more",
                     dims_label(wanted, 2).text);
}

static bool infer_resize(Call *call) {
    if (!infer_images(call))
        return false;
    Shape *shape = &call->outputs->shape;
    int64_t *sides = &shape->dims[shape->rank - 3];
    if (sides[0] == 0 || sides[1] == 0)
        return call_fail(call, IMAGES, ERROR_BAD_SHAPE,
                         "images has shape %s: expected a height and a width of 1 or more",
                         shape_label(shape).text);
    const int64_t *wanted = call_tensor(call, SIZE)->data;
    if (wanted && call_flag(call, PRESERVE_ASPECT_RATIO)) {
        if (sides[0] != UNKNOWN && sides[1] != UNKNOWN)
            return fit_within(call, sides, wanted);
        wanted = NULL;
    }
    sides[0] = wanted ? wanted[0] : UNKNOWN;
    sides[1] = wanted ? wanted[1] : UNKNOWN;
    return true;
}

static bool run_resize(Call *call) {
    const Tensor *images = call_tensor(call, IMAGES);
    Resampling method = (Resampling)call->operands[METHOD].choice;
    if (shape_equals(&images->shape, &call->outputs->shape)) {
        tensor_view(call->outputs, images, 0);
        return true;
    }
    return method == RESAMPLE_NEAREST ? resample_nearest(call->task, images, call->outputs)
                                      : resample_blended(call->task, method, images, call->outputs);
}

static size_t cost_of_resize(const Call *call) {
    return RESIZE_COST * (tensor_count(call_tensor(call, IMAGES)) + tensor_count(call->outputs));
}

#define IMAGES_ARGUMENT                                                                            \
    { "images", ARG_VALUE, .summary = "[height, width, channels], or a batch of those" }

static const Op ops[] = {
    {
        .name = "rgb_to_grayscale",
        .summary = "The brightness of each pixel, as one channel. A fourth channel is ignored, and "
                   "integers are rounded.",
        .dtypes = DTYPES_NUMBER,
        .arguments = {IMAGES_ARGUMENT},
        .infer = infer_grayscale,
        .run = run_grayscale,
        .example = JSON({"images" : [[ [ 255, 0, 0 ], [ 255, 255, 255 ] ]], "dtype" : "uint8"}),
    },
    {
        .name = "resize",
        .summary = "Images at another height and width. Integers are rounded.",
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                IMAGES_ARGUMENT,
                {"size", ARG_INDICES, .summary = "The new [height, width]", .sets_size = true,
                 .check = check_size},
                {"method", ARG_CHOICE, "How to find a new pixel; area suits shrinking",
                 .fallback = DEFAULT_TEXT("bilinear"), .choices = methods},
                {"preserve_aspect_ratio", ARG_FLAG,
                 "Scale both sides alike, to the largest that fits in size",
                 .fallback = DEFAULT(false)},
            },
        .infer = infer_resize,
        .run = run_resize,
        .cost = cost_of_resize,
        .example = JSON({"images" : [ [ [0], [4] ], [ [8], [12] ] ], "size" : [ 1, 4 ]}),
    },
};

const Family images_family = {"Images", ops, COUNT_OF(ops)};
