/* Ops that pick elements by their positions. */
#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/arguments/indices.h"
#include "core/arguments/scalars.h"
#include "core/drivers/move/gather.h"
#include "core/drivers/move/positions.h"
#include "core/drivers/move/slicing.h"
#include "core/drivers/segment/keys.h"
#include "core/ops/catalogue.h"
#include "core/ops/coordinates.h"
#include "core/ops/masking.h"
#include "core/stream/map.h"
#include "core/stream/moves/moves.h"
#include "core/stream/rows/masks.h"

enum { INPUT, SLICE = 1, INDICES = 1, AXIS };
enum { BEGIN = 1, SIZE };
enum { UNRESOLVED, AXIS_SIZE };
enum { HOT, DEPTH };
enum { POSITIONS, DIMS };

static bool check_slice(Call *call, int argument) {
    return slicing_check(call->task, call->operands[argument].text,
                         call->operands[argument].location);
}

static bool read_index(Call *call, Slicing *slicing) {
    const Operand *slice = &call->operands[SLICE];
    return slicing_parse(call->task, slice->text, slice->location, &call_tensor(call, INPUT)->shape,
                         slicing);
}

/* How far a block may reach along an axis of the input. */
static int64_t end_of_axis(const Shape *shape, size_t axis) {
    return shape->rank == UNKNOWN || shape->dims[axis] == UNKNOWN ? INT64_MAX : shape->dims[axis];
}

/* "0 to 3", or "0 or more" along an axis whose size is not known. */
static Label span_label(int64_t end, int64_t most) {
    Label label = {"0 "};
    if (end == INT64_MAX)
        label_append(&label, "or more");
    else
        label_append(&label, "to %" PRId64, most);
    return label;
}

static bool check_begin(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    const Tensor *begins = call_tensor(call, argument);
    if (!call_check_each_axis(call, argument))
        return false;
    for (size_t i = 0; i < tensor_count(begins); i++) {
        int64_t begin = tensor_index(begins, i), end = end_of_axis(shape, i);
        if (begin < 0 || begin > end)
            return call_fail(call, argument, ERROR_BAD_VALUE,
                             "begin[%zu] is %" PRId64 " for shape %s: expected %s%s", i, begin,
                             shape_label(shape).text, span_label(end, end).text,
                             begin < 0 ? ". To count from the end, use index" : "");
    }
    return true;
}

static bool check_size(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    const Tensor *sizes = call_tensor(call, argument), *begins = call_known(call, BEGIN);
    if (!call_check_each_axis(call, argument))
        return false;
    if (begins && tensor_count(begins) != tensor_count(sizes))
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "size has length %zu and begin has length %zu: expected a value of both "
                         "for each axis",
                         tensor_count(sizes), tensor_count(begins));
    for (size_t i = 0; i < tensor_count(sizes); i++) {
        int64_t size = tensor_index(sizes, i), end = end_of_axis(shape, i);
        int64_t begin = begins ? tensor_index(begins, i) : 0;
        if (size < -1 || size > end - begin)
            return call_fail(call, argument, ERROR_BAD_VALUE,
                             "size[%zu] is %" PRId64 ", from %" PRId64 " in shape %s: expected %s, "
                             "or -1 for the rest",
                             i, size, begin, shape_label(shape).text,
                             span_label(end, end - begin).text);
    }
    return true;
}

static bool read_slice(Call *call, Slicing *slicing) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    const int64_t *begins = call_tensor(call, BEGIN)->data, *sizes = call_tensor(call, SIZE)->data;
    slicing->shape.rank = shape->rank;
    for (int i = 0; i < shape->rank; i++) {
        int64_t rest = shape->dims[i] == UNKNOWN ? UNKNOWN : shape->dims[i] - begins[i];
        slicing->shape.dims[i] = sizes[i] != -1 ? sizes[i] : rest;
        slicing->axes[i] = (SliceRange){begins[i], 1, slicing->shape.dims[i]};
    }
    return true;
}

