#include "core/drivers/sparse/sparse.h"

#include "core/drivers/common/copy_item.h"
#include "core/drivers/move/positions.h"
#include "core/drivers/segment/keys_sort.h"
#include "core/runtime/pool.h"

static bool set_offsets(Task *task, Tensor *offsets, const Shape *shape, const int64_t *index,
                        const Location *location) {
    for (size_t entry = 0, count = tensor_count(offsets); entry < count;
         entry++, index += shape->rank) {
        int64_t offset = 0;
        for (int axis = 0; axis < shape->rank; axis++) {
            if (index[axis] < 0 || index[axis] >= shape->dims[axis])
                return task_fail(task, ERROR_BAD_VALUE, location_index(task, location, entry),
                                 "the index %s is out of range for dense_shape %s",
                                 dims_label(index, (size_t)shape->rank).text,
                                 shape_label(shape).text);
            offset = offset * shape->dims[axis] + index[axis];
        }
        ((int64_t *)offsets->data)[entry] = offset;
        if ((entry + 1) % PIECE_ELEMENTS == 0 && !task_continues(task))
            return false;
    }
    return true;
}

bool sparse_from_offsets(Task *task, Tensor *sparse, const Tensor *offsets, const Tensor *values) {
    Tensor keys = tensor_share(offsets), items = tensor_share(values);
    bool done = keys_sort(task, &keys, &items, shape_count(&sparse->shape));
    *sparse = (Tensor){sparse->dtype,        sparse->shape,
                       items.data,           items.buffer,
                       .is_sparse = true,    .entries = tensor_count(values),
                       .offsets = keys.data, .offsets_buffer = keys.buffer};
    return done;
}

static bool check_repeats(Task *task, const Tensor *sparse, const Location *location) {
    for (size_t i = 1; i < sparse->entries; i++)
        if (sparse->offsets[i - 1] == sparse->offsets[i])
            return task_fail(task, ERROR_BAD_VALUE, location,
                             "the index %s is repeated: give each once",
                             position_label(&sparse->shape, (size_t)sparse->offsets[i]).text);
    return true;
}

bool sparse_from_indices(Task *task, Tensor *sparse, const Tensor *indices, const Tensor *values,
                         const Location *location) {
    Tensor offsets = {DTYPE_INT64, {1, {(int64_t)tensor_count(values)}}};
    bool done = tensor_allocate(task, &offsets) &&
                set_offsets(task, &offsets, &sparse->shape, indices->data, location) &&
                sparse_from_offsets(task, sparse, &offsets, values) &&
                check_repeats(task, sparse, location);
    tensor_release(&offsets);
    return done;
}

bool sparse_indices(Task *task, const Tensor *sparse, Tensor *indices) {
    int64_t entries = (int64_t)sparse->entries;
    Tensor offsets = {DTYPE_INT64, {1, {entries}}, sparse->offsets, sparse->offsets_buffer};
    *indices = (Tensor){DTYPE_INT64, {2, {entries, sparse->shape.rank}}};
    return positions_to_coordinates(task, &offsets, &sparse->shape, indices);
}

typedef struct Expansion {
    const Tensor *sparse;
    Tensor *dense;
} Expansion;

static bool place_entries(void *context, size_t begin, size_t end) {
    const Expansion *expansion = context;
    const Tensor *sparse = expansion->sparse;
    const char *values = sparse->data;
    char *elements = expansion->dense->data;
    size_t size = dtype_size(sparse->dtype);
    for (size_t entry = begin; entry < end; entry++)
        copy_item(elements + (size_t)sparse->offsets[entry] * size, values + entry * size, size);
    return true;
}

bool sparse_make_dense(Task *task, Tensor *tensor, const void *gap) {
    Tensor dense = {tensor->dtype, tensor->shape};
    gap = gap ? gap : zero_element(tensor->dtype);
    if (!tensor_allocate(task, &dense) || !tensor_fill(task, &dense, gap) ||
        !parallel_for(task, tensor->entries, grain_for(4), place_entries,
                      &(Expansion){tensor, &dense}) ||
        (tensor->dtype == DTYPE_STRING && !tensor_own_strings(task, &dense))) {
        tensor_release(&dense);
        return false;
    }
    tensor_release(tensor);
    *tensor = dense;
    return true;
}
