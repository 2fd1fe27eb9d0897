#include "core/ops/reductions.h"

#include "core/arguments/axes.h"
#include "core/drivers/complex/products.h"
#include "core/drivers/reduce/reduce.h"
#include "core/kernels/reduce/reduce.h"
#include "core/ops/catalogue.h"
#include "core/ops/complex_numbers.h"
#include "core/ops/text_ranks.h"
#include "core/ops/time_ranks.h"
#include "core/stream/folds/reduce.h"

bool infer_reduction(Call *call) {
    const Shape *shape = &call_tensor(call, REDUCTION_INPUT)->shape;
    bool keep_dims = call_flag(call, REDUCTION_KEEP_DIMS);
    if (shape->rank == UNKNOWN) {
        if (!call_tensor(call, REDUCTION_AXIS) && !keep_dims)
            call->outputs->shape.rank = 0;
        return true;
    }
    AxisSet axes;
    if (!call_axes(call, REDUCTION_AXIS, shape, &axes))
        return false;
    call->outputs->shape = shape_reduced(shape, axes, keep_dims);
    return true;
}

bool reduction_takes_chain(Call *call) {
    const Shape *shape = &call_tensor(call, REDUCTION_INPUT)->shape;
    AxisSet axes;
    return !dtype_in(call->dtype, DTYPES_TIME | DTYPES_COMPLEX) &&
           (!call_tensor(call, REDUCTION_AXIS) || call_known(call, REDUCTION_AXIS)) &&
           call_axes(call, REDUCTION_AXIS, shape, &axes) && reduction_suits_chain(shape, axes);
}

enum { WRAPPING_SUM = REDUCTION_COUNT }; /* a variant beside the Reductions */

/* A complex sum or mean is that of each part. */
static const Reducer *reducer_of(const Call *call) {
    if (call->op->variant == WRAPPING_SUM)
        return reduce_kernels()->wrapping_sums[call->dtype];
    DType dtype = dtype_in(call->dtype, DTYPES_COMPLEX) ? dtype_real(call->dtype)
                                                        : dtype_underlying(call->dtype);
    return reduce_kernels()->of[dtype][call_skips_nan(call, REDUCTION_SKIP_NAN)][call->op->variant];
}

static bool check_no_skipping(Call *call) {
    return !call_flag(call, REDUCTION_SKIP_NAN) ||
           call_fail(call, REDUCTION_SKIP_NAN, ERROR_BAD_VALUE,
                     "skip_nan is not for complex numbers: pick them with is_nan first");
}

static bool run_on_complex(Call *call) {
    const Tensor *input = call_tensor(call, REDUCTION_INPUT);
    Tensor from, to;
    AxisSet axes;
    if (!check_no_skipping(call) || !call_axes(call, REDUCTION_AXIS, &input->shape, &axes) ||
        !call_allocate(call, 0))
        return false;
    if (call->op->variant == REDUCE_PROD)
        return reduce_complex_product(call->task, input, axes, call->outputs);
    return view_parts(call, input, &from) && view_parts(call, call->outputs, &to) &&
           reduce_chain(call->task, reducer_of(call), NULL, &from, axes, &to,
                        call->operands[REDUCTION_INPUT].location);
}

static bool run_reduction(Call *call) {
    if (dtype_in(call->dtype, DTYPES_COMPLEX))
        return run_on_complex(call);
    const Tensor *input = call_tensor(call, REDUCTION_INPUT);
    AxisSet axes;
    return call_axes(call, REDUCTION_AXIS, &input->shape, &axes) && call_allocate(call, 0) &&
           reduce_chain(call->task, reducer_of(call), call->chain, input, axes, call->outputs,
                        call->operands[REDUCTION_INPUT].location);
}

static bool run_extreme(Call *call) {
    if (dtype_in(call->dtype, DTYPES_TIME))
        return run_on_ticks(call, run_reduction, NO_ARGUMENT,
                            call_skips_nan(call, REDUCTION_SKIP_NAN));
    return run_on_ranks(call, run_reduction, NO_ARGUMENT);
}

