/* A read goes through its chunks a batch at a time. Meanwhile the window also holds the chunks that
 * come next, in this read or in those that are expected, so fetching keeps ahead of decoding, and a
 * batch has work for every thread even if the read lies within one chunk. */
#include "server/sources/zarr/reader.h"

#include "core/drivers/move/view.h"
#include "core/runtime/aside.h"
#include "core/runtime/budget.h"
#include "core/stream/regions/paste.h"
#include "server/sources/chunks/forecast.h"
#include "server/sources/zarr/window.h"

#include <assert.h>

#define USUAL_WINDOW_BYTES (16 * MIB)

enum { MAX_WASTE = 64 }; /* how much larger than a block a chunk may be that it keeps alive */

typedef struct Reader {
    Lazy lazy; /* first, so that a Lazy * is a Reader * */
    Layout layout;
    Window window;
    Forecast forecast;
    size_t chunk_bytes;
    Task *task;
    size_t borrowed; /* its part of the task's */
} Reader;

/* The copying of a batch into a block. */
typedef struct Assembly {
    Reader *reader;
    Task *task;
    const Region *region;
    Tensor *block;
    int64_t numbers[MAX_WINDOW]; /* of the chunks in the window */
} Assembly;

/* The most that a chunk takes in a window: as fetched, as decoded, and its shard's index. */
static size_t chunk_cost(const Reader *reader) {
    const Layout *layout = &reader->layout;
    return 2 * reader->chunk_bytes + (layout->is_sharded ? encoding_limit(&layout->index) : 0);
}

/* How many chunks the window should hold now. All windows share a quarter of the budget, and one
 * takes over a sixteenth only to give each thread a chunk. */
static size_t window_size(const Reader *reader, size_t threads) {
    size_t cost = chunk_cost(reader);
    size_t share = budget_limit() / 4 / (1 + window_count_others(&reader->window)) / cost;
    size_t affordable = min_size(share, max_size(budget_limit() / 16 / cost, threads));
    size_t fetches = fetcher_concurrency(reader->window.node.fetcher);
    size_t useful =
        max_size(USUAL_WINDOW_BYTES / reader->chunk_bytes, max_size(4 * threads, 2 * fetches));
    return max_size(1, min_size(MAX_WINDOW, min_size(affordable, useful)));
}

/* Half of the window is decoded while the other half is fetched. */
static size_t batch_size(size_t window, size_t threads) {
    return min_size(window, max_size(threads, window / 2 / threads * threads));
}

/* No task holds a window's chunks, so between reads the task is said to borrow them. Otherwise a
 * request that had left itself no room would blame others, and wait for them. */
static void borrow_chunks(Reader *reader, size_t count) {
    reader->task->borrowed -= reader->borrowed;
    reader->borrowed = count * reader->chunk_bytes;
    reader->task->borrowed += reader->borrowed;
}

/* Has the window hold just what is expected next. */
static bool follow_forecast(Reader *reader, Task *task) {
    int64_t numbers[MAX_WINDOW];
    size_t size = window_size(reader, pool_slots(task->pool));
    size_t count = forecast_chunks(&reader->forecast, numbers, 0, size);
    /* A block may share a further one. That guess is made only of chunks that are small. */
    borrow_chunks(reader, count > 1 ? count + 1 : count);
    return window_move(&reader->window, task, numbers, count);
}

static void narrow(View *view, const Region *region) {
    for (int i = 0; i < region->rank; i++)
        view_narrow(view, i, region->axes[i].start, region->axes[i].step, region->axes[i].count);
}

/* The region's elements in one of the window's chunks. `chunk` is for the view to point to. */
static View view_of_part(const Assembly *assembly, size_t position, Tensor *chunk, Region *place) {
    Layout *layout = &assembly->reader->layout;
    Buffer *elements = window_elements(&assembly->reader->window, position);
    *chunk = (Tensor){layout->encoding.item.dtype,
                      .data = elements ? elements->bytes : &layout->fill, .buffer = elements};
    View view = {chunk, .axes = layout->encoding.axes};
    if (!elements)
        memset(view.axes.strides, 0, sizeof view.axes.strides);
    Overlap overlap = grid_overlap(&layout->grid, assembly->region, assembly->numbers[position]);
    narrow(&view, &overlap.in_chunk);
    *place = overlap.in_region;
    return view;
}

static bool copy_numbers(void *context, size_t begin, size_t end) {
    const Assembly *assembly = context;
    for (size_t i = begin; i < end; i++) {
        Tensor chunk;
        Region place;
        View from = view_of_part(assembly, i, &chunk, &place), to = view_of(assembly->block);
        narrow(&to, &place);
        if (!view_copy(assembly->task, &to, &from))
            return false;
    }
    return true;
}

static bool copy_texts(const Assembly *assembly, size_t count) {
    bool done = true;
    for (size_t i = 0; done && i < count; i++) {
        Tensor chunk;
        Region place;
        View from = view_of_part(assembly, i, &chunk, &place);
        Tensor part = {DTYPE_STRING, region_shape(&place)};
        done = view_to_tensor(assembly->task, &from, &part) &&
               paste_block(assembly->task, assembly->block, &place, &part);
        tensor_release(&part);
    }
    return done;
}

