#include "api/program/numpy/layout.h"

#include "api/program/numpy/axes.h"
#include "api/program/numpy/ops.h"

#include <assert.h>

static Layout layout_from(const Layout *base, const Shape *shape) {
    return (Layout){*shape, .offset = base->offset, .shift = base->shift};
}

Layout layout_row_major(const Shape *shape) {
    assert(shape_is_known(shape));
    Layout layout = {*shape};
    int64_t stride = 1;
    for (int i = shape->rank; i-- > 0; stride *= shape->dims[i])
        layout.strides[i] = shape->dims[i] > 1 ? stride : 0;
    return layout;
}

static bool strides_equal(const Layout *a, const Layout *b) {
    return memcmp(a->strides, b->strides, (size_t)a->shape.rank * sizeof *a->strides) == 0;
}

bool layout_is_contiguous(const Layout *layout) {
    Layout packed = layout_row_major(&layout->shape);
    return strides_equal(layout, &packed);
}

bool layout_equals(const Layout *a, const Layout *b) {
    return a->offset == b->offset && a->shift == b->shift && shape_equals(&a->shape, &b->shape) &&
           strides_equal(a, b);
}

/* The ranges of several positions are, in order, the result's axes of several. */
Layout layout_sliced(const Layout *base, const Slicing *slicing) {
    Layout layout = layout_from(base, &slicing->shape);
    for (int i = 0, axis = 0; i < base->shape.rank; i++) {
        const SliceRange *range = &slicing->axes[i];
        layout.offset += range->start * base->strides[i];
        if (range->count < 2)
            continue;
        while (layout.shape.dims[axis] < 2)
            axis++;
        layout.strides[axis++] = range->step * base->strides[i];
    }
    return layout;
}

bool layout_picked(Python *py, const Layout *base, int axis, const Traced *position,
                   Layout *layout) {
    *layout = layout_from(base, &(Shape){0});
    for (int i = 0; i < base->shape.rank; i++) {
        if (i != axis) {
            layout->strides[layout->shape.rank] = base->strides[i];
            layout->shape.dims[layout->shape.rank++] = base->shape.dims[i];
        }
    }
    Value shift = array_new(py, position);
    if (base->strides[axis] != 1)
        shift = OP(py, "multiply", shift, int_value(base->strides[axis]));
    if (base->shift)
        shift = OP(py, "add", shift, array_new(py, base->shift));
    layout->shift = array_read(py, shift);
    return layout->shift != NULL;
}

Layout layout_moving(const Layout *base, const Shape *shape, const AxisSet *moves) {
    Layout layout = layout_from(base, shape);
    for (int i = 0; i < shape->rank; i++)
        for (int axis = 0; shape->dims[i] > 1 && axis < base->shape.rank; axis++)
            layout.strides[i] += axis_in(axis, moves[i]) ? base->strides[axis] : 0;
    return layout;
}

/* From the last axis back, each new axis is cut from a run of evenly spaced elements. Where the run
 * will not divide, the base's next axis must continue it. */
bool layout_reshaped(const Layout *base, const Shape *shape, Layout *layout, bool *merges) {
    assert(shape_count(shape) == shape_count(&base->shape));
    *layout = layout_from(base, shape);
    *merges = false;
    if (shape_count(shape) == 0)
        return true;
    int64_t length = 1, stride = 0;
    for (int i = shape->rank, axis = base->shape.rank; i-- > 0;) {
        int64_t size = shape->dims[i];
        while (length % size != 0) {
            if (base->shape.dims[--axis] == 1)
                continue;
            *merges |= length > 1;
            if (length == 1)
                stride = base->strides[axis];
            else if (base->strides[axis] != stride * length)
                return false;
            length *= base->shape.dims[axis];
        }
        layout->strides[i] = size > 1 ? stride : 0;
        stride *= size;
        length /= size;
    }
    return true;
}

static Value apply_strided(Python *py, const char *op, const Layout *layout, Value owner,
                           Value updates) {
    Value offset = int_value(layout->offset);
    if (layout->shift && layout->offset != 0)
        offset = OP(py, "add", array_new(py, layout->shift), offset);
    else if (layout->shift)
        offset = array_new(py, layout->shift);
    Value arguments[] = {owner, shape_value(py, &layout->shape),
                         tuple_of_integers(py, layout->strides, (size_t)layout->shape.rank), offset,
                         updates};
    return apply_op(py, op, DTYPE_UNKNOWN, arguments, COUNT_OF(arguments) - !is_given(updates));
}

Value layout_read(Python *py, const Layout *layout, Value owner) {
    return apply_strided(py, "as_strided", layout, owner, NO_VALUE);
}

Value layout_update(Python *py, const Layout *layout, Value owner, Value updates) {
    return apply_strided(py, "as_strided_update", layout, owner, updates);
}
