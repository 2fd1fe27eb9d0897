#include "api/program/numpy/selection.h"

#include "api/program/numpy/layout.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/ops.h"

enum { INPUT, INDEX_SLICE = 1, SORT_AXIS = 1, SORT_DIRECTION };
enum { ASCENDING };
enum { TOP_VALUES, TOP_INDICES };
enum { ROUND_COUNT = 64 };

static bool is_made_by(const Traced *traced, const char *op) {
    return traced->step->op && strcmp(traced->step->op->name, op) == 0;
}

static const Traced *input_of(const Traced *traced) {
    return traced->step->arguments[INPUT].tensors[0];
}

/* The axis along which it ascends, or holds the indices that do. If none is known, -1. */
static int sorted_axis(const Traced *traced) {
    if (!(is_made_by(traced, "sort") || is_made_by(traced, "argsort")) ||
        !shape_is_known(&traced->shape) || traced->step->requested_dtype)
        return -1;
    const Given *arguments = traced->step->arguments, *axis = &arguments[SORT_AXIS];
    int rank = traced->shape.rank;
    if (arguments[SORT_DIRECTION].choice != ASCENDING)
        return -1;
    if (axis->count == 0)
        return rank - 1;
    const Tensor *given = traced_constant(axis->tensors[0]);
    return given && given->dtype == DTYPE_INT64 ? (int)(tensor_index(given, 0) + rank) % rank : -1;
}

/* Whether it is a sorted tensor with that axis reversed, and no other change. */
static bool is_sorted_backwards(Python *py, const Traced *traced) {
    int axis = is_made_by(traced, "index") ? sorted_axis(input_of(traced)) : -1;
    if (axis < 0 || !shape_equals(&traced->shape, &input_of(traced)->shape))
        return false;
    Slicing slicing;
    bool is_so = slicing_parse(py->task, traced->step->arguments[INDEX_SLICE].text, py->at,
                               &traced->shape, &slicing);
    for (int i = 0; is_so && i < traced->shape.rank; i++)
        is_so = slicing.axes[i].count == traced->shape.dims[i] &&
                slicing.axes[i].step == (i == axis ? -1 : 1);
    return is_so;
}

static void mirror(SliceRange *range, int64_t length) {
    *range = (SliceRange){length - 1 - range->start, -range->step, range->count};
}

static Value swap_with_last(Python *py, Value array, int axis, int rank) {
    return axis == rank - 1 ? array : NP(py, "swapaxes", array, int_value(axis), int_value(-1));
}

/* An array is reversed before it is flattened, and so can still be read by its tiles. */
static Value reversed(Python *py, const Traced *traced, int axis) {
    if (traced->shape.rank == 1 && is_made_by(traced, "reshape") &&
        input_of(traced)->dtype == traced->dtype)
        return NP(py, "ravel", NP(py, "flip", array_new(py, input_of(traced))));
    return OP(py, "reverse", array_new(py, traced), int_value(axis));
}

/* The first or the last `k` of a sorted tensor, counted from that end. A stable sort puts equal
 * elements in their order, so the last are sought in the input reversed. */
static Value select_end(Python *py, const Traced *sorted, int64_t k, bool takes_first) {
    int axis = sorted_axis(sorted), rank = sorted->shape.rank;
    Value input = swap_with_last(
        py, takes_first ? array_new(py, input_of(sorted)) : reversed(py, input_of(sorted), axis),
        axis, rank);
    Value top = OP(py, "top_k", input, int_value(k), NONE, bool_value(takes_first));
    bool gives_values = is_made_by(sorted, "sort");
    top = python_item(py, top, int_value(gives_values ? TOP_VALUES : TOP_INDICES));
    if (!gives_values && !takes_first)
        top = OP(py, "subtract", int_value(sorted->shape.dims[axis] - 1), top);
    return swap_with_last(py, top, axis, rank);
}

/* How many to select from one end for a range that is counted from there, or 0 to sort them all.
 *
 * A range may skip the nearest element, as a search for neighbours does. One that starts further in
 * may be one of many in a loop. Those share a few selections, whose sizes are round. */
static int64_t count_to_select(SliceRange range, int64_t length) {
    int64_t end = range_last(range), nearest = end < range.start ? end : range.start;
    int64_t k = range.start + end - nearest + 1, round = ROUND_COUNT;
    if (nearest <= 1)
        return k <= length / 2 ? k : 0;
    while (round < k && round <= length / ROUND_COUNT / ROUND_COUNT)
        round *= ROUND_COUNT;
    return round >= k && round <= length / ROUND_COUNT ? round : 0;
}

Value select_from_sorted(Python *py, const Traced *traced, Text slice) {
    bool is_backwards = is_sorted_backwards(py, traced);
    const Traced *sorted = is_backwards ? input_of(traced) : traced;
    int axis = sorted_axis(sorted);
    Slicing slicing;
    if (axis < 0 || !slicing_parse(py->task, slice, py->at, &traced->shape, &slicing))
        return NO_VALUE;
    Shape shape = traced->shape;
    SliceRange *range = &slicing.axes[axis];
    int64_t length = shape.dims[axis];
    if (range->count == 0)
        return NO_VALUE;
    if (is_backwards)
        mirror(range, length);
    bool takes_first = range->start < length / 2;
    if (!takes_first)
        mirror(range, length);
    shape.dims[axis] = count_to_select(*range, length);
    if (shape.dims[axis] == 0)
        return NO_VALUE;
    Layout selected = layout_row_major(&shape), layout = layout_sliced(&selected, &slicing);
    return layout_read(py, &layout, select_end(py, sorted, shape.dims[axis], takes_first));
}
