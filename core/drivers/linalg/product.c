/* A result is cut into tiles, and each tile is summed along the depth in steps that are short
 * enough for a deadline to come between them. A deep product with few tiles is also cut into layers
 * along its depth, whose results are added in order. */
#include "core/drivers/linalg/product.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/linalg/blas.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum {
    SMALL_PRODUCT = 128, /* multiplications that take less time than a call of BLAS */
    ENOUGH_TILES = 8,
    PLENTY_OF_TILES = 32, /* so that the threads finish together, where narrow ones cost nothing */
    MIN_SIDE = 128,
    THIN_SIDE = 16, /* below this, memory sets a tile's pace and arithmetic does not */
    MAX_DEPTH_STEP = 1 << 14,
    MAX_LAYERS = 16,
};

typedef struct Pace {
    size_t side;     /* of the largest tile */
    size_t per_step; /* multiplications that take a few milliseconds */
    size_t per_ns;
} Pace;

static const Pace blas_pace = {512, 1 << 27, 16}, own_pace = {256, 1 << 23, 1};

typedef struct Plan {
    Task *task;
    ProductKernel *kernel;
    Product product; /* its batch leaves out the innermost axis, along which the kernel goes */
    size_t run, a_step, b_step; /* that axis */
    size_t matrices;
    size_t height, width; /* of a tile */
    size_t tiles_down, tiles_across;
    size_t layers, layer_depth, depth_step;
    size_t grain;
    bool is_symmetric; /* the tiles below the diagonal are left to be mirrored */
    Tensor *sums;      /* [layers, matrices, rows, columns] */
} Plan;

static bool continues(const Strides *axes, size_t size, ptrdiff_t stride) {
    return axes->rank > 0 && axes->strides[axes->rank - 1] == (ptrdiff_t)size * stride;
}

/* Drops the batch's axes of size 1, and joins neighbours that are one axis in both factors. */
static void collapse_batch(Product *product) {
    Strides a = {0}, b = {0};
    for (int i = 0; i < product->a.batch.rank; i++) {
        size_t size = product->a.batch.sizes[i];
        ptrdiff_t a_stride = product->a.batch.strides[i], b_stride = product->b.batch.strides[i];
        if (size == 1)
            continue;
        if (continues(&a, size, a_stride) && continues(&b, size, b_stride)) {
            size *= a.sizes[--a.rank];
            b.rank--;
        }
        strides_append(&a, size, a_stride);
        strides_append(&b, size, b_stride);
    }
    product->a.batch = a;
    product->b.batch = b;
}

static void plan_batch(Plan *plan) {
    Product *product = &plan->product;
    collapse_batch(product);
    plan->run = 1;
    if (product->a.batch.rank > 0) {
        int last = product->b.batch.rank = --product->a.batch.rank;
        plan->run = product->a.batch.sizes[last];
        plan->a_step = (size_t)product->a.batch.strides[last];
        plan->b_step = (size_t)product->b.batch.strides[last];
    }
    /* Matrices that lie end to end and share one b are the rows of a taller matrix. */
    if (plan->b_step == 0 && product->depth > 1 && !product->a.is_transposed &&
        plan->a_step == product->rows * product->a.leading) {
        product->rows *= plan->run;
        plan->run = 1;
    }
    plan->matrices = strides_count(&product->a.batch) * plan->run;
}

/* Our own kernel sums a lone dot product in float64, and needs no more for an outer product. */
static bool suits_blas(const Product *product) {
    size_t area = product->rows * product->columns;
    size_t longest = max_size(product->columns, max_size(product->a.leading, product->b.leading));
    return dtype_in(product->a.tensor->dtype, DTYPES_FLOAT) && area > 1 && product->depth > 1 &&
           saturating_multiply(area, product->depth) > SMALL_PRODUCT && longest <= BLAS_MAX_SIZE;
}

static size_t cut_into_tiles(Plan *plan, size_t height, size_t width) {
    plan->height = height;
    plan->width = width;
    plan->tiles_down = divide_up(plan->product.rows, height);
    plan->tiles_across = divide_up(plan->product.columns, width);
    return plan->matrices * plan->tiles_down * plan->tiles_across;
}

/* Returns the number of tiles in all the layers. Strips are tall, so they suit only a product that
 * has enough of them for the threads. */
