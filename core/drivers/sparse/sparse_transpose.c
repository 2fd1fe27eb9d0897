/* Permuting the axes of a sparse tensor, and putting its entries back in order. */
#include "core/drivers/sparse/sparse_entries.h"

#include "core/runtime/pool.h"

typedef struct Restriding {
    const Tensor *sparse;
    const int64_t *strides;
    Tensor *offsets;
} Restriding;

static bool restride_piece(void *context, size_t begin, size_t end) {
    const Restriding *restriding = context;
    const Shape *shape = &restriding->sparse->shape;
    const int64_t *strides = restriding->strides;
    for (size_t entry = begin; entry < end; entry++) {
        int64_t rest = restriding->sparse->offsets[entry], offset = 0;
        for (int axis = shape->rank - 1; axis > 0; rest /= shape->dims[axis--])
            offset += rest % shape->dims[axis] * strides[axis];
        ((int64_t *)restriding->offsets->data)[entry] =
            shape->rank ? offset + rest * strides[0] : 0;
    }
    return true;
}

bool sparse_offsets_by(Task *task, const Tensor *sparse, const int64_t *strides, Tensor *offsets) {
    *offsets = (Tensor){DTYPE_INT64, {1, {(int64_t)sparse->entries}}};
    return tensor_allocate(task, offsets) &&
           parallel_for(task, sparse->entries, grain_for(4 * (size_t)sparse->shape.rank),
                        restride_piece, &(Restriding){sparse, strides, offsets});
}

bool sparse_transpose(Task *task, const Tensor *input, const int *order, Tensor *output) {
    const Shape *shape = &output->shape;
    int64_t strides[MAX_RANK];
    for (int axis = 0; axis < shape->rank; axis++)
        strides[order[axis]] = (int64_t)shape_product(shape, axis + 1, shape->rank);
    Tensor offsets, values = sparse_values(input);
    bool done = sparse_offsets_by(task, input, strides, &offsets) &&
                sparse_from_offsets(task, output, &offsets, &values);
    tensor_release(&offsets);
    return done;
}
