/* Ops that slide a window over a tensor of any rank. */
#include "core/drivers/filter/filters.h"

#include "core/arguments/axes.h"
#include "core/arguments/scalars.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/filter/correlate.h"
#include "core/ops/catalogue.h"

#include <math.h>
#include <string.h>

enum { INPUT, WINDOW, BOUNDARY, CONSTANT, RANGE, ORIGIN = RANGE, AXIS, RANK = AXIS };
enum { RANGE_FULL, RANGE_SAME, RANGE_VALID };
enum { BOUNDARY_NONE = BOUNDARY_WRAP + 1 };

#define BOUNDARIES "constant", "reflect", "mirror", "nearest", "wrap"

static const char *const ranges[] = {"full", "same", "valid", NULL};
static const char *const boundaries[] = {BOUNDARIES, NULL};
static const char *const boundaries_or_none[] = {BOUNDARIES, "none", NULL};

static bool check_has_axes(Call *call, int argument) {
    return call_tensor(call, argument)->shape.rank > 0 ||
           call_fail(call, argument, ERROR_BAD_SHAPE, "%s has shape []: expected at least one axis",
                     call_name(call, argument));
}

static bool check_window(Call *call, const Shape *window, int rank) {
    bool fits = window->rank == rank;
    for (int axis = 0; axis < window->rank; axis++)
        fits &= window->dims[axis] != 0;
    return fits || call_fail(call, WINDOW, ERROR_BAD_SHAPE,
                             "%s has shape %s: expected rank %d, and at least one element",
                             call_name(call, WINDOW), shape_label(window).text, rank);
}

static Stencil stencil_of(Call *call) {
    return (Stencil){call->task, call->operands[INPUT].tensors, call->outputs,
                     .working = DTYPE_FLOAT64,
                     .boundary = (Boundary)(call->operands[BOUNDARY].choice % BOUNDARY_NONE)};
}

static size_t cost_of_weights(const Call *call) {
    return saturating_multiply(tensor_count(call->outputs),
                               tensor_count(call_tensor(call, WINDOW)) / 2 + 2);
}

/* Convolution */

static bool infer_convolve(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    const Shape *window = &call_tensor(call, WINDOW)->shape;
    int range = call->operands[RANGE].choice;
    if (!check_window(call, window, shape->rank))
        return false;
    call->outputs->shape = *shape;
    for (int axis = 0; range != RANGE_SAME && axis < shape->rank; axis++) {
        int64_t *size = &call->outputs->shape.dims[axis], taps = window->dims[axis];
        if (*size == 0 || *size == UNKNOWN)
            continue;
        if (taps == UNKNOWN)
            *size = UNKNOWN;
        else if (range == RANGE_VALID)
            *size = *size < taps ? 0 : *size - taps + 1;
        else if (__builtin_add_overflow(*size, taps - 1, size))
            return call_fail(call, WINDOW, ERROR_TOO_LARGE, "the result would be too large");
    }
    return true;
}

/* `copy` has a dtype of 8 bytes. Reversing the elements reverses every axis. */
static bool copy_operand(Call *call, int argument, bool reverses, Tensor *copy) {
    const Tensor *operand = call_tensor(call, argument);
    copy->shape = operand->shape;
    if (!tensor_allocate(call->task, copy))
        return false;
    size_t count = tensor_count(operand);
    convert_elements(copy->data, copy->dtype, operand->data, operand->dtype, count);
    for (size_t i = 0; reverses && i < count / 2; i++) {
        uint64_t held;
        memcpy(&held, tensor_at(copy, i), sizeof held);
        memcpy(tensor_at(copy, i), tensor_at(copy, count - 1 - i), sizeof held);
        memcpy(tensor_at(copy, count - 1 - i), &held, sizeof held);
    }
    return true;
}

/* Each result takes a term for every weight. A full convolution is the same with its operands
 * swapped, so the smaller one gives the weights. */
static bool run_convolve(Call *call) {
    Stencil stencil = stencil_of(call);
    int range = call->operands[RANGE].choice, boundary = call->operands[BOUNDARY].choice;
    bool swaps = range == RANGE_FULL && boundary == BOUNDARY_NONE &&
                 tensor_count(call_tensor(call, WINDOW)) > tensor_count(stencil.input);
    int window = swaps ? INPUT : WINDOW;
    stencil.window = call_tensor(call, window)->shape;
    if (dtype_in(call->dtype, DTYPES_INTEGER))
        stencil.working = DTYPE_INT64;
    const Tensor *constant = call_tensor(call, CONSTANT);
    if (boundary == BOUNDARY_CONSTANT)
        convert_elements(&stencil.constant, stencil.working, constant->data, constant->dtype, 1);
    for (int axis = 0; range != RANGE_VALID && axis < stencil.window.rank; axis++) {
        int64_t taps = stencil.window.dims[axis];
        stencil.before[axis] = range == RANGE_FULL ? taps - 1 : taps / 2;
    }
    Tensor weights = {stencil.working}, samples = {stencil.working};
    if (swaps)
        stencil.input = &samples;
    bool done = copy_operand(call, window, swaps || call->op->variant, &weights) &&
                (!swaps || copy_operand(call, WINDOW, !call->op->variant, &samples)) &&
                call_allocate(call, 0) && correlate(&stencil, &weights, boundary == BOUNDARY_NONE);
    tensor_release(&samples);
    tensor_release(&weights);
    return done;
}

