/* A state op stages a change in its Variable, and the transaction later saves it.
 *
 * Planning and running each visit a variable's writers in order, so `infer` sees in `now` what the
 * writers before it left, and its own result is left there. When a graph is only being checked, the
 * variable's dtype and shape are unknown. */
#include "core/ops/state.h"

#include "core/arguments/dimensions.h"
#include "core/arguments/scalars.h"
#include "core/drivers/elementwise/elementwise.h"
#include "core/drivers/sparse/sparse.h"
#include "core/ops/catalogue.h"
#include "core/state/variable_stage.h"
#include "core/tensor/broadcast.h"

enum { NAME, VALUE, KEEP_LAST };
enum { SCATTER_INDICES = 1, SCATTER_UPDATES };

static const char *name_of(const Call *call) {
    return call->variable->item.before.name;
}

static const Shape *shape_of(const Call *call) {
    return &call->variable->now.shape;
}

/* In a run, `now` keeps its elements until the result is staged. */
static bool describe_result(Call *call, Shape shape, bool is_sparse) {
    Variable *variable = call->variable;
    *call->outputs = (Tensor){call->dtype, shape, .is_sparse = is_sparse};
    if (!call->is_running) {
        tensor_release(&variable->now);
        variable->now = *call->outputs;
        variable->exists = true;
    }
    return true;
}

static bool stage_result(Call *call, Change change) {
    Variable *variable = call->variable;
    if (call->outputs->data && call->dtype == DTYPE_STRING && !call->outputs->buffer->strings &&
        !tensor_own_strings(call->task, call->outputs))
        return false;
    tensor_release(&variable->now);
    variable->now = tensor_share(call->outputs);
    variable->exists = true;
    variable->item.change = change;
    return true;
}

static bool check_exists(Call *call) {
    return call->variable->exists ||
           call_fail(call, NAME, ERROR_NOT_FOUND,
                     "there is no variable \"%s\": create it with assign, or PUT /variables/%s",
                     name_of(call), name_of(call));
}

static bool infer_replace(Call *call) {
    return describe_result(call, call_tensor(call, VALUE)->shape,
                           call_tensor(call, VALUE)->is_sparse);
}

static bool infer_assign(Call *call) {
    const Shape *shape = &call_tensor(call, VALUE)->shape;
    if (call->variable->exists && !shape_agrees(shape, shape_of(call)))
        return call_fail(call, VALUE, ERROR_BAD_SHAPE,
                         "value has shape %s: expected %s, that of the variable \"%s\". PUT "
                         "/variables/%s replaces its shape",
                         shape_label(shape).text, shape_label(shape_of(call)).text, name_of(call),
                         name_of(call));
    return infer_replace(call);
}

static bool run_assign(Call *call) {
    *call->outputs = tensor_share(call_tensor(call, VALUE));
    return stage_result(call, REPLACED);
}

static bool infer_assign_add(Call *call) {
    const Shape *shape = &call_tensor(call, VALUE)->shape;
    if (!check_exists(call))
        return false;
    if (shape->rank != UNKNOWN && shape_of(call)->rank != UNKNOWN &&
        !shape_broadcasts_to(shape, shape_of(call)))
        return call_fail(
            call, VALUE, ERROR_BAD_SHAPE,
            "value has shape %s: expected one that broadcasts to %s, that of the variable \"%s\"",
            shape_label(shape).text, shape_label(shape_of(call)).text, name_of(call));
    return describe_result(call, *shape_of(call), false);
}

/* The elements so far, dense. NULL on failure. */
static const Tensor *dense_value(Call *call) {
    Tensor *now = &call->variable->now;
    return !now->is_sparse || sparse_make_dense(call->task, now, NULL) ? now : NULL;
}

static bool run_assign_add(Call *call) {
    const Tensor *before = dense_value(call);
    return before && call_allocate(call, 0) &&
           (tensor_count(before) == 0 ||
            (call->op->variant > 0 ? tensor_add : tensor_subtract)(
                call->task, call->outputs, before, call_tensor(call, VALUE))) &&
           stage_result(call, REPLACED);
}

static bool check_row_indices(Call *call, const Tensor *indices, int64_t rows) {
    for (size_t i = 0, count = indices->data ? tensor_count(indices) : 0; i < count; i++) {
        int64_t row = ((const int64_t *)indices->data)[i];
        if (row < 0 || (rows != UNKNOWN && row >= rows))
            return call_fail(call, SCATTER_INDICES, ERROR_BAD_VALUE,
                             "found %" PRId64
                             " at position %s: expected a row of the variable \"%s\", of shape %s",
                             row, position_label(&indices->shape, i).text, name_of(call),
                             shape_label(shape_of(call)).text);
    }
    return true;
}

