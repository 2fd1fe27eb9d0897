#include "core/drivers/filter/recursive.h"

#include "core/drivers/common/work_counter.h"
#include "core/runtime/pool.h"

/* Takes one row from `begin` up to `end`. A sample passes through all the sections before the next
 * one starts, so that their recurrences overlap. */
#define DEFINE_FILTER(name, Real)                                                                  \
    static void name(const Cascade *cascade, void *state, size_t begin, size_t end) {              \
        typedef Real Sample;                                                                       \
        size_t order = cascade->order;                                                             \
        for (size_t i = begin; i < end; i++) {                                                     \
            Sample x = ((const Sample *)cascade->input->data)[i], *delays = state;                 \
            const double *b = cascade->b, *a = cascade->a;                                         \
            for (size_t section = 0; section < cascade->sections; section++) {                     \
                Sample y = delays[0] + (Sample)b[0] * x;                                           \
                for (size_t k = 1; k < order; k++)                                                 \
                    delays[k - 1] = delays[k] + x * (Sample)b[k] - y * (Sample)a[k];               \
                delays[order - 1] = x * (Sample)b[order] - y * (Sample)a[order];                   \
                x = y;                                                                             \
                delays += order;                                                                   \
                b += order + 1;                                                                    \
                a += order + 1;                                                                    \
            }                                                                                      \
            ((Sample *)cascade->output->data)[i] = x;                                              \
        }                                                                                          \
    }

DEFINE_FILTER(filter_floats, float)
DEFINE_FILTER(filter_doubles, double)

static size_t row_length(const Cascade *cascade) {
    return (size_t)cascade->input->shape.dims[cascade->input->shape.rank - 1];
}

static bool filter_rows(void *context, size_t begin, size_t end) {
    const Cascade *cascade = context;
    size_t length = row_length(cascade), delays = cascade->sections * cascade->order;
    size_t part = grain_for(delays);
    WorkCounter counter = {cascade->task};
    for (size_t row = begin; row < end; row++) {
        for (size_t i = row * length, stop = i + length; i < stop; i += part) {
            size_t count = min_size(part, stop - i);
            (cascade->input->dtype == DTYPE_FLOAT32 ? filter_floats : filter_doubles)(
                cascade, tensor_at(cascade->state, row * delays), i, i + count);
            if (!count_work(&counter, count * delays))
                return false;
        }
    }
    return true;
}

bool cascade_filter(const Cascade *cascade) {
    const Shape *shape = &cascade->input->shape;
    size_t work = saturating_multiply(row_length(cascade), 2 * cascade->sections * cascade->order);
    return parallel_for(cascade->task, shape_product(shape, 0, shape->rank - 1), grain_for(work),
                        filter_rows, (void *)cascade);
}
