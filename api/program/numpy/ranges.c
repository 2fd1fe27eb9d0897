/* Evenly spaced numbers, and grids. Each takes NumPy's steps in NumPy's dtypes, since a difference
 * in the last bit can change a length or a comparison. */
#include "api/program/numpy/assignment.h"
#include "api/program/numpy/axes.h"
#include "api/program/numpy/creation.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/operands.h"
#include "api/program/numpy/times.h"
#include "api/program/numpy/views.h"

#include <math.h>

static bool is_int(Value value, int integer) {
    return value.type == &int_type && value.integer == integer;
}

/* The dtype that holds int64 and each of the three. */
static bool range_dtype(Python *py, const Value *bounds, DType *dtype) {
    *dtype = DTYPE_INT64;
    for (int i = 0; i < 3; i++) {
        Value bound = as_array(py, bounds[i], DTYPE_UNKNOWN);
        if (!is_given(bound))
            return false;
        if (array_rank(bound) > 0 || array_dtype(bound) == DTYPE_STRING)
            return python_fail(py, "arange takes single numbers");
        *dtype = promote_dtypes(*dtype, array_dtype(bound));
    }
    return true;
}

static bool range_length(Python *py, Value start, Value stop, Value step, int64_t *length) {
    Value span = python_binary(py, OPERATOR_SUBTRACT, stop, start);
    double steps;
    if (!python_real(py, python_binary(py, OPERATOR_DIVIDE, span, step), "arange's length", &steps))
        return false;
    if (!(fabs(steps) < 0x1p63))
        return python_fail(py,
                           "arange would take %g steps: expected finite bounds, and a step "
                           "that is not 0",
                           steps);
    bool has_start = steps > 0;
    if (steps == 0 && !signbit(steps) && !python_truth(py, span, &has_start)) /* by underflow */
        return false;
    *length = has_start ? (int64_t)fmax(ceil(steps), 1) : 0;
    return true;
}

/* The first two elements are converted to the dtype, and their difference spaces the others. */
static Value spaced(Python *py, Value start, Value step, int64_t length, DType dtype) {
    if (length == 0)
        return OP_AS(py, dtype, "zeros", int_value(0));
    Value first = as_stored(py, start, dtype);
    Value next = python_binary(py, OPERATOR_ADD, start, step);
    if (length == 1)
        return OP(py, "reshape", first, int_value(1));
    if (is_int(start, 0) && is_int(step, 1))
        return as_array(py, counting(py, 0, length), dtype);
    Value second = as_stored(py, next, dtype);
    DType wide = dtype_computed(dtype);
    Value origin = as_array(py, first, wide);
    Value delta = OP(py, "subtract", as_array(py, second, wide), origin);
    Value offsets = OP(py, "multiply", as_array(py, counting(py, 0, length), wide), delta);
    Value all = as_array(py, OP(py, "add", origin, offsets), dtype);
    if (!dtype_in(dtype, DTYPES_FLOAT))
        return all;
    return OP(py, "as_strided_update", all, int_value(2), int_value(1), NONE,
              OP(py, "stack", TUPLE(py, first, second)));
}

static Value np_arange(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { START, STOP, STEP, DTYPE };
    bool has_both = is_given(arguments[START]) && is_some(arguments[STOP]);
    Value bounds[] = {has_both ? arguments[START] : int_value(0),
                      is_some(arguments[STOP]) ? arguments[STOP] : arguments[START],
                      is_some(arguments[STEP]) ? arguments[STEP] : int_value(1)};
    if (!is_given(bounds[STOP]))
        return refuse(py, "arange needs stop");
    if (counts_time(bounds, arguments[DTYPE]))
        return time_range(py, bounds, arguments[DTYPE]);
    DType natural, dtype;
    int64_t length;
    if (!dtype_argument(py, arguments[DTYPE], &dtype) || !range_dtype(py, bounds, &natural) ||
        !range_length(py, bounds[START], bounds[STOP], bounds[STEP], &length))
        return NO_VALUE;
    if (dtype && !dtype_in(dtype, DTYPES_NUMBER))
        return refuse(py, "arange gives numbers, and not dtype %s", dtype_name(dtype));
    return spaced(py, bounds[START], bounds[STEP], length, dtype ? dtype : natural);
}

