/* Interpolating, differentiating and integrating samples. */
#include "api/program/numpy/matrices.h"
#include "api/program/numpy/reducing.h"

/* array[:, ..., start:stop] along an axis, where a stop of 0 is the end. */
static Value span(Python *py, Value array, int axis, int start, int stop) {
    Value index[MAX_RANK];
    for (int i = 0; i < axis; i++)
        index[i] = slice_new(py, NONE, NONE, NONE);
    index[axis] = slice_new(py, int_value(start), stop ? int_value(stop) : NONE, NONE);
    return python_item(py, array, tuple_new(py, index, (size_t)axis + 1));
}

/* A vector, shaped to lie along one of `rank` axes. */
static Value lying_along(Python *py, Value vector, int axis, int rank) {
    Shape shape = {rank};
    for (int i = 0; i < rank; i++)
        shape.dims[i] = i == axis ? -1 : 1;
    return NP(py, "reshape", vector, tuple_of_integers(py, shape.dims, (size_t)rank));
}

static Value as_doubles(Python *py, Value value) {
    Value array = as_array(py, value, DTYPE_UNKNOWN);
    if (is_given(array) &&
        !dtype_in(array_dtype(array), DTYPES_FLOAT | DTYPES_INTEGER | DTYPES_BOOL))
        return refuse(py, "interp takes real numbers, and not %s", dtype_name(array_dtype(array)));
    return as_array(py, array, DTYPE_FLOAT64);
}

static Value unless_nan(Python *py, Value value, Value otherwise) {
    return NP(py, "where", NP(py, "isnan", value), otherwise, value);
}

/* The line through the points on either side of each x. Where an infinite point makes that NaN from
 * the left, it is tried from the right, and then a level line keeps its level. */
static Value between_points(Python *py, Value x, Value xp, Value fp, int64_t count) {
    Value after = NP(py, "searchsorted", xp, x, str_value("right"));
    Value high = NP(py, "clip", after, int_value(1), int_value(count - 1));
    Value low = minus(py, high, int_value(1));
    Value x0 = NP(py, "take", xp, low), x1 = NP(py, "take", xp, high);
    Value y0 = NP(py, "take", fp, low), y1 = NP(py, "take", fp, high);
    Value slope = over(py, minus(py, y1, y0), minus(py, x1, x0));
    Value from_left = plus(py, times(py, slope, minus(py, x, x0)), y0);
    Value from_right = plus(py, times(py, slope, minus(py, x, x1)), y1);
    Value level = NP(py, "where", NP(py, "equal", y0, y1), y0, from_right);
    Value y = unless_nan(py, from_left, unless_nan(py, from_right, level));
    y = NP(py, "where", NP(py, "equal", x, x0), y0, y);
    y = NP(py, "where", NP(py, "equal", x, x1), y1, y);
    return NP(py, "where", NP(py, "isnan", x), x, y);
}

/* Moves the points into one period, in order, and adds their neighbours from the next periods. */
static void wrap_points(Python *py, Value *xp, Value *fp, Value period) {
    Value x = NP(py, "mod", *xp, period), order = NP(py, "argsort", x);
    Value y = NP(py, "take", *fp, order);
    x = NP(py, "take", x, order);
    *xp = NP(py, "concatenate",
             TUPLE(py, minus(py, span(py, x, 0, -1, 0), period), x,
                   plus(py, span(py, x, 0, 0, 1), period)));
    *fp = NP(py, "concatenate", TUPLE(py, span(py, y, 0, -1, 0), y, span(py, y, 0, 0, 1)));
}

/* What lies beyond an end of the points: the number that is given, or else that end's value. */
static Value beyond(Python *py, Value given, Value fp, int end) {
    double number;
    if (!is_some(given))
        return item_at(py, fp, end);
    return python_real(py, given, end ? "right" : "left", &number) ? float_value(number) : NO_VALUE;
}

