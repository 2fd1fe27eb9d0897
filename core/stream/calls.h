/* How a run hands a call over to streaming, and takes its outputs back. */
#pragma once

#include "core/stream/stream.h"

/* Whether an op can ever take a lazy operand. */
static inline bool op_streams(const Op *op) {
    return op->stream || op->block;
}

/* For a call that has been inferred: whether it has a lazy operand. If it `may_expand`, so does one
 * that makes much out of little, as `range` can, or an elementwise one whose result has no room. */
bool call_should_stream(const Call *call, bool may_expand);

/* Has a copy of the call stream, and gives that copy. NULL on failure. */
Call *stream_call(Streamer *streamer, const Call *call, const Location *location);

/* Whether the copy's outputs wait for stream_make_passes. */
bool stream_is_waiting(const Call *streamed);

/* Once they do not: sets the node's outputs, and lets go of what no lazy one needs. */
bool stream_take_outputs(Call *streamed, Tensor *outputs);

/* Whether a second sentence already says what to do, so that general advice would mislead. */
bool error_has_advice(const Error *error);

/* If the task has failed for a size, has its error name the op. Always false. */
bool blame_size_on(Task *task, const Op *op);

/* derived.c: these replace a lazy tensor with its conversion, as convert_tensor and
 * convert_to_indices do one in memory. */
bool convert_lazily(Streamer *streamer, Tensor *tensor, DType dtype);
bool convert_indices_lazily(Streamer *streamer, Tensor *tensor, const Location *location);
