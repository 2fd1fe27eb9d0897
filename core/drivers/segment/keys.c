#include "core/drivers/segment/keys.h"

#include "core/drivers/reduce/reduce.h"
#include "core/kernels/reduce/reduce.h"
#include "core/runtime/pool.h"

/* Whether keys[begin] to keys[end] never fall, given that none before is negative. */
static bool piece_ascends(void *context, size_t begin, size_t end) {
    const uint64_t *keys = context;
    uint64_t signs = 0;
    for (size_t i = begin; i < end; i++)
        signs |= (keys[i + 1] - keys[i]) | keys[i + 1];
    return signs >> 63 == 0;
}

static bool narrow_piece_ascends(void *context, size_t begin, size_t end) {
    const uint32_t *keys = context;
    uint32_t signs = 0;
    for (size_t i = begin; i < end; i++)
        signs |= (keys[i + 1] - keys[i]) | keys[i + 1];
    return signs >> 31 == 0;
}

bool keys_ascend(Task *task, const Tensor *keys) {
    size_t count = tensor_count(keys);
    return count == 0 ||
           (tensor_index(keys, 0) >= 0 &&
            parallel_for(task, count - 1, 4 * (size_t)PIECE_ELEMENTS,
                         keys->dtype == DTYPE_INT32 ? narrow_piece_ascends : piece_ascends,
                         keys->data));
}

static bool largest_as(Task *task, const Tensor *keys, DType dtype, void *largest) {
    Tensor all = {dtype, {1, {(int64_t)tensor_count(keys)}}, .data = keys->data};
    return reduce(task, reduce_kernels()->of[dtype][false][REDUCE_MAX], &all, 1,
                  &(Tensor){dtype, .data = largest}, NULL);
}

bool keys_largest(Task *task, const Tensor *keys, int64_t *largest) {
    int64_t found = -1;
    bool done = largest_as(task, keys, DTYPE_INT64, &found);
    *largest = found < 0 ? -1 : found;
    return done;
}

bool keys_largest_unsigned(Task *task, const Tensor *keys, uint64_t *largest) {
    return largest_as(task, keys, DTYPE_UINT64, largest);
}

size_t keys_find_outside(const Tensor *keys, int64_t lowest, int64_t highest) {
    size_t count = tensor_count(keys), at = 0;
    while (at < count && tensor_index(keys, at) >= lowest && tensor_index(keys, at) <= highest)
        at++;
    return at;
}
