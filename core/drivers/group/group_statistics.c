/* Each is a scatter-add, with a cell of its own kind. */
#include "core/drivers/group/group_statistics.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/common/copy_item.h"
#include "core/drivers/group/group_ids.h"
#include "core/drivers/group/missing.h"
#include "core/drivers/reduce/scatter_add.h"
#include "core/kernels/sort/order.h"
#include "core/runtime/pool.h"

#include <math.h>

static const int64_t *ids_taken(const Grouped *grouped, size_t first, size_t count,
                                int64_t *scratch) {
    return grouped->skips_missing
               ? ids_of_present(grouped->data, grouped->ids, first, count, scratch)
               : tensor_at(grouped->ids, first);
}

/* Counts */

static bool take_counts(const void *grouped, void *table, size_t first, size_t count) {
    int64_t scratch[SCATTER_BLOCK], *counts = table;
    const int64_t *ids = ids_taken(grouped, first, count, scratch);
    for (size_t i = 0; i < count; i++)
        if (ids[i] >= 0)
            counts[ids[i]]++;
    return true;
}

bool count_in_groups(Task *task, const Grouped *grouped, Tensor *counts) {
    ScatterAdd plan = {
        tensor_count(grouped->ids), 1, tensor_count(counts), sizeof(int64_t), take_counts, grouped};
    return scatter_add(task, &plan, counts->data);
}

/* Variances. A cell sums deviations from a centre, which moves to the mean whenever the count has
 * doubled. So neither a mean far from 0 nor an outlier costs digits, and one pass is enough. */

typedef struct Deviations {
    double sum, squares, centre;
    int64_t count;
} Deviations;

typedef struct Variance {
    const Grouped *grouped;
    double ddof;
    bool takes_root;
    Tensor *output;
    void *cells;
} Variance;

static Deviations centred_on(Deviations cell, double centre) {
    double shift = centre - cell.centre, sum = cell.sum - (double)cell.count * shift;
    double squares = isinf(cell.squares) ? cell.squares : cell.squares - shift * (cell.sum + sum);
    return (Deviations){sum, squares, centre, cell.count};
}

static double mean_of(Deviations cell) {
    return cell.centre + cell.sum / (double)cell.count;
}

static inline void add_deviation(Deviations *cell, double value) {
    if (UNLIKELY((cell->count & (cell->count - 1)) == 0))
        *cell = cell->count ? centred_on(*cell, mean_of(*cell)) : (Deviations){.centre = value};
    double deviation = value - cell->centre;
    cell->sum += deviation;
    cell->squares += deviation * deviation;
    cell->count++;
}

static bool take_deviations(const void *context, void *table, size_t first, size_t count) {
    const Grouped *grouped = ((const Variance *)context)->grouped;
    const int64_t *ids = tensor_at(grouped->ids, first);
    const double *values = tensor_at(grouped->data, first);
    double converted[SCATTER_BLOCK];
    if (grouped->data->dtype != DTYPE_FLOAT64) {
        convert_elements(converted, DTYPE_FLOAT64, tensor_at(grouped->data, first),
                         grouped->data->dtype, count);
        values = converted;
    }
    for (size_t i = 0; i < count; i++)
        if (ids[i] >= 0 && !(UNLIKELY(isnan(values[i])) && grouped->skips_missing))
            add_deviation((Deviations *)table + ids[i], values[i]);
    return true;
}

static Deviations joined(Deviations a, Deviations b) {
    if (a.count == 0 || b.count == 0)
        return a.count ? a : b;
    double share = (double)b.count / (double)(a.count + b.count);
    double mean = mean_of(a) + (mean_of(b) - mean_of(a)) * share;
    a = centred_on(a, mean);
    b = centred_on(b, mean);
    return (Deviations){a.sum + b.sum, a.squares + b.squares, mean, a.count + b.count};
}

static void merge_deviations(void *table, const void *others, size_t count) {
    Deviations *cells = table;
    for (size_t i = 0; i < count; i++)
        cells[i] = joined(cells[i], ((const Deviations *)others)[i]);
}

/* An infinite element makes the sum so, and the variance NaN. */
static double variance_of(Deviations cell, double ddof) {
    double count = (double)cell.count;
    if (cell.count == 0 || !(count > ddof) || !isfinite(cell.sum))
        return NAN;
    double excess = isinf(cell.squares) ? 0 : cell.sum / count * cell.sum;
    return fmax(0, cell.squares - excess) / (count - ddof);
}

static bool finish_variances(void *context, size_t begin, size_t end) {
    const Variance *job = context;
    for (size_t i = begin; i < end; i++) {
        double variance = variance_of(((const Deviations *)job->cells)[i], job->ddof);
        element_from_real(tensor_at(job->output, i), job->output->dtype,
                          job->takes_root ? sqrt(variance) : variance);
    }
    return true;
}

