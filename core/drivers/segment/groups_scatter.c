/* One pass adds each element to its group's cell. */
#include "core/drivers/segment/groups.h"

#include "core/base/nan.h"
#include "core/drivers/common/convert.h"
#include "core/drivers/reduce/scatter_add.h"
#include "core/kernels/common/compensated.h"
#include "core/runtime/pool.h"

enum {
    MAX_SCATTERED_ROW = 8, /* elements; vectors repay the sort on a wider one */
    ROWS_AHEAD = 32,       /* whose totals are on their way from memory */
    MAX_CACHED_CELLS = 1 << 15,
};

typedef struct Total {
    Compensated sum;
    int64_t taken;
} Total;

/* A cell is a Total or, for a sum that needs no more, a double or an int64. */
typedef enum Cell { CELL_TOTAL, CELL_REAL, CELL_WHOLE } Cell;

typedef union Block {
    double reals[SCATTER_BLOCK];
    int64_t wholes[SCATTER_BLOCK];
} Block;

typedef struct Groups {
    const Grouping *grouping;
    const Tensor *output;
    size_t rows, width, count;
    Cell cell;
    const void *cells;
} Groups;

static inline size_t cell_size(Cell cell) {
    return cell == CELL_TOTAL ? sizeof(Total) : sizeof(double);
}

static DType block_dtype(Cell cell) {
    return cell == CELL_WHOLE ? DTYPE_INT64 : DTYPE_FLOAT64;
}

/* A block of rows. */
typedef struct Rows {
    const int64_t *ids;
    const void *values; /* of the cell's block_dtype */
    size_t count;
    bool skips_nan;
} Rows;

static ALWAYS_INLINE void add_to_cell(void *cells, size_t at, const Rows *rows, size_t i,
                                      Cell cell) {
    if (cell == CELL_WHOLE) {
        ((int64_t *)cells)[at] += ((const int64_t *)rows->values)[i];
        return;
    }
    double value = ((const double *)rows->values)[i];
    if (UNLIKELY(isnan(value)) && rows->skips_nan)
        return;
    if (cell == CELL_REAL) {
        ((double *)cells)[at] += value;
    } else {
        Total *total = (Total *)cells + at;
        *total = (Total){compensated_add(total->sum, value), total->taken + 1};
    }
}

static ALWAYS_INLINE void add_rows(char *restrict cells, Rows rows, size_t width, Cell cell,
                                   size_t ahead) {
    const int64_t *ids = rows.ids;
    for (size_t row = 0; row < rows.count; row++) {
        if (ahead && row + ahead < rows.count && ids[row + ahead] >= 0)
            __builtin_prefetch(cells + (size_t)ids[row + ahead] * width * cell_size(cell), 1);
        for (size_t j = 0; ids[row] >= 0 && j < width; j++)
            add_to_cell(cells, (size_t)ids[row] * width + j, &rows, row * width + j, cell);
    }
}

static ALWAYS_INLINE void add_rows_of(const Groups *groups, char *cells, Rows rows, Cell cell) {
    if (groups->width > 1)
        add_rows(cells, rows, groups->width, cell, ROWS_AHEAD);
    else if (groups->count > MAX_CACHED_CELLS)
        add_rows(cells, rows, 1, cell, ROWS_AHEAD);
    else
        add_rows(cells, rows, 1, cell, 0);
}

/* No tensor has enough elements of 32 bits to overflow an int64. */
static bool fit_int32(const int64_t *values, size_t count) {
    uint64_t bits = 0;
    for (size_t i = 0; i < count; i++)
        bits |= (uint64_t)values[i] - (uint64_t)INT32_MIN;
    return bits <= UINT32_MAX;
}

static bool take_rows(const void *context, void *cells, size_t first, size_t count) {
    const Groups *groups = context;
    const Grouping *grouping = groups->grouping;
    const Tensor *data = grouping->data;
    size_t width = groups->width;
    Rows rows = {tensor_at(grouping->ids, first), tensor_at(data, first * width), count,
                 grouping->skip_nan};
    Block converted;
    if (data->dtype != block_dtype(groups->cell)) {
        convert_elements(&converted, block_dtype(groups->cell), rows.values, data->dtype,
                         count * width);
        rows.values = &converted;
    }
    if (groups->cell == CELL_TOTAL)
        add_rows_of(groups, cells, rows, CELL_TOTAL);
    else if (groups->cell == CELL_REAL)
        add_rows_of(groups, cells, rows, CELL_REAL);
    else if (fit_int32(rows.values, count * width))
        add_rows_of(groups, cells, rows, CELL_WHOLE);
    else
        return false;
    return true;
}

static void merge_totals(void *cells, const void *other_cells, size_t count) {
    Total *totals = cells;
    const Total *others = other_cells;
    for (size_t i = 0; i < count; i++)
        totals[i] = (Total){compensated_join(totals[i].sum, others[i].sum),
                            totals[i].taken + others[i].taken};
}

