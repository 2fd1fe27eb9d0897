/* A kernel takes a portion at a time. So a chain can make the input as it goes, and the result has
 * the same bits as if it had been stored. */
#include "core/drivers/reduce/tile.h"

enum {
    BATCH_SIZE = 8 * FOLD_WAYS, /* a multiple, so that folding in batches changes no bits */
    LONG_RUN = 1 << 14,         /* no longer than a portion of any dtype */
};

static size_t portion_elements(const TileInput *input) {
    return PORTION_SIZE / dtype_size(input->tensor->dtype);
}

/* A portion is `lines` of `length` elements, a stride apart: runs, or else rows. */
static void fold_portion(const TileInput *input, void *accumulators, const void *data, size_t lines,
                         size_t stride, size_t length) {
    const Fold *fold = input->fold;
    (input->planes->reduces_innermost ? fold->runs : fold->columns)(accumulators, data, lines,
                                                                    stride, length);
}

/* Whether lines follow one another in the whole tensor, and not just in a block of it. A kernel may
 * take such lines as one, and so add in another order. */
static bool lines_adjoin(const TileInput *input, size_t length) {
    return length == input->planes->stride && !input->order->cuts_rows;
}

/* Has the chain make a portion, or else copies it, and folds that. Lines that do not adjoin are put
 * an element apart. */
static void fold_copy(const TileInput *input, void *accumulators, size_t start, size_t lines,
                      size_t length) {
    _Alignas(64) char made[2 * PORTION_SIZE];
    bool adjoin = lines_adjoin(input, length);
    size_t size = dtype_size(input->tensor->dtype), stride = length + !adjoin;
    size_t count = (adjoin ? lines : 1) * length;
    if (!task_continues(input->task))
        return;
    for (size_t line = 0; line < (adjoin ? 1 : lines); line++, start += input->planes->stride) {
        if (input->reader) {
            chain_seek(input->reader, start);
            chain_read(input->reader, count, made + line * stride * size);
        } else {
            memcpy(made + line * stride * size, tensor_at(input->tensor, start), count * size);
        }
    }
    fold_portion(input, accumulators, made, lines, stride, length);
}

/* The chain makes only a batch at a time, so memory is never idle while they are folded. */
static void fold_chain_in_batches(const TileInput *input, void *lanes, size_t start,
                                  size_t length) {
    _Alignas(64) Element made[BATCH_SIZE];
    chain_seek(input->reader, start);
    for (size_t count; length > 0; length -= count) {
        count = min_size(length, BATCH_SIZE);
        chain_read(input->reader, count, made);
        input->fold->round_robin(lanes, made, count);
    }
}

/* The elements go round-robin to lanes, which are merged at the end of the run. */
static void take_long_run(const TileInput *input, void *accumulator, size_t start, size_t length) {
    _Alignas(64) char lanes[FOLD_WAYS * MAX_ACCUMULATOR_SIZE];
    const Fold *fold = input->fold;
    fold->start(lanes, FOLD_WAYS);
    if (input->reader)
        fold_chain_in_batches(input, lanes, start, length);
    else
        fold->round_robin(lanes, tensor_at(input->tensor, start), length);
    for (size_t half = FOLD_WAYS / 2; half > 0; half /= 2)
        fold->merge(lanes, lanes + half * fold->accumulator_size, half);
    fold->merge(accumulator, lanes, 1);
}

/* Where lanes share runs a chain makes few at once, and memory is never idle for long. */
static void fold_chain_runs(const TileInput *input, char *accumulators, size_t start, size_t runs,
                            size_t length) {
    size_t portion = portion_elements(input), stride = input->planes->stride;
    size_t room = input->fold->round_robin ? CHAIN_BLOCK : portion;
    size_t at_once = runs * length <= room ? runs : max_size(1, room / length);
    for (size_t run = 0; run < runs; run += at_once)
        for (size_t done = 0; done < length; done += portion)
            fold_copy(input, accumulators + run * input->fold->accumulator_size,
                      start + run * stride + done, min_size(at_once, runs - run),
                      min_size(portion, length - done));
}

/* Runs have no bearing on one another. */
static void take_runs(const TileInput *input, char *accumulators, size_t start, size_t runs,
                      size_t length) {
    size_t stride = input->planes->stride;
    if (length > LONG_RUN && input->fold->round_robin) {
        for (size_t run = 0; run < runs; run++)
            take_long_run(input, accumulators + run * input->fold->accumulator_size,
                          start + run * stride, length);
    } else if (input->reader) {
        fold_chain_runs(input, accumulators, start, runs, length);
    } else {
        fold_portion(input, accumulators, tensor_at(input->tensor, start), runs, stride, length);
    }
}

static void take_rows(const TileInput *input, void *accumulators, size_t start, size_t rows,
                      size_t length) {
    size_t stride = input->planes->stride;
    if (input->reader || (length == stride && !lines_adjoin(input, length)))
        fold_copy(input, accumulators, start, rows, length);
    else
        fold_portion(input, accumulators, tensor_at(input->tensor, start), rows, stride, length);
}

/* `count` neighbouring results, whose elements start at `offset`, take those `from` to `to`. */
static void take_portions(const TileInput *input, void *accumulators, size_t offset, size_t count,
                          size_t from, size_t to) {
    const Planes *planes = input->planes;
    Stretches portions = input->order->portions;
    Cursor plane;
    cursor_start(&plane, &planes->outer_reduced, from ? from / planes->depth : 0);
    for (size_t skip = from ? from % planes->depth : 0, length; from < to; from += length) {
        size_t start = offset + (size_t)plane.offset;
        length = min_size(planes->depth - skip, to - from);
        if (portions.length < planes->depth)
            length = min_size(length, stretch_end(portions, skip) - skip);
        if (planes->reduces_innermost)
            take_runs(input, accumulators, start + skip, count, length);
        else
            take_rows(input, accumulators, start + skip * planes->stride, length, count);
        skip += length;
        if (skip == planes->depth) {
            skip = 0;
            cursor_advance(&plane);
        }
    }
}

void take_tile(const TileInput *input, void *accumulators, size_t first, size_t count, size_t from,
               size_t to) {
    const Planes *planes = input->planes;
    size_t step = planes->reduces_innermost ? planes->depth : 1;
    Cursor plane;
    cursor_start(&plane, &planes->outer_kept, first / planes->width);
    for (size_t done = 0, skip = first % planes->width; done < count; skip = 0) {
        size_t run = min_size(planes->width - skip, count - done);
        take_portions(input, (char *)accumulators + done * input->fold->accumulator_size,
                      (size_t)plane.offset + skip * step, run, from, to);
        done += run;
        cursor_advance(&plane);
    }
}
