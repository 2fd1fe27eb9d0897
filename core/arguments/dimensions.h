/* Building an output's shape from an op's arguments. Each check blames `argument`. */
#pragma once

#include "core/op/op.h"

/* Fails with too_large if the output would have more than MAX_RANK dimensions. */
bool call_check_rank(Call *call, int argument, size_t rank);

/* The `check` of a tensor that must have an axis. */
bool check_is_list(Call *call, int argument);

/* The `check` of a tensor that must have exactly one. */
bool check_is_flat(Call *call, int argument);

/* The `check` of a tensor that must have none. */
bool check_is_single(Call *call, int argument);

/* The `check` of an ARG_INTEGERS that is a shape. */
bool check_sizes(Call *call, int argument);

/* Fails unless an ARG_INTEGERS holds sizes, of which one may be -1. The message calls them `noun`.
 */
bool call_check_sizes_with_rest(Call *call, int argument, const char *noun);

/* An ARG_INTEGERS that has been checked, as a shape. A -1 is UNKNOWN. */
Shape call_sizes(const Call *call, int argument);

/* Checks that an ARG_INTEGERS has one value for each axis of the op's first argument, whose rank
 * may be unknown. */
bool call_check_each_axis(Call *call, int argument);

/* Reads an ARG_INTEGER that says where a further axis goes in `shape`, and makes it positive. */
bool call_new_axis(Call *call, int argument, const Shape *shape, int *axis);

/* The `check` of such an axis, in the op's first argument. */
bool check_new_axis(Call *call, int argument);

/* Sets `result` to `shape`, with `middle` in place of its axes from `begin` up to `end`. */
bool call_splice(Call *call, int argument, const Shape *shape, int begin, int end,
                 const Shape *middle, Shape *result);

/* A shape of which nothing else is known. */
Shape shape_of_rank(int rank);

/* `shape` with a further dimension at `axis`. There must be room. */
Shape shape_inserted(const Shape *shape, int axis, int64_t size);

/* Whether a list of one tensor of shape `row` could have the shape `rows`. */
bool shape_is_row_of(const Shape *row, const Shape *rows);

/* Sets a dimension of the output to a size that was computed with saturating arithmetic. */
bool call_set_dimension(Call *call, int argument, int axis, size_t size);

/* The `infer` of an op whose output has the shape of its first argument. */
bool infer_same_shape(Call *call);