static bool infer_scatter_update(Call *call) {
    const Tensor *indices = call_tensor(call, SCATTER_INDICES);
    const Shape *shape = shape_of(call), *updates = &call_tensor(call, SCATTER_UPDATES)->shape;
    if (!check_exists(call))
        return false;
    if (shape->rank == 0)
        return call_fail(call, NAME, ERROR_BAD_SHAPE,
                         "the variable \"%s\" is a scalar, which has no rows: use assign",
                         name_of(call));
    Shape expected = shape->rank == UNKNOWN ? *shape : indices->shape;
    for (int i = 1; expected.rank != UNKNOWN && i < shape->rank && expected.rank < MAX_RANK; i++)
        expected.dims[expected.rank++] = shape->dims[i];
    bool is_too_deep = indices->shape.rank + shape->rank - 1 > MAX_RANK;
    bool is_nothing = shape_count(updates) == 0 && shape_count(&expected) == 0;
    if (updates->rank != 0 && !is_nothing && (is_too_deep || !shape_agrees(updates, &expected)))
        return call_fail(call, SCATTER_UPDATES, ERROR_BAD_SHAPE,
                         "updates has shape %s: expected %s, a row of the variable \"%s\" for each "
                         "index, or a scalar",
                         shape_label(updates).text, shape_label(&expected).text, name_of(call));
    return check_row_indices(call, indices, shape->rank == UNKNOWN ? UNKNOWN : shape->dims[0]) &&
           describe_result(call, *shape, false);
}

static bool copy_updated(Call *call, const Update *update) {
    const Tensor *before = dense_value(call);
    if (!before || !call_allocate(call, 0))
        return false;
    memcpy(call->outputs->data, before->data, tensor_bytes(before));
    update_apply(update, 0, update_count(update), call->outputs->data, update->first);
    return true;
}

static bool run_scatter_update(Call *call) {
    Variable *variable = call->variable;
    bool replaces = variable->item.change == REPLACED || variable->now.is_sparse;
    const Update *update =
        variable_stage_update(call->task, variable, call_tensor(call, SCATTER_INDICES),
                              call_tensor(call, SCATTER_UPDATES));
    return update && (!variable->now.data || copy_updated(call, update)) &&
           stage_result(call, replaces ? REPLACED : UPDATED);
}

/* The rows that `value` stands for, as a borrowed tensor. */
static Tensor rows_to_append(const Call *call) {
    Tensor rows = *call_tensor(call, VALUE);
    if (rows.shape.rank == 0)
        rows.shape = (Shape){1, {1}};
    if (rows.shape.rank == 1 && rows.shape.dims[0] == 0 && call->variable->exists &&
        shape_of(call)->rank > 1) {
        rows.shape = *shape_of(call); /* [] is no rows of any width */
        rows.shape.dims[0] = 0;
    }
    return rows;
}

static bool check_appendable(Call *call, const Shape *rows) {
    Shape expected = *shape_of(call);
    if (expected.rank == 0 || call->variable->now.is_sparse)
        return call_fail(call, NAME, ERROR_BAD_SHAPE,
                         "the variable \"%s\" is %s: expected one with dense rows", name_of(call),
                         expected.rank == 0 ? "a scalar" : "sparse");
    expected.dims[0] = UNKNOWN;
    return shape_agrees(rows, &expected) ||
           call_fail(call, VALUE, ERROR_BAD_SHAPE,
                     "value has shape %s: expected %s, a list of rows for the variable \"%s\"%s",
                     shape_label(&call_tensor(call, VALUE)->shape).text,
                     shape_label(&expected).text, name_of(call),
                     shape_is_row_of(&call_tensor(call, VALUE)->shape, &expected)
                         ? ". Put even one row in a list"
                         : "");
}

