/* Lazy tensors that follow from one other, and the simplest of them, a conversion. */
#include "core/drivers/common/convert.h"
#include "core/stream/calls.h"
#include "core/stream/internal.h"
#include "core/stream/reshape.h"

void *derive(Task *task, Streamer *streamer, const Tensor *input, Tensor *output, size_t size,
             void (*expect)(Lazy *, Task *, const Region *)) {
    Derived *derived = task_allocate(task, 1, size);
    if (!derived)
        return NULL;
    *derived = (Derived){{.expect = input->lazy->expect ? expect : NULL,
                          .depth = input->lazy->depth + 1,
                          .max_elements = max_read_elements()},
                         streamer,
                         *input};
    limit_blocks(&derived->lazy, input);
    output->lazy = &derived->lazy;
    return derived;
}

bool read_input(const Derived *derived, Task *task, const Region *region, Tensor *block) {
    return derived->streamer ? stream_read(derived->streamer, &derived->input, region, block)
                             : region_read(task, &derived->input, region, block);
}

typedef struct Converted {
    Derived derived;
    const Location *location;
} Converted;

static bool read_converted(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    DType dtype = block->dtype;
    return read_input((const Derived *)lazy, task, region, block) &&
           convert_tensor(task, block, dtype);
}

static bool read_indices(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    return read_input((const Derived *)lazy, task, region, block) &&
           convert_to_indices(task, block, ((const Converted *)lazy)->location);
}

static void expect_converted(Lazy *lazy, Task *task, const Region *region) {
    region_expect(task, &((const Derived *)lazy)->input, region);
}

/* It goes before a reshape, so that a fold can still find the tiles. */
static bool convert_by(Streamer *streamer, Tensor *tensor, DType dtype,
                       bool (*read)(Lazy *, Task *, const Region *, Tensor *),
                       const Location *location) {
    if (tensor->dtype == dtype)
        return true;
    Tensor input = *before_reshaping(tensor), output = {dtype, input.shape};
    Converted *converted =
        derive(streamer->task, streamer, &input, &output, sizeof *converted, expect_converted);
    if (!converted)
        return false;
    input.lazy->readers++;
    converted->location = location;
    output.lazy->read = read;
    output.lazy->tiling = input.lazy->tiling;
    tensor->dtype = dtype;
    return reshape_lazily(streamer->task, streamer, &output, tensor);
}

bool convert_lazily(Streamer *streamer, Tensor *tensor, DType dtype) {
    return convert_by(streamer, tensor, dtype, read_converted, NULL);
}

bool convert_indices_lazily(Streamer *streamer, Tensor *tensor, const Location *location) {
    return convert_by(streamer, tensor, DTYPE_INT64, read_indices, location);
}
