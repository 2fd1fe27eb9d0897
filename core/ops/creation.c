/* Ops that make a tensor from a few numbers. */
#include "core/arguments/dimensions.h"
#include "core/arguments/scalars.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/common/generate.h"
#include "core/ops/catalogue.h"
#include "core/stream/map.h"
#include "core/stream/moves/moves.h"

#include <math.h>

enum { CONSTANT_VALUE, CONSTANT_SHAPE };
enum { SHAPE, FILL_VALUE };
enum { START, LIMIT, DELTA };
enum { STOP = 1, NUM };
enum { NUM_ROWS, NUM_COLUMNS };

static bool fill_output(Call *call, const void *element) {
    return call_allocate(call, 0) && tensor_fill(call->task, call->outputs, element);
}

static bool infer_constant(Call *call) {
    const Shape *given = &call_tensor(call, CONSTANT_VALUE)->shape;
    Shape *shape = &call->outputs->shape;
    if (!call_tensor(call, CONSTANT_SHAPE)) {
        *shape = *given;
        return true;
    }
    *shape = call_sizes(call, CONSTANT_SHAPE);
    size_t count = shape_is_known(given) ? shape_count(given) : 1;
    return count == 1 || count == shape_count(shape) ||
           call_fail(call, CONSTANT_SHAPE, ERROR_BAD_SHAPE,
                     "value has %zu elements: expected one, or as many as fill shape %s", count,
                     shape_label(shape).text);
}

static bool run_constant(Call *call) {
    const Tensor *value = call_tensor(call, CONSTANT_VALUE);
    if (tensor_count(value) != tensor_count(call->outputs))
        return fill_output(call, value->data);
    tensor_view(call->outputs, value, 0);
    return true;
}

static bool infer_shaped(Call *call) {
    call->outputs->shape = call_sizes(call, SHAPE);
    return true;
}

static bool run_fill(Call *call) {
    return fill_output(call, call_tensor(call, FILL_VALUE)->data);
}

static bool run_zeros(Call *call) {
    return tensor_allocate_zeros(call->task, call->outputs);
}

static bool run_ones(Call *call) {
    Element one = element_of(call->dtype, 1);
    return fill_output(call, &one);
}

static bool infer_eye(Call *call) {
    int columns = call_tensor(call, NUM_COLUMNS) ? NUM_COLUMNS : NUM_ROWS;
    call->outputs->shape = (Shape){2, {call_integer(call, NUM_ROWS), call_integer(call, columns)}};
    return true;
}

static bool run_eye(Call *call) {
    if (!run_zeros(call))
        return false;
    const Tensor *eye = call->outputs;
    size_t rows = (size_t)eye->shape.dims[0], columns = (size_t)eye->shape.dims[1];
    for (size_t i = 0; i < min_size(rows, columns); i++)
        element_from_real(tensor_at(eye, i * columns + i), eye->dtype, 1);
    return true;
}

/* The element at position i is (start + i * step) * scale. Working at half size keeps a span such
 * as that from -1e308 to 1e308 finite. */
typedef struct Ramp {
    double start, step, scale;
    SliceRange positions; /* that are wanted */
} Ramp;

static double scale_for(double start, double end) {
    return isinf(end - start) ? 2 : 1;
}

static void compute_ramp(const void *context, size_t first, size_t count, Generated *block) {
    const Ramp ramp = *(const Ramp *)context;
    double stride = (double)ramp.positions.step;
    double from = (double)ramp.positions.start + (double)first * stride;
    for (int i = 0; i < (int)count; i++)
        block->reals[i] = (ramp.start + (from + i * stride) * ramp.step) * ramp.scale;
}

static bool generate_ramp(Task *task, Ramp ramp, Tensor *output) {
    return generate(task, output, (Generator){compute_ramp, &ramp, DTYPE_FLOAT64, 1});
}

/* It wraps, which makes it right for signed integers too. */
typedef struct WholeRamp {
    uint64_t start, step;
} WholeRamp;

static void compute_whole_ramp(const void *context, size_t first, size_t count, Generated *block) {
    const WholeRamp ramp = *(const WholeRamp *)context;
    uint64_t value = ramp.start + first * ramp.step;
    for (size_t i = 0; i < count; i++, value += ramp.step)
        block->integers[i] = value;
}

static bool check_delta(Call *call, int argument) {
    return check_finite(call, argument) &&
           (!call_known(call, argument) || call_scalar(call, argument) != 0 ||
            call_fail(call, argument, ERROR_BAD_VALUE, "delta is 0: expected a step up or down"));
}

