/* A tensor with deep tiles, flattened and read in order, is read a strip at a time. */
#include "core/stream/regions/read.h"
#include "core/stream/reshape.h"
#include "tests/support/check.h"

enum { STEPS = 600, ROW = 20, BLOCK = 30, STEPS_KEPT = 50 };

/* Each element is its own offset. */
typedef struct Series {
    Lazy lazy; /* first, so that a Lazy * is a Series * */
    int64_t first_bad_step;
    size_t reads, elements;
} Series;

static const Shape shape = {2, {STEPS, ROW}};

static bool read_series(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    Series *series = (Series *)lazy;
    series->reads++;
    series->elements += region_count(region);
    if (range_last(region->axes[0]) >= series->first_bad_step)
        return task_fail(task, ERROR_BAD_VALUE, NULL, "a bad element");
    if (!tensor_allocate(task, block))
        return false;
    for (size_t i = 0; i < tensor_count(block); i++)
        ((int64_t *)block->data)[i] = (int64_t)offset_in_whole(&shape, region, i);
    return true;
}

static bool read_block(Streamer *streamer, const Tensor *flat, int64_t start) {
    Tensor block;
    bool done = stream_read(streamer, flat, &(Region){1, {range_of(start, 1, BLOCK)}}, &block);
    for (size_t i = 0; done && i < BLOCK; i++)
        CHECK(tensor_index(&block, i) == start + (int64_t)i);
    tensor_release(&block);
    return done;
}

/* Reads the first steps in blocks. Unless `lag` is 0, each is followed by one so far behind. */
static bool read_flattened(Series *series, int64_t steps, int64_t lag) {
    Task task;
    task_start(&task, NULL, 0);
    forced_block_elements = BLOCK;
    forced_kept_size = sizeof(int64_t) * STEPS_KEPT * ROW;
    series->lazy = (Lazy){read_series, .tiling = {{STEPS, 4}}};
    Streamer *streamer = streamer_start(&task);
    Tensor tiled = {DTYPE_INT64, shape, .lazy = &series->lazy};
    Tensor flat = {DTYPE_INT64, {1, {(int64_t)STEPS * ROW}}};
    bool done = streamer && reshape_lazily(&task, streamer, &tiled, &flat);
    for (int64_t start = 0; done && start < steps * ROW; start += BLOCK)
        done = read_block(streamer, &flat, start) &&
               (lag == 0 || start < lag || read_block(streamer, &flat, start - lag));
    streamer_finish(streamer);
    task_finish(&task);
    forced_block_elements = forced_kept_size = 0;
    CHECK(task.held == 0);
    return done;
}

TEST(many_blocks_share_a_read) {
    Series series = {.first_bad_step = STEPS};
    CHECK(read_flattened(&series, STEPS, 0));
    CHECK_THAT(series.reads < 2 * STEPS / STEPS_KEPT, "%zu reads", series.reads);
}

TEST(a_reader_that_stops_early_wastes_little) {
    Series series = {.first_bad_step = STEPS};
    CHECK(read_flattened(&series, 6, 0));
    CHECK_THAT(series.elements <= (size_t)3 * 6 * ROW, "%zu elements", series.elements);
}

TEST(a_reader_that_lags_does_not_displace_the_strip) {
    Series series = {.first_bad_step = STEPS};
    CHECK(read_flattened(&series, STEPS, (int64_t)3 * STEPS_KEPT * ROW));
    CHECK_THAT(series.elements < (size_t)3 * STEPS * ROW, "%zu elements", series.elements);
}

TEST(a_bad_element_is_an_error_only_if_it_is_asked_for) {
    CHECK(read_flattened(&(Series){.first_bad_step = 300}, 300, 0));
    CHECK(!read_flattened(&(Series){.first_bad_step = 300}, 303, 0));
}