/* Filters that keep the input's shape and dtype */

enum { WEIGHTED, MEAN, RANKED };

/* An argument that has one integer for each axis, or one for all. */
static bool read_per_axis(Call *call, int argument, int rank, int64_t *values) {
    const Tensor *given = call_tensor(call, argument);
    size_t count = tensor_count(given);
    if (given->shape.rank > 0 && count != (size_t)rank)
        return call_fail(call, argument, ERROR_BAD_SHAPE, "%s has %zu elements: expected %d",
                         call_name(call, argument), count, rank);
    for (int axis = 0; axis < rank; axis++)
        values[axis] = tensor_index(given, given->shape.rank > 0 ? (size_t)axis : 0);
    return true;
}

static bool read_sizes(Call *call, Shape *window) {
    if (!read_per_axis(call, WINDOW, window->rank, window->dims))
        return false;
    bool fits = true;
    for (int axis = 0; axis < window->rank; axis++)
        fits &= window->dims[axis] > 0;
    return (fits && shape_count(window) <= MAX_ELEMENTS) ||
           call_fail(call, WINDOW, ERROR_BAD_VALUE,
                     "size is %s: expected a window of 1 to 2^32 elements",
                     dims_label(window->dims, (size_t)window->rank).text);
}

static bool has_axis(const Call *call) {
    return call->op->variant != RANKED && call_tensor(call, AXIS);
}

static bool place_window(Call *call, Stencil *stencil) {
    const Shape *shape = &stencil->input->shape;
    int first = 0;
    Shape given = {has_axis(call) ? 1 : shape->rank};
    int64_t origins[MAX_RANK] = {0};
    if ((has_axis(call) && !call_axis(call, AXIS, shape, &first)) ||
        !read_per_axis(call, ORIGIN, given.rank, origins))
        return false;
    if (call->op->variant == WEIGHTED) {
        if (!check_window(call, &call_tensor(call, WINDOW)->shape, given.rank))
            return false;
        given = call_tensor(call, WINDOW)->shape;
    } else if (!read_sizes(call, &given)) {
        return false;
    }
    stencil->window.rank = shape->rank;
    for (int axis = 0; axis < shape->rank; axis++)
        stencil->window.dims[axis] = 1;
    for (int i = 0; i < given.rank; i++) {
        int64_t size = stencil->window.dims[first + i] = given.dims[i];
        if (size == UNKNOWN)
            continue;
        if (origins[i] < -(size / 2) || origins[i] > (size - 1) / 2)
            return call_fail(call, ORIGIN, ERROR_BAD_VALUE,
                             "origin is %lld, which is outside a window of %lld",
                             (long long)origins[i], (long long)size);
        stencil->before[first + i] = size / 2 + origins[i];
    }
    return true;
}

static int64_t rank_of(const Call *call, const Stencil *stencil) {
    return call_tensor(call, RANK) ? call_integer(call, RANK)
                                   : (int64_t)shape_count(&stencil->window) / 2;
}

static bool infer_filter(Call *call) {
    Stencil stencil = stencil_of(call);
    call->outputs->shape = stencil.input->shape;
    if (!place_window(call, &stencil))
        return false;
    size_t count = shape_count(&stencil.window);
    return call->op->variant != RANKED || (size_t)rank_of(call, &stencil) < count ||
           call_fail(call, RANK, ERROR_BAD_VALUE, "rank is %lld, but a window has %zu elements",
                     (long long)rank_of(call, &stencil), count);
}

static bool run_filter(Call *call) {
    Stencil stencil = stencil_of(call);
    stencil.constant = element_of(DTYPE_FLOAT64, call_real(call, CONSTANT));
    if (!place_window(call, &stencil) || !call_allocate(call, 0))
        return false;
    if (call->op->variant == MEAN && shape_count(&stencil.window) == 1)
        return filter_weighted(&stencil, &(double){1}, TERMS_ALL);
    if (call->op->variant == MEAN)
        return filter_mean(&stencil);
    if (call->op->variant == WEIGHTED)
        return filter_weighted(&stencil, call_tensor(call, WINDOW)->data,
                               has_axis(call) ? TERMS_PAIRED : TERMS_SIGNIFICANT);
    if (isnan(call_real(call, CONSTANT)))
        return call_fail(call, CONSTANT, ERROR_BAD_VALUE, "constant is NaN, which has no rank");
    return filter_rank(&stencil, (size_t)rank_of(call, &stencil), call->operands[INPUT].location);
}

