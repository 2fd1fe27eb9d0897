/* Sums of products. */
#include "core/drivers/complex/products.h"
#include "core/drivers/linalg/contract.h"
#include "core/drivers/linalg/product.h"
#include "core/drivers/move/view.h"
#include "core/ops/catalogue.h"
#include "core/stream/folds/contract.h"
#include "core/tensor/broadcast.h"

enum { A, B, TRANSPOSE_A, TRANSPOSE_B };
enum { EQUATION, INPUTS };

/* A factor's shape once it is transposed as asked. */
typedef struct Stack {
    Shape batch;
    int64_t rows, columns;
    bool is_transposed;
} Stack;

static Stack stack_of(const Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    bool flips = call_flag(call, argument == A ? TRANSPOSE_A : TRANSPOSE_B);
    Stack stack = {*shape, dim_from_end(shape, flips ? 1 : 2), dim_from_end(shape, flips ? 2 : 1),
                   flips};
    stack.batch.rank -= 2;
    return stack;
}

static bool check_matrices(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    return shape->rank >= 2 ||
           call_fail(call, argument, ERROR_BAD_SHAPE,
                     "%s has shape %s: expected a matrix, or a batch of them. For a %s",
                     call_name(call, argument), shape_label(shape).text,
                     shape->rank ? "vector, use expand_dims or einsum" : "scalar, use multiply");
}

static Label factor_label(const Call *call, int argument) {
    Label label = shape_label(&call_tensor(call, argument)->shape);
    label_append(&label, "%s", stack_of(call, argument).is_transposed ? ", transposed," : "");
    return label;
}

static bool infer_matmul(Call *call) {
    Stack a = stack_of(call, A), b = stack_of(call, B);
    if (!dim_agrees(a.columns, b.rows))
        return call_fail(call, B, ERROR_BAD_SHAPE,
                         "a of shape %s has rows of length %" PRId64 ", but b of shape %s has "
                         "columns of length %" PRId64 ": expected equal lengths",
                         factor_label(call, A).text, a.columns, factor_label(call, B).text, b.rows);
    Shape *shape = &call->outputs->shape;
    if (!shape_broadcast(shape, &a.batch, &b.batch))
        return call_fail(call, B, ERROR_BAD_SHAPE,
                         "a is a batch of %s matrices, and b of %s: expected batch dimensions that "
                         "are equal or 1",
                         shape_label(&a.batch).text, shape_label(&b.batch).text);
    shape->dims[shape->rank++] = a.rows;
    shape->dims[shape->rank++] = b.columns;
    return true;
}

static Factor factor_of(const Call *call, int argument) {
    const Tensor *tensor = call_tensor(call, argument);
    Strides batch = view_broadcast(tensor, &call->outputs->shape).axes;
    batch.rank -= 2;
    return (Factor){tensor, batch, (size_t)dim_from_end(&tensor->shape, 1),
                    stack_of(call, argument).is_transposed};
}

static bool run_matmul(Call *call) {
    Stack a = stack_of(call, A), b = stack_of(call, B);
    Product product = {factor_of(call, A), factor_of(call, B), (size_t)a.rows, (size_t)b.columns,
                       (size_t)a.columns};
    if (dtype_in(call->dtype, DTYPES_COMPLEX))
        return multiply_complex_matrices(call->task, &product, call->outputs);
    return multiply_matrices(call->task, &product, call->outputs);
}

/* The batch's axes go by their places from the last. */
static Term term_of_matrices(int rank, uint8_t rows, uint8_t columns, bool is_transposed) {
    Term term = {rank};
    for (int i = 0; i < rank - 2; i++)
        term.subscripts[i] = (uint8_t)(LETTERS + rank - 3 - i);
    term.subscripts[rank - 2] = is_transposed ? columns : rows;
    term.subscripts[rank - 1] = is_transposed ? rows : columns;
    return term;
}

static bool stream_matmul(Call *call) {
    enum { ROW, DEPTH, COLUMN };
    Equation equation = {2,
                         {term_of_matrices(call_tensor(call, A)->shape.rank, ROW, DEPTH,
                                           call_flag(call, TRANSPOSE_A)),
                          term_of_matrices(call_tensor(call, B)->shape.rank, DEPTH, COLUMN,
                                           call_flag(call, TRANSPOSE_B))},
                         term_of_matrices(call->outputs->shape.rank, ROW, COLUMN, false)};
    return stream_contraction(call, A, &equation);
}

static size_t cost_of_matmul(const Call *call) {
    return saturating_multiply(tensor_count(call->outputs), (size_t)stack_of(call, A).columns);
}

static bool check_equation(Call *call, int argument) {
    Equation equation;
    return call->is_settled || equation_read(call, argument, INPUTS, &equation);
}

static bool infer_einsum(Call *call) {
    Equation equation;
    if (!equation_read(call, EQUATION, INPUTS, &equation))
        return false;
    call->outputs->shape = equation_shape(&equation, &equation.output);
    return true;
}

static bool run_einsum(Call *call) {
    Equation equation;
    return equation_read(call, EQUATION, INPUTS, &equation) &&
           contract(call->task, &equation, call_tensor(call, INPUTS), call->outputs);
}

static bool stream_einsum(Call *call) {
    Equation equation;
    return equation_read(call, EQUATION, INPUTS, &equation) &&
           stream_contraction(call, INPUTS, &equation);
}

static size_t cost_of_einsum(const Call *call) {
    Call copy = *call; /* `infer` has read the equation, so nothing will be blamed on it */
    Equation equation;
    return equation_read(&copy, EQUATION, INPUTS, &equation) ? contraction_cost(&equation) : 0;
}

static const Op ops[] = {
    {
        .name = "matmul",
        .summary = "The matrix product over the last two axes. Other axes broadcast, and integers "
                   "wrap.",
        .dtypes = DTYPES_NUMBER | DTYPES_COMPLEX,
        .arguments =
            {
                {"a", ARG_VALUE, .summary = "The left matrix, or a batch of them",
                 .check = check_matrices},
                {"b", ARG_VALUE, .summary = "The right matrix, or a batch of them",
                 .check = check_matrices},
                {"transpose_a", ARG_FLAG, "Transpose each left matrix first",
                 .fallback = DEFAULT(false)},
                {"transpose_b", ARG_FLAG, "Transpose each right matrix first",
                 .fallback = DEFAULT(false)},
            },
        .infer = infer_matmul,
        .run = run_matmul,
        .stream = stream_matmul,
        .cost = cost_of_matmul,
        .example = JSON({"a" : [ [ 1, 2 ], [ 3, 4 ] ], "b" : [ [5], [6] ]}),
    },
    {
        .name = "einsum",
        .summary = "A sum of products in Einstein's notation. Without `->`, the result has the "
                   "letters that are used once, in order. Integers wrap.",
        .dtypes = DTYPES_NUMBER,
        .arguments =
            {
                {"equation", ARG_TEXT,
                 .summary = "A letter for each axis, or `...` for several, as in `ij,jk->ik`",
                 .check = check_equation},
                {"inputs", ARG_VALUES, .summary = "A tensor for each term before the `->`"},
            },
        .infer = infer_einsum,
        .run = run_einsum,
        .stream = stream_einsum,
        .cost = cost_of_einsum,
        .example = JSON({"equation" : "ij,j->i", "inputs" : [ [ [ 1, 2 ], [ 3, 4 ] ], [ 5, 6 ] ]}),
    },
};

const Family linear_algebra_family = {"Linear algebra", ops, COUNT_OF(ops)};
