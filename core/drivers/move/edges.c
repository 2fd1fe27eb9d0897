#include "core/drivers/move/edges.h"

#include "core/drivers/move/view.h"

#include <assert.h>

/* Each rolled axis doubles the number of pieces to copy, so many axes take several passes. */
enum { AXES_IN_A_PASS = 4 };

typedef struct Padding {
    Task *task;
    PadMode mode;
    const Tensor *constant;
} Padding;

/* Fills `count` positions of an axis from `start` on. A mirror reads back from `mirrored`. */
static bool fill_border(const Padding *padding, const View *region, int axis, int64_t start,
                        int64_t count, int64_t mirrored) {
    View border = *region, source = *region;
    view_narrow(&border, axis, start, 1, count);
    if (padding->mode == PAD_CONSTANT) {
        source = (View){padding->constant, .axes = border.axes};
        memset(source.axes.strides, 0, sizeof source.axes.strides);
    } else {
        view_narrow(&source, axis, mirrored, -1, count);
    }
    return view_copy(padding->task, &border, &source);
}

/* Fills a region that is already narrowed to the input along the axes before `axis`. The later axes
 * go first, so that this one's borders can mirror theirs, and so make the corners. */
static bool pad_from(const Padding *padding, const View *region, const View *input,
                     const int64_t *amounts, int axis) {
    if (axis == region->axes.rank)
        return view_copy(padding->task, region, input);
    int64_t before = amounts[2 * axis], after = amounts[2 * axis + 1];
    int64_t end = before + (int64_t)input->axes.sizes[axis];
    int64_t skipped = padding->mode == PAD_REFLECT;
    View inside = *region;
    view_narrow(&inside, axis, before, 1, end - before);
    return pad_from(padding, &inside, input, amounts, axis + 1) &&
           fill_border(padding, region, axis, 0, before, 2 * before - 1 + skipped) &&
           fill_border(padding, region, axis, end, after, end - 1 - skipped);
}

bool pad_edges(Task *task, const Tensor *input, const int64_t *amounts, PadMode mode,
               const Tensor *constant, Tensor *output) {
    assert(input->dtype == output->dtype && input->shape.rank == output->shape.rank);
    View from = view_of(input), to = view_of(output);
    if (shape_equals(&input->shape, &output->shape))
        return view_to_tensor(task, &from, output);
    return tensor_allocate(task, output) &&
           pad_from(&(Padding){task, mode, constant}, &to, &from, amounts, 0);
}

/* Swaps the two ends of each axis from `axis` up to `end`. */
static bool swap_ends(Task *task, const View *to, const View *from, const int64_t *shifts, int axis,
                      int end) {
    while (axis < end && shifts[axis] == 0)
        axis++;
    if (axis == end)
        return view_copy(task, to, from);
    int64_t wrapped = shifts[axis], rest = (int64_t)to->axes.sizes[axis] - wrapped;
    View to_head = *to, to_tail = *to, from_head = *from, from_tail = *from;
    view_narrow(&to_head, axis, 0, 1, wrapped);
    view_narrow(&from_tail, axis, rest, 1, wrapped);
    view_narrow(&to_tail, axis, wrapped, 1, rest);
    view_narrow(&from_head, axis, 0, 1, rest);
    return swap_ends(task, &to_head, &from_tail, shifts, axis + 1, end) &&
           swap_ends(task, &to_tail, &from_head, shifts, axis + 1, end);
}

bool roll_edges(Task *task, const Tensor *input, const int64_t *shifts, Tensor *output) {
    *output = tensor_share(input);
    bool done = true;
    for (int begin = 0, end = 0; done && begin < input->shape.rank; begin = end) {
        int rolled = 0;
        while (end < input->shape.rank && rolled < AXES_IN_A_PASS)
            rolled += shifts[end++] != 0;
        if (rolled == 0)
            break;
        Tensor previous = *output;
        View to = view_of(output), from = view_of(&previous);
        done = tensor_allocate(task, output) && swap_ends(task, &to, &from, shifts, begin, end);
        tensor_release(&previous);
    }
    return done;
}
