/* Ops that reorder, repeat or surround a tensor's elements. */
#include "core/ops/rearranging.h"

#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/drivers/move/edges.h"
#include "core/drivers/move/view.h"
#include "core/drivers/segment/keys.h"
#include "core/ops/catalogue.h"
#include "core/runtime/pool.h"
#include "core/stream/map.h"
#include "core/stream/moves/moves.h"
#include "core/stream/pass.h"
#include "core/tensor/broadcast.h"

enum { INPUT, PERM = 1, AXIS = 1, MULTIPLES = 1, SHAPE = 1 };
enum { SHIFT = 1, ROLL_AXIS };
enum { PADDINGS = 1, MODE, CONSTANT };

/* One of a list of axes that has been checked, made positive. */
static int listed_axis(const Call *call, int argument, size_t i) {
    int64_t axis = ((const int64_t *)call_tensor(call, argument)->data)[i];
    return (int)(axis < 0 ? axis + call_tensor(call, INPUT)->shape.rank : axis);
}

int permuted_axis(const Call *call, int axis) {
    return call_tensor(call, PERM) ? listed_axis(call, PERM, (size_t)axis)
                                   : call_tensor(call, INPUT)->shape.rank - 1 - axis;
}

bool check_permutation(Call *call, int argument) {
    Shape shape = call_tensor(call, INPUT)->shape;
    if (shape.rank == UNKNOWN) {
        if (!call_check_each_axis(call, argument))
            return false;
        shape = shape_of_rank((int)tensor_count(call_tensor(call, argument)));
    }
    return call_check_distinct_axes(call, argument, &shape) && call_check_each_axis(call, argument);
}

bool infer_transpose(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    call->outputs->shape.rank = shape->rank;
    for (int i = 0; i < shape->rank; i++)
        call->outputs->shape.dims[i] = shape->dims[permuted_axis(call, i)];
    return true;
}

static bool run_transpose(Call *call) {
    View input = view_of(call_tensor(call, INPUT)), view = {input.tensor};
    for (int i = 0; i < input.axes.rank; i++) {
        int axis = permuted_axis(call, i);
        strides_append(&view.axes, input.axes.sizes[axis], input.axes.strides[axis]);
    }
    return view_to_tensor(call->task, &view, call->outputs);
}

/* Without tiles, the input is best read in its own row-major blocks. Those become the tiles. */
static bool stream_transpose(Call *call) {
    AxisMap maps[MAX_ARGUMENTS] = {[INPUT] = {true}};
    for (int i = 0; i < call->outputs->shape.rank; i++)
        maps[INPUT].axes[permuted_axis(call, i)] = (int8_t)i;
    if (!stream_map(call, maps))
        return false;
    const Tensor *input = call_tensor(call, INPUT);
    Cut cut = stream_cut(input, 0);
    for (int i = 0; call->outputs->lazy && !has_tiles(input) && i < input->shape.rank; i++)
        call->outputs->lazy->tiling.sizes[i] = cut.block[permuted_axis(call, i)];
    return true;
}

static Slicing reversal(const Call *call) {
    Slicing slicing = slicing_whole(&call_tensor(call, INPUT)->shape);
    for (size_t i = 0; i < tensor_count(call_tensor(call, AXIS)); i++) {
        SliceRange *range = &slicing.axes[listed_axis(call, AXIS, i)];
        *range = range_of(range->count - 1, -1, range->count);
    }
    return slicing;
}

static bool run_reverse(Call *call) {
    Slicing slicing = reversal(call);
    return slicing_apply(call->task, &slicing, call_tensor(call, INPUT), call->outputs);
}

static bool stream_reverse(Call *call) {
    Slicing slicing = reversal(call);
    return stream_slicing(call, &slicing, 0);
}

static bool check_shifts(Call *call, int argument) {
    const Tensor *axes = call_known(call, ROLL_AXIS);
    size_t shifts = tensor_count(call_tensor(call, argument));
    return !axes || shifts == tensor_count(axes) || shifts == 1 ||
           call_fail(call, argument, ERROR_BAD_SHAPE,
                     "shift has length %zu and axis has length %zu: expected one shift, or one "
                     "for each axis",
                     shifts, tensor_count(axes));
}

/* The shifts of a repeated axis add up. Each is reduced first, so the sum cannot overflow. */
static bool add_shifts(Call *call, int64_t shifts[MAX_RANK]) {
    const Tensor *input = call_tensor(call, INPUT), *given = call_tensor(call, SHIFT);
    for (size_t i = 0, count = tensor_count(call_tensor(call, ROLL_AXIS)); i < count; i++) {
        if ((i + 1) % PIECE_ELEMENTS == 0 && !task_continues(call->task))
            return false;
        int axis = listed_axis(call, ROLL_AXIS, i);
        int64_t size = input->shape.dims[axis];
        int64_t shift = ((const int64_t *)given->data)[tensor_count(given) == 1 ? 0 : i];
        shifts[axis] = (shifts[axis] + shift % size + size) % size;
    }
    return true;
}

