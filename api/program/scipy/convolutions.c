/* scipy.signal's convolutions. */
#include "api/program/scipy/scipy.h"

enum { FIRST, SECOND, MODE, BOUNDARY, FILL };
enum { MODE_FULL, MODE_SAME, MODE_VALID };

static const char *const modes[] = {"full", "same", "valid", NULL};

typedef struct Pair {
    Value input, kernel;
    int mode;
    DType dtype;
    AxisSet long_in_input, long_in_kernel; /* the axes of more than one element */
} Pair;

static bool read_pair(Python *py, const Function *function, const Value *arguments, Pair *pair) {
    Value a = real_array(py, function, arguments[FIRST]);
    Value b = real_array(py, function, arguments[SECOND]);
    const Shape *first = python_failed(py) ? NULL : array_shape(py, a);
    const Shape *second = first ? array_shape(py, b) : NULL;
    *pair = (Pair){a, b};
    if (!second || !word_argument(py, arguments[MODE], "mode", modes, &pair->mode))
        return false;
    if (first->rank != second->rank || shape_count(first) == 0 || shape_count(second) == 0)
        return python_fail(py, "in1 and in2 must have as many axes, and not be empty");
    bool covers = true, is_covered = true;
    for (int axis = 0; axis < first->rank; axis++) {
        covers &= first->dims[axis] >= second->dims[axis];
        is_covered &= first->dims[axis] <= second->dims[axis];
        pair->long_in_input |= (AxisSet)(first->dims[axis] > 1) << axis;
        pair->long_in_kernel |= (AxisSet)(second->dims[axis] > 1) << axis;
    }
    if (pair->mode == MODE_VALID && !covers && !is_covered)
        return python_fail(py,
                           "for mode=\"valid\", one must be as large as the other on every axis");
    if (pair->mode == MODE_VALID && !covers) {
        pair->input = b;
        pair->kernel = a;
    }
    pair->dtype = promote_dtypes(array_dtype(a), array_dtype(b));
    return true;
}

static Value convolve_pair(Python *py, const Pair *pair, const char *boundary, Value fill) {
    return OP(py, "convolve", array_cast(py, pair->input, pair->dtype),
              array_cast(py, pair->kernel, pair->dtype), str_value(boundary), fill,
              str_value(modes[pair->mode]));
}

static Value convolve2d(Python *py, const Function *function, const Value *arguments) {
    static const char *const theirs[] = {"fill", "wrap", "symm", NULL};
    static const char *const ours[] = {"constant", "wrap", "reflect"};
    Pair pair;
    int boundary;
    if (!read_pair(py, function, arguments, &pair) ||
        !word_argument(py, arguments[BOUNDARY], "boundary", theirs, &boundary))
        return NO_VALUE;
    if (array_rank(pair.input) != 2 || pair.dtype == DTYPE_BOOL)
        return refuse(py, "convolve2d takes two matrices of numbers");
    Value fill = is_given(arguments[FILL]) ? array_cast(py, arguments[FILL], pair.dtype) : NONE;
    return convolve_pair(py, &pair, ours[boundary], fill);
}

/* 0, or NaN for each part that a transform along `axes` would fill with NaN. */
static Value spoilage(Python *py, Value array, Value axes) {
    return NP(py, "sum", MULTIPLY(py, array, int_value(0)), axes, NO_VALUE, NO_VALUE,
              bool_value(true));
}

static Value fftconvolve(Python *py, const Function *function, const Value *arguments) {
    Pair pair;
    if (!read_pair(py, function, arguments, &pair))
        return NO_VALUE;
    AxisSet transformed = pair.long_in_input & pair.long_in_kernel;
    if (pair.mode != MODE_FULL && transformed != pair.long_in_kernel)
        return refuse(py, "where only in1 has an axis of size 1, only mode=\"full\" is supported");
    if (!transformed)
        return MULTIPLY(py, pair.input, pair.kernel);
    if (array_dtype(pair.input) != DTYPE_FLOAT32 || array_dtype(pair.kernel) != DTYPE_FLOAT32)
        pair.dtype = DTYPE_FLOAT64;
    int64_t list[MAX_RANK];
    size_t count = 0;
    for (int axis = 0; axis < MAX_RANK; axis++)
        if (axis_in(axis, transformed))
            list[count++] = axis;
    Value axes = tuple_of_integers(py, list, count);
    return ADD(py, convolve_pair(py, &pair, "none", NONE),
               ADD(py, spoilage(py, pair.input, axes), spoilage(py, pair.kernel, axes)));
}

const Function scipy_convolutions[] = {
    {"signal.convolve2d", "in1, in2, mode='full', boundary='fill', fillvalue=0", convolve2d},
    {"signal.fftconvolve", "in1, in2, mode='full', axes!", fftconvolve},
    {0},
};
