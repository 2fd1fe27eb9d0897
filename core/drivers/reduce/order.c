#include "core/drivers/reduce/order.h"

enum {
    SLICE = 1 << 16,    /* elements that a tile takes from one slice, at most if it is narrow */
    MIN_SLICE = 256,    /* elements for each result, so that merging costs little */
    MAX_WIDE_ROWS = 16, /* in a portion of rows that are cut, since they may have to be staged */
    UNSLICED_ROW = 1 << 17, /* elements, whose tiles alone are enough to share out */
    MIN_STRETCH = 4096,     /* elements that lie together, where a tile takes runs */
    SHORT_RUN = 16,
    SHORT_RUNS_TILE = 256, /* memory would be idle while a whole tile of those was finished */
};

void planes_of(Planes *planes, const Shape *block, const Shape *whole, AxisSet axes) {
    Strides *kept = &planes->outer_kept, *reduced = &planes->outer_reduced;
    planes->reduces_innermost = strides_split(block, whole, axes, kept, reduced);
    planes->width = kept->rank ? kept->sizes[--kept->rank] : 1;
    planes->depth = reduced->rank ? reduced->sizes[--reduced->rank] : 1;
    planes->stride = planes->reduces_innermost ? planes->depth : planes->width;
}

/* The largest boxes of the reduced axes that are stretches of at most `most` positions. */
static Stretches boxes_of(const ReduceOrder *order, size_t most, int64_t sizes[MAX_RANK]) {
    size_t inner = 1;
    for (int i = order->shape->rank; i-- > 0;) {
        size_t size = (size_t)order->shape->dims[i];
        if (!axis_in(i, order->axes))
            continue;
        size_t count = inner * size <= most ? size : floor_power_of_two(most / inner);
        sizes[i] = (int64_t)count;
        if (count < size)
            return (Stretches){inner * count, inner * size};
        inner *= size;
    }
    return (Stretches){inner, inner};
}

static size_t choose_tile(const Planes *planes, size_t taken) {
    size_t wanted = min_size(SLICE / taken, MAX_REDUCED_TILE);
    if (planes->reduces_innermost)
        return taken < SHORT_RUN ? SHORT_RUNS_TILE
                                 : max_size(divide_up(MIN_STRETCH, planes->depth), wanted);
    if (planes->width > MAX_REDUCED_TILE)
        return MAX_REDUCED_TILE;
    return max_size(1, wanted / planes->width) * planes->width; /* whole rows */
}

static void keep_rows_whole(ReduceOrder *order) {
    const Shape *shape = order->shape;
    for (int i = shape->rank; i-- > 0 && (!axis_in(i, order->axes) || shape->dims[i] == 1);)
        order->least[i] = shape->dims[i];
}

void reduce_order_of(ReduceOrder *order, const Shape *shape, AxisSet axes, size_t element_size) {
    Planes planes;
    planes_of(&planes, shape, shape, axes);
    order->shape = shape;
    order->axes = axes;
    order->taken = planes.depth * strides_count(&planes.outer_reduced);
    order->tile = min_size(choose_tile(&planes, order->taken), shape_count(shape) / order->taken);
    order->cuts_rows = !planes.reduces_innermost && planes.width > MAX_REDUCED_TILE;

    bool is_sliced = !order->cuts_rows || planes.width < UNSLICED_ROW;
    size_t slice = is_sliced ? max_size(SLICE / order->tile, MIN_SLICE) : order->taken;
    order->slices = boxes_of(order, slice, order->least);

    size_t portion = min_size(slice, planes.depth);
    if (!planes.reduces_innermost)
        portion = min_size(portion,
                           PORTION_SIZE / element_size / min_size(planes.width, MAX_REDUCED_TILE));
    for (int i = 0; i < shape->rank; i++)
        order->least[i] = 1;
    order->portions = boxes_of(order, order->cuts_rows ? min_size(portion, MAX_WIDE_ROWS) : portion,
                               order->least);
    if (!order->cuts_rows)
        keep_rows_whole(order);
    for (int i = 0; order->cuts_rows && i < shape->rank; i++)
        order->least[i] = 1;
}