static bool run_roll(Call *call) {
    int64_t shifts[MAX_RANK] = {0};
    return add_shifts(call, shifts) &&
           roll_edges(call->task, call_tensor(call, INPUT), shifts, call->outputs);
}

static bool stream_roll(Call *call) {
    int64_t shifts[MAX_RANK] = {0};
    Remap remaps[MAX_RANK];
    if (!add_shifts(call, shifts))
        return false;
    for (int i = 0; i < MAX_RANK; i++)
        remaps[i] = (Remap){.shift = shifts[i]};
    return stream_remap(call, remaps);
}

static bool check_multiples(Call *call, int argument) {
    const Tensor *multiples = call_tensor(call, argument);
    size_t count = tensor_count(multiples);
    return call_check_each_axis(call, argument) &&
           (keys_find_outside(multiples, 0, INT64_MAX) == count ||
            call_fail(call, argument, ERROR_BAD_VALUE,
                      "found multiples %s: expected counts of 0 or more",
                      dims_label(multiples->data, count).text));
}

static bool infer_tile(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    const int64_t *multiples = call_tensor(call, MULTIPLES)->data;
    call->outputs->shape = *shape;
    for (int i = 0; i < shape->rank; i++) {
        if ((shape->dims[i] != UNKNOWN || multiples[i] == 0) &&
            !call_set_dimension(call, MULTIPLES, i,
                                saturating_multiply((size_t)shape->dims[i], (size_t)multiples[i])))
            return false;
    }
    return true;
}

/* Each axis becomes two: its copies, then itself. Without those of size 1, MAX_ELEMENTS keeps them
 * within MAX_RANK. */
static bool run_tile(Call *call) {
    const int64_t *multiples = call_tensor(call, MULTIPLES)->data;
    View input = view_of(call_tensor(call, INPUT)), view = {input.tensor};
    for (int i = 0; i < input.axes.rank; i++) {
        if (multiples[i] > 1)
            strides_append(&view.axes, (size_t)multiples[i], 0);
        if (input.axes.sizes[i] > 1)
            strides_append(&view.axes, input.axes.sizes[i], input.axes.strides[i]);
    }
    return view_to_tensor(call->task, &view, call->outputs);
}

static bool stream_tile(Call *call) {
    return stream_remap(call, (Remap[MAX_RANK]){0});
}

static bool infer_broadcast_to(Call *call) {
    const Shape *from = &call_tensor(call, INPUT)->shape;
    Shape *to = &call->outputs->shape;
    *to = call_sizes(call, SHAPE);
    return from->rank == UNKNOWN || shape_broadcasts_to(from, to) ||
           call_fail(call, SHAPE, ERROR_BAD_SHAPE,
                     "cannot broadcast shape %s to %s: counting from the last, each of the "
                     "input's dimensions must be 1 or equal the new one",
                     shape_label(from).text, shape_label(to).text);
}

static bool run_broadcast_to(Call *call) {
    View view = view_broadcast(call_tensor(call, INPUT), &call->outputs->shape);
    return view_to_tensor(call->task, &view, call->outputs);
}

static const char *const pad_modes[] = {
    [PAD_CONSTANT] = "constant", [PAD_REFLECT] = "reflect", [PAD_SYMMETRIC] = "symmetric", NULL};

static bool infer_padded_axis(Call *call, int axis, const int64_t amounts[2]) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    int mode = call->operands[MODE].choice;
    int64_t size = shape->dims[axis];
    if (size == UNKNOWN)
        return true;
    int64_t most = size - (mode == PAD_REFLECT && size > 0);
    if (mode != PAD_CONSTANT && (amounts[0] > most || amounts[1] > most))
        return call_fail(call, PADDINGS, ERROR_BAD_VALUE,
                         "found padding %s for axis %d of shape %s: expected at most %" PRId64
                         " on each side, which is all that mode %s can mirror",
                         dims_label(amounts, 2).text, axis, shape_label(shape).text, most,
                         pad_modes[mode]);
    size_t added = (size_t)amounts[0] + (size_t)amounts[1];
    return call_set_dimension(call, PADDINGS, axis, saturating_add((size_t)size, added));
}

static bool check_paddings(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    const Tensor *paddings = call_tensor(call, argument);
    Shape pairs = {2, {shape->rank, 2}};
    if (!shape_agrees(&paddings->shape, &pairs))
        return call_fail(call, argument, ERROR_BAD_SHAPE,
                         "paddings has shape %s: expected %s, a [before, after] pair for each axis "
                         "of shape %s",
                         shape_label(&paddings->shape).text, shape_label(&pairs).text,
                         shape_label(shape).text);
    if (!paddings->data)
        return true;
    size_t count = tensor_count(paddings), axis = keys_find_outside(paddings, 0, INT64_MAX) / 2;
    return call_check_rank(call, argument, count / 2) &&
           (axis == count / 2 ||
            call_fail(call, argument, ERROR_BAD_VALUE,
                      "found padding %s for axis %zu: expected amounts of 0 or more. To trim a "
                      "tensor, use slice",
                      dims_label(tensor_at(paddings, 2 * axis), 2).text, axis));
}

