#include "core/drivers/move/update.h"

#include "core/drivers/common/copy_item.h"
#include "core/kernels/move/move.h"
#include "core/runtime/pool.h"

#include <assert.h>
#include <stdlib.h>

enum {
    MAX_BANDS = 16,
    BYTES_PER_BAND = 32, /* of a row: moving them costs about as much as skipping a position */
};

/* Lists the axes by the length of their strides, longest first. */
static void order_axes(const Strides *axes, int *order) {
    for (int i = 0; i < axes->rank; i++) {
        int at = i;
        for (; at > 0 && labs(axes->strides[order[at - 1]]) < labs(axes->strides[i]); at--)
            order[at] = order[at - 1];
        order[at] = i;
    }
}

bool strides_are_nested(const Strides *axes) {
    int order[MAX_RANK];
    order_axes(axes, order);
    size_t reach = 0;
    for (int i = axes->rank; i-- > 0;) {
        size_t size = axes->sizes[order[i]], stride = (size_t)labs(axes->strides[order[i]]);
        if (size > 1 && stride <= reach)
            return false;
        reach += (size - 1) * stride;
    }
    return true;
}

static bool copy_whole(Task *task, const Tensor *input, Tensor *output) {
    View to = view_of(output), from = view_of(input);
    return tensor_allocate(task, output) && view_copy(task, &to, &from);
}

/* The copy writes forwards and in the order of the axes, so both views are turned to suit it. */
bool update_view(Task *task, const View *region, const View *updates, Tensor *output) {
    int order[MAX_RANK];
    order_axes(&region->axes, order);
    View to = {output, region->offset}, from = {updates->tensor, updates->offset};
    for (int i = 0; i < region->axes.rank; i++) {
        int64_t size = (int64_t)region->axes.sizes[order[i]];
        strides_append(&to.axes, (size_t)size, region->axes.strides[order[i]]);
        strides_append(&from.axes, (size_t)size, updates->axes.strides[order[i]]);
        if (to.axes.strides[i] < 0) {
            view_narrow(&to, i, size - 1, -1, size);
            view_narrow(&from, i, size - 1, -1, size);
        }
    }
    bool replaces_all = strides_count(&to.axes) == tensor_count(output);
    if (replaces_all)
        return view_to_tensor(task, &from, output);
    return copy_whole(task, region->tensor, output) && view_copy(task, &to, &from);
}

typedef struct RowUpdate {
    Task *task;
    const int64_t *positions;
    size_t count;
    const char *from;
    char *to;
    size_t row_bytes;
} RowUpdate;

/* A piece owns a band of the output's rows, and takes the updates that fall in it, in order. */
static bool update_band(void *context, size_t begin, size_t end) {
    const RowUpdate update = *(const RowUpdate *)context;
    size_t batch = grain_for(4 + update.row_bytes / MOVED_BYTES_PER_NS);
    for (size_t first = 0; first < update.count; first += batch) {
        for (size_t i = first; i < min_size(first + batch, update.count); i++) {
            size_t row = (size_t)update.positions[i];
            if (row - begin < end - begin)
                copy_item(update.to + row * update.row_bytes, update.from + i * update.row_bytes,
                          update.row_bytes);
        }
        if (!task_continues(update.task))
            return false;
    }
    return true;
}

bool update_rows(Task *task, const Tensor *input, int depth, const Tensor *positions,
                 const Tensor *updates, Tensor *output) {
    assert(positions->dtype == DTYPE_INT64 && updates->dtype == input->dtype);
    if (!copy_whole(task, input, output))
        return false;
    size_t rows = shape_product(&input->shape, 0, depth), row_bytes = tensor_bytes(input) / rows;
    size_t worthwhile = tensor_bytes(updates) / MOVED_BYTES_PER_NS / PIECE_ELEMENTS;
    size_t bands = min_size(min_size(row_bytes / BYTES_PER_BAND, worthwhile), MAX_BANDS);
    RowUpdate update = {task,          positions->data, tensor_count(positions),
                        updates->data, output->data,    row_bytes};
    return parallel_for(task, rows, divide_up(rows, max_size(bands, 1)), update_band, &update);
}
