/* The `stream` of the ops that only move elements, or what it calls. Each makes its output lazy. */
#pragma once

#include "core/drivers/move/slicing.h"
#include "core/stream/stream.h"

/* slice.c: one output is a slice of the first operand, which is lazy. */
bool stream_slicing(Call *call, const Slicing *slicing, size_t output);

/* gather.c: the output has the positions along an axis of the first operand that the second lists.
 */
bool stream_gather(Call *call, int axis);

/* gather.c: makes the call's output lazy, with the positions along an axis of `params` that
 * `indices` lists. Either may be in memory, and both last as long as the call. */
bool gather_lazily(Call *call, const Tensor *params, const Tensor *indices, int axis);

/* concat.c: the output has the tensors of the first argument, end to end along an axis. */
bool stream_concat(Call *call, int axis);

/* What lies past the ends of an axis: the axis again, or its mirror image without or with the edge.
 */
typedef enum Ends { ENDS_WRAP, ENDS_REFLECT, ENDS_SYMMETRIC } Ends;

/* Where an output's positions along an axis come from. All zeros repeats the whole axis. */
typedef struct Remap {
    int64_t shift;  /* towards the end: from 0 to the axis's size */
    int64_t copies; /* of each position, side by side, if over 1. There is then no shift. */
    Ends ends;      /* a mirror reaches no further than the axis is long */
} Remap;

/* remap.c: the output, whose shape is known, has the first operand's elements. */
bool stream_remap(Call *call, const Remap remaps[MAX_RANK]);

/* remap.c: the op pads its first operand with a constant, by the pairs in its second, which is in
 * memory. */
bool stream_constant_padding(Call *call);

/* repeat.c: the output is the first operand, broadcast. */
bool stream_broadcast(Call *call);

/* repeat.c: the op's `run` fills an output of any shape with one value, and reads no lazy operand.
 */
bool stream_uniform(Call *call);