/* Whether the block lies in the window's first chunk, and should share its memory if it can. */
static bool may_share(const Assembly *assembly) {
    const Reader *reader = assembly->reader;
    const Grid *grid = &reader->layout.grid;
    return !assembly->block->buffer && assembly->block->dtype != DTYPE_STRING &&
           grid_next(grid, assembly->region, assembly->numbers[0]) == NO_CHUNK &&
           window_elements(&reader->window, 0) &&
           tensor_bytes(assembly->block) >= min_size(MIB, reader->chunk_bytes / MAX_WASTE);
}

static bool copy_batch(Assembly *assembly, size_t count) {
    assert(count > 0);
    Tensor *block = assembly->block, chunk;
    if (may_share(assembly)) {
        View part = view_of_part(assembly, 0, &chunk, &(Region){0});
        return view_to_tensor(assembly->task, &part, block);
    }
    if (!block->buffer && !tensor_allocate(assembly->task, block))
        return false;
    if (block->dtype == DTYPE_STRING)
        return copy_texts(assembly, count);
    size_t each = min_size(assembly->reader->chunk_bytes, tensor_bytes(block) / count);
    return parallel_for(assembly->task, count, grain_for(each / 8), copy_numbers, assembly);
}

/* Reads the batch that starts with the chunk `*next`, and moves that on. */
static bool read_batch(Assembly *assembly, int64_t *next) {
    Reader *reader = assembly->reader;
    const Grid *grid = &reader->layout.grid;
    int64_t *numbers = assembly->numbers;
    size_t threads = pool_slots(assembly->task->pool), size = window_size(reader, threads);
    size_t batch = batch_size(size, threads), own = 0;
    for (; *next != NO_CHUNK && own < size; *next = grid_next(grid, assembly->region, *next))
        numbers[own++] = *next;
    size_t held = forecast_chunks(&reader->forecast, numbers, own, size);
    size_t count = min_size(own, batch);
    if (count < own)
        *next = numbers[count];
    return window_move(&reader->window, assembly->task, numbers, held) &&
           (window_has_loaded(&reader->window, count) ||
            window_load(&reader->window, assembly->task, min_size(held, batch))) &&
           copy_batch(assembly, count);
}

/* After a failed read: if the request has left its window and its block no room, waiting cannot
 * help. Always false. */
static bool fail_if_crowded_out(const Reader *reader, Task *task, const Tensor *block) {
    size_t size = window_size(reader, pool_slots(task->pool));
    size_t unallocated = block->buffer ? 0 : tensor_bytes(block);
    size_t bytes =
        task->borrowed + (size > 1 ? size * chunk_cost(reader) + unallocated : reader->chunk_bytes);
    if (task->error.code != ERROR_OVERLOADED || task->held + bytes <= budget_limit())
        return false;
    task_clear_error(task);
    return budget_could_fit(task, bytes);
}

static bool read_region(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    Reader *reader = (Reader *)lazy;
    if (reader->chunk_bytes > budget_limit())
        return task_fail(task, ERROR_TOO_LARGE, NULL,
                         "each chunk of '%s' in the source takes %s, and the limit is %s "
                         "(--max-memory). Raise that, or store the array in smaller chunks",
                         text_label(text_of(reader->window.node.path)).text,
                         size_label(reader->chunk_bytes).text, size_label(budget_limit()).text);
    forecast_advance(&reader->forecast, region);
    borrow_chunks(reader, 0);
    Assembly assembly = {reader, task, region, block};
    for (int64_t next = grid_first(&reader->layout.grid, region); next != NO_CHUNK;)
        if (!read_batch(&assembly, &next))
            return fail_if_crowded_out(reader, task, block);
    paste_finish(block);
    return follow_forecast(reader, task);
}

static void expect_region(Lazy *lazy, Task *task, const Region *region) {
    Reader *reader = (Reader *)lazy;
    if (reader->chunk_bytes > budget_limit())
        return;
    forecast_add(&reader->forecast, region);
    follow_forecast(reader, task);
}

static void close_reader(void *context) {
    Reader *reader = context;
    borrow_chunks(reader, 0);
    window_close(&reader->window);
}

Lazy *reader_open(Task *task, const Node *node, const Shape *shape, uint64_t identity) {
    Reader *reader = task_allocate(task, 1, sizeof *reader);
    if (!reader || !metadata_layout(&node->metadata, shape, &reader->layout) ||
        !forecast_start(&reader->forecast, task, &reader->layout.grid))
        return NULL;
    const Shape *chunk = &reader->layout.grid.chunk;
    const NpyItem *item = &reader->layout.encoding.item;
    reader->chunk_bytes = shape_count(chunk) * max_size(item->size, dtype_size(item->dtype));
    reader->task = task;
    reader->lazy = (Lazy){.read = read_region, .expect = expect_region};
    memcpy(reader->lazy.tiling.sizes, chunk->dims, sizeof chunk->dims);
    window_open(&reader->window, node, &reader->layout, identity);
    return task_defer(task, close_reader, reader) ? &reader->lazy : NULL;
}