static Value interp(Python *py, const Function *function, const Value *arguments) {
    enum { X, XP, FP, LEFT, RIGHT, PERIOD };
    (void)function;
    Value x = as_doubles(py, arguments[X]), xp = as_doubles(py, arguments[XP]);
    Value fp = as_doubles(py, arguments[FP]), left = arguments[LEFT], right = arguments[RIGHT];
    const Shape *points = python_failed(py) ? NULL : array_shape(py, xp);
    const Shape *values = points ? array_shape(py, fp) : NULL;
    if (!values)
        return NO_VALUE;
    if (points->rank != 1 || points->dims[0] == 0 || !shape_equals(points, values))
        return refuse(py, "xp has shape %s, and fp %s: expected two vectors of one length, not 0",
                      numpy_shape_label(points).text, numpy_shape_label(values).text);
    int64_t count = points->dims[0];
    if (is_some(arguments[PERIOD])) {
        double period;
        if (!python_real(py, arguments[PERIOD], "period", &period) || period == 0)
            return refuse(py, "period must not be 0");
        Value length = float_value(period < 0 ? -period : period);
        x = NP(py, "mod", x, length);
        wrap_points(py, &xp, &fp, length);
        left = right = NONE;
        count += 2;
    }
    xp = provided(py, xp, NP(py, "less_equal", span(py, xp, 0, 0, -1), span(py, xp, 0, 1, 0)),
                  "xp must be in increasing order, with no NaN: sort the points with np.argsort");
    Value y = count > 1 ? between_points(py, x, xp, fp, count) : item_at(py, fp, 0);
    y = NP(py, "where", NP(py, "less", x, item_at(py, xp, 0)), beyond(py, left, fp, 0), y);
    y = NP(py, "where", NP(py, "greater", x, item_at(py, xp, -1)), beyond(py, right, fp, -1), y);
    return OP(py, "identity", y);
}

/* One axis of an array to differentiate. */
typedef struct Grid {
    Value f;
    int axis;
    Value step; /* a number if `is_even`, else the distances between neighbours along the axis */
    bool is_even;
} Grid;

/* Slopes of the parabolas through three samples in a row, at one of them. */
typedef enum Place { AT_FIRST, AT_MIDDLE, AT_LAST } Place;

static void uneven_weights(Python *py, Value before, Value after, Place place, Value weights[3]) {
    Value both = plus(py, before, after), zero = int_value(0), two = float_value(2);
    Value tops[][3] = {
        [AT_FIRST] = {minus(py, zero, plus(py, times(py, two, before), after)), both,
                      minus(py, zero, before)},
        [AT_MIDDLE] = {minus(py, zero, after), minus(py, after, before), before},
        [AT_LAST] = {after, minus(py, zero, both), plus(py, times(py, two, after), before)},
    };
    weights[0] = over(py, tops[place][0], times(py, before, both));
    weights[1] = over(py, tops[place][1], times(py, before, after));
    weights[2] = over(py, tops[place][2], times(py, after, both));
}

/* Of `count` items in a row, the one at `offset`: for the first such row, the last, or them all. */
static Value neighbour(Python *py, Value array, int axis, Place place, int offset, int count) {
    int from_end = offset - count;
    return span(py, array, axis, place == AT_LAST ? from_end : offset,
                place == AT_FIRST ? offset + 1 : from_end + 1);
}

static Value parabola_slope(Python *py, const Grid *grid, Place place) {
    static const double even[][3] = {[AT_FIRST] = {-1.5, 2, -0.5}, [AT_LAST] = {0.5, -2, 1.5}};
    Value f[3], weights[3];
    for (int i = 0; i < 3; i++)
        f[i] = neighbour(py, grid->f, grid->axis, place, i, 3);
    if (grid->is_even && place == AT_MIDDLE)
        return over(py, minus(py, f[2], f[0]), times(py, float_value(2), grid->step));
    if (grid->is_even)
        for (int i = 0; i < 3; i++)
            weights[i] = over(py, float_value(even[place][i]), grid->step);
    else
        uneven_weights(py, neighbour(py, grid->step, grid->axis, place, 0, 2),
                       neighbour(py, grid->step, grid->axis, place, 1, 2), place, weights);
    return plus(py, plus(py, times(py, weights[0], f[0]), times(py, weights[1], f[1])),
                times(py, weights[2], f[2]));
}

static Value line_slope(Python *py, const Grid *grid, Place place) {
    Value rise = minus(py, neighbour(py, grid->f, grid->axis, place, 1, 2),
                       neighbour(py, grid->f, grid->axis, place, 0, 2));
    return over(py, rise,
                grid->is_even ? grid->step : neighbour(py, grid->step, grid->axis, place, 0, 1));
}

