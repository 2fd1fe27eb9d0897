/* The rows are sorted by id, and cut into bands and tiles of columns. A thread takes one tile of
 * each segment that starts in one band, so no two share an accumulator. */
#include "core/drivers/segment/accumulate.h"

#include "core/drivers/segment/groups.h"
#include "core/drivers/segment/segments.h"
#include "core/runtime/pool.h"

enum { TILE = 4096 }; /* columns */

typedef struct Accumulating {
    const GroupTotals *totals;
    SortedRows rows;
    size_t band, tiles;
} Accumulating;

/* Picked rows that follow one another are taken together. */
static void take_segment(const Accumulating *job, size_t begin, size_t end, size_t column) {
    const SortedRows *rows = &job->rows;
    const Fold *fold = job->totals->fold;
    size_t group = (size_t)tensor_index(rows->ids, begin), width = rows->width;
    void *into = job->totals->accumulators + (group * width + column) * fold->accumulator_size;
    if (column == 0)
        job->totals->counts[group] += (int64_t)(end - begin);
    for (size_t count; begin < end; begin += count) {
        size_t first = rows->picks ? (size_t)rows->picks[begin] : begin;
        count = rows->picks ? 1 : end - begin;
        while (rows->picks && begin + count < end &&
               (size_t)rows->picks[begin + count] == first + count)
            count++;
        fold_rows(fold, into, tensor_at(rows->data, first * width + column), count, width,
                  min_size(TILE, width - column));
    }
}

static bool take_pieces(void *context, size_t first, size_t last) {
    const Accumulating *job = context;
    const SortedRows *rows = &job->rows;
    for (size_t piece = first; piece < last; piece++) {
        size_t begin = piece / job->tiles * job->band;
        size_t end = min_size(begin + job->band, rows->count);
        if (begin > 0 && tensor_index(rows->ids, begin - 1) == tensor_index(rows->ids, begin))
            begin = segment_end(rows, begin);
        for (size_t next; begin < end; begin = next) {
            next = segment_end(rows, begin);
            take_segment(job, begin, next, piece % job->tiles * TILE);
        }
    }
    return true;
}

bool accumulate_groups(Task *task, const GroupTotals *totals, const Tensor *ids,
                       const Tensor *data) {
    SortedGroups sorted;
    bool done = sort_by_id(task, ids, data, totals->groups, &sorted);
    if (done && sorted.rows.count > 0) {
        size_t width = sorted.rows.width, tile = min_size(width, TILE);
        Accumulating job = {totals, sorted.rows, grain_for(tile), divide_up(width, TILE)};
        done =
            parallel_for(task, divide_up(job.rows.count, job.band) * job.tiles,
                         grain_for(tile * min_size(job.band, job.rows.count)), take_pieces, &job);
    }
    sorted_groups_release(&sorted);
    return done;
}
