/* The items are cut into slices. Each has a table of its own, so threads share nothing, and the
 * tables are merged in order. The larger the table, the fewer slices can pay for one. */
#include "core/drivers/reduce/scatter_add.h"

#include "core/runtime/pool.h"

#include <assert.h>

enum {
    MIN_SLICE = 1 << 17,   /* elements */
    ELEMENTS_PER_CELL = 4, /* in a slice, at least */
    MAX_SLICES = 64,
    TABLE_GAP = 128, /* bytes, so that no two tables share a cache line */
};

typedef struct Slices {
    Task *task;
    const ScatterAdd *plan;
    size_t count, length; /* of slices, and of each in items */
    char *first_table, *other_tables;
    size_t table_stride;
    bool keeps_first; /* table, rather than clear it */
} Slices;

static char *cell_at(const Slices *slices, size_t slice, size_t cell) {
    char *table = slice == 0
                      ? slices->first_table
                      : slices->other_tables + TABLE_GAP + (slice - 1) * slices->table_stride;
    return table + cell * slices->plan->cell_size;
}

static bool clear_cells(void *context, size_t begin, size_t end) {
    const Slices *slices = context;
    for (size_t slice = slices->keeps_first; slice < slices->count; slice++)
        memset(cell_at(slices, slice, begin), 0, (end - begin) * slices->plan->cell_size);
    return true;
}

static bool take_slice(void *context, size_t begin, size_t end) {
    const Slices *slices = context;
    const ScatterAdd *plan = slices->plan;
    void *table = cell_at(slices, begin / slices->length, 0);
    size_t step = SCATTER_BLOCK / plan->width;
    for (size_t blocks = 1; begin < end; begin += step, blocks++)
        if (!plan->take(plan->context, table, begin, min_size(step, end - begin)) ||
            (blocks % (PIECE_ELEMENTS / SCATTER_BLOCK) == 0 && !task_continues(slices->task)))
            return false;
    return true;
}

static void merge_counts(void *cells, const void *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((int64_t *)cells)[i] += ((const int64_t *)others)[i];
}

static bool merge_cells(void *context, size_t begin, size_t end) {
    const Slices *slices = context;
    void (*merge)(void *, const void *, size_t) =
        slices->plan->merge ? slices->plan->merge : merge_counts;
    for (size_t slice = 1; slice < slices->count; slice++)
        merge(cell_at(slices, 0, begin), cell_at(slices, slice, begin), end - begin);
    return true;
}

static bool scatter(Task *task, const ScatterAdd *plan, void *table, bool keeps_table) {
    assert(plan->width > 0 && plan->width <= SCATTER_BLOCK);
    assert(plan->merge || plan->cell_size == sizeof(int64_t));
    size_t shortest = max_size(MIN_SLICE, ELEMENTS_PER_CELL * plan->cells);
    size_t count = max_size(1, min_size(plan->items * plan->width / shortest, MAX_SLICES));
    Slices slices = {task,       plan,
                     count,      divide_up(plan->items, count),
                     table,      .table_stride = plan->cells * plan->cell_size + TABLE_GAP,
                     keeps_table};
    Buffer *others = buffer_new(task, (count - 1) * slices.table_stride);
    if (!others)
        return false;
    slices.other_tables = others->bytes;
    bool done = parallel_for(task, plan->cells, grain_for(count), clear_cells, &slices) &&
                parallel_for(task, plan->items, slices.length, take_slice, &slices) &&
                parallel_for(task, plan->cells, grain_for(count), merge_cells, &slices);
    buffer_release(others);
    return done;
}

bool scatter_add(Task *task, const ScatterAdd *plan, void *table) {
    return scatter(task, plan, table, false);
}

bool scatter_add_more(Task *task, const ScatterAdd *plan, Buffer **table) {
    bool is_new = !*table;
    if (is_new)
        *table = buffer_new(task, plan->cells * plan->cell_size);
    return *table && scatter(task, plan, (*table)->bytes, !is_new);
}