typedef struct Spacing {
    Value start, stop;
    int64_t count;
    bool has_endpoint;
    Value step; /* set by space_evenly */
} Spacing;

static bool read_spacing(Python *py, const Value *arguments, Spacing *spacing) {
    enum { START, STOP, NUM, ENDPOINT };
    *spacing = (Spacing){arguments[START], arguments[STOP], 50};
    return (!is_given(arguments[NUM]) ||
            count_argument(py, arguments[NUM], "num", &spacing->count)) &&
           flag_argument(py, arguments[ENDPOINT], true, &spacing->has_endpoint);
}

/* Along a new first axis. A step that underflows is applied in two parts. */
static Value space_evenly(Python *py, Spacing *spacing) {
    DType dtype;
    if (!result_dtype(py, VALUES(spacing->start, spacing->stop, float_value(0)), &dtype))
        return NO_VALUE;
    Value start = as_array(py, spacing->start, dtype), stop = as_array(py, spacing->stop, dtype);
    Value span = NP(py, "subtract", stop, start);
    if (!is_given(span))
        return NO_VALUE;
    Value y = as_array(py, counting(py, 0, spacing->count), dtype);
    for (int i = 0; i < array_rank(span); i++)
        y = OP(py, "expand_dims", y, int_value(-1));
    int64_t steps = spacing->count - spacing->has_endpoint;
    spacing->step = steps > 0 ? NP(py, "divide", span, int_value(steps)) : float_value(NAN);
    if (steps > 0)
        y = OP(py, "where", OP(py, "any", NP(py, "equal", spacing->step, int_value(0))),
               NP(py, "multiply", NP(py, "divide", y, int_value(steps)), span),
               NP(py, "multiply", y, spacing->step));
    else
        y = NP(py, "multiply", y, span);
    y = NP(py, "add", y, start);
    bool pins_end = spacing->has_endpoint && spacing->count > 1;
    return !pins_end || array_set_item(py, y, int_value(-1), stop) ? y : NO_VALUE;
}

/* Applies the last two arguments, which are dtype and axis. */
static Value finish_spacing(Python *py, Value y, const Value *arguments) {
    DType dtype;
    if (!dtype_argument(py, arguments[0], &dtype))
        return NO_VALUE;
    if (is_given(arguments[1]))
        y = array_copy(py, NP(py, "moveaxis", y, int_value(0), arguments[1]));
    return as_array(py, y, dtype);
}

static Value np_linspace(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { RETSTEP = 4, DTYPE };
    Spacing spacing;
    bool gives_step;
    DType dtype;
    if (!read_spacing(py, arguments, &spacing) || !dtype_argument(py, arguments[DTYPE], &dtype) ||
        !flag_argument(py, arguments[RETSTEP], false, &gives_step))
        return NO_VALUE;
    Value y = space_evenly(py, &spacing);
    y = finish_spacing(py, dtype_in(dtype, DTYPES_INTEGER) ? OP(py, "floor", y) : y,
                       arguments + DTYPE);
    return gives_step ? TUPLE(py, y, spacing.step) : y;
}

static Value np_logspace(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { BASE = 4, DTYPE };
    Value base = is_given(arguments[BASE]) ? arguments[BASE] : float_value(10);
    const Traced *traced = array_read(py, base);
    if (traced && traced->shape.rank > 0)
        return refuse(py, "logspace takes one base: for several, use base ** np.linspace(...)");
    Spacing spacing;
    return read_spacing(py, arguments, &spacing)
               ? finish_spacing(py, NP(py, "power", base, space_evenly(py, &spacing)),
                                arguments + DTYPE)
               : NO_VALUE;
}

/* One coordinate of a grid: `line` along `axis`, and stretched along the others if it is dense. */
static Value grid_part(Python *py, Value line, const Shape *grid, int axis, bool is_sparse) {
    Shape shape = *grid;
    for (int i = 0; i < shape.rank; i++)
        shape.dims[i] = i == axis ? shape.dims[i] : 1;
    Value part = OP(py, "reshape", line, shape_value(py, &shape));
    return array_ordered(is_sparse ? part : OP(py, "broadcast_to", part, shape_value(py, grid)),
                         true);
}

