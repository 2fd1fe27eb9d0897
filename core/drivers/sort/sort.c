#include "core/drivers/sort/sort.h"

#include "core/drivers/common/copy_item.h"
#include "core/drivers/sort/ranking.h"
#include "core/drivers/sort/sort_texts.h"

#include <assert.h>

enum { MAX_SHORT_LINE = 12 };

/* The input is [blocks, length, inner], and the outputs [blocks, kept, inner]. */
typedef struct Sorting {
    Task *task;
    const Sort *sort;
    size_t length, kept, inner;
} Sorting;

/* One line, and the offsets of its first element in the input and in the outputs. */
typedef struct SortLine {
    const Sorting *job;
    Ranking ranking;
    size_t from, to;
    WorkCounter counter;
} SortLine;

static ALWAYS_INLINE void store_sized(char *to, size_t size, size_t stride, const Order *order,
                                      const uint64_t *keys, size_t count) {
    for (size_t i = 0; i < count; i++) {
        uint64_t bits = order_bits(order, keys[i]);
        memcpy(to + i * stride * size, &bits, size); /* the low bytes come first */
    }
}

static void store_elements(void *to, size_t stride, Order order, const uint64_t *keys,
                           size_t count) {
    if (order.size == 1)
        store_sized(to, 1, stride, &order, keys, count);
    else if (order.size == 2)
        store_sized(to, 2, stride, &order, keys, count);
    else if (order.size == 4)
        store_sized(to, 4, stride, &order, keys, count);
    else
        store_sized(to, 8, stride, &order, keys, count);
}

static bool write_keys_piece(void *context, size_t begin, size_t end) {
    const SortLine *line = context;
    size_t inner = line->job->inner;
    uint64_t keys[KEY_BLOCK];
    for (size_t at = begin; at < end; at += KEY_BLOCK) {
        size_t count = min_size(KEY_BLOCK, end - at);
        line->ranking.sorter->keys(keys, ranking_item(&line->ranking, at), count);
        store_elements(tensor_at(line->job->sort->values, line->to + at * inner), inner,
                       line->ranking.order, keys, count);
    }
    return true;
}

static bool write_indexed_piece(void *context, size_t begin, size_t end) {
    const SortLine *line = context;
    const Sort *sort = line->job->sort;
    size_t inner = line->job->inner, size = dtype_size(sort->input->dtype);
    uint64_t indices[KEY_BLOCK];
    for (size_t at = begin; at < end; at += KEY_BLOCK) {
        size_t count = min_size(KEY_BLOCK, end - at), to = line->to + at * inner;
        line->ranking.sorter->indices(indices, ranking_item(&line->ranking, at), count);
        for (size_t i = 0; sort->indices && i < count; i++)
            ((int64_t *)sort->indices->data)[to + i * inner] = (int64_t)indices[i];
        for (size_t i = 0; sort->values && i < count; i++)
            copy_item(tensor_at(sort->values, to + i * inner),
                      tensor_at(sort->input, line->from + indices[i] * inner), size);
    }
    return true;
}

/* A key does not say which zero or which NaN it stood for, so those are copied from the input. */
static bool restore_elements(const SortLine *line, uint64_t key) {
    const Sorting *job = line->job;
    const Order *order = &line->ranking.order;
    size_t rank = 0;
    for (size_t end = job->kept; rank < end;) {
        size_t middle = (rank + end) / 2;
        bool is_before = ranking_key(&line->ranking, middle) < key;
        rank = is_before ? middle + 1 : rank;
        end = is_before ? end : middle;
    }
    if (rank == job->kept || ranking_key(&line->ranking, rank) != key)
        return true;
    uint64_t keys[KEY_BLOCK];
    for (size_t at = 0; at < job->length; at += KEY_BLOCK) {
        size_t count = min_size(KEY_BLOCK, job->length - at), from = line->from + at * job->inner;
        order_kernels()->keys(order, keys, tensor_at(job->sort->input, from), job->inner, count);
        for (size_t i = 0; i < count && rank < job->kept; i++)
            if (keys[i] == key)
                copy_item(tensor_at(job->sort->values, line->to + rank++ * job->inner),
                          tensor_at(job->sort->input, from + i * job->inner), order->size);
        if ((at + KEY_BLOCK) % PIECE_ELEMENTS == 0 && !task_continues(job->task))
            return false;
    }
    return true;
}

static bool write_line(SortLine *line) {
    const Sorting *job = line->job;
    const Order *order = &line->ranking.order;
    if (line->ranking.sorter->indices)
        return along_line(job->task, job->kept, write_indexed_piece, line);
    return along_line(job->task, job->kept, write_keys_piece, line) &&
           (!order->infinity ||
            (restore_elements(line, order_zero(order)) && restore_elements(line, order->nan)));
}

