#include "core/drivers/sort/ranking.h"

bool ranking_start(Ranking *ranking, Task *task, Order order, bool has_indices, size_t capacity) {
    const Sorter *sorter = sorter_for(order.size, has_indices);
    size_t half = capacity * sorter->item_size;
    *ranking = (Ranking){task, order, sorter, buffer_new(task, 2 * half)};
    if (!ranking->buffer)
        return false;
    ranking->items = ranking->buffer->bytes;
    ranking->spare = ranking->items + half;
    return true;
}

typedef struct Loading {
    const Ranking *ranking;
    const char *first;
    const LineShape *line;
    bool counts_nans;
    atomic_size_t nans;
} Loading;

/* Loads the items from `begin` up to `end`, which lie in one run from `offset` on. */
static void load_run(Loading *job, size_t offset, size_t begin, size_t end) {
    const Ranking *ranking = job->ranking;
    uint64_t keys[KEY_BLOCK];
    size_t stride = job->line->stride, nans = 0;
    for (size_t at = begin; at < end; at += KEY_BLOCK, offset += KEY_BLOCK * stride) {
        size_t count = min_size(KEY_BLOCK, end - at);
        order_kernels()->keys(&ranking->order, keys, job->first + offset * ranking->order.size,
                              stride, count);
        ranking->sorter->pack(ranking_item(ranking, at), keys, at, count);
        for (size_t i = 0; job->counts_nans && i < count; i++)
            nans += keys[i] == ranking->order.nan;
    }
    if (nans > 0)
        job->nans += nans;
}

static bool load_piece(void *context, size_t begin, size_t end) {
    Loading *job = context;
    const LineShape *line = job->line;
    if (!line->runs) {
        load_run(job, begin * line->stride, begin, end);
        return true;
    }
    Cursor run;
    cursor_start(&run, line->runs, begin / line->run);
    for (size_t skip = begin % line->run; begin < end; skip = 0) {
        size_t stop = min_size(begin + line->run - skip, end);
        load_run(job, (size_t)run.offset + skip * line->stride, begin, stop);
        begin = stop;
        cursor_advance(&run);
    }
    return true;
}

bool ranking_load(const Ranking *ranking, const void *first, const LineShape *line, size_t *nans) {
    Loading job = {ranking, first, line, nans != NULL};
    bool done = along_line(ranking->task, line->length, load_piece, &job);
    if (nans)
        *nans = job.nans;
    return done;
}