static void merge_reals(void *cells, const void *others, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((double *)cells)[i] += ((const double *)others)[i];
}

/* False if a float64 total is not finite, since it may only have overflowed on the way. */
static bool finish_totals(const Groups *groups, Block *results, size_t first, size_t count) {
    const Total *totals = (const Total *)groups->cells + first;
    bool is_mean = groups->grouping->reduction == REDUCE_MEAN, all_finite = true;
    double empty = element_to_real(&groups->grouping->empty, groups->output->dtype);
    for (size_t i = 0; i < count; i++) {
        Total total = totals[i];
        double result = is_mean ? compensated_divide(total.sum, (double)max_size(1, total.taken))
                                : compensated_value(total.sum);
        all_finite &= isfinite(result) != 0;
        results->reals[i] = total.taken == 0 ? empty : canonical(result);
    }
    return all_finite || groups->output->dtype != DTYPE_FLOAT64;
}

static bool finish_reals(const Groups *groups, Block *results, size_t first, size_t count) {
    const double *sums = (const double *)groups->cells + first;
    for (size_t i = 0; i < count; i++)
        results->reals[i] = canonical(sums[i]);
    return true;
}

/* False if a sum does not fit the output's dtype. */
static bool finish_wholes(const Groups *groups, Block *results, size_t first, size_t count) {
    const int64_t *sums = (const int64_t *)groups->cells + first;
    const DTypeTraits *range = &dtype_traits[groups->output->dtype];
    uint64_t bits = 0, lowest = (uint64_t)range->lowest;
    for (size_t i = 0; i < count; i++) {
        results->wholes[i] = sums[i];
        bits |= (uint64_t)sums[i] - lowest;
    }
    return bits <= range->highest - lowest;
}

/* Turns cells into results. False if the groups need sorting after all. */
static bool finish_cells(void *context, size_t begin, size_t end) {
    const Groups *groups = context;
    Block results;
    for (size_t count; begin < end; begin += count) {
        count = min_size(SCATTER_BLOCK, end - begin);
        if (!(groups->cell == CELL_TOTAL  ? finish_totals(groups, &results, begin, count)
              : groups->cell == CELL_REAL ? finish_reals(groups, &results, begin, count)
                                          : finish_wholes(groups, &results, begin, count)))
            return false;
        convert_elements(tensor_at(groups->output, begin), groups->output->dtype, &results,
                         block_dtype(groups->cell), count);
    }
    return true;
}

static bool is_plain_sum(const Grouping *grouping) {
    return grouping->reduction == REDUCE_SUM &&
           (grouping->empty.words[0] | grouping->empty.words[1]) == 0;
}

static Groups groups_of(const Grouping *grouping, const Tensor *output) {
    size_t rows = tensor_count(grouping->ids), width = tensor_count(grouping->data) / rows;
    Cell cell = dtype_in(output->dtype, DTYPES_INTEGER)                    ? CELL_WHOLE
                : is_plain_sum(grouping) && output->dtype != DTYPE_FLOAT64 ? CELL_REAL
                                                                           : CELL_TOTAL;
    return (Groups){grouping, output, rows, width, tensor_count(output) / width, cell};
}

/* Cells are larger than results, so they are not for groups that must be mostly empty. */
bool scatter_suits(const Grouping *grouping, const Tensor *output) {
    Groups groups = groups_of(grouping, output);
    DType dtype = output->dtype;
    bool is_sum = grouping->reduction == REDUCE_SUM, is_plain = is_plain_sum(grouping);
    if (groups.width > MAX_SCATTERED_ROW || groups.count > 2 * groups.rows)
        return false;
    if (groups.cell == CELL_WHOLE)
        return is_plain && dtype != DTYPE_UINT64;
    if (!dtype_in(dtype, DTYPES_FLOAT) || !(is_sum || grouping->reduction == REDUCE_MEAN))
        return false;
    /* A cell cannot tell a group of skipped NaNs from an empty one, so the two must be alike. */
    return !grouping->skip_nan ||
           (is_sum ? is_plain : isnan(element_to_real(&grouping->empty, dtype)));
}

bool scatter_groups(Task *task, const Grouping *grouping, Buffer **cells, Tensor *output) {
    static void (*const merges[])(void *, const void *, size_t) = {
        [CELL_TOTAL] = merge_totals, [CELL_REAL] = merge_reals, [CELL_WHOLE] = NULL};
    Groups groups = groups_of(grouping, output);
    ScatterAdd plan = {groups.rows, groups.width, tensor_count(output), cell_size(groups.cell),
                       take_rows,   &groups,      merges[groups.cell]};
    if (!scatter_add_more(task, &plan, cells))
        return false;
    groups.cells = (*cells)->bytes;
    return !output->data || parallel_for(task, plan.cells, PIECE_ELEMENTS, finish_cells, &groups);
}
