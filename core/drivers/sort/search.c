/* Numbers become unsigned keys in the same order, so one search serves every dtype. */
#include "core/drivers/sort/search.h"

#include "core/drivers/common/text_order.h"
#include "core/drivers/common/work_counter.h"
#include "core/kernels/sort/order.h"
#include "core/runtime/pool.h"

/* Searches that advance together, so that their waits for memory overlap. */
enum { BATCH = 64 };

typedef struct Search {
    Task *task;
    const Tensor *sorted, *values;
    size_t length, share; /* of a row, and of the values that it serves */
    bool after_equals;
    int64_t *results;
    uint64_t *keys; /* of `sorted`, unless that holds texts */
} Search;

static void make_keys(uint64_t *keys, const Tensor *tensor, size_t first, size_t count) {
    Order order = order_of(tensor->dtype, false, false);
    order_kernels()->keys(&order, keys, tensor_at(tensor, first), 1, count);
}

static bool make_sorted_keys(void *context, size_t begin, size_t end) {
    const Search *search = context;
    make_keys(search->keys + begin, search->sorted, begin, end - begin);
    return true;
}

/* The first offset from `begin` on whose element is below the one before it in its row, or `end`.
 * It gives up early if the task stops. */
static size_t find_descent(const Search *search, size_t begin, size_t end) {
    const uint64_t *keys = search->keys;
    const Text *texts = search->sorted->data;
    WorkCounter counter = {search->task};
    for (size_t i = begin, column = begin % search->length; i < end; i++) {
        if (column > 0 && (keys ? keys[i] < keys[i - 1]
                                : text_compare(texts[i], texts[i - 1]) < 0 ||
                                      !count_work(&counter, texts[i].length)))
            return i;
        column = column + 1 == search->length ? 0 : column + 1;
    }
    return end;
}

static bool piece_is_sorted(void *search, size_t begin, size_t end) {
    return find_descent(search, begin, end) == end;
}

static bool check_sorted(Search *search, const Location *location) {
    size_t count = tensor_count(search->sorted);
    return parallel_for(search->task, count, PIECE_ELEMENTS, piece_is_sorted, search) ||
           (task_continues(search->task) &&
            task_fail(search->task, ERROR_BAD_VALUE, location,
                      "sorted_sequence%s is smaller than the element before it: expected ascending "
                      "order, with any NaN last. Use sort first",
                      position_label(&search->sorted->shape, find_descent(search, 0, count)).text));
}

static ALWAYS_INLINE void search_batch(const uint64_t *row, size_t length, const uint64_t *wanted,
                                       size_t count, bool after_equals, int64_t *restrict found) {
    memset(found, 0, count * sizeof *found);
    for (size_t step; length > 0; length -= step) {
        step = length - length / 2; /* the answer is `found`, or up to `length` more */
        for (size_t i = 0; i < count; i++) {
            uint64_t probe = row[(size_t)found[i] + step - 1];
            bool is_before = after_equals ? probe <= wanted[i] : probe < wanted[i];
            found[i] += (int64_t)(step & -(size_t)is_before);
        }
    }
}

static bool search_keys(void *context, size_t begin, size_t end) {
    const Search *search = context;
    for (size_t count; begin < end; begin += count) {
        size_t row = begin / search->share;
        count = min_size(BATCH, min_size(end, (row + 1) * search->share) - begin);
        const uint64_t *keys = search->keys + row * search->length;
        uint64_t wanted[BATCH];
        make_keys(wanted, search->values, begin, count);
        if (search->after_equals)
            search_batch(keys, search->length, wanted, count, true, search->results + begin);
        else
            search_batch(keys, search->length, wanted, count, false, search->results + begin);
    }
    return true;
}

static bool search_texts(void *context, size_t begin, size_t end) {
    const Search *search = context;
    WorkCounter counter = {search->task};
    for (size_t i = begin; i < end; i++) {
        const Text *row = tensor_at(search->sorted, i / search->share * search->length);
        Text wanted = ((const Text *)search->values->data)[i];
        size_t low = 0, high = search->length;
        while (low < high) {
            size_t middle = low + (high - low) / 2;
            if (text_compare(row[middle], wanted) < search->after_equals)
                low = middle + 1;
            else
                high = middle;
            if (!count_work(&counter, wanted.length))
                return false;
        }
        search->results[i] = (int64_t)low;
    }
    return true;
}

bool search_sorted(Task *task, const Tensor *sorted, const Tensor *values, bool after_equals,
                   Tensor *output, const Location *location) {
    size_t count = tensor_count(sorted), wanted = tensor_count(values);
    if (count == 0 || wanted == 0)
        return tensor_fill(task, output, &(int64_t){0});
    size_t length = (size_t)sorted->shape.dims[sorted->shape.rank - 1], grain = grain_for(16);
    Search search = {task,         sorted,      values, length, wanted / (count / length),
                     after_equals, output->data};
    if (sorted->dtype == DTYPE_STRING)
        return check_sorted(&search, location) &&
               parallel_for(task, wanted, grain, search_texts, &search);

    Buffer *keys = buffer_new(task, count * sizeof *search.keys);
    search.keys = keys ? keys->bytes : NULL;
    bool done = keys && parallel_for(task, count, grain, make_sorted_keys, &search) &&
                check_sorted(&search, location) &&
                parallel_for(task, wanted, grain, search_keys, &search);
    buffer_release(keys);
    return done;
}