static size_t plan_tiles(Plan *plan, const Pace *pace, bool may_go_in_strips) {
    bool goes_in_strips =
        may_go_in_strips && cut_into_tiles(plan, pace->side, BLAS_STRIP_COLUMNS) >= ENOUGH_TILES;
    size_t tiles = cut_into_tiles(plan, pace->side, pace->side), depth = plan->product.depth;
    if (goes_in_strips)
        while (tiles < PLENTY_OF_TILES && plan->width > BLAS_STRIP_COLUMNS)
            tiles = cut_into_tiles(plan, plan->height, plan->width / 2);
    else
        while (tiles < ENOUGH_TILES && plan->height > MIN_SIDE) /* one side at a time */
            tiles = cut_into_tiles(plan, plan->width, plan->height / 2);
    size_t rows = min_size(plan->height, plan->product.rows);
    size_t columns = min_size(plan->width, plan->product.columns);
    size_t area = max_size(rows, THIN_SIDE) * max_size(columns, THIN_SIDE);
    plan->depth_step = min_size(pace->per_step / area, MAX_DEPTH_STEP);

    size_t layers = tiles < ENOUGH_TILES ? min_size(depth / plan->depth_step, MAX_LAYERS) : 1;
    plan->layer_depth = divide_up(depth, max_size(layers, 1));
    plan->layers = divide_up(depth, plan->layer_depth);
    size_t cost_per_depth = rows * columns / pace->per_ns + (rows + columns) / 4;
    plan->grain = grain_for(max_size(cost_per_depth, 1) * plan->layer_depth);
    return tiles * plan->layers;
}

/* Where a tile starts in each matrix. */
typedef struct Corner {
    size_t layer, row, column;
} Corner;

static Matrices matrices_of(const Factor *factor, size_t step) {
    return (Matrices){NULL, factor->leading, factor->is_transposed, step};
}

/* Does one tile of the matrices from `begin` up to `end`. */
static bool multiply_tile(const Plan *plan, Corner corner, size_t begin, size_t end) {
    const Product *product = &plan->product;
    Products tile = {.a = matrices_of(&product->a, plan->a_step),
                     .b = matrices_of(&product->b, plan->b_step),
                     .c_leading = product->columns,
                     .c_step = product->rows * product->columns,
                     .rows = min_size(plan->height, product->rows - corner.row),
                     .columns = min_size(plan->width, product->columns - corner.column)};
    size_t top = corner.layer * plan->layer_depth;
    size_t bottom = min_size(top + plan->layer_depth, product->depth);
    size_t origin =
        corner.layer * plan->matrices * tile.c_step + corner.row * tile.c_leading + corner.column;
    Cursor a, b;
    cursor_start(&a, &product->a.batch, begin / plan->run);
    cursor_start(&b, &product->b.batch, begin / plan->run);
    for (size_t at = begin, skipped = begin % plan->run; at < end; at += tile.count, skipped = 0) {
        tile.count = min_size(plan->run - skipped, end - at);
        tile.c = tensor_at(plan->sums, origin + at * tile.c_step);
        size_t a_start =
            (size_t)a.offset + skipped * tile.a.step + corner.row * row_stride(&tile.a);
        size_t b_start =
            (size_t)b.offset + skipped * tile.b.step + corner.column * column_stride(&tile.b);
        for (size_t k = top; k < bottom; k += tile.depth) {
            if (k > top && !task_continues(plan->task))
                return false;
            tile.depth = min_size(plan->depth_step, bottom - k);
            tile.a.data = tensor_at(product->a.tensor, a_start + k * column_stride(&tile.a));
            tile.b.data = tensor_at(product->b.tensor, b_start + k * row_stride(&tile.b));
            plan->kernel(&tile);
        }
        cursor_advance(&a);
        cursor_advance(&b);
    }
    return true;
}

/* The items are [layers, tiles down, tiles across, matrices]. */
static bool multiply_piece(void *context, size_t begin, size_t end) {
    const Plan *plan = context;
    for (size_t item = begin, count; item < end; item += count) {
        size_t first = item % plan->matrices, tile = item / plan->matrices;
        size_t band = tile / plan->tiles_across;
        Corner corner = {band / plan->tiles_down, band % plan->tiles_down * plan->height,
                         tile % plan->tiles_across * plan->width};
        count = min_size(plan->matrices - first, end - item);
        bool is_mirrored = plan->is_symmetric && corner.row >= corner.column + plan->width;
        if (!is_mirrored && !multiply_tile(plan, corner, first, first + count))
            return false;
    }
    return true;
}

