#include "core/drivers/move/view.h"

#include <assert.h>

View view_of(const Tensor *tensor) {
    View view = {tensor, .axes.rank = tensor->shape.rank};
    ptrdiff_t stride = 1;
    for (int i = tensor->shape.rank; i-- > 0; stride *= tensor->shape.dims[i]) {
        view.axes.sizes[i] = (size_t)tensor->shape.dims[i];
        view.axes.strides[i] = stride;
    }
    return view;
}

View view_broadcast(const Tensor *tensor, const Shape *shape) {
    assert(tensor->shape.rank <= shape->rank);
    View whole = view_of(tensor), view = {tensor};
    for (int i = 0, own = whole.axes.rank - shape->rank; i < shape->rank; i++, own++) {
        bool repeats = own < 0 || whole.axes.sizes[own] == 1;
        strides_append(&view.axes, (size_t)shape->dims[i], repeats ? 0 : whole.axes.strides[own]);
    }
    return view;
}

void view_narrow(View *view, int axis, int64_t start, int64_t step, int64_t count) {
    assert(axis >= 0 && axis < view->axes.rank && count >= 0);
    view->axes.sizes[axis] = (size_t)count;
    if (count > 0)
        view->offset += start * view->axes.strides[axis];
    if (count > 1) /* or else the step may overflow */
        view->axes.strides[axis] *= step;
}

static bool is_contiguous(const Strides *axes) {
    size_t stride = 1;
    for (int i = axes->rank; i-- > 0; stride *= axes->sizes[i])
        if (axes->sizes[i] > 1 && axes->strides[i] != (ptrdiff_t)stride)
            return false;
    return true;
}

bool view_to_tensor(Task *task, const View *view, Tensor *output) {
    if (tensor_count(output) == 0)
        return tensor_allocate(task, output);
    assert(strides_count(&view->axes) == tensor_count(output));
    if (is_contiguous(&view->axes)) {
        tensor_view(output, view->tensor, (size_t)view->offset);
        return true;
    }
    View to = {output, .axes = view->axes};
    size_t stride = 1;
    for (int i = to.axes.rank; i-- > 0; stride *= to.axes.sizes[i])
        to.axes.strides[i] = (ptrdiff_t)stride;
    return tensor_allocate(task, output) && view_copy(task, &to, view);
}

bool view_read(Task *task, const View *view, Tensor *output) {
    if (!view_to_tensor(task, view, output)) {
        tensor_release(output);
        return false;
    }
    tensor_share_strings(output, view->tensor);
    return true;
}
