/* In general the rows are sorted by id, and reduced as segments. Sums and means of narrow rows of
 * floats are the usual case, and take one pass that adds each element to its group's total. */
#include "core/drivers/groups.h"

#include "core/convert.h"
#include "core/drivers/keys_sort.h"
#include "core/drivers/segments.h"
#include "core/drivers/tally.h"
#include "core/kernels/compensated.h"
#include "core/pool.h"

enum {
    WIDEST_TALLIED_ROW = 8, /* elements; vectors repay the sort on a wider one */
    WIDEST_MOVED_ROW = 32,  /* bytes; a wider one stays put, and its number is sorted */
    ROWS_AHEAD = 32,        /* whose totals are on their way from memory */
};

typedef struct Total {
    Compensated sum;
    int64_t taken;
} Total;

typedef struct Groups {
    const Grouping *grouping;
    Tensor *output;
    size_t rows, width, count;
    const Total *totals;
} Groups;

static ALWAYS_INLINE void add_rows(Total *totals, const int64_t *ids, const double *values,
                                   size_t count, size_t width) {
    for (size_t row = 0; row < count; row++) {
        if (row + ROWS_AHEAD < count && ids[row + ROWS_AHEAD] >= 0)
            __builtin_prefetch(&totals[(size_t)ids[row + ROWS_AHEAD] * width].taken, 1);
        for (size_t j = 0; ids[row] >= 0 && j < width; j++) {
            Total *total = &totals[(size_t)ids[row] * width + j];
            total->sum = compensated_add(total->sum, values[row * width + j]);
            total->taken++;
        }
    }
}

static bool take_rows(const void *context, void *totals, size_t first, size_t count) {
    const Groups *groups = context;
    const Tensor *data = groups->grouping->data;
    const int64_t *ids = tensor_at(groups->grouping->ids, first);
    double values[TALLY_BLOCK];
    convert_elements(values, DTYPE_FLOAT64, tensor_at(data, first * groups->width), data->dtype,
                     count * groups->width);
    if (groups->width == 1)
        add_rows(totals, ids, values, count, 1);
    else
        add_rows(totals, ids, values, count, groups->width);
    return true;
}

static void merge_totals(void *cells, const void *other_cells, size_t count) {
    Total *totals = cells;
    const Total *others = other_cells;
    for (size_t i = 0; i < count; i++)
        totals[i] = (Total){compensated_join(totals[i].sum, others[i].sum),
                            totals[i].taken + others[i].taken};
}

/* False if a float64 total is not finite, since it may only have overflowed on the way. */
static bool finish_totals(void *context, size_t begin, size_t end) {
    const Groups *groups = context;
    DType dtype = groups->output->dtype;
    bool is_mean = groups->grouping->reduction == REDUCE_MEAN, all_finite = true;
    double results[TALLY_BLOCK], empty;
    convert_elements(&empty, DTYPE_FLOAT64, &groups->grouping->empty, dtype, 1);
    for (size_t count; begin < end; begin += count) {
        count = min_size(TALLY_BLOCK, end - begin);
        for (size_t i = 0; i < count; i++) {
            Total total = groups->totals[begin + i];
            double result = is_mean
                                ? compensated_divide(total.sum, (double)max_size(1, total.taken))
                                : compensated_value(total.sum);
            all_finite &= isfinite(result) != 0;
            results[i] = total.taken == 0 ? empty : isnan(result) ? (double)NAN : result;
        }
        convert_elements(tensor_at(groups->output, begin), dtype, results, DTYPE_FLOAT64, count);
    }
    return all_finite || dtype != DTYPE_FLOAT64;
}

/* Totals are larger than results, so they are not for groups that must be mostly empty. */
static bool suits_a_tally(const Groups *groups) {
    const Grouping *grouping = groups->grouping;
    return dtype_in(groups->output->dtype, DTYPES_FLOAT) && !grouping->skip_nan &&
           (grouping->reduction == REDUCE_SUM || grouping->reduction == REDUCE_MEAN) &&
           groups->width <= WIDEST_TALLIED_ROW && groups->count <= 2 * groups->rows;
}

/* May be false while the task continues, and then the groups need sorting after all. */
static bool tally_groups(Task *task, Groups *groups) {
    size_t cells = tensor_count(groups->output);
    Buffer *totals = buffer_new(task, cells * sizeof(Total));
    if (!totals)
        return false;
    groups->totals = totals->bytes;
    Tally plan = {groups->rows, groups->width, cells,       sizeof(Total),
                  take_rows,    groups,        merge_totals};
    bool done = tally(task, &plan, totals->bytes) &&
                parallel_for(task, cells, PIECE_ELEMENTS, finish_totals, groups);
    buffer_release(totals);
    return done;
}

static bool number_rows(void *numbers, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        ((int64_t *)numbers)[i] = (int64_t)i;
    return true;
}

static bool sort_groups(Task *task, const Groups *groups) {
    const Grouping *grouping = groups->grouping;
    const Tensor *data = grouping->data;
    bool moves_rows = groups->width * dtype_size(data->dtype) <= WIDEST_MOVED_ROW;
    Tensor ids = tensor_share(grouping->ids);
    Tensor items = moves_rows ? tensor_share(data) : (Tensor){DTYPE_INT64, ids.shape};
    bool done =
        moves_rows || (tensor_allocate(task, &items) &&
                       parallel_for(task, groups->rows, PIECE_ELEMENTS, number_rows, items.data));
    done = done && keys_sort(task, &ids, &items, groups->count);

    SortedRows rows = {moves_rows ? &items : data, groups->width, tensor_count(&ids), ids.data,
                       moves_rows ? NULL : items.data};
    const Reducer *reducer =
        reduce_kernels()->of[data->dtype][grouping->skip_nan][grouping->reduction];
    done = done && tensor_fill(task, groups->output, &grouping->empty) &&
           reduce_segments(task, reducer, &rows, groups->output, grouping->place);
    tensor_release(&ids);
    tensor_release(&items);
    return done;
}

bool reduce_groups(Task *task, const Grouping *grouping, Tensor *output) {
    if (tensor_count(grouping->data) == 0 || tensor_count(output) == 0)
        return tensor_fill(task, output, &grouping->empty);
    size_t rows = tensor_count(grouping->ids), width = tensor_count(grouping->data) / rows;
    Groups groups = {grouping, output, rows, width, tensor_count(output) / width};
    return (suits_a_tally(&groups) && tally_groups(task, &groups)) ||
           (task_continues(task) && sort_groups(task, &groups));
}
