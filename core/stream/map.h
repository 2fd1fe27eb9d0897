/* Lazy outputs, each region of which follows from a region of each operand. */
#pragma once

#include "core/stream/stream.h"

/* What every lazy output starts with. */
typedef struct LazyOutput {
    Lazy lazy; /* first, so that a Lazy * is a LazyOutput * */
    const Call *call;
    size_t output;
} LazyOutput;

/* Makes one of a call's outputs lazy, and gives its state: `size` zeroed bytes that start with a
 * LazyOutput. The caller sets `read`, and may set `expect` and `tiling`. `read` is asked for no
 * region that is much larger than a block. NULL on failure. */
void *stream_lazy_output(Call *call, size_t output, size_t size);

/* The same for a call's one output, if it needs no state but a LazyOutput. */
bool stream_by_reading(Call *call, bool (*read)(Lazy *, Task *, const Region *, Tensor *));

/* Which axis of the outputs each axis of an argument runs along. One of size 1 broadcasts. */
enum { WHOLE_AXIS = -1 }; /* every region of the outputs needs all of it */
typedef struct AxisMap {
    bool is_cut; /* if not, the argument is loaded, and each block is given all of it */
    int8_t axes[MAX_RANK];
} AxisMap;

/* Makes the outputs lazy, and computes a block of them by running the op on blocks of its operands.
 * Their shapes are known, and differ only along axes that no argument runs along. Those are
 * computed whole. If that makes even the least block too large, it is stream_in_memory. */
bool stream_map(Call *call, const AxisMap maps[MAX_ARGUMENTS]);

/* The map of an operand that broadcasts to outputs of `rank`, but for their axes that are `whole`.
 */
AxisMap axis_map_broadcast(const Tensor *operand, int rank, AxisSet whole);

/* The map of an operand that has every axis of the output but one. */
AxisMap axis_map_around(const Tensor *output, int new_axis);

/* For an op that may take elements in any order. If each operand of its first arguments is a
 * scalar, or is flattened to `flat` from one shape that has tiles, they get that shape back, and it
 * is given. Otherwise NULL. */
const Shape *undo_flattening(Call *call, int arguments, const Shape *flat);

/* The `stream` of an op each of whose results follows from one element of each operand that is a
 * tensor, and not a parameter. An op that has a `block` needs to name none. */
bool stream_elementwise(Call *call);

/* The `stream` of such an op whose first argument alone goes element by element. */
bool stream_first_elementwise(Call *call);