/* The op's variant says whether its slice is written as text. */
static bool read_slicing(Call *call, Slicing *slicing) {
    return call->op->variant ? read_index(call, slicing) : read_slice(call, slicing);
}

static bool infer_slicing(Call *call) {
    Slicing slicing;
    if (!read_slicing(call, &slicing))
        return false;
    call->outputs->shape = slicing.shape;
    return true;
}

static bool run_slicing(Call *call) {
    Slicing slicing;
    return read_slicing(call, &slicing) &&
           slicing_apply(call->task, &slicing, call_tensor(call, INPUT), call->outputs);
}

static bool stream_slice(Call *call) {
    Slicing slicing;
    return read_slicing(call, &slicing) && stream_slicing(call, &slicing, 0);
}

static bool infer_gather(Call *call) {
    const Shape *params = &call_tensor(call, INPUT)->shape;
    int axis;
    return call_axis(call, AXIS, params, &axis) &&
           call_splice(call, INDICES, params, axis, axis + 1, &call_tensor(call, INDICES)->shape,
                       &call->outputs->shape) &&
           call_check_indices(call, INDICES, params, axis, 1);
}

static bool run_gather(Call *call) {
    const Tensor *params = call_tensor(call, INPUT);
    int axis;
    return call_axis(call, AXIS, &params->shape, &axis) &&
           gather_positions(call->task, params, axis, axis + 1, call_tensor(call, INDICES),
                            call->outputs);
}

static bool stream_gather_along_axis(Call *call) {
    int axis;
    return call_axis(call, AXIS, &call_tensor(call, INPUT)->shape, &axis) &&
           stream_gather(call, axis);
}

static bool check_axis_size(Call *call, int argument) {
    return check_is_single(call, argument) &&
           (!call_known(call, argument) || check_not_negative(call, argument));
}

static bool run_resolve_indices(Call *call) {
    const Tensor *indices = call_tensor(call, UNRESOLVED);
    int64_t size = call_integer(call, AXIS_SIZE);
    if (positions_of_indices(call->task, indices, size, call->outputs))
        return true;
    if (call->task->failed)
        return false;
    Label advice = {""};
    if (size > 0)
        label_append(&advice, ": expected %" PRId64 " to %" PRId64, -size, size - 1);
    size_t stray = size > 0 ? keys_find_outside(indices, -size, size - 1) : 0;
    return call_fail(call, UNRESOLVED, ERROR_BAD_VALUE,
                     "index %" PRId64 " is out of range for an axis of size %" PRId64 "%s",
                     tensor_index(indices, stray), size, advice.text);
}

static bool infer_one_hot(Call *call) {
    const Shape *indices = &call_tensor(call, HOT)->shape;
    int axis;
    if (!call_new_axis(call, AXIS, indices, &axis))
        return false;
    call->outputs->shape = shape_inserted(indices, axis, call_integer(call, DEPTH));
    return true;
}

static bool run_one_hot(Call *call) {
    int axis;
    return call_axis(call, AXIS, &call->outputs->shape, &axis) && call_allocate(call, 0) &&
           mark_positions(call->task, call_tensor(call, HOT), axis, call->outputs);
}

static bool stream_one_hot(Call *call) {
    int axis;
    if (!call_axis(call, AXIS, &call->outputs->shape, &axis))
        return false;
    return stream_map(call, (AxisMap[MAX_ARGUMENTS]){axis_map_around(call->outputs, axis)});
}

static bool infer_unravel_index(Call *call) {
    const Shape *positions = &call_tensor(call, POSITIONS)->shape;
    Shape dims = call_sizes(call, DIMS);
    if (!shape_is_countable(&dims))
        return call_fail(call, DIMS, ERROR_TOO_LARGE,
                         "dims is %s: expected sizes whose product fits an int64",
                         shape_label(&dims).text);
    return call_splice(call, POSITIONS, positions, 0, 0, &(Shape){1, {dims.rank}},
                       &call->outputs->shape) &&
           call_check_indices(call, POSITIONS, &(Shape){1, {(int64_t)shape_count(&dims)}}, 0, 1);
}