static Value np_meshgrid(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { XI, SPARSE, INDEXING };
    const Sequence *lines = sequence_of(arguments[XI]);
    Text indexing = text_of("xy");
    bool is_sparse;
    if (!flag_argument(py, arguments[SPARSE], false, &is_sparse) ||
        (is_given(arguments[INDEXING]) &&
         !python_text(py, arguments[INDEXING], "indexing", &indexing)))
        return NO_VALUE;
    if (!text_is(indexing, "xy") && !text_is(indexing, "ij"))
        return refuse(py, "indexing is \"%s\": expected \"xy\" or \"ij\"",
                      text_label(indexing).text);
    if (lines->count > MAX_RANK)
        return refuse(py, "a grid has at most %d dimensions", MAX_RANK);
    Shape grid = {(int)lines->count};
    Value parts[MAX_RANK];
    int axes[MAX_RANK];
    for (int i = 0; i < grid.rank; i++) {
        parts[i] = as_array(py, lines->items[i], DTYPE_UNKNOWN);
        const Shape *shape = array_shape(py, parts[i]);
        if (!shape)
            return NO_VALUE;
        axes[i] = text_is(indexing, "xy") && grid.rank > 1 && i < 2 ? 1 - i : i;
        grid.dims[axes[i]] = (int64_t)shape_count(shape);
    }
    for (int i = 0; i < grid.rank; i++)
        parts[i] = grid_part(py, parts[i], &grid, axes[i], is_sparse);
    return tuple_new(py, parts, lines->count);
}

static Value np_indices(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { DIMENSIONS, DTYPE, SPARSE };
    Shape grid;
    DType dtype;
    bool is_sparse;
    if (!sizes_argument(py, arguments[DIMENSIONS], &grid) ||
        !dtype_argument(py, arguments[DTYPE], &dtype) ||
        !flag_argument(py, arguments[SPARSE], false, &is_sparse))
        return NO_VALUE;
    Value parts[MAX_RANK];
    for (int i = 0; i < grid.rank; i++)
        parts[i] =
            grid_part(py, as_array(py, counting(py, 0, grid.dims[i]), dtype), &grid, i, is_sparse);
    Value all = tuple_new(py, parts, (size_t)grid.rank);
    return is_sparse ? all : array_ordered(OP(py, "stack", all), true);
}

/* The indices that pick every combination of some rows, some columns and so on. */
static Value np_ix(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *lines = sequence_of(arguments[0]);
    if (lines->count > MAX_RANK)
        return refuse(py, "a grid has at most %d dimensions", MAX_RANK);
    Value parts[MAX_RANK];
    for (size_t i = 0; i < lines->count; i++) {
        const Sequence *list = sequence_of(lines->items[i]);
        Value line = list && list->count == 0 ? counting(py, 0, 0)
                                              : vector_operand(py, lines->items[i], "an argument");
        if (is_given(line) && array_dtype(line) == DTYPE_BOOL)
            line = NP(py, "flatnonzero", line);
        Shape shape = {(int)lines->count};
        for (size_t axis = 0; axis < lines->count; axis++)
            shape.dims[axis] = axis == i ? -1 : 1;
        parts[i] = NP(py, "reshape", line, shape_value(py, &shape));
    }
    return tuple_new(py, parts, lines->count);
}

const Function ranges_functions[] = {
    {"arange", "start=0, stop=None, step=1, dtype=None", np_arange},
    {"linspace", "start, stop, num=50, endpoint=True, retstep=False, dtype=None, axis=0",
     np_linspace},
    {"logspace", "start, stop, num=50, endpoint=True, base=10.0, dtype=None, axis=0", np_logspace},
    {"meshgrid", "*xi, sparse=False, indexing='xy'", np_meshgrid},
    {"indices", "dimensions, dtype=int, sparse=False", np_indices},
    {"ix_", "*args", np_ix},
    {0},
};
