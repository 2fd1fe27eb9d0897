#include "core/sparse.h"

#include "core/pool.h"

enum { DIGIT_BITS = 11, DIGITS = 1 << DIGIT_BITS };

static ALWAYS_INLINE void move_entry(Tensor *to, size_t at, const Tensor *from, size_t entry) {
    size_t size = dtype_size(from->dtype);
    void *target = (char *)to->data + at * size;
    const void *source = (const char *)from->data + entry * size;
    if (size == 8)
        memcpy(target, source, 8);
    else if (size == 4)
        memcpy(target, source, 4);
    else
        memcpy(target, source, size);
}

static void sort_by_digit(Tensor *to, const Tensor *from, int shift) {
    size_t starts[DIGITS + 1] = {0};
    for (size_t i = 0; i < from->entries; i++)
        starts[(from->offsets[i] >> shift) % DIGITS + 1]++;
    for (size_t digit = 1; digit < DIGITS; digit++)
        starts[digit] += starts[digit - 1];
    for (size_t i = 0; i < from->entries; i++) {
        size_t at = starts[(from->offsets[i] >> shift) % DIGITS]++;
        to->offsets[at] = from->offsets[i];
        move_entry(to, at, from, i);
    }
}

/* A radix sort, so that no order is unlucky. */
bool sparse_sort(Task *task, Tensor *sparse) {
    int64_t varying = 0;
    bool is_sorted = true;
    for (size_t i = 1; i < sparse->entries; i++) {
        varying |= sparse->offsets[i] ^ sparse->offsets[0];
        is_sorted &= sparse->offsets[i - 1] <= sparse->offsets[i];
    }
    Tensor spare = tensor_described(sparse);
    if (is_sorted || !tensor_allocate(task, &spare))
        return is_sorted;
    spare.buffer->strings = buffer_retain(sparse->buffer->strings);
    for (int shift = 0; shift < 63 && task_continues(task); shift += DIGIT_BITS) {
        if ((varying >> shift) % DIGITS != 0) {
            sort_by_digit(&spare, sparse, shift);
            Tensor sorted = spare;
            spare = *sparse;
            *sparse = sorted;
        }
    }
    tensor_release(&spare);
    return !task->failed;
}

static bool set_offsets(Task *task, Tensor *sparse, const int64_t *index, const Place *place) {
    const Shape *shape = &sparse->shape;
    for (size_t entry = 0; entry < sparse->entries; entry++, index += shape->rank) {
        int64_t offset = 0;
        for (int axis = 0; axis < shape->rank; axis++) {
            if (index[axis] < 0 || index[axis] >= shape->dims[axis])
                return task_fail(task, ERROR_BAD_VALUE, place_index(task, place, entry),
                                 "the index %s is out of range for dense_shape %s",
                                 dims_label(index, (size_t)shape->rank).text,
                                 shape_label(shape).text);
            offset = offset * shape->dims[axis] + index[axis];
        }
        sparse->offsets[entry] = offset;
    }
    return true;
}

bool sparse_from_indices(Task *task, Tensor *sparse, const Tensor *indices, const Tensor *values,
                         const Place *place) {
    sparse->is_sparse = true;
    sparse->entries = tensor_count(values);
    if (!tensor_allocate(task, sparse))
        return false;
    memcpy(sparse->data, values->data, tensor_bytes(values));
    sparse->buffer->strings = buffer_retain(values->buffer->strings);
    if (!set_offsets(task, sparse, indices->data, place) || !sparse_sort(task, sparse))
        return false;
    for (size_t i = 1; i < sparse->entries; i++)
        if (sparse->offsets[i - 1] == sparse->offsets[i])
            return task_fail(task, ERROR_BAD_VALUE, place,
                             "the index %s is repeated: give each once",
                             position_label(&sparse->shape, (size_t)sparse->offsets[i]).text);
    return true;
}

typedef struct Expansion {
    const Tensor *sparse;
    Tensor *dense;
} Expansion;

static bool spell_indices(void *context, size_t begin, size_t end) {
    const Expansion *expansion = context;
    const Shape *shape = &expansion->sparse->shape;
    for (size_t entry = begin; entry < end; entry++) {
        int64_t *index = tensor_at(expansion->dense, entry * (size_t)shape->rank);
        int64_t offset = expansion->sparse->offsets[entry];
        for (int axis = shape->rank; axis-- > 0; offset /= shape->dims[axis])
            index[axis] = offset % shape->dims[axis];
    }
    return true;
}

bool sparse_indices(Task *task, const Tensor *sparse, Tensor *indices) {
    *indices = (Tensor){DTYPE_INT64, {2, {(int64_t)sparse->entries, sparse->shape.rank}}};
    return tensor_allocate(task, indices) &&
           parallel_for(task, sparse->entries, grain_for(8), spell_indices,
                        &(Expansion){sparse, indices});
}

static bool place_entries(void *context, size_t begin, size_t end) {
    const Expansion *expansion = context;
    for (size_t entry = begin; entry < end; entry++)
        move_entry(expansion->dense, (size_t)expansion->sparse->offsets[entry], expansion->sparse,
                   entry);
    return true;
}

bool sparse_make_dense(Task *task, Tensor *tensor, const void *gap) {
    static const Text no_text = {"", 0}, zero = {0};
    Tensor dense = {tensor->dtype, tensor->shape};
    gap = gap ? gap : tensor->dtype == DTYPE_STRING ? &no_text : &zero;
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
