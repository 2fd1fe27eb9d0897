/* Taken in order, each short segment costs three calls, and a mispredicted branch in every loop
 * over its rows. So as many as the cache holds are sorted by length. Those of one length form a
 * set, which shares its calls and takes the same branches. */
#include "core/drivers/segment/segments_batch.h"

#include "core/kernels/common/cache.h"
#include "core/kernels/common/for_width.h"
#include "core/kernels/reduce/segment_starts.h"

#include <assert.h>

enum {
    BATCH = 1 << 15,      /* elements */
    MAX_WIDTH = 8,        /* elements. A wider row outweighs the calls. */
    LONG = FOLD_LONG_RUN, /* rows. Segments from here up are not sorted. */
    MAX_RESULTS = 256,    /* elements, of a set */
    NONE = UINT16_MAX,
};

/* A fold takes fewer elements than this, in several columns, one row after another. */
enum { SHORT_COLUMNS = 96 };

_Static_assert(BATCH < NONE && LONG <= BATCH / MAX_WIDTH, "a batch holds its first segment");

/* The segments of a batch, in a linked list for each length. */
typedef struct Lists {
    uint16_t starts[BATCH + STARTS_SLACK]; /* rows, from the batch's first */
    uint16_t first[LONG + 1], next[BATCH];
} Lists;

/* Some segments of one length. */
typedef struct Set {
    _Alignas(CACHE_LINE) char accumulators[MAX_RESULTS * MAX_ACCUMULATOR_SIZE];
    size_t count, length;
    size_t starts[MAX_RESULTS];
    size_t ahead; /* the bytes of the data before this have been asked for */
    Element results[MAX_RESULTS];
} Set;

bool batch_suits(const SortedRows *rows, size_t length) {
    return !rows->picks && rows->width <= MAX_WIDTH && length < LONG;
}

void prefetch_batch(const SortedRows *rows, size_t begin, size_t end) {
    size_t elements = min_size((end - begin) * rows->width, BATCH);
    prefetch(tensor_at(rows->data, begin * rows->width), 0,
             elements * dtype_size(rows->data->dtype));
}

/* The last segment that it finds may go on, and so is left for the next batch. */
static void list_segments(Batch *batch, Lists *lists) {
    const Tensor *ids = batch->rows->ids;
    size_t rows = min_size(batch->end - batch->begin, BATCH / batch->rows->width);
    size_t count = segment_start_kernels()->find(lists->starts + 1, tensor_at(ids, batch->begin),
                                                 rows, dtype_size(ids->dtype));
    assert(count > 0);
    lists->starts[0] = 0;
    batch->end = batch->begin + lists->starts[count];
    for (size_t length = 0; length <= LONG; length++)
        lists->first[length] = NONE;
    for (size_t i = count; i-- > 0;) {
        size_t length = min_size((size_t)(lists->starts[i + 1] - lists->starts[i]), LONG);
        lists->next[i] = lists->first[length];
        lists->first[length] = (uint16_t)i;
    }
}

/* The CPU cannot foresee reads that jump about. So each asks for as much of the next batch. */
static ALWAYS_INLINE size_t read_ahead(const char *data, size_t ahead, size_t size) {
    prefetch_near(data, (ptrdiff_t)ahead, size);
    return ahead + size;
}

/* As memcpy, but a narrow row of any size costs two moves that may overlap, and no call. */
static ALWAYS_INLINE void copy_row(char *to, const char *from, size_t size) {
    if (size > 8 && size < 16) {
        memcpy(to, from, 8);
        memcpy(to + size - 8, from + size - 8, 8);
    } else if (size > 16 && size <= 32) {
        memcpy(to, from, 16);
        memcpy(to + size - 16, from + size - 16, 16);
    } else {
        memcpy(to, from, size);
    }
}

