/* Each tile nominates a position in each of its lines. Where a line crosses several tiles, their
 * nominees are then compared in order. */
#include "core/drivers/reduce/extremes.h"

#include "core/drivers/common/text_order.h"
#include "core/drivers/common/tiles.h"
#include "core/drivers/common/work_counter.h"
#include "core/kernels/sort/order.h"

#include <assert.h>

enum { MIN_LONE_RUN = 24 };

_Static_assert((int)MAX_TILE_WIDTH <= (int)KEY_BLOCK, "a tile's row is keyed at once");

typedef struct Search {
    Task *task;
    const Tensor *input;
    bool greatest;
    Order order;
    Tiling tiling;
    int64_t *nominees; /* for each slice and line */
    int64_t *positions;
} Search;

static uint64_t key_of(const Search *search, const void *element) {
    uint64_t key;
    order_kernels()->keys(&search->order, &key, element, 1, 1);
    return key;
}

/* Searches `width` lines side by side, whose starts are `spacing` elements apart. */
static void search_abreast(const Search *search, int64_t *positions, const Tile *tile,
                           size_t offset, size_t spacing, size_t width) {
    uint64_t keys[KEY_BLOCK], least[KEY_BLOCK];
    size_t inner = search->tiling.inner;
    size_t most_rows = spacing == 1 && width == inner ? KEY_BLOCK / width : 1;
    for (size_t j = 0; j < width; j++) {
        least[j] = UINT64_MAX;
        positions[j] = (int64_t)tile->row;
    }
    for (size_t row = 0; row < tile->rows; row += most_rows) {
        size_t rows = min_size(most_rows, tile->rows - row);
        order_kernels()->keys(&search->order, keys, tensor_at(search->input, offset + row * inner),
                              spacing, rows * width);
        order_kernels()->keep_least(least, positions, keys, rows, width, tile->row + row);
    }
}

static int64_t *nominees_of(const Search *search, const Tile *tile) {
    return search->nominees + tile->slice * tiling_lines(&search->tiling) + tile->line;
}

static bool search_numbers(void *context, const Tile *tile) {
    const Search *search = context;
    int64_t *nominees = nominees_of(search, tile);
    size_t inner = search->tiling.inner, size = tile->rows * inner;
    bool has_short_runs = inner == 1 && tile->rows < MIN_LONE_RUN;
    size_t step = has_short_runs ? KEY_BLOCK / size : 1;
    for (size_t block = 0; block < tile->blocks; block += step) {
        size_t offset = tile->offset + block * size;
        if (has_short_runs)
            search_abreast(search, nominees + block, tile, offset, size,
                           min_size(step, tile->blocks - block));
        else if (inner == 1)
            nominees[block] =
                (int64_t)(tile->row + order_kernels()->find_least(
                                          &search->order, tensor_at(search->input, offset), size));
        else
            search_abreast(search, nominees + block * inner, tile, offset, 1, tile->width);
    }
    return true;
}

static bool text_beats(const Search *search, Text challenger, Text holder) {
    int order = text_compare(challenger, holder);
    return search->greatest ? order > 0 : order < 0;
}

static bool search_texts(void *context, const Tile *tile) {
    const Search *search = context;
    size_t inner = search->tiling.inner;
    WorkCounter counter = {search->task};
    for (size_t line = 0; line < tile->blocks * tile->width; line++) {
        size_t block = line / tile->width, column = line % tile->width, best = 0;
        const Text *texts =
            tensor_at(search->input, tile->offset + block * tile->rows * inner + column);
        for (size_t row = 1; row < tile->rows; row++) {
            if (!count_work(&counter, texts[row * inner].length))
                return false;
            best = text_beats(search, texts[row * inner], texts[best * inner]) ? row : best;
        }
        nominees_of(search, tile)[line] = (int64_t)(tile->row + best);
    }
    return true;
}

static bool beats(const Search *search, size_t challenger, size_t holder) {
    const void *a = tensor_at(search->input, challenger), *b = tensor_at(search->input, holder);
    if (search->input->dtype == DTYPE_STRING)
        return text_beats(search, *(const Text *)a, *(const Text *)b);
    return key_of(search, a) < key_of(search, b);
}

static bool elect_piece(void *context, size_t begin, size_t end) {
    const Search *search = context;
    const Tiling *all = &search->tiling;
    for (size_t line = begin; line < end; line++) {
        size_t start = line / all->inner * all->length * all->inner + line % all->inner;
        size_t best = (size_t)search->nominees[line];
        for (size_t slice = 1; slice < all->slices; slice++) {
            size_t nominee = (size_t)search->nominees[slice * tiling_lines(all) + line];
            if (beats(search, start + nominee * all->inner, start + best * all->inner))
                best = nominee;
        }
        search->positions[line] = (int64_t)best;
    }
    return true;
}

bool find_extremes(Task *task, const Tensor *input, int axis, bool greatest, bool skip_nan,
                   Tensor *output) {
    assert(output->data && output->dtype == DTYPE_INT64);
    Search search = {task,
                     input,
                     greatest,
                     .tiling = tiling_along(&input->shape, axis, 1),
                     .nominees = output->data,
                     .positions = output->data};
    TileWork *work = search_texts;
    if (input->dtype != DTYPE_STRING) {
        work = search_numbers;
        search.order = order_of(input->dtype, greatest, !skip_nan);
    }
    size_t slices = search.tiling.slices, lines = tensor_count(output);
    if (slices == 1)
        return for_each_tile(task, &search.tiling, work, &search);

    Buffer *nominees = buffer_new(task, slices * lines * sizeof(int64_t));
    search.nominees = nominees ? nominees->bytes : NULL;
    size_t grain = input->dtype == DTYPE_STRING ? 1 : grain_for(16 * slices);
    bool done = nominees && for_each_tile(task, &search.tiling, work, &search) &&
                parallel_for(task, lines, grain, elect_piece, &search);
    buffer_release(nominees);
    return done;
}
