#include "core/drivers/filter/stencil.h"

#include "core/base/nan.h"
#include "core/drivers/common/convert.h"
#include "core/runtime/pool.h"

#include <string.h>

#include <math.h>

enum { SAMPLE = 8, MAX_LANES = 64, RUN_ELEMENTS = 1 << 13, TILE_ELEMENTS = 1 << 15 };
enum { OUTSIDE = -1 };

static size_t output_size(const Stencil *stencil, int axis) {
    return (size_t)stencil->output->shape.dims[axis];
}

static size_t margin(const Stencil *stencil, int axis) {
    return (size_t)stencil->window.dims[axis] - 1;
}

void stencil_plan(Stencil *stencil) {
    const Shape *shape = &stencil->input->shape;
    int last = shape->rank - 1;
    while (last > 0 && margin(stencil, last) == 0)
        last--;
    stencil->rank = last + 1;
    stencil->inner = shape_product(shape, stencil->rank, shape->rank);
    stencil->lanes = min_size(stencil->inner, MAX_LANES);
    size_t results = stencil->lanes;
    stencil->block_size = stencil->lanes;
    for (int axis = last; axis >= 0; axis--) {
        size_t wanted = max_size(1, TILE_ELEMENTS / results);
        if (axis == last)
            wanted = stencil->whole_lines ? SIZE_MAX : RUN_ELEMENTS / results;
        if (stencil->prepare) /* whose cost is the block's, margins included */
            wanted = max_size(wanted, margin(stencil, axis));
        stencil->tile[axis] = min_size(wanted, output_size(stencil, axis));
        stencil->strides[axis] = stencil->block_size;
        results *= stencil->tile[axis];
        stencil->block_size =
            saturating_multiply(stencil->block_size, stencil->tile[axis] + margin(stencil, axis));
    }
}

size_t *stencil_offsets(const Stencil *stencil) {
    size_t *offsets = task_allocate(stencil->task, shape_count(&stencil->window), sizeof *offsets);
    size_t count = 1;
    for (int axis = stencil->rank - 1; offsets && axis >= 0; axis--) {
        size_t end = count * (margin(stencil, axis) + 1);
        for (size_t i = count; i < end; i++)
            offsets[i] = offsets[i - count] + stencil->strides[axis];
        count = end;
    }
    return offsets;
}

/* The position that stands for one which may be past an end, or OUTSIDE. */
static int64_t source_of(int64_t position, int64_t size, Boundary boundary) {
    if (position >= 0 && position < size)
        return position;
    if (boundary == BOUNDARY_CONSTANT)
        return OUTSIDE;
    if (boundary == BOUNDARY_NEAREST || size == 1)
        return position < 0 ? 0 : size - 1;
    int64_t period = boundary == BOUNDARY_WRAP      ? size
                     : boundary == BOUNDARY_REFLECT ? 2 * size
                                                    : 2 * size - 2;
    int64_t phase = (position % period + period) % period;
    return phase < size ? phase : period - phase - (boundary == BOUNDARY_REFLECT);
}

typedef struct Application {
    const Stencil *stencil;
    StencilFilter *filter;
    void *context;
} Application;

typedef struct Tile {
    const Application *application;
    size_t start[MAX_RANK], size[MAX_RANK], first_lane, lanes;
    char *results; /* room for a run */
} Tile;

/* `row` counts the input's positions on the axes before this one. */
static void load(const Tile *tile, int axis, size_t row, char *block) {
    const Stencil *stencil = tile->application->stencil;
    const Tensor *input = stencil->input;
    int64_t size = input->shape.dims[axis];
    int64_t position = (int64_t)tile->start[axis] - stencil->before[axis];
    int64_t end = position + (int64_t)(tile->size[axis] + margin(stencil, axis));
    while (position < end) {
        int64_t source = source_of(position, size, stencil->boundary), steps = 1;
        size_t at = row * (size_t)size + (size_t)source;
        if (source == OUTSIDE) {
            for (size_t i = 0; i < stencil->strides[axis]; i++)
                memcpy(block + i * SAMPLE, &stencil->constant, SAMPLE);
        } else if (axis + 1 < stencil->rank) {
            load(tile, axis + 1, at, block);
        } else {
            if (source == position && tile->lanes == stencil->inner)
                steps = (end < size ? end : size) - position;
            convert_elements(block, stencil->working,
                             tensor_at(input, at * stencil->inner + tile->first_lane), input->dtype,
                             (size_t)steps * tile->lanes);
        }
        position += steps;
        block += (size_t)steps * stencil->strides[axis] * SAMPLE;
    }
}

