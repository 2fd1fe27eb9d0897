/* Bilinear and area resampling: each result is a weighted sum of pixels, an axis at a time. */
#include "core/drivers/image/resample.h"

#include "core/drivers/common/convert.h"
#include "core/drivers/common/generate.h"
#include "core/kernels/image/pixels.h"

#include <assert.h>
#include <math.h>

enum {
    LONG_RUN = 32,         /* samples that are worth a kernel call, and a conversion of their own */
    TAPS_PER_CHECK = 1024, /* of the deadline */
};

/* One axis's change of length, from [outer, from, inner] to [outer, to, inner].
 *
 * Weights are whole numbers times `unit`, a power of two that keeps their total below 1. So sums
 * stay finite, and those of small integers are exact until the one division at the end. */
typedef struct Pass {
    Task *task;
    const Tensor *source;
    Resampling method;
    size_t from, to, inner;
    double unit, divisor;
    bool rounds;
} Pass;

/* A place along the source: `index` pixels and `part` parts, of which a pixel has 2 * `to`. */
typedef struct Position {
    size_t index, part;
} Position;

/* The source pixels that one result blends. Those between the ends count in full. */
typedef struct Taps {
    size_t first, last;
    size_t first_weight, last_weight;
} Taps;

/* The source's samples from `begin` up to `end`, as doubles. */
typedef struct Window {
    size_t begin, end;
    const double *samples;
    double room[GENERATED_BLOCK];
} Window;

static Position position_at(const Pass *pass, uint128_t parts) {
    size_t whole = 2 * pass->to;
    return (Position){(size_t)(parts / whole), (size_t)(parts % whole)};
}

/* For an area, where result `pixel` starts. For bilinear, half a source pixel past its centre, so
 * that `index` is the later of its two neighbours. */
static Position position_of(const Pass *pass, size_t pixel) {
    size_t offset = pass->method == RESAMPLE_AREA ? 0 : pass->from + pass->to;
    return position_at(pass, (uint128_t)pixel * 2 * pass->from + offset);
}

static inline Position advanced(const Pass *pass, Position at, Position step) {
    size_t whole = 2 * pass->to, part = at.part + step.part, carry = part >= whole;
    return (Position){at.index + step.index + carry, part - carry * whole};
}

static size_t total_weight(const Pass *pass) {
    return 2 * (pass->method == RESAMPLE_AREA ? pass->from : pass->to);
}

/* No weight is 0, which would turn a neighbouring infinity into NaN. */
static inline Taps taps_between(const Pass *pass, Position at, Position next) {
    size_t whole = 2 * pass->to;
    if (pass->method == RESAMPLE_AREA)
        return (Taps){at.index, next.index - (next.part == 0),
                      min_size(whole - at.part, 2 * pass->from), next.part ? next.part : whole};
    size_t first = at.index - (at.index > 0);
    if (at.index == 0 || at.index == pass->from || at.part == 0)
        return (Taps){first, first, whole, whole};
    return (Taps){first, at.index, whole - at.part, at.part};
}

/* Short runs are converted many at a time. */
static void move_window(Window *window, const Pass *pass, size_t offset, size_t count) {
    const Tensor *source = pass->source;
    if (pass->inner < LONG_RUN)
        count = min_size(GENERATED_BLOCK / 4, tensor_count(source) - offset);
    convert_elements(window->room, DTYPE_FLOAT64, tensor_at(source, offset), source->dtype, count);
    window->begin = offset;
    window->end = offset + count;
}

static ALWAYS_INLINE void add_tap(double *restrict sums, size_t count, Window *window,
                                  const Pass *pass, size_t offset, size_t parts) {
    if (offset < window->begin || offset + count > window->end)
        move_window(window, pass, offset, count);
    const double *samples = window->samples + (offset - window->begin);
    double weight = (double)(int64_t)parts * pass->unit;
    if (count >= LONG_RUN)
        pixel_kernels()->add_weighted(sums, samples, count, weight);
    else
        for (size_t i = 0; i < count; i++)
            sums[i] += weight * samples[i];
}

