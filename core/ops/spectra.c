/* Fourier transforms, along one axis or the last two. */
#include "core/arguments/axes.h"
#include "core/drivers/signal/fft.h"
#include "core/ops/catalogue.h"
#include "core/stream/lines.h"

#include <math.h>

/* The length and the axis are ARG_INDICES, for whose values `infer` does not wait. It must give the
 * result's dtype even if they are computed. */
enum { INPUT, FFT_LENGTH, NORM, AXIS };

/* A variant is an FftKind, and perhaps this. */
enum { TWO_AXES = 4 };

enum { NORM_BACKWARD, NORM_ORTHO, NORM_FORWARD };
static const char *const norms[] = {"backward", "ortho", "forward", NULL};

static FftKind kind_of(const Call *call) {
    return (FftKind)(call->op->variant % TWO_AXES);
}

static int axis_count(const Call *call) {
    return call->op->variant & TWO_AXES ? 2 : 1;
}

static bool check_lengths(Call *call, int argument) {
    const Tensor *lengths = call_tensor(call, argument);
    if (!shape_is_known(&lengths->shape))
        return true;
    if (lengths->shape.rank > 1 || tensor_count(lengths) != (size_t)axis_count(call))
        return call_fail(call, argument, ERROR_BAD_SHAPE, "fft_length has shape %s: expected %s",
                         shape_label(&lengths->shape).text,
                         axis_count(call) == 2 ? "two lengths" : "one length");
    for (int i = 0; lengths->data && i < axis_count(call); i++) {
        int64_t length = tensor_index(lengths, i);
        if (length < 1 || length > (int64_t)FFT_MAX_LENGTH)
            return call_fail(call, argument, ERROR_BAD_VALUE,
                             "fft_length is %" PRId64 ": expected 1 to %zu", length,
                             FFT_MAX_LENGTH);
    }
    return true;
}

static bool check_axis(Call *call, int argument) {
    const Tensor *axis = call_tensor(call, argument);
    if (axis->shape.rank > 0)
        return call_fail(call, argument, ERROR_BAD_SHAPE, "axis has shape %s: expected one integer",
                         shape_label(&axis->shape).text);
    return !axis->data || check_axes(call, argument);
}

static bool awaits(const Call *call, int argument) {
    return call_tensor(call, argument) && !call_known(call, argument);
}

static bool find_first_axis(Call *call, int *axis) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    if (axis_count(call) == 1)
        return call_axis(call, AXIS, shape, axis);
    *axis = shape->rank - 2;
    return *axis >= 0 ||
           call_fail(call, INPUT, ERROR_BAD_SHAPE, "input has shape %s: expected 2 axes or more",
                     shape_label(shape).text);
}

/* Of two axes, only the last has a real signal. */
static FftKind kind_along(const Call *call, int position) {
    FftKind kind = kind_of(call);
    return position == axis_count(call) - 1 ? kind
           : fft_is_inverse(kind)           ? FFT_INVERSE
                                            : FFT_FORWARD;
}

/* The signal's length, at a position among the transformed axes. It may be UNKNOWN. */
static bool find_length(Call *call, int position, int axis, int64_t *length) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    const Tensor *lengths = call_tensor(call, FFT_LENGTH);
    *length = lengths ? tensor_index(lengths, position) : shape->dims[axis];
    if (lengths || *length == UNKNOWN)
        return true;
    bool is_half = kind_along(call, position) == FFT_REAL_INVERSE;
    if (*length < 1 + is_half || *length > (int64_t)FFT_MAX_LENGTH >> is_half)
        return call_fail(call, INPUT, ERROR_BAD_SHAPE,
                         "input has shape %s: expected %d to %zu elements along axis %d",
                         shape_label(shape).text, 1 + is_half, FFT_MAX_LENGTH >> is_half, axis);
    *length = is_half ? 2 * (*length - 1) : *length;
    return true;
}

static bool infer_transform(Call *call) {
    Tensor *output = call->outputs;
    if (call->dtype)
        output->dtype = fft_result_dtype(kind_of(call), call->dtype);
    output->shape = call_tensor(call, INPUT)->shape;
    int first;
    if (output->shape.rank == UNKNOWN || awaits(call, FFT_LENGTH) || awaits(call, AXIS)) {
        for (int i = 0; i < output->shape.rank; i++)
            output->shape.dims[i] = UNKNOWN;
        return true;
    }
    if (!find_first_axis(call, &first))
        return false;
    for (int i = 0; i < axis_count(call); i++) {
        int64_t *size = &output->shape.dims[first + i];
        if (!find_length(call, i, first + i, size))
            return false;
        if (*size != UNKNOWN)
            *size = (int64_t)fft_result_length(kind_along(call, i), (size_t)*size);
    }
    return true;
}

static bool transform_along(Call *call, int position, const Tensor *input, Tensor *output) {
    int first, norm = call->operands[NORM].choice;
    int64_t length;
    if (!find_first_axis(call, &first) || !find_length(call, position, first + position, &length))
        return false;
    Fft transform = {kind_along(call, position), first + position, (size_t)length, 1};
    if (norm == NORM_ORTHO)
        transform.scale /= sqrt((double)length);
    else if (fft_is_inverse(transform.kind) == (norm == NORM_BACKWARD))
        transform.scale /= (double)length;
    return fft(call->task, transform, input, output);
}