/* Sums the layers, as their product with a row of ones. */
static void add_layers(const Tensor *layers, Tensor *output) {
    Element one = element_of(output->dtype, 1);
    size_t count = tensor_count(output);
    product_kernels()->of[output->dtype](&(Products){.a = {&one, 0, .is_transposed = true},
                                                     .b = {layers->data, count},
                                                     .c = output->data,
                                                     .count = 1,
                                                     .rows = 1,
                                                     .columns = count,
                                                     .depth = tensor_count(layers) / count});
}

/* One matrix times its own transpose, and deep enough that mirroring takes next to no time. */
static bool is_deep_and_symmetric(const Plan *plan) {
    const Product *product = &plan->product;
    const Factor *a = &product->a, *b = &product->b;
    return plan->matrices == 1 && a->tensor->data == b->tensor->data && a->leading == b->leading &&
           a->is_transposed != b->is_transposed && product->rows == product->columns &&
           product->rows > MIN_SIDE && product->depth >= product->rows;
}

static bool mirror_rows(void *context, size_t begin, size_t end) {
    const Plan *plan = context;
    size_t order = plan->product.rows, size = dtype_size(plan->sums->dtype);
    for (size_t row = begin; row < end; row++)
        for (size_t column = 0; column < row; column++)
            memcpy(tensor_at(plan->sums, row * order + column),
                   tensor_at(plan->sums, column * order + row), size);
    return true;
}

/* Completes the result, once the layers are summed. */
static bool mirror(Plan *plan, Tensor *output) {
    size_t order = plan->product.rows;
    plan->sums = output;
    return !plan->is_symmetric ||
           parallel_for(plan->task, order, grain_for(order), mirror_rows, plan);
}

static bool add_products(Task *task, const Product *product, Tensor *output) {
    Plan plan = {.task = task, .product = *product, .sums = output};
    plan_batch(&plan);
    plan.is_symmetric = is_deep_and_symmetric(&plan);
    bool uses_blas = suits_blas(&plan.product);
    plan.kernel =
        uses_blas ? blas_kernel(task, output->dtype) : product_kernels()->of[output->dtype];
    if (!plan.kernel)
        return false;
    Products whole = {matrices_of(&product->a, 0), matrices_of(&product->b, 0),
                      .rows = plan.product.rows, .columns = product->columns,
                      .depth = product->depth};
    size_t tiles = plan_tiles(&plan, uses_blas ? &blas_pace : &own_pace,
                              uses_blas && blas_takes_strips(&whole));
    if (plan.layers == 1)
        return parallel_for(task, tiles, plan.grain, multiply_piece, &plan) &&
               mirror(&plan, output);

    Tensor layers = {output->dtype, {1, {(int64_t)(plan.layers * tensor_count(output))}}};
    plan.sums = &layers;
    bool done = tensor_allocate_zeros(task, &layers) &&
                parallel_for(task, tiles, plan.grain, multiply_piece, &plan);
    if (done)
        add_layers(&layers, output);
    tensor_release(&layers);
    return done && mirror(&plan, output);
}

bool multiply_matrices(Task *task, const Product *product, Tensor *output) {
    assert(product->rows > 0 && product->columns > 0);
    if (product->depth == 0)
        return tensor_allocate_zeros(task, output);
    DType dtype = output->dtype, wide = dtype_computed(dtype);
    Tensor a = tensor_share(product->a.tensor), b = tensor_share(product->b.tensor);
    Tensor sums = {wide, output->shape};
    Product widened = *product;
    widened.a.tensor = &a;
    widened.b.tensor = &b;
    bool done = convert_tensor(task, &a, wide) && convert_tensor(task, &b, wide) &&
                tensor_allocate_zeros(task, &sums) && add_products(task, &widened, &sums);
    tensor_release(&a);
    tensor_release(&b);
    done = done && convert_tensor(task, &sums, dtype);
    if (done)
        tensor_view(output, &sums, 0);
    tensor_release(&sums);
    return done;
}
