/* Ops that keep every element in its order, and change how it is described. */
#include "core/convert.h"
#include "core/ops/catalogue.h"

enum { INPUT, SHAPE };

/* The output is the input's own elements. */
static bool run_view(Call *call) {
    tensor_view(call->outputs, call_tensor(call, INPUT), 0);
    return true;
}

/* Reads the wanted shape, in which -1 becomes UNKNOWN, and finds that wildcard. */
static bool read_new_shape(Call *call, Shape *shape, int *wildcard) {
    const int64_t *dims = call_tensor(call, SHAPE)->data;
    size_t rank = tensor_count(call_tensor(call, SHAPE));
    if (rank > MAX_RANK)
        return call_fail(call, SHAPE, ERROR_TOO_LARGE,
                         "shape has %zu dimensions, and the limit on rank is %d", rank, MAX_RANK);
    *wildcard = -1;
    for (shape->rank = 0; shape->rank < (int)rank; shape->rank++) {
        int64_t dim = shape->dims[shape->rank] = dims[shape->rank];
        if (dim < -1 || (dim == -1 && *wildcard >= 0))
            return call_fail(call, SHAPE, ERROR_BAD_SHAPE,
                             "found shape %s: expected sizes of 0 or more, and one -1 at most",
                             dims_label(dims, rank).text);
        if (dim == -1)
            *wildcard = shape->rank;
    }
    return true;
}

static size_t nonzero_product(const Shape *shape) {
    size_t product = 1;
    for (int i = 0; i < shape->rank; i++)
        product = saturating_multiply(product, shape->dims[i] > 0 ? (size_t)shape->dims[i] : 1);
    return product;
}

static bool infer_reshape(Call *call) {
    const Shape *from = &call_tensor(call, INPUT)->shape;
    Shape *to = &call->outputs->shape;
    int wildcard;
    if (!read_new_shape(call, to, &wildcard))
        return false;
    if (!shape_is_known(from))
        return true;
    size_t count = shape_count(from), given = shape_count(to);
    if (wildcard < 0 && given == count)
        return true;
    if (wildcard >= 0 && (given ? count % given : count) == 0) {
        /* Any size would do beside a 0. As in TensorFlow, the zeros on both sides cancel. */
        to->dims[wildcard] =
            (int64_t)(given ? count / given : nonzero_product(from) / nonzero_product(to));
        return true;
    }
    return call_fail(call, SHAPE, ERROR_BAD_SHAPE,
                     "cannot reshape the %zu elements of shape %s to %s: expected sizes whose "
                     "product %s %zu",
                     count, shape_label(from).text, dims_label(to->dims, (size_t)to->rank).text,
                     wildcard < 0 ? "is" : "divides", count);
}

static bool infer_cast(Call *call) {
    const Tensor *input = call_tensor(call, INPUT);
    call->outputs->shape = input->shape;
    return convert_check(call->task, input->dtype, call->dtype, call->operands[INPUT].place);
}

static bool run_cast(Call *call) {
    *call->outputs = tensor_share(call_tensor(call, INPUT));
    return convert_tensor(call->task, call->outputs, call->dtype);
}

static const Op ops[] = {
    {
        .name = "reshape",
        .summary = "The same elements, in the same order, in another shape.",
        .example = JSON({"tensor": [[1, 2, 3], [4, 5, 6]], "shape": [-1, 2]}), .dtypes = DTYPES_ALL,
                        .arguments =
                            {
                                {"tensor", ARG_VALUE, .summary = "The tensor to reshape"},
                                {"shape", ARG_INTEGERS,
                                 .summary = "The new sizes; one may be -1, for the rest"},
                            },
                        .infer = infer_reshape, .takes_unknown_rank = true, .run = run_view,
            },
            {
                .name = "cast",
                .summary = "Converts to `dtype`. A float truncates and saturates into an integer, "
                           "with NaN "
                           "as 0; an integer wraps into a narrower one.",
                .example = JSON({"x": [1.9, -1.9, 300], "dtype": "int8"}), .dtypes = DTYPES_ALL,
                                 .needs_dtype = true,
                                 .arguments = {{"x", ARG_TENSOR, "The tensor to convert",
                                                .dtypes = DTYPES_ALL}},
                                 .infer = infer_cast, .takes_unknown_rank = true, .run = run_cast,
                },
};

const Family reshaping_family = {"Reshaping", ops, COUNT_OF(ops)};