/* `distance` and `delta` need only have the right signs. */
static bool check_direction(Call *call, double distance, double delta) {
    return distance == 0 || (distance > 0) == (delta > 0) ||
           call_fail(call, DELTA, ERROR_BAD_VALUE,
                     "a delta of %s never leads from %s to %s: expected a %s one%s",
                     scalar_label(call, DELTA).text, scalar_label(call, START).text,
                     scalar_label(call, LIMIT).text, distance > 0 ? "positive" : "negative",
                     dtype_in(call->dtype, DTYPES_UNSIGNED) ? ", and a signed \"dtype\"" : "");
}

static bool count_whole_steps(Call *call, double *count) {
    int128_t distance = call_whole(call, LIMIT) - call_whole(call, START);
    int128_t delta = call_whole(call, DELTA);
    if (!check_direction(call, (double)distance, (double)delta))
        return false;
    int128_t steps = distance / delta + (distance % delta != 0);
    *count = (double)steps;
    return true;
}

static double rounded_to(DType dtype, double value) {
    Element element = element_of(dtype, value);
    return element_to_real(&element, dtype);
}

static bool plan_real_range(Call *call, Ramp *ramp, double *count) {
    double start = call_scalar(call, START), limit = call_scalar(call, LIMIT);
    double delta = call_scalar(call, DELTA);
    if (!check_direction(call, limit - start, delta))
        return false;
    double scale = scale_for(start, limit);
    *ramp = (Ramp){start / scale, delta / scale, scale};
    double distance = limit / scale - ramp->start, steps = distance / ramp->step;
    /* In float32, 0.3 is a little over three times 0.1. So, as TensorFlow does, this divides in the
     * dtype, unless that is too coarse to count the steps. */
    double rounded = rounded_to(call->dtype, rounded_to(call->dtype, distance) / ramp->step);
    *count = start == limit ? 0 : fmax(1, ceil(fabs(rounded - steps) < 0.5 ? rounded : steps));
    return true;
}

static bool infer_range(Call *call) {
    call->outputs->shape = (Shape){1, {UNKNOWN}};
    if (!call_knows(call, START, DELTA))
        return true;
    double count;
    if (dtype_in(call->dtype, DTYPES_FLOAT) ? !plan_real_range(call, &(Ramp){0}, &count)
                                            : !count_whole_steps(call, &count))
        return false;
    if (count > (double)MAX_ELEMENTS)
        return call_fail(call, LIMIT, ERROR_TOO_LARGE,
                         "the range has %.15g elements, and the limit is %zu", count, MAX_ELEMENTS);
    call->outputs->shape.dims[0] = (int64_t)count;
    return true;
}

static bool generate_range(Call *call, SliceRange positions, Tensor *output) {
    if (dtype_in(call->dtype, DTYPES_INTEGER)) {
        uint64_t delta = (uint64_t)call_whole(call, DELTA);
        WholeRamp ramp = {(uint64_t)call_whole(call, START) + (uint64_t)positions.start * delta,
                          (uint64_t)positions.step * delta};
        return generate(call->task, output,
                        (Generator){compute_whole_ramp, &ramp, DTYPE_UINT64, 1});
    }
    Ramp ramp;
    if (!plan_real_range(call, &ramp, &(double){0}))
        return false;
    ramp.positions = positions;
    return generate_ramp(call->task, ramp, output);
}

static bool run_range(Call *call) {
    return generate_range(call, range_of(0, 1, call->outputs->shape.dims[0]), call->outputs);
}

static bool read_range(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    (void)task;
    Call call = *((const LazyOutput *)lazy)->call;
    return generate_range(&call, region->axes[0], block);
}

static bool stream_range(Call *call) {
    return stream_by_reading(call, read_range);
}

static bool infer_linspace(Call *call) {
    call->outputs->shape = (Shape){1, {call_integer(call, NUM)}};
    return true;
}

static bool run_linspace(Call *call) {
    size_t last = tensor_count(call->outputs) - 1;
    if (last == 0)
        return fill_output(call, call_tensor(call, START)->data);
    double start = call_scalar(call, START), stop = call_scalar(call, STOP);
    double scale = scale_for(start, stop), step = (stop / scale - start / scale) / (double)last;
    if (!generate_ramp(call->task, (Ramp){start / scale, step, scale, {0, 1}}, call->outputs))
        return false;
    element_from_real(tensor_at(call->outputs, last), call->dtype, stop);
    return true;
}

#define COUNTABLE (DTYPES_BOOL | DTYPES_NUMBER)
#define OF_A_SHAPE                                                                                 \
    .infer = infer_shaped,                                                                         \
    .arguments = {{"shape", ARG_INTEGERS, .summary = "The size of each dimension",                 \
                   .sets_size = true, .check = check_sizes}}
