/* Adding. The two lists of offsets are merged, and each operand's values are spread over the merged
 * list, with zeros between. What is left is a dense sum. */
#include "core/drivers/sparse/sparse_entries.h"

#include "core/drivers/common/copy_item.h"
#include "core/drivers/common/piece_starts.h"
#include "core/drivers/elementwise/elementwise.h"
#include "core/runtime/pool.h"

#include <assert.h>

typedef struct Merging {
    const Tensor *a, *b;
    Tensor *output, spread_a, spread_b;
    PieceStarts pieces;
} Merging;

/* A position in both lists. */
typedef struct Front {
    size_t a, b;
} Front;

/* Where the merge stands after `taken` entries, or one more if it would part an equal pair. */
static Front front_after(const Merging *merging, size_t taken) {
    const int64_t *a = merging->a->offsets, *b = merging->b->offsets;
    size_t low = taken - min_size(taken, merging->b->entries);
    size_t high = min_size(taken, merging->a->entries);
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (a[middle] <= b[taken - middle - 1])
            low = middle + 1;
        else
            high = middle;
    }
    Front front = {low, taken - low};
    front.b += front.a > 0 && front.b < merging->b->entries && a[front.a - 1] == b[front.b];
    return front;
}

/* No offset is as large as INT64_MAX. */
static inline int64_t offset_or_end(const int64_t *offsets, size_t at, size_t end) {
    return at < end ? offsets[at] : INT64_MAX;
}

static size_t count_merged(const void *context, size_t begin, size_t end) {
    const Merging *merging = context;
    Front at = front_after(merging, begin), stop = front_after(merging, end);
    size_t count = 0;
    for (; at.a < stop.a && at.b < stop.b; count++) {
        int64_t a = merging->a->offsets[at.a], b = merging->b->offsets[at.b];
        at.a += a <= b;
        at.b += b <= a;
    }
    return count + (stop.a - at.a) + (stop.b - at.b);
}

static bool merge_piece(void *context, size_t begin, size_t end) {
    const Merging *merging = context;
    const Tensor a = *merging->a, b = *merging->b;
    Front at = front_after(merging, begin), stop = front_after(merging, end);
    size_t first = piece_start(&merging->pieces, begin), last = piece_end(&merging->pieces, begin);
    size_t size = dtype_size(a.dtype);
    char *spread_a = merging->spread_a.data, *spread_b = merging->spread_b.data;
    const Element *zero = zero_element(a.dtype);
    for (size_t entry = first; entry < last; entry++) {
        int64_t x = offset_or_end(a.offsets, at.a, stop.a);
        int64_t y = offset_or_end(b.offsets, at.b, stop.b);
        /* Choosing by an index takes no branch, which would be a guess. */
        const void *from_a[] = {zero, (char *)a.data + at.a * size};
        const void *from_b[] = {zero, (char *)b.data + at.b * size};
        merging->output->offsets[entry] = x < y ? x : y;
        copy_item(spread_a + entry * size, from_a[x <= y], size);
        copy_item(spread_b + entry * size, from_b[y <= x], size);
        at.a += x <= y;
        at.b += y <= x;
    }
    return true;
}

bool sparse_add(Task *task, const Tensor *a, const Tensor *b, Tensor *output) {
    assert(a->is_sparse && b->is_sparse && a->dtype == b->dtype);
    Merging merging = {a, b, output};
    size_t count = a->entries + b->entries, grain = grain_for(4);
    if (!measure_pieces(task, count, grain, count_merged, &merging, &merging.pieces))
        return false;
    output->entries = merging.pieces.total;
    if (!tensor_allocate(task, output))
        return false;
    Tensor sums = sparse_values(output);
    merging.spread_a = merging.spread_b = tensor_described(&sums);
    bool done =
        output->entries == 0 ||
        (tensor_allocate(task, &merging.spread_a) && tensor_allocate(task, &merging.spread_b) &&
         parallel_for(task, count, grain, merge_piece, &merging) &&
         tensor_add(task, &sums, &merging.spread_a, &merging.spread_b));
    tensor_release(&merging.spread_a);
    tensor_release(&merging.spread_b);
    return done;
}
