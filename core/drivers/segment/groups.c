/* In general the rows are sorted by id, and reduced as segments. Sums and means of narrow rows are
 * the usual case, and take a scatter-add instead. */
#include "core/drivers/segment/groups.h"

#include "core/drivers/segment/keys_sort.h"
#include "core/drivers/segment/segments.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum { MAX_MOVED_ROW = 32 }; /* bytes; a wider one stays put, and its number is sorted */

static bool number_rows(void *numbers, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        ((int64_t *)numbers)[i] = (int64_t)i;
    return true;
}

static bool sort_groups(Task *task, const Grouping *grouping, Tensor *output) {
    const Tensor *data = grouping->data;
    size_t count = tensor_count(grouping->ids), width = tensor_count(data) / count;
    bool moves_rows = width * dtype_size(data->dtype) <= MAX_MOVED_ROW;
    Tensor ids = tensor_share(grouping->ids);
    Tensor items = moves_rows ? tensor_share(data) : (Tensor){DTYPE_INT64, ids.shape};
    bool done = moves_rows || (tensor_allocate(task, &items) &&
                               parallel_for(task, count, PIECE_ELEMENTS, number_rows, items.data));
    done = done && keys_sort(task, &ids, &items, tensor_count(output) / width);

    SortedRows rows = {moves_rows ? &items : data, width, tensor_count(&ids), &ids,
                       moves_rows ? NULL : items.data};
    const Reducer *reducer =
        reduce_kernels()->of[data->dtype][grouping->skip_nan][grouping->reduction];
    done = done && tensor_fill(task, output, &grouping->empty) &&
           reduce_segments(task, reducer, &rows, output, grouping->location);
    tensor_release(&ids);
    tensor_release(&items);
    return done;
}

bool reduce_groups(Task *task, const Grouping *grouping, Tensor *output) {
    assert(grouping->ids->dtype == DTYPE_INT64);
    if (tensor_count(grouping->data) == 0 || tensor_count(output) == 0)
        return tensor_fill(task, output, &grouping->empty);
    return scatter_groups(task, grouping, output) ||
           (task_continues(task) && sort_groups(task, grouping, output));
}