static ALWAYS_INLINE void lay_side_by_side(Set *set, char *table, const char *data, size_t size) {
    size_t count = set->count, length = set->length, ahead = set->ahead;
    for (size_t i = 0; i < count; i++) {
        const char *segment = data + set->starts[i] * size;
        ahead = read_ahead(data, ahead, length * size);
        for (size_t row = 0; row < length; row++)
            copy_row(table + (row * (count + 1) + i) * size, segment + row * size, size);
    }
    set->ahead = ahead;
}

/* Segments too short to fill a vector become the columns of one table. The gap after each of its
 * rows keeps the fold from taking several as one, which would change the order. */
static void fold_side_by_side(const Fold *fold, const SortedRows *rows, Set *set) {
    _Alignas(CACHE_LINE) char table[SHORT_COLUMNS * (MAX_RESULTS / 2 + 1) * sizeof(Element)];
    size_t size = rows->width * dtype_size(rows->data->dtype), columns = set->count * rows->width;
    assert(set->length * (set->count + 1) * size <= sizeof table);
    FOR_WIDTH(size, lay_side_by_side, set, table, rows->data->data);
    fold->columns(set->accumulators, table, set->length, columns + rows->width, columns);
}

static void fold_in_place(const Fold *fold, const SortedRows *rows, Set *set) {
    const char *data = rows->data->data;
    size_t width = rows->width, size = width * dtype_size(rows->data->dtype);
    size_t length = set->length, ahead = set->ahead, step = width * fold->accumulator_size;
    for (size_t i = 0, count = set->count; i < count; i++) {
        ahead = read_ahead(data, ahead, length * size);
        fold_rows(fold, set->accumulators + i * step, data + set->starts[i] * size, length, width,
                  width);
    }
    set->ahead = ahead;
}

typedef enum Direction { FROM_OUTPUT, TO_OUTPUT } Direction;

static ALWAYS_INLINE void move_results(const Batch *batch, Set *set, Direction direction,
                                       size_t size) {
    const Tensor *ids = batch->rows->ids;
    char *output = batch->output->data, *own = (char *)set->results;
    for (size_t i = 0, count = set->count; i < count; i++, own += size) {
        char *row = output + (size_t)tensor_index(ids, set->starts[i]) * size;
        copy_row(direction == TO_OUTPUT ? row : own, direction == TO_OUTPUT ? own : row, size);
    }
}

static bool reduce_set(const Batch *batch, Set *set) {
    const Fold *fold = batch->reducer->fold;
    size_t width = batch->rows->width, size = width * dtype_size(batch->output->dtype);
    fold->start(set->accumulators, set->count * width);
    if (set->length * width < (width == 1 ? FOLD_MEDIUM_RUN : SHORT_COLUMNS))
        fold_side_by_side(fold, batch->rows, set);
    else if (width == 1 && set->length < LONG)
        fold->scattered_runs(set->accumulators, batch->rows->data->data, set->starts, set->count,
                             set->length,
                             (ptrdiff_t)(BATCH * dtype_size(batch->rows->data->dtype)));
    else
        fold_in_place(fold, batch->rows, set);
    if (batch->is_retry)
        move_results(batch, set, FROM_OUTPUT, size);
    bool in_range =
        batch->reducer->finish(set->results, set->accumulators, set->count * width, set->length);
    FOR_WIDTH(size, move_results, batch, set, TO_OUTPUT);
    return in_range;
}

bool reduce_batch(Batch *batch) {
    const SortedRows *rows = batch->rows;
    Lists lists;
    Set set;
    list_segments(batch, &lists);
    set.ahead = batch->end * rows->width * dtype_size(rows->data->dtype);
    bool in_range = true;
    for (size_t list = 1, most = MAX_RESULTS / rows->width; list <= LONG; list++) {
        for (size_t at = lists.first[list]; at != NONE;) {
            size_t count = 0, room = list < LONG ? most : 1;
            set.length = (size_t)(lists.starts[at + 1] - lists.starts[at]);
            for (; at != NONE && count < room; at = lists.next[at])
                set.starts[count++] = batch->begin + lists.starts[at];
            set.count = count;
            in_range &= reduce_set(batch, &set);
        }
    }
    return in_range;
}
