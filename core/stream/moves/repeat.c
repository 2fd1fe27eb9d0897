/* Lazy tensors that repeat a smaller one, or one value. */
#include "core/drivers/move/view.h"
#include "core/stream/internal.h"
#include "core/stream/map.h"
#include "core/stream/moves/moves.h"
#include "core/stream/reshape.h"

static bool read_broadcast(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    const Call *call = ((const LazyOutput *)lazy)->call;
    const Tensor *input = call_tensor(call, 0);
    Region needed = region_whole(&input->shape);
    for (int i = 0; i < needed.rank; i++)
        if (input->shape.dims[i] != 1)
            needed.axes[i] = region->axes[region->rank - needed.rank + i];
    Tensor part;
    bool done = stream_read(call->streamer, input, &needed, &part);
    if (done) {
        View view = view_broadcast(&part, &block->shape);
        done = view_read(task, &view, block);
    }
    tensor_release(&part);
    return done;
}

static bool read_uniform(Lazy *lazy, Task *task, const Region *region, Tensor *block) {
    (void)task, (void)region;
    Call part = *((const LazyOutput *)lazy)->call;
    part.outputs = block;
    return call_run(&part);
}

bool stream_broadcast(Call *call) {
    const Tensor *input = call_tensor(call, 0);
    if (input->lazy && tensor_count(input) == tensor_count(call->outputs))
        return stream_reshape(call);
    return stream_by_reading(call, read_broadcast);
}

bool stream_uniform(Call *call) {
    return stream_by_reading(call, read_uniform);
}