bool variance_of_groups(Task *task, const Grouped *grouped, double ddof, bool takes_root,
                        Buffer **cells, Tensor *output) {
    Variance job = {grouped, ddof, takes_root, output};
    ScatterAdd plan = {tensor_count(grouped->ids),
                       1,
                       tensor_count(output),
                       sizeof(Deviations),
                       take_deviations,
                       &job,
                       merge_deviations};
    if (!scatter_add_more(task, &plan, cells))
        return false;
    job.cells = (*cells)->bytes;
    return !output->data || parallel_for(task, plan.cells, grain_for(8), finish_variances, &job);
}

/* Picks. Each element has an order key, and the least wins. */

typedef struct Best {
    uint64_t key;
    size_t ordinal; /* its position + 1, or 0 for none */
} Best;

typedef struct Picking {
    const Grouped *grouped;
    Pick pick;
    const Tensor *compared; /* the data, or the ranks of texts */
    Tensor *values, *positions;
    void *cells;
} Picking;

static inline void keep_better(Best *best, Best rival) {
    if (rival.key < best->key || !best->ordinal)
        *best = rival;
}

static void find_keys(const Picking *job, uint64_t *keys, size_t first, size_t count) {
    if (job->pick == PICK_FIRST || job->pick == PICK_LAST) {
        for (size_t i = 0; i < count; i++)
            keys[i] = job->pick == PICK_FIRST ? first + i : ~(first + i);
        return;
    }
    Order order = order_of(job->compared->dtype, job->pick == PICK_MAX, true);
    order_kernels()->keys(&order, keys, tensor_at(job->compared, first), 1, count);
}

static bool take_best(const void *context, void *table, size_t first, size_t count) {
    const Picking *job = context;
    int64_t scratch[SCATTER_BLOCK];
    uint64_t keys[SCATTER_BLOCK];
    const int64_t *ids = ids_taken(job->grouped, first, count, scratch);
    find_keys(job, keys, first, count);
    for (size_t i = 0; i < count; i++)
        if (ids[i] >= 0)
            keep_better((Best *)table + ids[i], (Best){keys[i], first + i + 1});
    return true;
}

static void merge_best(void *table, const void *later_table, size_t count) {
    const Best *later = later_table;
    for (size_t i = 0; i < count; i++)
        if (later[i].ordinal)
            keep_better((Best *)table + i, later[i]);
}

static bool finish_picks(void *context, size_t begin, size_t end) {
    const Picking *job = context;
    const Tensor *data = job->grouped->data;
    Element none = missing_element(data->dtype);
    for (size_t i = begin; i < end; i++) {
        size_t ordinal = ((const Best *)job->cells)[i].ordinal;
        ((int64_t *)job->positions->data)[i] = (int64_t)ordinal - 1;
        copy_item(tensor_at(job->values, i), ordinal ? tensor_at(data, ordinal - 1) : &none,
                  dtype_size(data->dtype));
    }
    return true;
}

/* The empty text gets the id -1, which read as unsigned is also the greatest. */
static bool rank_texts(Task *task, const Tensor *texts, Pick pick, Tensor *ranks) {
    Tensor firsts = {0};
    bool done = find_groups(task, &(GroupKeys){texts, .is_sorted = true}, ranks, &firsts);
    ranks->dtype = pick == PICK_MAX ? DTYPE_UINT64 : DTYPE_INT64;
    tensor_release(&firsts);
    return done;
}

bool pick_in_groups(Task *task, const Grouped *grouped, Pick pick, Tensor *values,
                    Tensor *positions) {
    const Tensor *data = grouped->data;
    bool needs_ranks = data->dtype == DTYPE_STRING && (pick == PICK_MIN || pick == PICK_MAX);
    Tensor ranks = {0};
    Picking job = {grouped, pick, needs_ranks ? &ranks : data, values, positions};
    ScatterAdd plan = {tensor_count(data), 1, tensor_count(values), sizeof(Best), take_best, &job,
                       merge_best};
    Buffer *cells = NULL;
    bool done = (!needs_ranks || rank_texts(task, data, pick, &ranks)) &&
                scatter_add_more(task, &plan, &cells);
    job.cells = done ? cells->bytes : NULL;
    done = done && parallel_for(task, plan.cells, grain_for(8), finish_picks, &job);
    buffer_release(cells);
    tensor_release(&ranks);
    return done;
}

/* Ranks */

bool rank_in_groups(Task *task, const Tensor *ids, size_t groups, bool is_reversed, Tensor *ranks) {
    Tensor counts = {DTYPE_INT64, {1, {(int64_t)groups}}};
    bool done = tensor_allocate_zeros(task, &counts);
    const int64_t *id = ids->data;
    int64_t *seen = counts.data, *rank = ranks->data;
    for (size_t begin = 0, count = tensor_count(ids); done && begin < count;) {
        for (size_t end = min_size(count, begin + PIECE_ELEMENTS); begin < end; begin++) {
            size_t i = is_reversed ? count - 1 - begin : begin;
            rank[i] = id[i] < 0 ? -1 : seen[id[i]]++;
        }
        done = task_continues(task);
    }
    tensor_release(&counts);
    return done;
}
