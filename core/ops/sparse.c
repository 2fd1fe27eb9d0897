/* Ops that make, take or combine sparse tensors. */
#include "core/arguments/axes.h"
#include "core/arguments/dimensions.h"
#include "core/drivers/elementwise/elementwise.h"
#include "core/drivers/segment/groups.h"
#include "core/drivers/sparse/sparse_entries.h"
#include "core/drivers/sparse/sparse_product.h"
#include "core/ops/catalogue.h"
#include "core/ops/rearranging.h"
#include "core/ops/reductions.h"
#include "core/ops/reshaping.h"

enum { INPUT, DEFAULT_VALUE };
enum { A, B };

static bool run_to_dense(Call *call) {
    const Tensor *gap = call_tensor(call, DEFAULT_VALUE);
    *call->outputs = tensor_share(call_tensor(call, INPUT));
    return sparse_make_dense(call->task, call->outputs, gap ? gap->data : NULL);
}

static bool run_to_sparse(Call *call) {
    return sparse_from_nonzero(call->task, call_tensor(call, INPUT), call->outputs);
}

/* Row-major offsets are the same in any shape. */
static bool run_reshape(Call *call) {
    Shape shape = call->outputs->shape;
    *call->outputs = tensor_share(call_tensor(call, INPUT));
    call->outputs->shape = shape;
    return true;
}

static bool run_transpose(Call *call) {
    const Tensor *input = call_tensor(call, INPUT);
    int rank = input->shape.rank, order[MAX_RANK];
    for (int i = 0; i < rank; i++)
        order[i] = permuted_axis(call, i);
    return sparse_transpose(call->task, input, order, call->outputs);
}

/* Each entry belongs to the group that is its offset in the result. */
static bool run_reduce_sum(Call *call) {
    const Tensor *input = call_tensor(call, REDUCTION_INPUT);
    AxisSet axes;
    if (!call_axes(call, REDUCTION_AXIS, &input->shape, &axes) || !call_allocate(call, 0))
        return false;
    Shape kept = shape_reduced(&input->shape, axes, true);
    int64_t strides[MAX_RANK];
    for (int i = 0; i < kept.rank; i++)
        strides[i] = axis_in(i, axes) ? 0 : (int64_t)shape_product(&kept, i + 1, kept.rank);
    Tensor ids, values = sparse_values(input);
    Grouping grouping = {&ids, &values, REDUCE_SUM, .location = call->operands[INPUT].location};
    bool done = sparse_offsets_by(call->task, input, strides, &ids) &&
                reduce_groups(call->task, &grouping, call->outputs);
    tensor_release(&ids);
    return done;
}

static bool both_are_sparse(const Call *call) {
    return call_tensor(call, A)->is_sparse && call_tensor(call, B)->is_sparse;
}

static bool infer_add(Call *call) {
    const Shape *a = &call_tensor(call, A)->shape, *b = &call_tensor(call, B)->shape;
    if (!shape_agrees(a, b))
        return call_fail(call, B, ERROR_BAD_SHAPE,
                         "b has shape %s: expected %s, as a has. sparse_add does not broadcast",
                         shape_label(b).text, shape_label(a).text);
    call->outputs->is_sparse = both_are_sparse(call);
    call->outputs->shape.rank = a->rank;
    for (int i = 0; i < a->rank; i++)
        call->outputs->shape.dims[i] = a->dims[i] == UNKNOWN ? b->dims[i] : a->dims[i];
    return true;
}

/* Sets `dense`, which the caller releases. */
static bool read_as_dense(Call *call, int argument, Tensor *dense) {
    *dense = tensor_share(call_tensor(call, argument));
    return !dense->is_sparse || sparse_make_dense(call->task, dense, NULL);
}

static bool run_add(Call *call) {
    call->outputs->is_sparse = both_are_sparse(call); /* a placeholder hides it from `infer` */
    if (call->outputs->is_sparse)
        return sparse_add(call->task, call_tensor(call, A), call_tensor(call, B), call->outputs);
    Tensor a = {0}, b = {0};
    bool done = read_as_dense(call, A, &a) && read_as_dense(call, B, &b) &&
                call_allocate(call, 0) && tensor_add(call->task, call->outputs, &a, &b);
    tensor_release(&a);
    tensor_release(&b);
    return done;
}

static bool check_matrix(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    return shape->rank == 2 ||
           call_fail(call, argument, ERROR_BAD_SHAPE, "%s has shape %s: expected a matrix",
                     call_name(call, argument), shape_label(shape).text);
}

static bool infer_matmul(Call *call) {
    const Shape *a = &call_tensor(call, A)->shape, *b = &call_tensor(call, B)->shape;
    if (!dim_agrees(a->dims[1], b->dims[0]))
        return call_fail(call, B, ERROR_BAD_SHAPE,
                         "b has shape %s: expected %" PRId64
                         " rows, one for each column of a of shape %s",
                         shape_label(b).text, a->dims[1], shape_label(a).text);
    call->outputs->shape = (Shape){2, {a->dims[0], b->dims[1]}};
    return true;
}