static void store(const Stencil *stencil, size_t offset, const char *results, size_t count) {
    const Tensor *output = stencil->output;
    if (stencil->working == DTYPE_INT64 || !dtype_in(output->dtype, DTYPES_INTEGER) ||
        dtype_size(output->dtype) == SAMPLE) {
        convert_elements(tensor_at(output, offset), output->dtype, results, stencil->working,
                         count);
        return;
    }
    int64_t whole[512];
    for (size_t i = 0; i < count; i += COUNT_OF(whole)) {
        size_t part = min_size(COUNT_OF(whole), count - i);
        convert_elements(whole, DTYPE_INT64, results + i * SAMPLE, DTYPE_FLOAT64, part);
        convert_elements(tensor_at(output, offset + i), output->dtype, whole, DTYPE_INT64, part);
    }
}

/* The sign of a sum of two NaNs depends on the order of an instruction's operands. */
static void give_nans_one_sign(const Stencil *stencil, const StencilRun *run) {
    double *results = run->results;
    for (size_t i = 0; stencil->working == DTYPE_FLOAT64 && i < run->count; i++)
        results[i] = canonical(results[i]);
}

/* `row` counts the output's positions on the axes before this one. */
static bool compute(const Tile *tile, int axis, size_t row, const char *block) {
    const Application *application = tile->application;
    const Stencil *stencil = application->stencil;
    size_t first = row * output_size(stencil, axis) + tile->start[axis], steps = tile->size[axis];
    size_t stride = stencil->strides[axis] * SAMPLE;
    if (axis + 1 < stencil->rank) {
        for (size_t i = 0; i < steps; i++)
            if (!compute(tile, axis + 1, first + i, block + i * stride))
                return false;
        return true;
    }
    size_t offset = first * stencil->inner + tile->first_lane;
    bool is_contiguous = tile->lanes == stencil->inner;
    bool is_in_place = is_contiguous && stencil->output->dtype == stencil->working;
    StencilRun run = {is_in_place ? tensor_at(stencil->output, offset) : tile->results, block,
                      steps * stencil->lanes};
    if (!application->filter(stencil, &run, application->context))
        return false;
    give_nans_one_sign(stencil, &run);
    if (is_contiguous && !is_in_place)
        store(stencil, offset, tile->results, run.count);
    for (size_t i = 0; !is_contiguous && i < steps; i++)
        store(stencil, offset + i * stencil->inner, tile->results + i * stride, tile->lanes);
    return true;
}

static size_t parts_of(size_t size, size_t part) {
    return (size + part - 1) / part;
}

static void place(Tile *tile, size_t number) {
    const Stencil *stencil = tile->application->stencil;
    size_t parts = parts_of(stencil->inner, stencil->lanes);
    tile->first_lane = number % parts * stencil->lanes;
    tile->lanes = min_size(stencil->lanes, stencil->inner - tile->first_lane);
    for (int axis = stencil->rank - 1; axis >= 0; axis--) {
        size_t size = output_size(stencil, axis);
        number /= parts;
        parts = parts_of(size, stencil->tile[axis]);
        tile->start[axis] = number % parts * stencil->tile[axis];
        tile->size[axis] = min_size(stencil->tile[axis], size - tile->start[axis]);
    }
}

static bool apply_to_tiles(void *context, size_t begin, size_t end) {
    Tile tile = {context};
    const Stencil *stencil = tile.application->stencil;
    size_t block = min_size(stencil->block_size, MAX_ELEMENTS); /* with a run, that is refused */
    size_t run = stencil->tile[stencil->rank - 1] * stencil->lanes;
    Tensor scratch = {stencil->working, {1, {(int64_t)(block + run)}}};
    bool done = tensor_allocate(stencil->task, &scratch);
    for (size_t number = begin; done && number < end; number++) {
        place(&tile, number);
        tile.results = tensor_at(&scratch, block);
        if (tile.lanes < stencil->lanes || stencil->prepare) /* what is spare is read too */
            memset(scratch.data, 0, block * SAMPLE);
        load(&tile, 0, 0, scratch.data);
        done = (!stencil->prepare ||
                stencil->prepare(stencil, scratch.data, tile.application->context)) &&
               compute(&tile, 0, 0, scratch.data) && task_continues(stencil->task);
    }
    tensor_release(&scratch);
    return done;
}

bool stencil_apply(const Stencil *stencil, StencilFilter *filter, void *context) {
    size_t tiles = parts_of(stencil->inner, stencil->lanes);
    for (int axis = 0; axis < stencil->rank; axis++)
        tiles *= parts_of(output_size(stencil, axis), stencil->tile[axis]);
    size_t work = saturating_multiply(stencil->block_size, shape_count(&stencil->window) / 8 + 1);
    Application application = {stencil, filter, context};
    return stencil->prepare
               ? apply_to_tiles(&application, 0, tiles)
               : parallel_for(stencil->task, tiles, grain_for(work), apply_to_tiles, &application);
}