static bool stream_reduction(Call *call) {
    const Tensor *input = call_tensor(call, REDUCTION_INPUT);
    bool is_complex = dtype_in(call->dtype, DTYPES_COMPLEX);
    AxisSet axes;
    Tensor parts;
    if (!call_axes(call, REDUCTION_AXIS, &input->shape, &axes) ||
        (is_complex && !(check_no_skipping(call) && view_parts(call, input, &parts))))
        return false;
    if (dtype_in(call->outputs->dtype, DTYPES_TIME | DTYPES_STRING) ||
        (is_complex && call->op->variant == REDUCE_PROD))
        return stream_by_repeating(call, axes);
    return stream_reducer(call, axes, reducer_of(call), call->outputs->dtype);
}

#define REDUCTION(op_name, reduction)                                                              \
    .name = (op_name), .alias = "reduce_" op_name, .variant = (reduction),                         \
    .infer = infer_reduction, .takes_unknown_rank = true, .takes_chain = reduction_takes_chain,    \
    .stream = stream_reduction
#define ON_ANYTHING                                                                                \
    .dtypes = DTYPES_ORDERED, .run = run_extreme,                                                  \
    .arguments = {REDUCTION_ARGUMENTS, SKIP_NAN_ARGUMENT}
#define ON_NUMBERS                                                                                 \
    .dtypes = DTYPES_NUMBER | DTYPES_COMPLEX, .run = run_reduction,                                \
    .arguments = {REDUCTION_ARGUMENTS, SKIP_NAN_ARGUMENT}
#define ON_BOOLEANS .dtypes = DTYPES_BOOL, .run = run_reduction, .arguments = {REDUCTION_ARGUMENTS}

static const Op ops[] = {
    {
        REDUCTION("mean", REDUCE_MEAN),
        ON_NUMBERS,
        .summary =
            "The arithmetic mean. An integer mean keeps its dtype and truncates toward zero.",
        .example = JSON({"input" : [ [ 1, 2 ], [ 3, 4 ] ], "axis" : 0}),
    },
    {
        REDUCTION("sum", REDUCE_SUM),
        ON_NUMBERS,
        .summary = "The sum. An integer sum that does not fit its dtype is an error.",
        .example = JSON({"input" : [ [ 1, 2 ], [ 3, 4 ] ], "axis" : 1, "keep_dims" : true}),
    },
    {
        REDUCTION("prod", REDUCE_PROD),
        ON_NUMBERS,
        .summary = "The product. An integer product wraps.",
        .example = JSON({"input" : [ [ 1, 2 ], [ 3, 4 ] ], "axis" : 1}),
    },
    {
        REDUCTION("min", REDUCE_MIN),
        ON_ANYTHING,
        .summary =
            "The smallest element, or NaN if there is one. Of no strings it is the empty one.",
        .example = JSON({"input" : [ 3, null, 1 ], "skip_nan" : true}),
    },
    {
        REDUCTION("max", REDUCE_MAX),
        ON_ANYTHING,
        .summary =
            "The largest element, or NaN if there is one. Of no strings it is the empty one.",
        .example = JSON({"input" : [ [ 1, 5 ], [ 3, 4 ] ], "axis" : -1}),
    },
    {
        REDUCTION("all", REDUCE_MIN),
        ON_BOOLEANS,
        .summary = "Whether every element is true.",
        .example = JSON({"input" : [ [ true, true ], [ true, false ] ], "axis" : 1}),
    },
    {
        REDUCTION("any", REDUCE_MAX),
        ON_BOOLEANS,
        .summary = "Whether any element is true.",
        .example = JSON({"input" : [ [ false, false ], [ true, false ] ], "axis" : 1}),
    },
    {
        REDUCTION("count_nonzero", REDUCE_COUNT_NONZERO),
        .run = run_reduction,
        .dtypes = DTYPES_ORDERED,
        .arguments = {REDUCTION_ARGUMENTS},
        .outputs = {{.dtype = DTYPE_INT64}},
        .summary = "How many elements are not 0, false or the empty string. NaN counts.",
        .example = JSON({"input" : [ [ 0, 1, 2 ], [ 0, 0, 3 ] ], "axis" : 1}),
    },
    {
        REDUCTION("wrapping_sum", WRAPPING_SUM),
        .run = run_reduction,
        .dtypes = DTYPES_BOOL | DTYPES_INTEGER,
        .arguments = {REDUCTION_ARGUMENTS},
        .outputs = {{.dtype = DTYPE_INT64}},
        .summary = "The sum of booleans or of integers of any width, as an int64 that wraps.",
        .example = JSON({"input" : [ 200, 200 ], "dtype" : "uint8"}),
    },
};

const Family reductions_family = {"Reductions", ops, COUNT_OF(ops)};
