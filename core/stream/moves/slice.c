#include "core/stream/moves/slice.h"

#include "core/stream/internal.h"
#include "core/stream/moves/moves.h"
#include "core/stream/reshape.h"

/* It keeps every axis. A reshape then drops and adds those of size 1. */
typedef struct Sliced {
    Derived derived;
    Region region;   /* of the input */
    AxisSet flipped; /* which the slice takes from the end */
} Sliced;

static SliceRange flip(SliceRange range) {
    return range_of(range_last(range), -range.step, range.count);
}

static Region input_region(const Sliced *sliced, const Region *region) {
    Region picks = *region;
    for (int i = 0; i < picks.rank; i++)
        if (axis_in(i, sliced->flipped))
            picks.axes[i].start = sliced->region.axes[i].count - 1 - range_last(region->axes[i]);
    return region_pick(&sliced->region, &picks);
}

static bool read_sliced(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const Sliced *sliced = (const Sliced *)lazy;
    Region needed = input_region(sliced, region);
    Slicing flipping = {.shape = block->shape};
    for (int i = 0; i < region->rank; i++) {
        SliceRange all = range_of(0, 1, region->axes[i].count);
        flipping.axes[i] = axis_in(i, sliced->flipped) ? flip(all) : all;
    }
    Tensor ascending;
    bool done = read_input(&sliced->derived, task, &needed, &ascending) &&
                slicing_apply(task, &flipping, &ascending, block);
    tensor_release(&ascending);
    return done;
}

static void expect_sliced(Lazy *lazy, Task *task, const Region *region) {
    const Sliced *sliced = (const Sliced *)lazy;
    Region needed = input_region(sliced, region);
    region_expect(task, &sliced->derived.input, &needed);
}

static Tiling tiling_of_slice(const Sliced *sliced) {
    Tiling tiling = tiling_of_region(&sliced->derived.input.lazy->tiling, &sliced->region);
    for (int i = 0; i < sliced->region.rank; i++) {
        int64_t size = tiling.sizes[i], end = sliced->region.axes[i].count + tiling.shifts[i];
        if (axis_in(i, sliced->flipped) && size > 1)
            tiling.shifts[i] = (size - end % size) % size;
    }
    return tiling;
}

static bool slice_with(Task *task, Streamer *streamer, const Slicing *slicing, const Tensor *input,
                       Tensor *output) {
    *output = (Tensor){input->dtype, slicing->shape};
    if (tensor_count(output) == 0)
        return tensor_allocate(task, output);
    Tensor kept = {input->dtype};
    Sliced *sliced = derive(task, streamer, input, &kept, sizeof *sliced, expect_sliced);
    if (!sliced)
        return false;
    sliced->region.rank = input->shape.rank;
    for (int i = 0; i < input->shape.rank; i++) {
        SliceRange range = slicing->axes[i];
        sliced->region.axes[i] = range.step < 0 ? flip(range) : range;
        sliced->flipped |= (AxisSet)(range.step < 0) << i;
    }
    kept.shape = region_shape(&sliced->region);
    kept.lazy->read = read_sliced;
    kept.lazy->tiling = tiling_of_slice(sliced);
    return reshape_lazily(task, streamer, &kept, output);
}

bool slice_lazily(Task *task, const Slicing *slicing, const Tensor *input, Tensor *output) {
    return slice_with(task, NULL, slicing, input, output);
}

bool stream_slicing(Call *call, const Slicing *slicing, size_t output) {
    return slice_with(call->task, call->streamer, slicing, call_tensor(call, 0),
                      &call->outputs[output]);
}