static bool run_transform(Call *call) {
    const Tensor *input = call_tensor(call, INPUT);
    if (axis_count(call) == 1)
        return transform_along(call, 0, input, call->outputs);
    int last = kind_of(call) == FFT_REAL_INVERSE;
    Tensor halfway = {0};
    bool done = transform_along(call, !last, input, &halfway) &&
                transform_along(call, last, &halfway, call->outputs);
    tensor_release(&halfway);
    return done;
}

static bool stream_transform(Call *call) {
    int first;
    return find_first_axis(call, &first) &&
           stream_along(call, (((AxisSet)1 << axis_count(call)) - 1) << first, true);
}

/* It allows for a length with a large prime factor. */
static size_t cost_of_transform(const Call *call) {
    size_t elements = max_size(tensor_count(call->outputs), tensor_count(call_tensor(call, INPUT)));
    return saturating_multiply(elements, 100);
}

#define REAL DTYPE_RANGE(DTYPE_FLOAT32, DTYPE_FLOAT64)
#define TRANSFORM(op_name, kind)                                                                   \
    .name = (op_name), .variant = (kind), .promotes = true, .takes_unknown_rank = true,            \
    .dtypes = (kind) % TWO_AXES == FFT_REAL_FORWARD ? REAL : REAL | DTYPES_COMPLEX,                \
    .infer = infer_transform, .run = run_transform, .stream = stream_transform,                    \
    .cost = cost_of_transform
#define NORM_ARGUMENT                                                                              \
    {                                                                                              \
        "norm", ARG_CHOICE,                                                                        \
            "Which direction is divided by the length. With ortho, both are by its square root.",  \
            .fallback = DEFAULT_TEXT("backward"), .choices = norms                                 \
    }
#define LENGTH_ARGUMENT(words, otherwise)                                                          \
    {                                                                                              \
        "fft_length", ARG_INDICES, words " The input is cut, or padded with zeros, to suit.",      \
            .absent = (otherwise), .sets_size = true, .check = check_lengths                       \
    }
#define ALONG_ONE(input, otherwise)                                                                \
    .arguments = {{"input", ARG_VALUE, (input)},                                                   \
                  LENGTH_ARGUMENT("The signal's length.", otherwise),                              \
                  NORM_ARGUMENT,                                                                   \
                  {"axis", ARG_INDICES, "The axis to transform.", .fallback = DEFAULT(-1),         \
                   .check = check_axis}}
#define ALONG_TWO(input, otherwise)                                                                \
    .arguments = {{"input", ARG_VALUE, (input)},                                                   \
                  LENGTH_ARGUMENT("The signal's height and width.", otherwise),                    \
                  NORM_ARGUMENT}

static const Op ops[] = {
    {
        TRANSFORM("fft", FFT_FORWARD),
        ALONG_ONE("Signals, real or complex.", "the input's"),
        .summary = "The discrete Fourier transform, at any length. The result is complex.",
        .example = JSON({"input" : [ 1, 2, 3, 4 ]}),
    },
    {
        TRANSFORM("ifft", FFT_INVERSE),
        ALONG_ONE("Spectra.", "the input's"),
        .summary = "The inverse of fft.",
        .example = JSON({"input" : [ 4, 0, 8, 0 ]}),
    },
    {
        TRANSFORM("rfft", FFT_REAL_FORWARD),
        ALONG_ONE("Real signals.", "the input's"),
        .summary =
            "The first fft_length / 2 + 1 bins of a real signal's fft. The rest mirror them.",
        .example = JSON({"input" : [ 1, 2, 3, 4 ]}),
    },
    {
        TRANSFORM("irfft", FFT_REAL_INVERSE),
        ALONG_ONE("Bins, as rfft gives them.", "2 * (bins - 1)"),
        .summary = "The inverse of rfft. The result is real.",
        .example = JSON({"input" : [ 4, 0, 8 ]}),
    },
    {
        TRANSFORM("fft2d", FFT_FORWARD + TWO_AXES),
        ALONG_TWO("Signals, real or complex.", "the input's"),
        .summary = "The fft along both of the last two axes.",
        .example = JSON({"input" : [ [ 1, 2 ], [ 3, 4 ] ]}),
    },
    {
        TRANSFORM("ifft2d", FFT_INVERSE + TWO_AXES),
        ALONG_TWO("Spectra.", "the input's"),
        .summary = "The inverse of fft2d.",
        .example = JSON({"input" : [ [ 10, -2 ], [ -4, 0 ] ]}),
    },
    {
        TRANSFORM("rfft2d", FFT_REAL_FORWARD + TWO_AXES),
        ALONG_TWO("Real signals.", "the input's"),
        .summary = "The rfft along the last axis, then the fft along the one before.",
        .example = JSON({"input" : [ [ 1, 2 ], [ 3, 4 ] ]}),
    },
    {
        TRANSFORM("irfft2d", FFT_REAL_INVERSE + TWO_AXES),
        ALONG_TWO("Bins, as rfft2d gives them.", "the input's height, and 2 * (bins - 1)"),
        .summary = "The inverse of rfft2d. The result is real.",
        .example = JSON({"input" : [ [ 10, -2 ], [ -4, 0 ] ]}),
    },
};

const Family spectra_family = {"Spectra", ops, COUNT_OF(ops)};