static bool run_unravel_index(Call *call) {
    Shape dims = call_sizes(call, DIMS);
    return positions_unravel(call->task, call_tensor(call, POSITIONS), &dims, call->outputs);
}

static const Op ops[] = {
    {
        .name = "index",
        .summary = "Part of a tensor, written as between NumPy's square brackets.",
        .example = JSON({"input" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ], "slice" : "-1, ::2"}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_VALUE, "The tensor to take from"},
                      {"slice", ARG_TEXT,
                       "An index, `start:stop:step`, `...` or `None` for each axis",
                       .check = check_slice}},
        .infer = infer_slicing,
        .run = run_slicing,
        .stream = stream_slice,
        .selects = true,
        .variant = true,
    },
    {
        .name = "slice",
        .summary = "A block of a tensor, by its first corner and its size. A negative begin is an "
                   "error: index counts from the end.",
        .example =
            JSON({"input" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ], "begin" : [ 0, 1 ], "size" : [ -1, 2 ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_VALUE, "The tensor to take from"},
                      {"begin", ARG_INTEGERS, "The first position along each axis",
                       .check = check_begin},
                      {"size", ARG_INTEGERS, "The length along each axis, or -1 for the rest",
                       .check = check_size}},
        .infer = infer_slicing,
        .run = run_slicing,
        .stream = stream_slice,
        .selects = true,
    },
    {
        .name = "gather",
        .summary = "Picks positions along an axis. The axes of indices take its place. An index "
                   "that is negative or out of range is an error.",
        .example = JSON({"params" : [ "a", "b", "c" ], "indices" : [ 2, 0, 2 ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"params", ARG_VALUE, "The tensor to take from"},
                      {"indices", ARG_INDICES, "Positions along the axis, counted from 0",
                       .sets_size = true, .check = check_indices_not_negative},
                      {"axis", ARG_INTEGER, "The axis to pick along", .fallback = DEFAULT(0),
                       .check = check_axes}},
        .infer = infer_gather,
        .run = run_gather,
        .stream = stream_gather_along_axis,
        .selects = true,
    },
    {
        .name = "gather_nd",
        .summary = "Picks elements, or whole rows, by their coordinates. One that is negative or "
                   "out of range is an error.",
        .example = JSON({"params" : [ [ 1, 2 ], [ 3, 4 ] ], "indices" : [ [ 1, 0 ], [ 0, 1 ] ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"params", ARG_VALUE, "The tensor to take from"},
                      {"indices", ARG_INDICES,
                       "On its last axis, coordinates along the first axes of params",
                       .sets_size = true, .check = check_coordinates}},
        .infer = infer_gather_nd,
        .run = run_gather_nd,
    },
    {
        .name = "scatter_nd",
        .summary =
            "Zeros, with updates at some coordinates. Updates at the same one are summed, or for "
            "booleans joined by or. A coordinate that is negative or out of range is an error.",
        .example = JSON({"indices" : [ [3], [1], [3] ], "updates" : [ 10, 20, 30 ], "shape" : [5]}),
        .dtypes = DTYPES_BOOL | DTYPES_NUMBER,
        .arguments = {{"indices", ARG_INDICES,
                       "On its last axis, coordinates along the first axes of the result",
                       .check = check_coordinates},
                      {"updates", ARG_VALUE, "An element, or a whole row, for each coordinate"},
                      {"shape", ARG_INTEGERS, "The result's shape", .sets_size = true,
                       .check = check_sizes}},
        .infer = infer_scatter_nd,
        .run = run_scatter_nd,
        .cost = cost_of_scatter_nd,
    },
    {
        .name = "tensor_scatter_nd_update",
        .summary = "A tensor, with new values at some coordinates. Of updates at the same one, the "
                   "last wins. A coordinate that is negative or out of range is an error.",
        .example =
            JSON({"tensor" : [ 1, 2, 3, 4 ], "indices" : [ [3], [1] ], "updates" : [ 9, 8 ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"tensor", ARG_VALUE, "The tensor to start from"},
                      {"indices", ARG_INDICES,
                       "On its last axis, coordinates along the first axes of tensor",
                       .check = check_coordinates},
                      {"updates", ARG_VALUE,
                       "Broadcasts to an element, or a whole row, for each coordinate"}},
        .infer = infer_scatter_nd_update,
        .run = run_scatter_nd_update,
    },
    {
        .name = "resolve_indices",
        .summary = "Positions for gather, from indices of which the negative ones count from the "
                   "end. An index that is out of range is an error.",
        .example = JSON({"indices" : [ 0, -1, -5 ], "size" : 5}),
        .dtypes = DTYPES_NUMBER,
        .arguments = {{"indices", ARG_INDICES, "From -size to size - 1"},
                      {"size", ARG_INDICES, "The length of the axis", .check = check_axis_size}},
        .outputs = {{.dtype = DTYPE_INT64}},
        .infer = infer_same_shape,
        .run = run_resolve_indices,
        .stream = stream_first_elementwise,
    },
    {
        .name = "boolean_mask",
        .summary = "The elements, or whole rows, where a mask is true.",
        .example =
            JSON({"tensor" : [ [ 1, 2 ], [ 3, 4 ], [ 5, 6 ] ], "mask" : [ true, false, true ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"tensor", ARG_VALUE, "The tensor to take from"},
                      {"mask", ARG_TENSOR, "Covers one or more axes, which become one",
                       .dtypes = DTYPES_BOOL, .check = check_is_list},
                      {"axis", ARG_INTEGER, "The first axis that the mask covers",
                       .fallback = DEFAULT(0), .check = check_axes}},
        .infer = infer_boolean_mask,
        .run = run_boolean_mask,
        .stream = stream_boolean_mask,
    },
    {
        .name = "where",
        .summary = "Takes x where the condition is true and y elsewhere. Without them, the int64 "
                   "coordinates of each element that is true or not 0.",
        .example = JSON({"condition" : [ true, false, true ], "x" : [ 1, 2, 3 ], "y" : 0}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"condition", ARG_TENSOR, "Broadcasts with x and y, and then must be bool",
                       .dtypes = DTYPES_BOOL | DTYPES_NUMBER},
                      {"x", ARG_VALUE, "The values for true", .absent = "gives coordinates"},
                      {"y", ARG_VALUE, "The values for false", .absent = "gives coordinates"}},
        .infer = infer_where,
        .takes_unknown_rank = true,
        .block = where_block,
        .run = run_where,
        .stream = stream_where,
    },
    {
        .name = "unravel_index",
        .summary =
            "The coordinates of positions in a flattened tensor: a row for each of its axes. "
            "A position that is negative or out of range is an error.",
        .example = JSON({"indices" : [ 2, 5, 7 ], "dims" : [ 3, 3 ]}),
        .dtypes = DTYPE_BIT(DTYPE_INT64),
        .arguments = {{"indices", ARG_INDICES, "Positions in row-major order, in any shape",
                       .check = check_indices_not_negative},
                      {"dims", ARG_INTEGERS, "The tensor's shape", .check = check_sizes}},
        .infer = infer_unravel_index,
        .run = run_unravel_index,
    },
    {
        .name = "one_hot",
        .summary = "Spreads each index along a new axis, as 1 at that position and 0 elsewhere. An "
                   "index that is negative or out of range gives only zeros.",
        .example = JSON({"indices" : [ 0, 2, -1 ], "depth" : 3}),
        .dtypes = DTYPES_BOOL | DTYPES_NUMBER,
        .arguments = {{"indices", ARG_INDICES, "Positions along the new axis"},
                      {"depth", ARG_INTEGER, "The new axis's size", .sets_size = true,
                       .check = check_not_negative},
                      {"axis", ARG_INTEGER, "Its position in the result", .fallback = DEFAULT(-1),
                       .check = check_new_axis}},
        .infer = infer_one_hot,
        .run = run_one_hot,
        .stream = stream_one_hot,
    },
};

const Family indexing_family = {"Indexing", ops, COUNT_OF(ops)};
