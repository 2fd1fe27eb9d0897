/* In general the rows are sorted by id, and reduced as segments. Sums and means of narrow rows are
 * the usual case, and take a scatter-add instead. */
#include "core/drivers/segment/groups.h"

#include "core/drivers/segment/keys_sort.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum { MAX_MOVED_ROW = 32 }; /* bytes; a wider one stays put, and its number is sorted */

static bool number_rows(void *numbers, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        ((int64_t *)numbers)[i] = (int64_t)i;
    return true;
}

bool sort_by_id(Task *task, const Tensor *ids, const Tensor *data, size_t groups,
                SortedGroups *sorted) {
    size_t count = tensor_count(ids), width = tensor_count(data) / count;
    bool moves_rows = width * dtype_size(data->dtype) <= MAX_MOVED_ROW;
    Tensor *items = &sorted->items;
    sorted->ids = tensor_share(ids);
    *items = moves_rows ? tensor_share(data) : (Tensor){DTYPE_INT64, ids->shape};
    bool done = moves_rows || (tensor_allocate(task, items) &&
                               parallel_for(task, count, PIECE_ELEMENTS, number_rows, items->data));
    done = done && keys_sort(task, &sorted->ids, items, groups);
    sorted->rows = (SortedRows){moves_rows ? items : data, width, tensor_count(&sorted->ids),
                                &sorted->ids, moves_rows ? NULL : items->data};
    return done;
}

void sorted_groups_release(SortedGroups *sorted) {
    tensor_release(&sorted->ids);
    tensor_release(&sorted->items);
}

static bool sort_groups(Task *task, const Grouping *grouping, Tensor *output) {
    SortedGroups sorted;
    bool done =
        sort_by_id(task, grouping->ids, grouping->data, (size_t)output->shape.dims[0], &sorted) &&
        tensor_fill(task, output, &grouping->empty) &&
        reduce_segments(task, grouping_reducer(grouping), &sorted.rows, output, grouping->location);
    sorted_groups_release(&sorted);
    return done;
}

bool reduce_groups(Task *task, const Grouping *grouping, Tensor *output) {
    assert(grouping->ids->dtype == DTYPE_INT64);
    if (tensor_count(grouping->data) == 0 || tensor_count(output) == 0)
        return tensor_fill(task, output, &grouping->empty);
    Buffer *cells = NULL;
    bool done = scatter_suits(grouping, output) && scatter_groups(task, grouping, &cells, output);
    buffer_release(cells);
    return done || (task_continues(task) && sort_groups(task, grouping, output));
}
