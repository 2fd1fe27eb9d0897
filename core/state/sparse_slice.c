#include "core/state/sparse_slice.h"

#include "core/base/text.h"
#include "core/runtime/pool.h"

typedef struct Picking {
    const Slicing *slicing;
    const Tensor *sparse;
    Tensor *output;
    size_t first_entry;
} Picking;

static size_t entries_below(const Tensor *sparse, int64_t offset) {
    size_t low = 0, high = sparse->entries;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (sparse->offsets[middle] < offset)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

/* Where the element at `offset` goes in the slice, or -1 if it is left out. */
static int64_t offset_in_slice(const Slicing *slicing, const Shape *shape, int64_t offset) {
    int64_t result = 0, stride = 1;
    for (int i = shape->rank; i-- > 0; offset /= shape->dims[i]) {
        SliceRange range = slicing->axes[i];
        int64_t distance = offset % shape->dims[i] - range.start, steps = distance / range.step;
        if (distance % range.step != 0 || steps < 0 || steps >= range.count)
            return -1;
        result += steps * stride;
        stride *= range.count;
    }
    return result;
}

static bool pick_entries(void *context, size_t begin, size_t end) {
    const Picking *picking = context;
    const Tensor *sparse = picking->sparse;
    for (size_t i = picking->first_entry + begin; i < picking->first_entry + end; i++) {
        int64_t at = offset_in_slice(picking->slicing, &sparse->shape, sparse->offsets[i]);
        if (at >= 0)
            memcpy(tensor_at(picking->output, (size_t)at), tensor_at(sparse, i),
                   dtype_size(sparse->dtype));
    }
    return true;
}

/* Looks only at the entries between the slice's first element and its last. */
static bool pick(Task *task, const Slicing *slicing, const Tensor *sparse, Tensor *output) {
    int64_t lowest = 0, highest = 0;
    for (int i = 0; i < sparse->shape.rank; i++) {
        SliceRange range = slicing->axes[i];
        int64_t span = (range.count - 1) * range.step;
        lowest = lowest * sparse->shape.dims[i] + range.start + (span < 0 ? span : 0);
        highest = highest * sparse->shape.dims[i] + range.start + (span > 0 ? span : 0);
    }
    Picking picking = {slicing, sparse, output, entries_below(sparse, lowest)};
    return parallel_for(task, entries_below(sparse, highest + 1) - picking.first_entry,
                        grain_for(20), pick_entries, &picking);
}

bool sparse_slice(Task *task, const Slicing *slicing, const Tensor *sparse, Tensor *output) {
    const Text gap = {sparse->dtype == DTYPE_STRING ? "" : NULL, 0}; /* or any number's zero */
    *output = (Tensor){sparse->dtype, slicing->shape};
    if (!tensor_allocate(task, output) || !tensor_fill(task, output, &gap) ||
        (tensor_count(output) > 0 && !pick(task, slicing, sparse, output))) {
        tensor_release(output);
        return false;
    }
    tensor_share_strings(output, sparse);
    return true;
}
