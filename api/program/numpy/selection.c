#include "api/program/numpy/selection.h"

#include "api/program/numpy/layout.h"
#include "api/program/numpy/ops.h"

enum { INPUT, INDEX_SLICE = 1, SORT_AXIS = 1, SORT_DIRECTION };
enum { ASCENDING };
enum { TOP_VALUES, TOP_INDICES };

static bool is_made_by(const Traced *traced, const char *op) {
    return traced->step->op && strcmp(traced->step->op->name, op) == 0;
}

static const Traced *input_of(const Traced *traced) {
    return traced->step->arguments[INPUT].tensors[0];
}

/* Whether it ascends along its last axis, or holds the indices that do. */
static bool is_sorted(const Traced *traced) {
    if (!(is_made_by(traced, "sort") || is_made_by(traced, "argsort")) ||
        !shape_is_known(&traced->shape) || traced->step->requested_dtype)
        return false;
    const Given *arguments = traced->step->arguments, *axis = &arguments[SORT_AXIS];
    if (arguments[SORT_DIRECTION].choice != ASCENDING)
        return false;
    if (axis->count == 0)
        return true;
    const Tensor *given = traced_constant(axis->tensors[0]);
    return given && given->dtype == DTYPE_INT64 &&
           (tensor_index(given, 0) == -1 || tensor_index(given, 0) == traced->shape.rank - 1);
}

/* Whether it is a sorted tensor with its last axis reversed, and no other change. */
static bool is_sorted_backwards(Python *py, const Traced *traced) {
    if (!is_made_by(traced, "index") || !is_sorted(input_of(traced)) ||
        !shape_equals(&traced->shape, &input_of(traced)->shape))
        return false;
    Slicing slicing;
    bool is_so = slicing_parse(py->task, traced->step->arguments[INDEX_SLICE].text, py->at,
                               &traced->shape, &slicing);
    for (int i = 0, last = traced->shape.rank - 1; is_so && i <= last; i++)
        is_so = slicing.axes[i].count == traced->shape.dims[i] &&
                slicing.axes[i].step == (i == last ? -1 : 1);
    return is_so;
}

static void mirror(SliceRange *range, int64_t length) {
    *range = (SliceRange){length - 1 - range->start, -range->step, range->count};
}

/* The first or the last `k` of a sorted tensor, counted from that end. A stable sort puts equal
 * elements in their order, so the last are sought in the input reversed. */
static Value select_end(Python *py, const Traced *sorted, int64_t k, bool takes_first) {
    Value input = array_new(py, input_of(sorted));
    if (!takes_first)
        input = OP(py, "reverse", input, int_value(-1));
    Value top = OP(py, "top_k", input, int_value(k), NONE, bool_value(takes_first));
    if (is_made_by(sorted, "sort"))
        return python_item(py, top, int_value(TOP_VALUES));
    Value indices = python_item(py, top, int_value(TOP_INDICES));
    int64_t length = sorted->shape.dims[sorted->shape.rank - 1];
    return takes_first ? indices : OP(py, "subtract", int_value(length - 1), indices);
}

Value select_from_sorted(Python *py, const Traced *traced, Text slice) {
    bool is_backwards = is_sorted_backwards(py, traced);
    Slicing slicing;
    if (!(is_backwards || is_sorted(traced)) ||
        !slicing_parse(py->task, slice, py->at, &traced->shape, &slicing))
        return NO_VALUE;
    Shape shape = traced->shape;
    SliceRange *range = &slicing.axes[shape.rank - 1];
    int64_t length = shape.dims[shape.rank - 1];
    if (range->count == 0)
        return NO_VALUE;
    if (is_backwards)
        mirror(range, length);
    bool takes_first = range->start < length / 2;
    if (!takes_first)
        mirror(range, length);

    /* A range may skip the nearest element, as a search for neighbours does. One that starts
     * further in may be one of many in a loop, for which a single sort is cheaper. */
    int64_t end = range->start + (range->count - 1) * range->step;
    int64_t nearest = end < range->start ? end : range->start, k = range->start + end - nearest + 1;
    if (nearest > 1 || k > length / 2)
        return NO_VALUE;
    shape.dims[shape.rank - 1] = k;
    Layout selected = layout_row_major(&shape), layout = layout_sliced(&selected, &slicing);
    return layout_read(py, &layout,
                       select_end(py, is_backwards ? input_of(traced) : traced, k, takes_first));
}
