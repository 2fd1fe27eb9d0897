/* Adding and subtracting times and durations, whose dtypes may differ. */
#include "core/drivers/common/convert.h"
#include "core/drivers/elementwise/elementwise.h"
#include "core/kernels/elementwise/arithmetic.h"
#include "core/ops/catalogue.h"
#include "core/ops/elementwise.h"
#include "core/stream/map.h"
#include "core/tensor/time.h"

enum { X, Y };

static DType in_unit(DType dtype, TimeUnit unit) {
    return dtype_in(dtype, DTYPES_DATETIME) ? datetime_dtype(unit) : timedelta_dtype(unit);
}

static bool infer_shape(Call *call) {
    return call_tensor(call, X)->shape.rank == UNKNOWN ||
           call_tensor(call, Y)->shape.rank == UNKNOWN || infer_elementwise(call);
}

static bool infer_sum(Call *call) {
    DType x = call_tensor(call, X)->dtype, y = call_tensor(call, Y)->dtype;
    call->outputs->dtype = DTYPE_UNKNOWN;
    if (!x || !y)
        return infer_shape(call);
    bool x_is_time = dtype_in(x, DTYPES_DATETIME), y_is_time = dtype_in(y, DTYPES_DATETIME);
    if (y_is_time && x_is_time == (call->op->variant == ARITHMETIC_ADD))
        return call_fail(call, Y, ERROR_BAD_DTYPE,
                         "x has dtype %s and y has %s: expected a timedelta64 as y", dtype_name(x),
                         dtype_name(y));
    TimeUnit unit = time_common_unit(x, y);
    if (unit == TIME_UNIT_COUNT)
        return call_fail(call, Y, ERROR_BAD_DTYPE,
                         "x has dtype %s and y has %s, but months and years have no fixed length: "
                         "cast one of them to the other's unit",
                         dtype_name(x), dtype_name(y));
    call->outputs->dtype = x_is_time == y_is_time ? timedelta_dtype(unit) : datetime_dtype(unit);
    return infer_shape(call);
}

static bool run_sum(Call *call) {
    Task *task = call->task;
    DType dtype = call->outputs->dtype;
    Tensor x = tensor_share(call_tensor(call, X)), y = tensor_share(call_tensor(call, Y));
    BlockKernel *kernel = arithmetic_kernels()->of[dtype][call->op->variant];
    bool done = convert_tensor(task, &x, in_unit(x.dtype, time_unit(dtype))) &&
                convert_tensor(task, &y, in_unit(y.dtype, time_unit(dtype))) &&
                call_allocate(call, 0) &&
                map_elements(task, &(Mapping){kernel, 1, {&x, &y}, call->outputs});
    tensor_release(&x);
    tensor_release(&y);
    return done || call_fail(call, Y, ERROR_BAD_VALUE, "a result is out of the range of %s, %s",
                             dtype_name(dtype), time_range_label(dtype).text);
}

#define SUM(op_name, arithmetic)                                                                   \
    .name = (op_name), .variant = (arithmetic), .dtypes = DTYPES_TIME, .infer = infer_sum,         \
    .takes_unknown_rank = true, .run = run_sum, .stream = stream_elementwise,                      \
    .arguments = {{"x", ARG_TENSOR, "The first operand", .dtypes = DTYPES_TIME},                   \
                  {"y", ARG_TENSOR, "The second operand. It and x broadcast together",             \
                   .dtypes = DTYPES_TIME}}

static const Op ops[] = {
    {
        SUM("time_add", ARITHMETIC_ADD),
        .summary = "A time or a duration plus a duration, in the finer of their units. `dtype` has "
                   "no effect.",
        .example = JSON({"x" : ["2024-02-28"], "y" : {"dtype" : "timedelta64[h]", "data" : 36}}),
    },
    {
        SUM("time_subtract", ARITHMETIC_SUBTRACT),
        .summary = "A time minus a time or a duration, or the difference of two durations, in the "
                   "finer of their units. `dtype` has no effect.",
        .example = JSON({"x" : [ "2024-03-01", "NaT" ], "y" : "2024-02-28"}),
    },
};

const Family time_arithmetic_family = {"Arithmetic of times", ops, COUNT_OF(ops)};
