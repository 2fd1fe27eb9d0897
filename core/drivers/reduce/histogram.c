/* A value's bin is guessed as if the bins were equal, and then checked against the edges. So equal
 * bins take no search, and no rounding can put a value on the wrong side of an edge. */
#include "core/drivers/reduce/histogram.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/common/generate.h"
#include "core/drivers/reduce/reduce.h"
#include "core/drivers/reduce/scatter_add.h"
#include "core/kernels/reduce/bins.h"
#include "core/kernels/reduce/reduce.h"
#include "core/runtime/pool.h"

#include <assert.h>
#include <math.h>

static bool find_extreme(Task *task, const Tensor *values, Reduction reduction, double *extreme) {
    Element element;
    Tensor result = {values->dtype, .data = &element};
    AxisSet every_axis = ((AxisSet)1 << values->shape.rank) - 1;
    if (!reduce(task, reduce_kernels()->of[values->dtype][false][reduction], values, every_axis,
                &result, NULL))
        return false;
    *extreme = tensor_real(&result, 0);
    return true;
}

typedef struct Spacing {
    DType dtype; /* that each operation is rounded to */
    double low, high, step;
    size_t bins;
} Spacing;

static double rounded(const Spacing *spacing, double value) {
    Element element = element_of(spacing->dtype, value);
    return element_to_real(&element, spacing->dtype);
}

static void space_edges(const void *context, size_t first, size_t count, Generated *block) {
    const Spacing *spacing = context;
    for (size_t i = 0; i < count; i++) {
        double offset = rounded(spacing, rounded(spacing, (double)(first + i)) * spacing->step);
        block->reals[i] =
            first + i == spacing->bins ? spacing->high : rounded(spacing, spacing->low + offset);
    }
}

static bool edges_rise(void *edges, size_t begin, size_t end) {
    for (size_t i = begin; i < end; i++)
        if (!(tensor_real(edges, i) < tensor_real(edges, i + 1)))
            return false;
    return true;
}

bool histogram_edges(Task *task, const Tensor *values, Tensor *edges, const Location *location) {
    Spacing spacing = {DTYPE_FLOAT64, 0, 1, .bins = tensor_count(edges) - 1};
    assert(spacing.bins > 0);
    if (tensor_count(values) > 0) {
        spacing.dtype = dtype_in(values->dtype, DTYPES_FLOAT) ? values->dtype : DTYPE_FLOAT64;
        if (!find_extreme(task, values, REDUCE_MIN, &spacing.low) ||
            !find_extreme(task, values, REDUCE_MAX, &spacing.high))
            return false;
    }
    if (!isfinite(spacing.low) || !isfinite(spacing.high))
        return task_fail(task, ERROR_BAD_VALUE, location,
                         "the bins would range from %g to %g: expected finite values. Leave the "
                         "others out with a mask",
                         spacing.low, spacing.high);
    if (spacing.low == spacing.high) {
        spacing.low = rounded(&spacing, spacing.low - 0.5);
        spacing.high = rounded(&spacing, spacing.high + 0.5);
    }
    double span = rounded(&spacing, spacing.high - spacing.low);
    spacing.step = rounded(&spacing, span / rounded(&spacing, (double)spacing.bins));
    return generate(task, edges, (Generator){space_edges, &spacing, DTYPE_FLOAT64, EDGE_COST}) &&
           (parallel_for(task, spacing.bins, grain_for(EDGE_COST), edges_rise, edges) ||
            task_fail(task, ERROR_BAD_VALUE, location,
                      "%s cannot divide the range from %.17g to %.17g into %zu equal bins",
                      dtype_name(edges->dtype), spacing.low, spacing.high, spacing.bins));
}

typedef struct Counting {
    const Tensor *values, *edges;
    double *bounds;
    Bins bins;
} Counting;

static bool copy_edges(void *context, size_t begin, size_t end) {
    const Counting *counting = context;
    convert_elements(counting->bounds + 1 + begin, DTYPE_FLOAT64, tensor_at(counting->edges, begin),
                     counting->edges->dtype, end - begin);
    return true;
}

static bool bounds_are_sorted(void *context, size_t begin, size_t end) {
    const double *bounds = context;
    for (size_t i = begin; i < end; i++)
        if (!(bounds[i] <= bounds[i + 1]))
            return false;
    return true;
}

/* Puts a bin for what is too low before the edges' own, and one for what is too high after. */
static bool bound_bins(Task *task, Counting *counting, const Location *location) {
    size_t edges = tensor_count(counting->edges);
    double *bounds = counting->bounds;
    bounds[0] = -INFINITY;
    if (!parallel_for(task, edges, PIECE_ELEMENTS, copy_edges, counting) ||
        !parallel_for(task, edges, PIECE_ELEMENTS, bounds_are_sorted, bounds))
        return task_fail(task, ERROR_BAD_VALUE, location,
                         "edges is out of order, or holds NaN: expected ascending numbers");
    counting->bins =
        (Bins){bounds, edges + 1, bounds[1], (double)(edges - 1) / (bounds[edges] - bounds[1])};
    bounds[edges] = bounds[edges] < INFINITY ? nextafter(bounds[edges], INFINITY) : (double)NAN;
    bounds[edges + 1] = NAN;
    return true;
}

static bool take_values(const void *context, void *counts, size_t first, size_t count) {
    const Counting *counting = context;
    double widened[SCATTER_BLOCK];
    const void *values = tensor_at(counting->values, first);
    if (counting->values->dtype != DTYPE_FLOAT64) {
        convert_elements(widened, DTYPE_FLOAT64, values, counting->values->dtype, count);
        values = widened;
    }
    bin_kernels()->count(&counting->bins, counts, values, count);
    return true;
}

bool histogram_counts(Task *task, const Tensor *values, const Tensor *edges, Tensor *counts,
                      const Location *location) {
    int64_t bins = edges->shape.dims[0] + 1;
    Tensor bounds = {DTYPE_FLOAT64, {1, {bins + 1}}}, all = {DTYPE_INT64, {1, {bins}}};
    bool done = tensor_allocate(task, &bounds) && tensor_allocate(task, &all);
    Counting counting = {values, edges, bounds.data};
    ScatterAdd plan = {tensor_count(values), 1,           (size_t)bins,
                       sizeof(int64_t),      take_values, &counting};
    done = done && bound_bins(task, &counting, location) && scatter_add(task, &plan, all.data);
    if (done)
        tensor_view(counts, &all, 1);
    tensor_release(&all);
    tensor_release(&bounds);
    return done;
}
