/* The axes before the picked one count tables, and those after it make up an item. */
#include "core/drivers/move/gather.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/move/view.h"
#include "core/kernels/move/move.h"
#include "core/runtime/pool.h"

#include <assert.h>

typedef struct Gathering {
    const Tensor *input, *output;
    const int64_t *positions;
    size_t count;       /* of positions */
    size_t table, item; /* elements in each */
} Gathering;

/* A piece is the end of one table's items, then whole tables, then the start of another's. */
static bool gather_piece(void *context, size_t begin, size_t end) {
    const Gathering *gathering = context;
    size_t size = dtype_size(gathering->input->dtype);
    for (size_t at = begin; at < end;) {
        size_t first = at % gathering->count, count = min_size(gathering->count - first, end - at);
        size_t tables = count == gathering->count ? (end - at) / count : 1;
        move_kernels()->gather(
            tensor_at(gathering->output, at * gathering->item),
            tensor_at(gathering->input, at / gathering->count * gathering->table), tables,
            gathering->table * size, gathering->positions + first, count, gathering->item * size);
        at += tables * count;
    }
    return true;
}

/* The items at one position, from every table. */
static View view_position(const Gathering *gathering, size_t i) {
    return view_rows(gathering->input, (size_t)gathering->positions[i] * gathering->item,
                     tensor_count(gathering->input) / gathering->table, gathering->table,
                     gathering->item);
}

/* For items so large that each is worth several threads. */
static bool gather_one_by_one(Task *task, const Gathering *gathering) {
    for (size_t i = 0; i < gathering->count; i++) {
        View from = view_position(gathering, i);
        View to = view_rows(gathering->output, i * gathering->item, from.axes.sizes[0],
                            gathering->count * gathering->item, gathering->item);
        if (!view_copy(task, &to, &from))
            return false;
    }
    return true;
}

bool gather_positions(Task *task, const Tensor *input, int begin, int end, const Tensor *positions,
                      Tensor *output) {
    assert(positions->dtype == DTYPE_INT64 && input->dtype == output->dtype);
    if (tensor_count(output) == 0)
        return tensor_allocate(task, output);
    const Shape *shape = &input->shape;
    Gathering gathering = {input,
                           output,
                           positions->data,
                           tensor_count(positions),
                           .table = shape_product(shape, begin, shape->rank),
                           .item = shape_product(shape, end, shape->rank)};
    if (gathering.count == 1) {
        View view = view_position(&gathering, 0);
        return view_to_tensor(task, &view, output);
    }
    if (!tensor_allocate(task, output))
        return false;
    size_t item_bytes = gathering.item * dtype_size(input->dtype);
    if (item_bytes > 4 * MIB)
        return gather_one_by_one(task, &gathering);
    return parallel_for(task, tensor_count(output) / gathering.item,
                        grain_for(1 + item_bytes / MOVED_BYTES_PER_NS), gather_piece, &gathering);
}

typedef struct Marking {
    const int64_t *positions;
    Tensor *output;
    size_t depth, item;
    Element one;
} Marking;

static bool mark_piece(void *context, size_t begin, size_t end) {
    const Marking marking = *(const Marking *)context;
    size_t size = dtype_size(marking.output->dtype);
    size_t table = begin / marking.item, column = begin % marking.item;
    char *elements = marking.output->data;
    for (size_t i = begin; i < end; i++) {
        size_t position = (size_t)marking.positions[i];
        if (position < marking.depth)
            memcpy(elements + ((table * marking.depth + position) * marking.item + column) * size,
                   &marking.one, size);
        if (++column == marking.item) {
            column = 0;
            table++;
        }
    }
    return true;
}

bool mark_positions(Task *task, const Tensor *positions, int axis, Tensor *output) {
    assert(positions->dtype == DTYPE_INT64 && output->data);
    const Shape *shape = &output->shape;
    Marking marking = {positions->data, output, (size_t)shape->dims[axis],
                       shape_product(shape, axis + 1, shape->rank), element_of(output->dtype, 1)};
    return tensor_fill(task, output, zero_element(output->dtype)) &&
           parallel_for(task, tensor_count(positions), grain_for(4), mark_piece, &marking);
}