#define LIKE_A_TENSOR                                                                              \
    .infer = infer_same_shape, .takes_unknown_rank = true, .follows_input = true,                  \
    .arguments = {                                                                                 \
        {"input", ARG_TENSOR, "The tensor whose shape and dtype to take", .dtypes = DTYPES_ALL}}

static const Op ops[] = {
    {
        .name = "constant",
        .summary = "A value, as it is or in a given shape.",
        .dtypes = DTYPES_ALL,
        .arguments =
            {
                {"value", ARG_VALUE, .summary = "The elements, or one element to repeat"},
                {"shape", ARG_INTEGERS, "The size of each dimension", .absent = "that of value",
                 .sets_size = true, .check = check_sizes},
            },
        .infer = infer_constant,
        .takes_unknown_rank = true,
        .run = run_constant,
        .example = JSON({"value" : [ 1, 2, 3, 4, 5, 6 ], "shape" : [ 2, 3 ], "dtype" : "int32"}),
    },
    {
        .name = "zeros",
        .summary = "A tensor of zeros, of false, or of empty strings.",
        .dtypes = DTYPES_ALL,
        OF_A_SHAPE,
        .run = run_zeros,
        .stream = stream_uniform,
        .example = JSON({"shape" : [ 2, 3 ]}),
    },
    {
        .name = "ones",
        .summary = "A tensor of ones, or of true.",
        .dtypes = COUNTABLE | DTYPES_COMPLEX,
        OF_A_SHAPE,
        .run = run_ones,
        .stream = stream_uniform,
        .example = JSON({"shape" : [ 2, 3 ], "dtype" : "int32"}),
    },
    {
        .name = "fill",
        .summary = "A tensor whose elements are all the same.",
        .dtypes = DTYPES_ALL,
        .arguments =
            {
                {"dims", ARG_INTEGERS, .summary = "The size of each dimension", .sets_size = true,
                 .check = check_sizes},
                {"value", ARG_SCALAR, .summary = "The element"},
            },
        .infer = infer_shaped,
        .run = run_fill,
        .stream = stream_uniform,
        .example = JSON({"dims" : [ 2, 3 ], "value" : 7}),
    },
    {
        .name = "zeros_like",
        .summary = "Zeros in the shape of another tensor.",
        .dtypes = DTYPES_ALL,
        LIKE_A_TENSOR,
        .run = run_zeros,
        .stream = stream_uniform,
        .example = JSON({"input" : [ [ 1, 2 ], [ 3, 4 ] ]}),
    },
    {
        .name = "ones_like",
        .summary = "Ones in the shape of another tensor.",
        .dtypes = COUNTABLE | DTYPES_COMPLEX,
        LIKE_A_TENSOR,
        .run = run_ones,
        .stream = stream_uniform,
        .example = JSON({"input" : [ [ 1, 2 ], [ 3, 4 ] ]}),
    },
    {
        .name = "range",
        .summary = "The numbers from `start` towards `limit`, `delta` apart.",
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                {"start", ARG_SCALAR, "The first number", .fallback = DEFAULT(0),
                 .check = check_finite},
                {"limit", ARG_SCALAR, .summary = "The number to stop short of",
                 .check = check_finite},
                {"delta", ARG_SCALAR, "The step, negative to count down", .fallback = DEFAULT(1),
                 .check = check_delta},
            },
        .infer = infer_range,
        .run = run_range,
        .stream = stream_range,
        .example = JSON({"start" : 2, "limit" : 10, "delta" : 3}),
    },
    {
        .name = "linspace",
        .summary = "Evenly spaced floats, both ends included.",
        .dtypes = DTYPES_FLOAT,
        .arguments =
            {
                {"start", ARG_SCALAR, .summary = "The first number", .check = check_finite},
                {"stop", ARG_SCALAR, .summary = "The last number", .check = check_finite},
                {"num", ARG_INTEGER, .summary = "How many there are", .sets_size = true,
                 .check = check_not_negative},
            },
        .infer = infer_linspace,
        .run = run_linspace,
        .example = JSON({"start" : 0, "stop" : 1, "num" : 5}),
    },
    {
        .name = "eye",
        .summary = "A matrix with ones on its diagonal and zeros elsewhere.",
        .dtypes = COUNTABLE | DTYPES_COMPLEX,
        .arguments =
            {
                {"num_rows", ARG_INTEGER, .summary = "The number of rows", .sets_size = true,
                 .check = check_not_negative},
                {"num_columns", ARG_INTEGER, "The number of columns", .absent = "num_rows",
                 .sets_size = true, .check = check_not_negative},
            },
        .infer = infer_eye,
        .run = run_eye,
        .example = JSON({"num_rows" : 2, "num_columns" : 3}),
    },
};

const Family creation_family = {"Creation", ops, COUNT_OF(ops)};
