/* Ops that keep a running result along an axis. */
#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/arguments/scalars.h"
#include "core/drivers/complex/products.h"
#include "core/drivers/reduce/moving_mean.h"
#include "core/drivers/reduce/scan.h"
#include "core/ops/catalogue.h"
#include "core/ops/complex_numbers.h"
#include "core/ops/reductions.h"
#include "core/stream/lines.h"

enum { X, AXIS, EXCLUSIVE, REVERSE };

static bool run_scan(Call *call) {
    Scan scan = {(ScanKind)call->op->variant, 0, call_flag(call, EXCLUSIVE),
                 call_flag(call, REVERSE)};
    Tensor from, to;
    if (!call_axis(call, AXIS, &call->outputs->shape, &scan.axis) || !call_allocate(call, 0))
        return false;
    if (dtype_in(call->dtype, DTYPES_COMPLEX) && scan.kind == SCAN_PRODUCT)
        return scan_complex_product(call->task, scan, call_tensor(call, X), call->outputs);
    return view_parts(call, call_tensor(call, X), &from) && view_parts(call, call->outputs, &to) &&
           scan_tensor(call->task, scan, &from, &to);
}

enum { MOVING_INPUT, MOVING_WINDOW, MOVING_AXIS, MOVING_SKIP_NAN };

static bool run_moving_mean(Call *call) {
    int axis;
    return call_axis(call, MOVING_AXIS, &call->outputs->shape, &axis) && call_allocate(call, 0) &&
           moving_mean(call->task, call_tensor(call, MOVING_INPUT), axis,
                       (size_t)call_integer(call, MOVING_WINDOW), call_flag(call, MOVING_SKIP_NAN),
                       call->outputs);
}

/* Short lines cost the most. */
static size_t cost_of_lines(const Call *call) {
    return 20 * tensor_count(call->outputs);
}

#define SCAN(op_name, kind)                                                                        \
    .name = (op_name), .variant = (kind),                                                          \
    .dtypes = DTYPES_NUMBER | ((kind) == SCAN_SUM || (kind) == SCAN_PRODUCT ? DTYPES_COMPLEX : 0), \
    .infer = infer_same_shape, .stream = stream_along_axis, .run = run_scan,                       \
    .cost = cost_of_lines,                                                                         \
    .arguments = {                                                                                 \
        {"x", ARG_VALUE, .summary = "The tensor to run along"},                                    \
        {"axis", ARG_INTEGER, "The axis to run along", .fallback = DEFAULT(0),                     \
         .check = check_axes},                                                                     \
        {"exclusive", ARG_FLAG, "Leave each element out of its own result",                        \
         .fallback = DEFAULT(false)},                                                              \
        {"reverse", ARG_FLAG, "Run from the last element to the first",                            \
         .fallback = DEFAULT(false)},                                                              \
    }

static const Op ops[] =
    {
        {
            SCAN("cumsum", SCAN_SUM),
            .summary = "The running sum. An integer sum wraps.",
            .example = JSON({"x" : [ 1, 2, 3, 4 ]}),
        },
        {
            SCAN("cumprod", SCAN_PRODUCT),
            .summary = "The running product. An integer product wraps.",
            .example = JSON({"x" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ], "axis" : 1, "exclusive" : true}),
        },
        {
            SCAN("cummin", SCAN_MIN),
            .summary = "The smallest element so far, or NaN once there has been one.",
            .example = JSON({"x" : [ 3, 4, 1, 2 ]}),
        },
        {
            SCAN("cummax", SCAN_MAX),
            .summary = "The largest element so far, or NaN once there has been one.",
            .example = JSON({"x" : [ 3, 1, 4, 2 ]}),
        },
        {
            .name = "moving_mean",
            .summary = "The mean of the last `window` elements, or of as many as there are so far.",
            .dtypes = DTYPES_FLOAT,
            .promotes = true,
            .arguments =
                {
                    {"input", ARG_VALUE, .summary = "The tensor to smooth"},
                    {"window", ARG_INTEGER,
                     .summary = "How many elements each mean takes: 1 or more",
                     .check = check_positive},
                    {"axis", ARG_INTEGER, "The axis to slide along", .fallback = DEFAULT(0),
                     .check = check_axes},
                    SKIP_NAN_ARGUMENT,
                },
            .infer = infer_same_shape,
            .stream = stream_along_axis,
            .run = run_moving_mean,
            .cost = cost_of_lines,
            .example = JSON({"input" : [ 1, 3, 5, 10 ], "window" : 2}),
        },
};

const Family scans_family = {"Scans", ops, COUNT_OF(ops)};