/* Evenly spaced coordinates take the simpler formula, which NaN and infinity can tell apart. */
static bool read_spacing(Python *py, Value spacing, int64_t length, Grid *grid) {
    Value x = as_array(py, spacing, DTYPE_UNKNOWN);
    const Shape *shape = is_given(x) ? array_shape(py, x) : NULL;
    grid->step = spacing;
    grid->is_even = true;
    if (!shape || shape->rank == 0)
        return shape != NULL;
    if (shape->rank != 1 || shape->dims[0] != length || array_dtype(x) == DTYPE_BOOL)
        return python_fail(py, "the spacing must be a number, or a coordinate for each sample");
    Value steps =
        NP(py, "diff", dtype_in(array_dtype(x), DTYPES_INTEGER) ? linalg_array(py, x) : x);
    Value first = item_at(py, steps, 0);
    if (!python_truth(py, NP(py, "all", NP(py, "equal", steps, first)), &grid->is_even))
        return false;
    grid->step = grid->is_even ? first : lying_along(py, steps, grid->axis, array_rank(grid->f));
    return true;
}

static Value derivative(Python *py, Grid grid, Value spacing, int64_t edge_order) {
    const Shape *shape = array_shape(py, grid.f);
    if (!shape)
        return NO_VALUE;
    if (shape->dims[grid.axis] <= edge_order)
        return refuse(py, "axis %d is too short for a gradient: expected %d samples or more",
                      grid.axis, (int)edge_order + 1);
    if (!read_spacing(py, spacing, shape->dims[grid.axis], &grid))
        return NO_VALUE;
    Value parts[3];
    for (Place place = AT_FIRST; place <= AT_LAST; place++) {
        Value slope = edge_order == 1 && place != AT_MIDDLE ? line_slope(py, &grid, place)
                                                            : parabola_slope(py, &grid, place);
        parts[place] = as_array(py, slope, array_dtype(grid.f));
    }
    return NP(py, "concatenate", tuple_new(py, parts, 3), int_value(grid.axis));
}

static Value gradient(Python *py, const Function *function, const Value *arguments) {
    enum { F, SPACINGS, AXIS, EDGE_ORDER };
    (void)function;
    Value f = as_array(py, arguments[F], DTYPE_UNKNOWN);
    if (is_given(f) && dtype_in(array_dtype(f), DTYPES_INTEGER))
        f = array_cast(py, f, DTYPE_FLOAT64);
    Axes axes;
    int64_t order = 1;
    if (!is_given(f) || !axes_argument(py, arguments[AXIS], array_rank(f), &axes) ||
        (is_given(arguments[EDGE_ORDER]) &&
         !python_integer(py, arguments[EDGE_ORDER], "edge_order", &order)))
        return NO_VALUE;
    if (order != 1 && order != 2)
        return refuse(py, "edge_order must be 1 or 2");
    const Sequence *spacings = sequence_of(arguments[SPACINGS]);
    Value shared = spacings->count ? spacings->items[0] : float_value(1);
    Value probe = as_array(py, shared, DTYPE_UNKNOWN), results[MAX_RANK];
    bool is_shared = spacings->count <= 1 && is_given(probe) && array_rank(probe) == 0;
    if (!is_shared && spacings->count != axes.count)
        return refuse(py, "gradient takes one number as its spacing, or a spacing for each axis");
    for (size_t i = 0; i < axes.count && !python_failed(py); i++)
        results[i] = derivative(py, (Grid){f, (int)axes.list[i]},
                                is_shared ? shared : spacings->items[i], order);
    if (python_failed(py))
        return NO_VALUE;
    return axes.count == 1 ? results[0] : tuple_new(py, results, axes.count);
}

static Value trapezoid(Python *py, const Function *function, const Value *arguments) {
    enum { Y, X, DX, AXIS };
    (void)function;
    Value y = as_array(py, arguments[Y], DTYPE_UNKNOWN);
    Value which = is_given(arguments[AXIS]) ? arguments[AXIS] : int_value(-1);
    int axis;
    if (!is_given(y) || !axis_argument(py, which, array_rank(y), &axis))
        return NO_VALUE;
    Value widths = is_given(arguments[DX]) ? arguments[DX] : float_value(1);
    if (is_some(arguments[X])) {
        Value x = as_array(py, arguments[X], DTYPE_UNKNOWN);
        widths = is_given(x) && array_rank(x) == 1
                     ? lying_along(py, NP(py, "diff", x), axis, array_rank(y))
                     : NP(py, "diff", x, int_value(1), which);
    }
    Value heights = plus(py, span(py, y, axis, 1, 0), span(py, y, axis, 0, -1));
    return NP(py, "sum", over(py, times(py, widths, heights), float_value(2)), which);
}

const Function calculus_functions[] = {
    {"interp", "x, xp, fp, left=None, right=None, period=None", interp},
    {"gradient", "f, *varargs, axis=None, edge_order=1", gradient},
    {"trapezoid", "y, x=None, dx=1.0, axis=-1", trapezoid},
    {0},
};
