/* Streaming runs ops on tensors that are larger than memory, a block at a time.
 *
 * An op whose operand is lazy (core/tensor/lazy.h) has its `stream` called in place of `run`. That
 * does one of three things:
 *
 * - It makes its output lazy too, and computes a region of it whenever one is read (map.h).
 * - It queues a pass, which sees each block of the operand and then gives the output (pass.h).
 * - It gives up, with stream_in_memory, as does an op that has no `stream`.
 *
 * `infer` has been called with every shape known, but with no values for a lazy operand, so
 * `stream` settles any dimension that is still UNKNOWN. The call and its operands last as long as
 * the run. Any operand may be in memory, even all of them if the output is vast. A lazy tensor is
 * never sparse or empty, and `stream` is not called if the outputs are known to be empty. */
#pragma once

#include "core/op/op.h"
#include "core/tensor/lazy.h"

/* One run's streaming. */
typedef struct Streamer Streamer;

/* NULL on failure. */
Streamer *streamer_start(Task *task);

/* Releases all that it holds. Its lazy tensors are then of no use. Accepts NULL. */
void streamer_finish(Streamer *streamer);

/* Sets `block` to a region of a tensor, lazy or not. The region may be empty. The caller releases
 * the block, after a failure too. A block that several ops read in turn is made once. */
bool stream_read(Streamer *streamer, const Tensor *tensor, const Region *region, Tensor *block);

/* As Lazy.expect, for any tensor. */
void stream_expect(Streamer *streamer, const Tensor *tensor, const Region *region);

/* Gives a lazy tensor all its elements, after which it is not lazy. */
bool stream_load(Streamer *streamer, Tensor *tensor);

/* A tensor that starts as all zeros, and that the streamer releases if nobody has before. It is for
 * state that outlasts a block, so call it from `stream` or a pass's `finish`. NULL on failure. */
Tensor *stream_hold(Streamer *streamer);

/* Gives an argument's tensors their elements. If they do not fit, the error names the op. */
bool stream_load_argument(Call *call, int argument);

/* Does so for every argument, and runs the op as usual. */
bool stream_in_memory(Call *call);

/* Runs the call's op with other tensors for some arguments, so that none is lazy. `given` holds,
 * for each argument, NULL or as many tensors as the call has for it. `outputs` has room for the
 * call's, and the caller releases them, after a failure too. */
bool call_on_blocks(const Call *call, const Tensor *const given[MAX_ARGUMENTS], Tensor *outputs);

/* Whether a result is small enough to be computed at once and kept, at so many bytes an element. */
bool stream_can_keep(size_t elements, size_t bytes_each);

/* Tests set this while no task runs, to the bytes that can be kept. 0 for the usual. */
extern size_t forced_kept_size;

/* NULL for a tensor that is in memory. */
static inline const Tiling *tiling_of(const Tensor *tensor) {
    return tensor->lazy ? &tensor->lazy->tiling : NULL;
}
