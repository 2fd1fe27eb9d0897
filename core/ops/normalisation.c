/* Each op here reduces its input, and broadcasts the result back over it. The shared drivers do
 * both for any axis and dtype. Only softmax's usual case has a kernel of its own. */
#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/elementwise/elementwise.h"
#include "core/drivers/reduce/reduce.h"
#include "core/drivers/reduce/summary_folds.h"
#include "core/kernels/common/cache.h"
#include "core/kernels/elementwise/arithmetic.h"
#include "core/kernels/elementwise/functions.h"
#include "core/kernels/reduce/reduce.h"
#include "core/kernels/reduce/softmax.h"
#include "core/ops/catalogue.h"
#include "core/runtime/pool.h"
#include "core/stream/lines.h"

#include <math.h>

enum { INPUT, AXIS, EPSILON };
enum { SOFTMAX, LOG_SOFTMAX };

/* Allocates the mapping's output, like `model`, and fills it. */
static bool map_into_new(Task *task, const Tensor *model, Mapping mapping) {
    *mapping.output = (Tensor){.dtype = model->dtype, .shape = model->shape};
    return tensor_allocate(task, mapping.output) && map_elements(task, &mapping);
}

/* Allocates `result` and fills it. The reduced axes stay, so that it broadcasts over `input`. */
static bool reduce_into_new(Task *task, const Reducer *reducer, const Tensor *input, AxisSet axes,
                            DType dtype, Tensor *result) {
    *result = (Tensor){.dtype = dtype, .shape = shape_reduced(&input->shape, axes, true)};
    return tensor_allocate(task, result) && reduce(task, reducer, input, axes, result, NULL);
}

typedef struct SoftmaxRows {
    const Tensor *logits;
    Tensor *result;
    size_t length;
} SoftmaxRows;

static bool softmax_piece(void *context, size_t begin, size_t end) {
    const SoftmaxRows *rows = context;
    softmax_kernels()->of_rows(tensor_at(rows->result, begin * rows->length),
                               tensor_at(rows->logits, begin * rows->length), end - begin,
                               rows->length, exceeds_cache(tensor_bytes(rows->result)));
    return true;
}

/* Whether the one-pass kernel serves, which reads and writes memory only once. */
static bool suits_softmax_kernel(const Tensor *x, int axis) {
    return x->dtype == DTYPE_FLOAT32 && shape_product(&x->shape, axis + 1, x->shape.rank) == 1 &&
           x->shape.dims[axis] >= SOFTMAX_MIN_ROW && x->shape.dims[axis] <= SOFTMAX_MAX_ROW;
}

static bool softmax_of_rows(Task *task, const Tensor *x, int axis, Tensor *result) {
    SoftmaxRows rows = {x, result, (size_t)x->shape.dims[axis]};
    result->dtype = x->dtype;
    return tensor_allocate(task, result) &&
           parallel_for(task, tensor_count(x) / rows.length, 4 * grain_for(rows.length),
                        softmax_piece, &rows);
}

/* The largest logit is taken from each, so no exponential overflows and their sum is at least 1. */
static bool softmax(Task *task, const Tensor *x, int axis, bool as_log, Tensor *result) {
    if (!as_log && suits_softmax_kernel(x, axis))
        return softmax_of_rows(task, x, axis, result);
    AxisSet axes = (AxisSet)1 << axis;
    const Reducer *const *reducers = reduce_kernels()->of[x->dtype][false];
    BlockKernel *const *functions = function_kernels()->of[x->dtype];
    Tensor peak = {0}, terms = {0}, sum = {0}, log_sum = {0};
    Mapping to_terms = {functions[FUNCTION_EXP_OF_DIFFERENCE], FUNCTION_COST, {x, &peak}, &terms};
    bool done = reduce_into_new(task, reducers[REDUCE_MAX], x, axes, x->dtype, &peak) &&
                map_into_new(task, x, to_terms) &&
                reduce_into_new(task, reducers[REDUCE_SUM], &terms, axes, x->dtype, &sum);
    if (as_log) {
        Mapping to_log = {functions[FUNCTION_LOG], FUNCTION_COST, {&sum}, &log_sum};
        Mapping to_result = {functions[FUNCTION_SUBTRACT_TWICE], 1, {x, &peak, &log_sum}, result};
        tensor_release(&terms);
        done = done && map_into_new(task, &sum, to_log) && map_into_new(task, x, to_result);
    } else {
        BlockKernel *divide = arithmetic_kernels()->of[x->dtype][ARITHMETIC_DIVIDE];
        done = done && map_into_new(task, x, (Mapping){divide, 1, {&terms, &sum}, result});
    }
    tensor_release(&peak);
    tensor_release(&terms);
    tensor_release(&sum);
    tensor_release(&log_sum);
    return done;
}