static bool infer_pad(Call *call) {
    const Shape *shape = &call_tensor(call, INPUT)->shape;
    const Tensor *paddings = call_tensor(call, PADDINGS);
    call->outputs->shape.rank = shape->rank;
    for (int i = 0; i < shape->rank; i++) {
        call->outputs->shape.dims[i] = UNKNOWN;
        if (paddings->data && !infer_padded_axis(call, i, tensor_at(paddings, 2 * (size_t)i)))
            return false;
    }
    return true;
}

static bool run_pad(Call *call) {
    Tensor zero = {call->dtype, .data = (void *)zero_element(call->dtype)};
    const Tensor *constant = call_tensor(call, CONSTANT);
    return pad_edges(call->task, call_tensor(call, INPUT), call_tensor(call, PADDINGS)->data,
                     call->operands[MODE].choice, constant ? constant : &zero, call->outputs);
}

static bool stream_pad(Call *call) {
    const Tensor *paddings = call_tensor(call, PADDINGS);
    int mode = call->operands[MODE].choice;
    if (paddings->lazy)
        return stream_in_memory(call);
    if (mode == PAD_CONSTANT)
        return stream_constant_padding(call);
    Remap remaps[MAX_RANK] = {0};
    for (int i = 0; i < call->outputs->shape.rank; i++)
        remaps[i] = (Remap){.shift = tensor_index(paddings, 2 * (size_t)i),
                            .ends = mode == PAD_REFLECT ? ENDS_REFLECT : ENDS_SYMMETRIC};
    return stream_remap(call, remaps);
}

static const Op ops[] = {
    {
        .name = "transpose",
        .summary = "Puts the axes in another order.",
        .example = JSON({"x" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"x", ARG_VALUE, "The tensor to transpose"},
                      {"perm", ARG_INTEGERS,
                       "For each axis of the result, the axis of x that it is",
                       .absent = "the axes in reverse", .check = check_permutation}},
        .infer = infer_transpose,
        .run = run_transpose,
        .stream = stream_transpose,
        .selects = true,
    },
    {
        .name = "reverse",
        .summary = "Reverses the elements along some axes.",
        .example = JSON({"tensor" : [ [ 1, 2, 3 ], [ 4, 5, 6 ] ], "axis" : [1]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"tensor", ARG_VALUE, "The tensor to reverse"},
                      {"axis", ARG_INTEGERS, "The axes to reverse", .check = check_distinct_axes}},
        .infer = infer_same_shape,
        .run = run_reverse,
        .stream = stream_reverse,
        .selects = true,
    },
    {
        .name = "roll",
        .summary = "Shifts the elements along some axes. Those that leave one end enter the other.",
        .example = JSON({"input" : [ 1, 2, 3, 4, 5 ], "shift" : 2, "axis" : 0}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_VALUE, "The tensor to roll"},
                      {"shift", ARG_INTEGERS,
                       "How far towards the end: one number, or one for each axis",
                       .check = check_shifts},
                      {"axis", ARG_INTEGERS,
                       "The axes to roll; the shifts of one that repeats add up",
                       .check = check_axes}},
        .infer = infer_same_shape,
        .run = run_roll,
        .stream = stream_roll,
    },
    {
        .name = "tile",
        .summary = "Repeats the whole tensor along each axis.",
        .example = JSON({"input" : [ [ 1, 2 ], [ 3, 4 ] ], "multiples" : [ 1, 2 ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_VALUE, "The tensor to repeat"},
                      {"multiples", ARG_INTEGERS, "The number of copies along each axis",
                       .sets_size = true, .check = check_multiples}},
        .infer = infer_tile,
        .run = run_tile,
        .stream = stream_tile,
    },
    {
        .name = "broadcast_to",
        .summary = "Repeats a tensor along new leading axes, and along its axes of size 1.",
        .example = JSON({"input" : [ 1, 2, 3 ], "shape" : [ 2, 3 ]}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"input", ARG_VALUE, "The tensor to repeat"},
                      {"shape", ARG_INTEGERS, "The result's shape", .sets_size = true,
                       .check = check_sizes}},
        .infer = infer_broadcast_to,
        .takes_unknown_rank = true,
        .run = run_broadcast_to,
        .stream = stream_broadcast,
    },
    {
        .name = "pad",
        .summary = "Adds elements at the ends of each axis.",
        .example = JSON({"tensor" : [ 1, 2, 3 ], "paddings" : [[ 2, 1 ]], "mode" : "reflect"}),
        .dtypes = DTYPES_ALL,
        .arguments = {{"tensor", ARG_VALUE, "The tensor to pad"},
                      {"paddings", ARG_INDICES, "A [before, after] pair of counts for each axis",
                       .sets_size = true, .check = check_paddings},
                      {"mode", ARG_CHOICE,
                       "A constant, or a mirror image without the edge (reflect) or with it",
                       .fallback = DEFAULT_TEXT("constant"), .choices = pad_modes},
                      {"constant_values", ARG_SCALAR, "The constant",
                       .absent = "0, false or the empty string"}},
        .infer = infer_pad,
        .run = run_pad,
        .stream = stream_pad,
    },
};

const Family rearranging_family = {"Rearranging", ops, COUNT_OF(ops)};