static bool run_matmul(Call *call) {
    const Tensor *a = call_tensor(call, A), *b = call_tensor(call, B);
    if (a->is_sparse == b->is_sparse)
        return call_fail(call, a->is_sparse ? B : A, ERROR_BAD_VALUE,
                         "a and b are both %s: expected one sparse and one dense. Use %s",
                         a->is_sparse ? "sparse" : "dense",
                         a->is_sparse ? "sparse_to_dense on one" : "matmul");
    return sparse_product(call->task, a, b, call->outputs);
}

static const Op ops[] = {
    {
        .name = "sparse_to_dense",
        .summary = "A sparse tensor with its gaps filled in.",
        .example =
            JSON({"input" : {"dense_shape" : [ 2, 3 ], "indices" : [[ 0, 1 ]], "values" : [5]}}),
        .dtypes = DTYPES_ORDERED,
        .arguments =
            {
                {"input", ARG_SPARSE, "The tensor to fill in"},
                {"default_value", ARG_SCALAR, "What a gap holds",
                 .absent = "0, false or the empty string"},
            },
        .infer = infer_same_shape,
        .run = run_to_dense,
    },
    {
        .name = "dense_to_sparse",
        .summary = "The elements that are not 0, false or the empty string, as a sparse tensor.",
        .example = JSON({"input" : [ [ 0, 5, 0 ], [ 0, 0, 7 ] ]}),
        .dtypes = DTYPES_ORDERED,
        .arguments = {{"input", ARG_AS_IS, "Any tensor; a sparse one loses its zero entries"}},
        .outputs = {{.is_sparse = true}},
        .infer = infer_same_shape,
        .run = run_to_sparse,
    },
    {
        .name = "sparse_reshape",
        .summary = "The same entries, in the same order, in another shape.",
        .example = JSON({
            "input" : {"dense_shape" : [6], "indices" : [[4]], "values" : [5]},
            "shape" : [ -1, 2 ]
        }),
        .dtypes = DTYPES_ORDERED,
        .arguments =
            {
                {"input", ARG_SPARSE, "The tensor to reshape"},
                {"shape", ARG_INTEGERS, "The new sizes; one may be -1, for the rest",
                 .sets_size = true, .check = check_new_shape},
            },
        .outputs = {{.is_sparse = true}},
        .infer = infer_reshape,
        .run = run_reshape,
    },
    {
        .name = "sparse_transpose",
        .summary = "A sparse tensor with its axes in another order.",
        .example =
            JSON({"input" : {"dense_shape" : [ 2, 3 ], "indices" : [[ 0, 1 ]], "values" : [5]}}),
        .dtypes = DTYPES_ORDERED,
        .arguments =
            {
                {"input", ARG_SPARSE, "The tensor to transpose"},
                {"perm", ARG_INTEGERS, "The axis of input that each axis of the result is",
                 .absent = "the axes in reverse", .check = check_permutation},
            },
        .outputs = {{.is_sparse = true}},
        .infer = infer_transpose,
        .run = run_transpose,
    },
    {
        .name = "sparse_reduce_sum",
        .summary =
            "The sum of the entries, as a dense tensor. An integer sum that does not fit its "
            "dtype is an error.",
        .example = JSON({
            "input" :
                {"dense_shape" : [ 2, 3 ], "indices" : [ [ 0, 1 ], [ 0, 2 ] ], "values" : [ 5, 7 ]},
            "axis" : 1
        }),
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                {"input", ARG_SPARSE, "The tensor to reduce"},
                {"axis", ARG_INTEGERS, "The axis or axes to sum over", .absent = "every axis",
                 .check = check_axes},
                {"keep_dims", ARG_FLAG, "Keep each of those axes, with size 1",
                 .fallback = DEFAULT(false)},
            },
        .infer = infer_reduction,
        .takes_unknown_rank = true,
        .run = run_reduce_sum,
    },
    {
        .name = "sparse_add",
        .summary = "The sum of two sparse tensors, with an entry wherever either has one. With a "
                   "dense operand the result is dense.",
        .example = JSON({
            "a" : {"dense_shape" : [4], "indices" : [ [0], [2] ], "values" : [ 1, 2 ]},
            "b" : {"dense_shape" : [4], "indices" : [ [2], [3] ], "values" : [ 3, 4 ]}
        }),
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                {"a", ARG_AS_IS, "The first operand"},
                {"b", ARG_AS_IS, "The second, of the same shape"},
            },
        .outputs = {{.is_sparse = true}},
        .infer = infer_add,
        .run = run_add,
    },
    {
        .name = "sparse_dense_matmul",
        .summary = "The dense product of a sparse matrix and a dense one, in either order. Gaps "
                   "add nothing, even against NaN, and integers wrap.",
        .example = JSON({
            "a" : {"dense_shape" : [ 2, 3 ], "indices" : [[ 0, 1 ]], "values" : [5]},
            "b" : [ [ 1, 2 ], [ 3, 4 ], [ 5, 6 ] ]
        }),
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                {"a", ARG_AS_IS, "The left matrix", .check = check_matrix},
                {"b", ARG_AS_IS, "The right matrix: dense if a is sparse, and sparse if a is dense",
                 .check = check_matrix},
            },
        .infer = infer_matmul,
        .run = run_matmul,
    },
};

const Family sparse_family = {"Sparse", ops, COUNT_OF(ops)};