/* Halves are widened throughout: they have neither the range nor the digits for the sum. */
static bool run_softmax(Call *call) {
    Tensor logits = tensor_share(call_tensor(call, INPUT));
    DType working = dtype_computed(call->dtype);
    bool as_log = call->op->variant == LOG_SOFTMAX;
    int axis;
    bool done = call_axis(call, AXIS, &logits.shape, &axis) &&
                convert_tensor(call->task, &logits, working) &&
                softmax(call->task, &logits, axis, as_log, call->outputs);
    tensor_release(&logits);
    return done && convert_tensor(call->task, call->outputs, call->dtype);
}

static bool check_epsilon(Call *call, int argument) {
    double epsilon = call_real(call, argument);
    return epsilon >= 0 ||
           call_fail(call, argument, ERROR_BAD_VALUE, "epsilon is %g: expected 0 or more", epsilon);
}

/* The norms are float64 whatever the dtype. */
static bool run_l2_normalize(Call *call) {
    const Tensor *x = call_tensor(call, INPUT);
    Tensor norms = {0};
    Tensor least = {.dtype = DTYPE_FLOAT64, .data = &(double){sqrt(call_real(call, EPSILON))}};
    BlockKernel *divide = function_kernels()->of[x->dtype][FUNCTION_DIVIDE_BY_NORM];
    AxisSet axes;
    bool done =
        call_axes(call, AXIS, &x->shape, &axes) &&
        reduce_into_new(call->task, norm_reducer(x->dtype), x, axes, DTYPE_FLOAT64, &norms) &&
        map_into_new(call->task, x, (Mapping){divide, 1, {x, &norms, &least}, call->outputs});
    tensor_release(&norms);
    return done;
}

static size_t cost_of_normalising(const Call *call) {
    return tensor_count(call->outputs) * FUNCTION_COST;
}

#define NORMALISATION(op_name)                                                                     \
    .name = (op_name), .dtypes = DTYPES_FLOAT, .promotes = true, .cost = cost_of_normalising
#define OF_LOGITS(kind)                                                                            \
    .arguments = {{"logits", ARG_VALUE, "Scores. One of -Infinity has no probability."},           \
                  {"axis", ARG_INTEGER, "The axis of the classes.", .fallback = DEFAULT(-1),       \
                   .check = check_axes}},                                                          \
    .variant = (kind), .infer = infer_same_shape, .stream = stream_along_axis, .run = run_softmax

static const Op ops[] = {
    {
        NORMALISATION("softmax"),
        OF_LOGITS(SOFTMAX),
        .summary =
            "Turns scores into probabilities: exp(logits), scaled to sum to 1 along an axis.",
        .example = JSON({"logits" : [ [ 1, 2, 3 ], [ 1000, 1000, 1000 ] ]}),
    },
    {
        NORMALISATION("log_softmax"),
        OF_LOGITS(LOG_SOFTMAX),
        .summary = "The logarithm of softmax, which stays finite where softmax would round to 0.",
        .example = JSON({"logits" : [ 0, 1000 ]}),
    },
    {
        NORMALISATION("l2_normalize"),
        .arguments =
            {
                {"x", ARG_VALUE, "The vectors."},
                {"axis", ARG_INTEGERS, "The axes that each vector spans.", .absent = "every axis",
                 .check = check_distinct_axes},
                {"epsilon", ARG_REAL, "The least sum of squares to divide by.",
                 .fallback = DEFAULT(1e-12), .check = check_epsilon},
            },
        .infer = infer_same_shape,
        .stream = stream_along_axis,
        .run = run_l2_normalize,
        .summary = "Scales vectors to length 1: x / sqrt(max(sum(x * x), epsilon)).",
        .example = JSON({"x" : [ [ 3, 4 ], [ 0, 0 ] ], "axis" : 1}),
    },
};

const Family normalisation_family = {"Normalisation", ops, COUNT_OF(ops)};
