/* Giving a lazy tensor another shape. */
#pragma once

#include "core/stream/stream.h"

/* The output has the elements of the first operand, which is lazy, in the same order. */
bool stream_reshape(Call *call);

/* For one who takes every element in any order. If the tensor is a reshape of one that
 * has tiles, which rows would cut across, it gives that. Otherwise it gives the tensor. */
const Tensor *before_reshaping(const Tensor *tensor);

/* Makes `output`, which has its shape, a lazy view of a lazy input. `streamer` may be
 * NULL. */
bool reshape_lazily(Task *task, Streamer *streamer, const Tensor *input, Tensor *output);

/* The same for an input that may be in memory. The caller releases `output`. */
bool reshape_any(Streamer *streamer, const Tensor *input, Tensor *output);
