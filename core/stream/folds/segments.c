#include "core/stream/folds/segments.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/common/copy_item.h"
#include "core/drivers/group/group_statistics.h"
#include "core/drivers/segment/accumulate.h"
#include "core/runtime/pool.h"
#include "core/stream/folds/fold.h"

enum { DATA, IDS };

void *folding_by_ids(Call *call, const Tensor *data, const Tensor *ids, size_t size) {
    int leading = ids->shape.rank;
    Folding *folding = folding_new(call, data, ((AxisSet)1 << leading) - 1, size);
    if (!folding)
        return NULL;
    folding->inputs[IDS] = ids;
    folding->along[0] = WHOLE_AXIS;
    for (int i = leading; i < data->shape.rank; i++)
        folding->along[1 + i - leading] = i;
    folding->has_state = true;
    return folding;
}

static bool allocate_if_ending(Task *task, Part *part) {
    return !part->is_ending || part->results->data || tensor_allocate(task, part->results);
}

/* Reductions. If a scatter-add suits, that is the first round. */

typedef struct Reduced {
    Folding folding;
    Grouping grouping;
    const Reducer *reducer;
    bool scatters;
} Reduced;

typedef struct Finishing {
    const Reduced *self;
    const Reducer *reducer;
    GroupTotals totals;
    Tensor *results;
    atomic_bool out_of_range;
} Finishing;

static bool finish_groups(void *context, size_t begin, size_t end) {
    Finishing *job = context;
    size_t width = tensor_count(job->results) / job->totals.groups;
    size_t size = dtype_size(job->results->dtype);
    for (size_t count; begin < end; begin += count) {
        size_t taken = (size_t)job->totals.counts[begin / width];
        char *results = tensor_at(job->results, begin);
        count = min_size(end - begin, width - begin % width);
        for (size_t i = 0; taken == 0 && i < count; i++)
            copy_item(results + i * size, &job->self->grouping.empty, size);
        if (taken > 0 && !job->reducer->finish(results,
                                               job->totals.accumulators +
                                                   begin * job->totals.fold->accumulator_size,
                                               count, taken))
            job->out_of_range = true;
    }
    return true;
}

static bool accumulate_block(Reduced *self, Part *part, const Tensor *ids, const Tensor *data) {
    Task *task = self->folding.call->task;
    const Reducer *reducer = reducer_after(self->reducer, self->folding.round - self->scatters);
    Tensor *results = part->results, *counts = part->state;
    if (part->taken == 0) {
        *counts = (Tensor){DTYPE_INT64, {1, {results->shape.dims[0]}}};
        if (!tensor_allocate_zeros(task, counts) ||
            !accumulators_start(task, reducer->fold, tensor_count(results), &part->progress.totals))
            return false;
    }
    GroupTotals totals = {reducer->fold, tensor_count(counts), part->progress.totals->bytes,
                          counts->data};
    Finishing job = {self, reducer, totals, results};
    if (!accumulate_groups(task, &totals, ids, data) ||
        (part->is_ending &&
         !parallel_for(task, tensor_count(results), grain_for(4), finish_groups, &job)))
        return false;
    self->folding.needs_retry |= job.out_of_range;
    return !job.out_of_range || reducer->retry ||
           fail_sum_overflow(task, results->dtype, self->grouping.location);
}

/* Once it has given up, the results only wait to be replaced. */
static bool scatter_block(Reduced *self, Part *part, const Tensor *ids, const Tensor *data) {
    Folding *folding = &self->folding;
    Task *task = folding->call->task;
    Grouping grouping = self->grouping;
    grouping.ids = ids;
    grouping.data = data;
    if (!folding->needs_retry &&
        !scatter_groups(task, &grouping, &part->progress.totals, part->results))
        folding->needs_retry = true;
    return task_continues(task);
}

static bool take_rows(Folding *folding, Part *part, const Region *region, const Tensor *blocks) {
    (void)region;
    Reduced *self = (Reduced *)folding;
    Task *task = folding->call->task;
    Tensor ids = tensor_share(&blocks[IDS]);
    bool done = convert_tensor(task, &ids, DTYPE_INT64) && allocate_if_ending(task, part) &&
                (self->scatters && folding->round == 0 ? scatter_block : accumulate_block)(
                    self, part, &ids, &blocks[DATA]);
    tensor_release(&ids);
    return done;
}

bool stream_groups_by(Call *call, const Grouping *grouping, const Reducer *reducer) {
    Reduced *self = folding_by_ids(call, grouping->data, grouping->ids, sizeof *self);
    if (!self)
        return false;
    size_t rows = tensor_count(grouping->ids);
    self->grouping = *grouping;
    self->reducer = reducer_for_count(reducer, rows);
    self->scatters = rows <= MAX_ELEMENTS && scatter_suits(grouping, call->outputs);
    if (self->scatters)
        self->folding.whole = ~self->folding.axes;
    self->folding.state_size = self->reducer->fold->accumulator_size;
    self->folding.take = take_rows;
    return stream_fold(&self->folding);
}

/* Variances */

typedef struct Variances {
    Folding folding;
    double ddof;
    bool skips_missing, takes_root;
} Variances;

static bool take_deviations(Folding *folding, Part *part, const Region *region,
                            const Tensor *blocks) {
    (void)region;
    const Variances *self = (Variances *)folding;
    Grouped grouped = {&blocks[DATA], &blocks[IDS], self->skips_missing};
    return allocate_if_ending(folding->call->task, part) &&
           variance_of_groups(folding->call->task, &grouped, self->ddof, self->takes_root,
                              &part->progress.totals, part->results);
}

bool stream_group_variances(Call *call, const Tensor *ids, bool skips_missing, double ddof,
                            bool takes_root) {
    Variances *self = folding_by_ids(call, call_tensor(call, DATA), ids, sizeof *self);
    if (!self)
        return false;
    *self = (Variances){self->folding, ddof, skips_missing, takes_root};
    self->folding.take = take_deviations;
    return stream_fold(&self->folding);
}