/* When few ranks are kept, items are held only while they might be among them. */
static size_t capacity_of(const Sorting *job) {
    size_t enough = 4 * job->kept + 2 * (size_t)KEY_BLOCK;
    return enough <= job->length / 2 ? enough : job->length;
}

/* Takes the line from `at` on, given the best items so far. Each time that the room runs out, a
 * selection frees most of it, so the time is linear even if every element is the best yet. */
static bool sift_rest(const SortLine *line, size_t at, Wanted wanted) {
    const Sorting *job = line->job;
    const Ranking *ranking = &line->ranking;
    uint64_t keys[KEY_BLOCK], limit = ranking_key(ranking, job->kept - 1);
    size_t held = job->kept, capacity = capacity_of(job);
    for (size_t blocks = 1; at < job->length; at += KEY_BLOCK, blocks++) {
        size_t count = min_size(KEY_BLOCK, job->length - at);
        order_kernels()->keys(&ranking->order, keys,
                              tensor_at(job->sort->input, line->from + at * job->inner), job->inner,
                              count);
        held += ranking->sorter->pack_below(ranking_item(ranking, held), keys, at, count, limit);
        if (held + KEY_BLOCK > capacity || at + count == job->length) {
            if (!ranking_sort(ranking, held, wanted))
                return false;
            held = job->kept;
            limit = ranking_key(ranking, held - 1);
        }
        if (blocks % grain_for(KEY_BLOCK) == 0 && !task_continues(job->task))
            return false;
    }
    return true;
}

static bool sort_numbers(SortLine *line) {
    const Sorting *job = line->job;
    LineShape start = straight_line(capacity_of(job), job->inner);
    Wanted wanted = {&(Ranks){0, job->kept}, 1};
    return ranking_load(&line->ranking, tensor_at(job->sort->input, line->from), &start, NULL) &&
           ranking_sort(&line->ranking, start.length, wanted) &&
           (start.length == job->length || sift_rest(line, start.length, wanted)) &&
           write_line(line);
}

/* An element's rank is the number of those that come before it. Counting them takes no branch. */
static void sort_short_line(const SortLine *line) {
    const Sorting *job = line->job;
    const Sort *sort = job->sort;
    size_t size = line->ranking.order.size, inner = job->inner, length = job->length;
    const char *elements = tensor_at(sort->input, line->from);
    uint64_t keys[MAX_SHORT_LINE];
    order_kernels()->keys(&line->ranking.order, keys, elements, inner, length);
    for (size_t i = 0; i < length; i++) {
        size_t rank = 0;
        for (size_t j = 0; j < length; j++)
            rank += j < i ? keys[j] <= keys[i] : keys[j] < keys[i];
        if (rank >= job->kept)
            continue;
        size_t to = line->to + rank * inner;
        if (sort->indices)
            ((int64_t *)sort->indices->data)[to] = (int64_t)i;
        if (sort->values)
            copy_item((char *)sort->values->data + to * size, elements + i * inner * size, size);
    }
}

static bool sort_strings(SortLine *line) {
    const Sorting *job = line->job;
    return rank_texts(&line->ranking, tensor_at(job->sort->input, line->from), job->length,
                      job->inner, &line->counter) &&
           write_line(line);
}

static bool sort_piece(void *context, size_t begin, size_t end) {
    const Sorting *job = context;
    const Sort *sort = job->sort;
    bool is_text = sort->input->dtype == DTYPE_STRING;
    Order order =
        order_of(is_text ? DTYPE_UINT64 : sort->input->dtype, sort->descending, sort->nan_first);
    SortLine line = {job, .counter = {job->task}};
    bool done = ranking_start(&line.ranking, job->task, order, is_text || sort->indices,
                              is_text ? job->length : capacity_of(job));
    for (size_t i = begin; done && i < end; i++) {
        size_t block = i / job->inner, column = i % job->inner;
        line.from = block * job->length * job->inner + column;
        line.to = block * job->kept * job->inner + column;
        if (!is_text && job->length <= MAX_SHORT_LINE)
            sort_short_line(&line);
        else
            done = is_text ? sort_strings(&line) : sort_numbers(&line);
    }
    buffer_release(line.ranking.buffer);
    return done;
}

bool sort_tensor(Task *task, const Sort *sort) {
    assert(tensor_count(sort->input) > 0 && (sort->values || sort->indices));
    const Shape *shape = &sort->input->shape;
    const Tensor *output = sort->values ? sort->values : sort->indices;
    Sorting job = {task, sort, (size_t)shape->dims[sort->axis],
                   (size_t)output->shape.dims[sort->axis],
                   shape_product(shape, sort->axis + 1, shape->rank)};
    return parallel_for(task, shape_count(shape) / job.length,
                        lines_in_a_piece(job.length, job.inner), sort_piece, &job);
}