/* `origin` is the offset of the same `count` samples in the source's pixel 0. */
static ALWAYS_INLINE void blend(double *restrict sums, size_t count, Window *window,
                                const Pass *pass, size_t origin, Taps taps) {
    add_tap(sums, count, window, pass, origin + taps.first * pass->inner, taps.first_weight);
    for (size_t pixel = taps.first + 1; pixel < taps.last; pixel++) {
        if (UNLIKELY(pixel % TAPS_PER_CHECK == 0) && !task_continues(pass->task))
            return;
        add_tap(sums, count, window, pass, origin + pixel * pass->inner, 2 * pass->to);
    }
    if (taps.last > taps.first)
        add_tap(sums, count, window, pass, origin + taps.last * pass->inner, taps.last_weight);
}

static void add_pixels(const Pass *pass, Window *window, size_t first, size_t count, double *sums) {
    size_t inner = pass->inner, line = first / inner / pass->to, pixel = first / inner % pass->to;
    Position start = position_of(pass, 0), at = position_of(pass, pixel);
    Position step = position_at(pass, 2 * (uint128_t)pass->from);
    for (size_t done = 0, skipped = first % inner, run; done < count; done += run, skipped = 0) {
        Position next = advanced(pass, at, step);
        Taps taps = taps_between(pass, at, next);
        size_t origin = line * pass->from * inner + skipped;
        run = min_size(inner - skipped, count - done);
        if (run == 1) /* the usual pixels get loops of a known length */
            blend(sums + done, 1, window, pass, origin, taps);
        else if (run == 3)
            blend(sums + done, 3, window, pass, origin, taps);
        else
            blend(sums + done, run, window, pass, origin, taps);
        at = next;
        if (++pixel == pass->to) {
            pixel = 0;
            line++;
            at = start;
        }
    }
}

static void compute_pass(const void *context, size_t first, size_t count, Generated *block) {
    const Pass *pass = context;
    bool is_wide = pass->source->dtype == DTYPE_FLOAT64;
    Window window;
    window.begin = 0;
    window.end = is_wide ? SIZE_MAX : 0;
    window.samples = is_wide ? pass->source->data : window.room;

    memset(block->reals, 0, count * sizeof *block->reals);
    add_pixels(pass, &window, first, count, block->reals);
    if (pass->divisor != 1)
        pixel_kernels()->divide(block->reals, count, pass->divisor);
    if (pass->rounds)
        pixel_kernels()->round(block->reals, count);
}

/* Multiplies `weight` by that of the pass. The last pass divides its sums by the product. */
static bool run_pass(Task *task, Resampling method, const Tensor *source, Tensor *target, int axis,
                     double *weight, bool is_last) {
    Pass pass = {.task = task,
                 .source = source,
                 .method = method,
                 .from = (size_t)source->shape.dims[axis],
                 .to = (size_t)target->shape.dims[axis],
                 .inner = shape_product(&source->shape, axis + 1, source->shape.rank),
                 .rounds = dtype_in(target->dtype, DTYPES_INTEGER)};
    int exponent;
    *weight *= frexp((double)total_weight(&pass), &exponent);
    pass.unit = ldexp(1, -exponent);
    pass.divisor = is_last ? *weight : 1;
    size_t cost = 2 + pass.from / pass.to;
    return generate(task, target, (Generator){compute_pass, &pass, DTYPE_FLOAT64, cost});
}

bool resample_blended(Task *task, Resampling method, const Tensor *images, Tensor *output) {
    assert(images->shape.rank >= 3 && method != RESAMPLE_NEAREST);
    int down = images->shape.rank - 3, across = down + 1;
    const int64_t *from = images->shape.dims, *to = output->shape.dims;
    double weight = 1;
    if (from[down] == to[down] || from[across] == to[across])
        return run_pass(task, method, images, output, from[down] == to[down] ? across : down,
                        &weight, true);

    /* The pass across is the slower, so it gets the fewer rows. In this order the tensor in between
     * is never larger than both the input and the output. */
    int first = to[down] < from[down] ? down : across;
    Tensor between = {.dtype = DTYPE_FLOAT64, .shape = images->shape};
    between.shape.dims[first] = to[first];
    bool done = run_pass(task, method, images, &between, first, &weight, false) &&
                run_pass(task, method, &between, output, down + across - first, &weight, true);
    tensor_release(&between);
    return done;
}
