/* np.pad. It pads one axis after another, so the corners come from the later axis. */
#include "api/names.h"
#include "api/program/numpy/assignment.h"
#include "api/program/numpy/axes.h"
#include "api/program/numpy/creation.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/operands.h"
#include "api/program/numpy/views.h"

/* Those from MAXIMUM on pad with the result of NumPy's function of that name. */
typedef enum Mode { CONSTANT, EDGE, WRAP, REFLECT, SYMMETRIC, MAXIMUM, MINIMUM, MEAN, MEDIAN } Mode;

static const char *const modes[] = {"constant", "edge",    "wrap", "reflect", "symmetric",
                                    "maximum",  "minimum", "mean", "median",  NULL};

typedef struct Padding {
    Mode mode;
    Value constants; /* a scalar, or a pair for each axis */
    int64_t widths[MAX_RANK][2];
} Padding;

static Value pair_for_each_axis(Python *py, Value given, int rank) {
    return OP(py, "broadcast_to", given, TUPLE(py, int_value(rank), int_value(2)));
}

static bool read_widths(Python *py, Value given, int rank, Padding *padding) {
    if (given.type == &dict_type)
        return python_fail(py,
                           "pad_width is a dict: expected a (before, after) pair for each axis");
    const Traced *traced =
        array_read(py, pair_for_each_axis(py, integer_operand(py, given, "pad_width"), rank));
    const Tensor *widths = traced ? trace_peek(py->trace, traced, py->at) : NULL;
    for (int i = 0; widths && i < 2 * rank; i++) {
        Value width = element_value(py, widths, (size_t)i);
        if (width.type == &float_type && width.real >= 0 && width.real <= MAX_ELEMENTS &&
            width.real == (double)(int64_t)width.real)
            width = int_value((int64_t)width.real);
        if (width.type != &int_type || width.integer < 0 || width.integer > MAX_ELEMENTS)
            return python_fail(py, "pad_width takes whole numbers from 0 to %zu", MAX_ELEMENTS);
        padding->widths[i / 2][i % 2] = (int64_t)width.integer;
    }
    return widths != NULL;
}

/* For each position of the padded axis, the position that it copies. */
static Value source_positions(Python *py, Mode mode, int128_t size, const int64_t *widths) {
    Value positions = counting(py, -widths[0], widths[0] + size + widths[1]);
    if (mode == EDGE || size == 1)
        return OP(py, "clip_by_value", positions, int_value(0), int_value(size - 1));
    int128_t period = mode == WRAP ? size : mode == REFLECT ? 2 * size - 2 : 2 * size;
    positions = OP(py, "floormod", positions, int_value(period));
    if (mode == WRAP)
        return positions;
    Value mirrored = OP(py, "subtract", int_value(period - (mode == SYMMETRIC)), positions);
    return OP(py, "minimum", positions, mirrored);
}

static Value statistic(Python *py, Mode mode, Value array, int axis) {
    const char *name = mode == MAXIMUM ? "max" : mode == MINIMUM ? "min" : modes[mode];
    Value value = OP(py, "expand_dims", NP(py, name, array, int_value(axis)), int_value(axis));
    if (mode >= MEAN && dtype_in(array_dtype(array), DTYPES_INTEGER))
        value = NP(py, "rint", value);
    return as_array(py, value, array_dtype(array));
}

static Value border(Python *py, const Padding *padding, Value array, Shape shape, int axis,
                    int side) {
    shape.dims[axis] = padding->widths[axis][side];
    Value value =
        padding->mode == CONSTANT
            ? python_item(py, padding->constants, TUPLE(py, int_value(axis), int_value(side)))
            : statistic(py, padding->mode, array, axis);
    return OP(py, "broadcast_to", value, shape_value(py, &shape));
}

static Value pad_axis(Python *py, const Padding *padding, Value array, int axis) {
    const int64_t *widths = padding->widths[axis];
    if (widths[0] == 0 && widths[1] == 0)
        return array;
    const Shape *shape = array_shape(py, array);
    if (!shape)
        return NO_VALUE;
    if (padding->mode != CONSTANT && shape->dims[axis] == 0)
        return refuse(py, "axis %d is empty, so only mode \"constant\" can pad it", axis);
    if (padding->mode != CONSTANT && padding->mode < MAXIMUM)
        return OP(py, "gather", array,
                  source_positions(py, padding->mode, shape->dims[axis], widths), int_value(axis));
    return OP(py, "concat",
              TUPLE(py, border(py, padding, array, *shape, axis, 0), array,
                    border(py, padding, array, *shape, axis, 1)),
              int_value(axis));
}

static Value pad_uniformly(Python *py, const Padding *padding, Value array) {
    Value pairs[MAX_RANK];
    for (int i = 0; i < array_rank(array); i++)
        pairs[i] = tuple_of_integers(py, padding->widths[i], 2);
    return OP(py, "pad", array, tuple_new(py, pairs, (size_t)array_rank(array)), NONE,
              padding->constants);
}

static Value pad(Python *py, Padding *padding, Value array, Value constants) {
    int rank = array_rank(array);
    if (padding->mode == CONSTANT) {
        padding->constants =
            assigned_value(py, is_given(constants) ? constants : int_value(0), array_dtype(array));
        if (!is_given(padding->constants))
            return NO_VALUE;
        if (array_rank(padding->constants) == 0)
            return pad_uniformly(py, padding, array);
        padding->constants = pair_for_each_axis(py, padding->constants, rank);
    }
    for (int axis = 0; axis < rank; axis++)
        array = pad_axis(py, padding, array, axis);
    return array_copy(py, array);
}

static Value np_pad(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { ARRAY, PAD_WIDTH, MODE, CONSTANT_VALUES };
    Value array = as_array(py, arguments[ARRAY], DTYPE_UNKNOWN);
    Text name = text_of(modes[CONSTANT]);
    int mode;
    if (!is_given(array) ||
        (is_given(arguments[MODE]) && !python_text(py, arguments[MODE], "mode", &name)))
        return NO_VALUE;
    for (mode = 0; modes[mode] && !text_is(name, modes[mode]);)
        mode++;
    if (!modes[mode])
        return refuse(py, "pad's mode \"%s\" is not supported. Expected %s", text_label(name).text,
                      names_label(modes).text);
    if (mode != CONSTANT && is_given(arguments[CONSTANT_VALUES]))
        return refuse(py, "constant_values goes only with mode \"constant\"");
    if (array_rank(array) == 0)
        return refuse(py, "pad takes an array with one or more axes: use np.atleast_1d");
    if (mode >= MAXIMUM && array_dtype(array) == DTYPE_STRING)
        return refuse(py, "mode \"%s\" takes numbers, and not strings", modes[mode]);
    Padding padding = {(Mode)mode};
    return read_widths(py, arguments[PAD_WIDTH], array_rank(array), &padding)
               ? array_ordered(pad(py, &padding, array, arguments[CONSTANT_VALUES]),
                               array_is_row_major(array))
               : NO_VALUE;
}

const Function padding_functions[] = {
    {"pad", "array, pad_width, mode='constant', *, constant_values=0, stat_length!, reflect_type!",
     np_pad},
    {0},
};
