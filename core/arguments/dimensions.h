/* Building an output's shape from an op's arguments. Each check blames `argument`. */
#pragma once

#include "core/op.h"

/* Fails with too_large if the output would have more than MAX_RANK dimensions. */
bool call_check_rank(Call *call, int argument, size_t rank);

/* Reads an ARG_INTEGERS of sizes, none of them negative. */
bool call_sizes(Call *call, int argument, Shape *shape);

/* Checks that an ARG_INTEGERS has one value for each axis of the op's first argument. */
bool call_check_each_axis(Call *call, int argument);

/* Reads an ARG_INTEGER that says where a further axis goes in `shape`, and makes it positive. */
bool call_new_axis(Call *call, int argument, const Shape *shape, int *axis);

/* Sets `result` to `shape`, with `middle` in place of its axes from `begin` up to `end`. */
bool call_splice(Call *call, int argument, const Shape *shape, int begin, int end,
                 const Shape *middle, Shape *result);

/* `shape` with a further dimension at `axis`. There must be room. */
Shape shape_inserted(const Shape *shape, int axis, int64_t size);

/* Sets a dimension of the output to a size that was computed with saturating arithmetic. */
bool call_set_dimension(Call *call, int argument, int axis, size_t size);

/* The `infer` of an op whose output has the shape of its first argument. */
bool infer_same_shape(Call *call);
