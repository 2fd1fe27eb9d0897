/* Nearest-neighbour resampling: each result is a copy of one pixel. */
#include "core/drivers/image/resample.h"
#include "core/runtime/pool.h"

#include <assert.h>

enum { MAX_LENGTH_IN_FLOAT32 = 1 << 16 };

typedef struct Scaling {
    size_t from, to;
    float ratio;
} Scaling;

typedef struct Picking {
    const char *source;
    char *target;
    Scaling down, across;
    size_t pixel_size;
} Picking;

static Scaling scaling_of(const Tensor *images, const Tensor *output, int axis) {
    size_t from = (size_t)images->shape.dims[axis], to = (size_t)output->shape.dims[axis];
    return (Scaling){from, to, (float)from / (float)to};
}

/* TensorFlow works in float32, whose rounding decides between two pixels that are equally near. So
 * does this, as far as float32 can tell pixels apart. */
static inline size_t nearest(const Scaling *scaling, size_t pixel) {
    if (max_size(scaling->from, scaling->to) > MAX_LENGTH_IN_FLOAT32)
        return (pixel * scaling->from + scaling->from / 2) / scaling->to;
    return min_size((size_t)(int)(((float)(int)pixel + 0.5F) * scaling->ratio), scaling->from - 1);
}

static ALWAYS_INLINE void pick_run(char *to, const char *row, Scaling across, size_t column,
                                   size_t count, size_t size) {
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, row + nearest(&across, column + i) * size, size);
}

static bool pick_piece(void *context, size_t begin, size_t end) {
    const Picking *picking = context;
    Scaling down = picking->down, across = picking->across;
    size_t size = picking->pixel_size;
    for (size_t at = begin, count; at < end; at += count) {
        size_t line = at / across.to, column = at % across.to;
        size_t source_line = line / down.to * down.from + nearest(&down, line % down.to);
        const char *row = picking->source + source_line * across.from * size;
        char *to = picking->target + at * size;
        count = min_size(across.to - column, end - at);
        if (size == 1)
            pick_run(to, row, across, column, count, 1);
        else if (size == 4)
            pick_run(to, row, across, column, count, 4);
        else
            pick_run(to, row, across, column, count, size);
    }
    return true;
}

bool resample_nearest(Task *task, const Tensor *images, Tensor *output) {
    assert(images->shape.rank >= 3 && images->dtype == output->dtype);
    if (!tensor_allocate(task, output))
        return false;
    int last = images->shape.rank - 1;
    size_t channels = (size_t)images->shape.dims[last];
    Picking picking = {images->data, output->data, scaling_of(images, output, last - 2),
                       scaling_of(images, output, last - 1), channels * dtype_size(images->dtype)};
    return parallel_for(task, shape_product(&output->shape, 0, last), grain_for(2 + channels),
                        pick_piece, &picking);
}