static bool infer_append(Call *call) {
    Shape shape = rows_to_append(call).shape;
    int64_t keep = call_tensor(call, KEEP_LAST) ? call_integer(call, KEEP_LAST) : INT64_MAX;
    int64_t held = 0;
    if (call->variable->exists) {
        if (!check_appendable(call, &shape))
            return false;
        held = shape_of(call)->rank == UNKNOWN ? UNKNOWN : shape_of(call)->dims[0];
    }
    if (shape.rank == UNKNOWN)
        return describe_result(call, shape, false);
    int64_t *rows = &shape.dims[0];
    if (held == UNKNOWN || *rows == UNKNOWN)
        *rows = UNKNOWN;
    else if (__builtin_add_overflow(held, *rows, rows))
        return call_fail(call, VALUE, ERROR_TOO_LARGE,
                         "the variable \"%s\" would pass the limit of %" PRId64 " rows",
                         name_of(call), INT64_MAX);
    else if (*rows > keep)
        *rows = keep;
    return describe_result(call, shape, false);
}

static bool run_append(Call *call) {
    Variable *variable = call->variable;
    Tensor rows = rows_to_append(call);
    bool outweighs = call->outputs->shape.dims[0] <= rows.shape.dims[0];
    if (outweighs || variable->item.change == REPLACED)
        return join_ends(call->task, call->outputs, &variable->now, &rows) &&
               stage_result(call, REPLACED);
    return variable_stage_rows(call->task, variable, &rows) &&
           (!variable->now.data || join_ends(call->task, call->outputs, &variable->now, &rows)) &&
           stage_result(call, variable->item.change == UPDATED ? UPDATED : APPENDED);
}

#define NAME_ARGUMENT                                                                              \
    { "name", ARG_TEXT, .summary = "The variable's name" }
#define STATE_OP(how) .writes = (how), .takes_unknown_rank = true
#define ADDS(sign)                                                                                 \
    STATE_OP(WRITES_UPDATE),                                                                       \
        .variant = (sign), .dtypes = DTYPES_NUMBER, .infer = infer_assign_add,                     \
        .run = run_assign_add,                                                                     \
        .arguments = {NAME_ARGUMENT, {"value", ARG_VALUE, .summary = "Broadcast to its shape"}}

const Op replace_op = {
    .name = "replace",
    STATE_OP(WRITES_ANEW),
    .dtypes = DTYPES_ALL,
    .arguments = {NAME_ARGUMENT, {"value", ARG_AS_IS, .summary = "Send it as the body"}},
    .infer = infer_replace,
    .run = run_assign,
};

static const Op ops[] = {
    {
        .name = "assign",
        .summary = "Creates a variable, or sets it to a value of the same dtype and shape.",
        .example = JSON({"name" : "v", "value" : [ [ 1, 2 ], [ 3, 4 ] ]}),
        STATE_OP(WRITES_WHOLE),
        .dtypes = DTYPES_ALL,
        .arguments = {NAME_ARGUMENT, {"value", ARG_AS_IS, .summary = "The new value"}},
        .infer = infer_assign,
        .run = run_assign,
    },
    {
        .name = "assign_add",
        .summary = "Adds to a variable.",
        .example = JSON({"name" : "v", "value" : 1}),
        ADDS(1),
    },
    {
        .name = "assign_sub",
        .summary = "Subtracts from a variable.",
        .example = JSON({"name" : "v", "value" : [ 1, 2 ]}),
        ADDS(-1),
    },
    {
        .name = "scatter_update",
        .summary = "Replaces rows of a variable. If an index repeats, the last update wins. "
                   "The cost follows the rows replaced, not the rows held.",
        .example = JSON({"name" : "v", "indices" : [1], "updates" : [[ 0, 0 ]]}),
        STATE_OP(WRITES_PART),
        .dtypes = DTYPES_ALL,
        .arguments = {NAME_ARGUMENT,
                      {"indices", ARG_INDICES, .summary = "The rows to replace"},
                      {"updates", ARG_VALUE, .summary = "A row for each index, or a scalar"}},
        .infer = infer_scatter_update,
        .run = run_scatter_update,
    },
    {
        .name = "append",
        .summary = "Adds rows to a variable, and creates it if need be. The cost follows the rows "
                   "added, not the rows held.",
        .example = JSON({"name" : "v", "value" : [[ 5, 6 ]], "keep_last" : 1000}),
        STATE_OP(WRITES_PART),
        .dtypes = DTYPES_ALL,
        .arguments = {NAME_ARGUMENT,
                      {"value", ARG_VALUE,
                       .summary = "A list of rows; a scalar is one row of a vector"},
                      {"keep_last", ARG_INTEGER, "Then drop all but this many rows",
                       .absent = "all are kept", .check = check_positive}},
        .infer = infer_append,
        .run = run_append,
    },
};

const Family state_family = {"State", ops, COUNT_OF(ops)};