static size_t cost_of_sizes(const Call *call) {
    const Tensor *sizes = call_known(call, WINDOW), *input = call_tensor(call, INPUT);
    size_t cost = saturating_multiply(tensor_count(input), 8);
    for (int axis = 0; sizes && axis < (has_axis(call) ? 1 : input->shape.rank); axis++)
        cost = saturating_multiply(
            cost, (size_t)tensor_index(sizes, sizes->shape.rank > 0 ? (size_t)axis : 0));
    return cost;
}

// clang-format off
#define INPUT_ARGUMENT {"input", ARG_VALUE, "A tensor with at least one axis", .check = check_has_axes}

#define CONVOLUTION(op_name, reverses)                                                             \
    .name = (op_name), .variant = (reverses), .dtypes = DTYPES_NUMBER,                             \
    .arguments = {                                                                                 \
        INPUT_ARGUMENT,                                                                            \
        {"kernel", ARG_VALUE, .summary = "The weights, with as many axes"},                        \
        {"boundary", ARG_CHOICE, "What lies past the edges, as for `weighted_filter`, or nothing", \
         .fallback = DEFAULT_TEXT("none"), .choices = boundaries_or_none},                         \
        {"constant", ARG_SCALAR, "For that boundary", .fallback = DEFAULT(0)},                     \
        {"range", ARG_CHOICE, "Every overlap, the input's shape, or only whole overlaps",          \
         .fallback = DEFAULT_TEXT("full"), .choices = ranges},                                     \
    },                                                                                             \
    .infer = infer_convolve, .run = run_convolve, .cost = cost_of_weights,                         \
    .example = JSON({"input": [1, 2, 3, 4], "kernel": [1, 0, -1]})

#define FILTER(op_name, kind)                                                                      \
    .name = (op_name), .variant = (kind), .dtypes = DTYPES_NUMBER, .infer = infer_filter,          \
    .run = run_filter

#define EDGE_ARGUMENTS                                                                             \
    {"boundary", ARG_CHOICE, "What lies past the edges: `reflect` repeats the edge, and `mirror` " \
     "does not", .fallback = DEFAULT_TEXT("reflect"), .choices = boundaries},                      \
    {"constant", ARG_REAL, "For that boundary", .fallback = DEFAULT(0)},                           \
    {"origin", ARG_INTEGERS, "How far the window is moved back from the centre, on each axis",     \
     .fallback = DEFAULT(0)}

static const Op ops[] = {
    {CONVOLUTION("convolve", true),
     .summary = "The convolution of two tensors. Integers are exact, and wrap."},
    {CONVOLUTION("correlate", false), .summary = "As `convolve`, but the kernel is not reversed."},
    {
        FILTER("weighted_filter", WEIGHTED),
        .summary = "The weighted sum around each element, as `scipy.ndimage.correlate` has it. An "
                   "integer result is truncated.",
        .arguments = {
            INPUT_ARGUMENT,
            {"weights", ARG_TENSOR, "With as many axes, or a vector along `axis`",
             .dtypes = DTYPE_BIT(DTYPE_FLOAT64)},
            EDGE_ARGUMENTS,
            {"axis", ARG_INTEGER, "The one axis to filter", .absent = "all", .check = check_axes},
        },
        .cost = cost_of_weights,
        .example = JSON({"input": [0, 4, 8, 0], "weights": [0.25, 0.5, 0.25]}),
    },
    {
        FILTER("uniform_filter", MEAN),
        .summary = "The mean around each element along an axis, by a running sum, which a NaN "
                   "spoils from there on. An integer result is truncated.",
        .arguments = {
            INPUT_ARGUMENT,
            {"size", ARG_INTEGER, "Of the window", .check = check_positive, .sets_size = true},
            EDGE_ARGUMENTS,
            {"axis", ARG_INTEGER, "The axis to filter", .fallback = DEFAULT(-1), .check = check_axes},
        },
        .cost = cost_of_sizes,
        .example = JSON({"input": [0, 3, 9, 0], "size": 3}),
    },
    {
        FILTER("rank_filter", RANKED),
        .summary = "The median, or another rank, of the window around each element.",
        .arguments = {
            INPUT_ARGUMENT,
            {"size", ARG_INTEGERS, "Of the window, on each axis", .sets_size = true},
            EDGE_ARGUMENTS,
            {"rank", ARG_INTEGER, "A position in the sorted window", .absent = "half its size",
             .check = check_not_negative},
        },
        .cost = cost_of_sizes,
        .example = JSON({"input": [1, 9, 2, 3], "size": 3}),
    },
};
// clang-format on

const Family filters_family = {"Filters", ops, COUNT_OF(ops)};
