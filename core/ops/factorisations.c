/* Factorisations of matrices, and what is solved with them. Each is a method of one driver. */
#include "core/drivers/linalg/methods.h"
#include "core/ops/catalogue.h"
#include "core/tensor/broadcast.h"

#include <float.h>
#include <math.h>

enum { MATRIX, RHS, RCOND };

typedef enum Kind {
    SOLVE,
    LEAST_SQUARES,
    INVERSE,
    DETERMINANT,
    LOG_DETERMINANT,
    CHOLESKY,
    QR,
    SVD,
    SYMMETRIC_EIG,
    EIG
} Kind;

/* An output's own axes are letters: m rows, n columns, s right-hand sides, and k for the lesser of
 * m and n. M and N are k too, unless full_matrices makes them m and n. An output that is real
 * whatever the input has a * first. */
static const struct {
    const Method *method;
    const char *axes[MAX_NAMED_OUTPUTS];
} kinds[] = {
    [SOLVE] = {&method_solve, {"ns"}},
    [LEAST_SQUARES] = {&method_least_squares, {"ns", "*s", "*k"}},
    [INVERSE] = {&method_inverse, {"mn"}},
    [DETERMINANT] = {&method_determinant, {""}},
    [LOG_DETERMINANT] = {&method_log_determinant, {"", "*"}},
    [CHOLESKY] = {&method_cholesky, {"mn"}},
    [QR] = {&method_qr, {"mM", "Mn"}},
    [SVD] = {&method_svd, {"*k", "mM", "nN"}},
    [SYMMETRIC_EIG] = {&method_symmetric_eig, {"*n", "mn"}},
    [EIG] = {&method_eig, {"n", "mn"}},
};

static bool check_matrices(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    return shape->rank >= 2 || call_fail(call, argument, ERROR_BAD_SHAPE,
                                         "%s has shape %s: expected a matrix, or a batch of them",
                                         call_name(call, argument), shape_label(shape).text);
}

static bool check_square(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    return (shape->rank >= 2 && dim_agrees(dim_from_end(shape, 1), dim_from_end(shape, 2))) ||
           call_fail(call, argument, ERROR_BAD_SHAPE,
                     "%s has shape %s: expected a square matrix, or a batch of them",
                     call_name(call, argument), shape_label(shape).text);
}

/* `otherwise` if the op has no such flag. */
static bool flag_named(const Call *call, const char *name, bool otherwise) {
    for (int i = 0; i < (int)op_argument_count(call->op); i++)
        if (strcmp(call_name(call, i), name) == 0)
            return call_flag(call, i);
    return otherwise;
}

static bool wants_vectors(const Call *call) {
    return flag_named(call, call->op->variant == SVD ? "compute_uv" : "compute_v", true);
}

static bool is_full(const Call *call) {
    return wants_vectors(call) && flag_named(call, "full_matrices", false);
}

static const Tensor *rhs_of(const Call *call) {
    return call->op->arguments[RHS].name && call->op->arguments[RHS].kind == ARG_VALUE
               ? call_tensor(call, RHS)
               : NULL;
}

static Shape batch_of(const Tensor *matrices) {
    Shape batch = matrices->shape;
    batch.rank -= 2;
    return batch;
}

/* False if the two batches do not broadcast. */
static bool find_batch(const Call *call, Shape *batch) {
    Shape own = batch_of(call_tensor(call, MATRIX));
    Shape other = rhs_of(call) ? batch_of(rhs_of(call)) : own;
    return shape_broadcast(batch, &own, &other);
}

static int64_t size_of_axis(const Call *call, char letter) {
    const Shape *shape = &call_tensor(call, MATRIX)->shape;
    int64_t m = dim_from_end(shape, 2), n = dim_from_end(shape, 1);
    if (letter == 's')
        return dim_from_end(&call_tensor(call, RHS)->shape, 1);
    if (letter == 'm' || (letter == 'M' && is_full(call)))
        return m;
    if (letter == 'n' || (letter == 'N' && is_full(call)))
        return n;
    return m < n ? m : n; /* UNKNOWN is less than any size */
}

/* rcond is no parameter, for whose value `infer` would wait before it gave the dtypes. */
static bool check_rcond(Call *call, int argument) {
    const Shape *shape = &call_tensor(call, argument)->shape;
    return shape->rank == 0 ||
           call_fail(call, argument, ERROR_BAD_SHAPE, "rcond has shape %s: expected one number",
                     shape_label(shape).text);
}

static DType dtype_of_output(const Call *call, size_t output) {
    if (call->op->variant == EIG && call->dtype)
        return dtype_complex(call->dtype);
    return *kinds[call->op->variant].axes[output] == '*' ? dtype_real(call->dtype) : call->dtype;
}

static bool infer(Call *call) {
    const Tensor *matrix = call_tensor(call, MATRIX), *rhs = rhs_of(call);
    for (size_t i = 0; i < call->output_count; i++)
        call->outputs[i].dtype = dtype_of_output(call, i);
    if (matrix->shape.rank == UNKNOWN || (rhs && rhs->shape.rank == UNKNOWN))
        return true;
    Shape batch;
    if (!find_batch(call, &batch) ||
        (rhs && !dim_agrees(dim_from_end(&matrix->shape, 2), dim_from_end(&rhs->shape, 2))))
        return call_fail(call, RHS, ERROR_BAD_SHAPE,
                         "matrix has shape %s, and rhs %s: expected as many rows in each, and "
                         "batch dimensions that are equal or 1",
                         shape_label(&matrix->shape).text,
                         shape_label(&call_tensor(call, RHS)->shape).text);
    for (size_t i = 0; i < call->output_count; i++) {
        Tensor *output = &call->outputs[i];
        const char *axes = kinds[call->op->variant].axes[i];
        output->shape = batch;
        for (const char *axis = axes + (*axes == '*'); *axis; axis++)
            output->shape.dims[output->shape.rank++] = size_of_axis(call, *axis);
        if (i > 0 && !wants_vectors(call))
            output->shape = (Shape){1, {0}};
    }
    return true;
}

static Stack stack_of(const Call *call) {
    Stack stack = {kinds[call->op->variant].method,
                   call_tensor(call, MATRIX),
                   rhs_of(call),
                   .rows = (size_t)size_of_axis(call, 'm'),
                   .columns = (size_t)size_of_axis(call, 'n'),
                   .sides = rhs_of(call) ? (size_t)size_of_axis(call, 's') : 0,
                   .outputs = call->outputs,
                   .location = call->operands[MATRIX].location,
                   .wants_vectors = wants_vectors(call),
                   .is_full = is_full(call),
                   .is_upper = flag_named(call, "upper", false)};
    find_batch(call, &stack.batch);
    return stack;
}

static bool run(Call *call) {
    for (size_t i = 0; i < call->output_count; i++)
        if (!call_allocate(call, i))
            return false;
    Stack stack = stack_of(call);
    if (call->op->variant != LEAST_SQUARES)
        return stack_solve(call->task, &stack);
    stack.rcond = call_tensor(call, RCOND)
                      ? call_real(call, RCOND)
                      : DBL_EPSILON * (double)max_size(stack.rows, stack.columns);
    if (isnan(stack.rcond))
        return call_fail(call, RCOND, ERROR_BAD_VALUE, "rcond is NaN: expected a number");
    return solve_least_squares(call->task, &stack);
}

static size_t cost(const Call *call) {
    Stack stack = stack_of(call);
    return (size_t)fmin(stack_nanoseconds(&stack) * (double)shape_count(&stack.batch), 1e18);
}

#define FACTORISATION(op_name, kind)                                                               \
    .name = (op_name), .variant = (kind),                                                          \
    .dtypes = DTYPE_RANGE(DTYPE_FLOAT32, DTYPE_FLOAT64) | DTYPES_COMPLEX, .promotes = true,        \
    .infer = infer, .takes_unknown_rank = true, .run = run, .cost = cost
#define ANY_MATRIX(name)                                                                           \
    { name, ARG_VALUE, "A matrix of finite numbers, or a batch of them", .check = check_matrices }
#define SQUARE_MATRIX(name)                                                                        \
    {                                                                                              \
        name, ARG_VALUE, "A square matrix of finite numbers, or a batch of them",                  \
            .check = check_square                                                                  \
    }
#define RIGHT_HAND_SIDES                                                                           \
    {                                                                                              \
        "rhs", ARG_VALUE, "A column for each right-hand side. Batches broadcast",                  \
            .check = check_matrices                                                                \
    }
#define FULL_MATRICES                                                                              \
    { "full_matrices", ARG_FLAG, "Make the orthogonal factors square", .fallback = DEFAULT(false) }
#define COMPUTE_V                                                                                  \
    {                                                                                              \
        "compute_v", ARG_FLAG, "Find the vectors too, or else `v` is empty",                       \
            .fallback = DEFAULT(true)                                                              \
    }

static const Op ops[] = {
    {
        FACTORISATION("matrix_solve", SOLVE),
        .summary = "The x for which `matrix` times x is `rhs`. A singular matrix is `bad_value`.",
        .arguments = {SQUARE_MATRIX("matrix"), RIGHT_HAND_SIDES},
        .example = JSON({"matrix" : [ [ 2, 0 ], [ 1, 4 ] ], "rhs" : [ [2], [9] ]}),
    },
    {
        FACTORISATION("matrix_solve_ls", LEAST_SQUARES),
        .summary = "The shortest x that brings `matrix` times x nearest to `rhs`. Each residual is "
                   "a sum of squares, or NaN if the matrix's columns are not independent.",
        .arguments = {ANY_MATRIX("matrix"),
                      RIGHT_HAND_SIDES,
                      {"rcond", ARG_TENSOR,
                       "Singular values up to this share of the largest count as 0",
                       .absent = "2^-52 times the longer side", .dtypes = DTYPE_BIT(DTYPE_FLOAT64),
                       .check = check_rcond}},
        .outputs = {{"solution"}, {"residuals"}, {"singular_values"}},
        .example = JSON({"matrix" : [ [2], [0] ], "rhs" : [ [6], [1] ]}),
    },
    {
        FACTORISATION("matrix_inverse", INVERSE),
        .summary = "The inverse of a matrix. A singular one is `bad_value`.",
        .arguments = {SQUARE_MATRIX("input")},
        .example = JSON({"input" : [ [ 2, 1 ], [ 1, 1 ] ]}),
    },
    {
        FACTORISATION("matrix_determinant", DETERMINANT),
        .summary = "The determinant of a matrix.",
        .arguments = {SQUARE_MATRIX("input")},
        .example = JSON({"input" : [ [ 0, 1 ], [ 1, 0 ] ]}),
    },
    {
        FACTORISATION("log_matrix_determinant", LOG_DETERMINANT),
        .summary = "The determinant's sign and the logarithm of its magnitude, which does not "
                   "overflow. For a singular matrix they are 0 and minus infinity.",
        .arguments = {SQUARE_MATRIX("input")},
        .outputs = {{"sign"}, {"log_abs_determinant"}},
        .example = JSON({"input" : [ [ 0, 1 ], [ 1, 0 ] ]}),
    },
    {
        FACTORISATION("cholesky", CHOLESKY),
        .summary = "The lower triangle that, times its adjoint, is a self-adjoint matrix. One that "
                   "is not positive definite is `bad_value`.",
        .arguments = {SQUARE_MATRIX("input"),
                      {"upper", ARG_FLAG, "Read and give the upper triangle, not the lower",
                       .fallback = DEFAULT(false)}},
        .example = JSON({"input" : [ [ 4, 2 ], [ 2, 5 ] ]}),
    },
    {
        FACTORISATION("qr", QR),
        .summary =
            "Orthonormal columns `q` and an upper triangle `r`, whose product is the matrix.",
        .arguments = {ANY_MATRIX("input"), FULL_MATRICES},
        .outputs = {{"q"}, {"r"}},
        .example = JSON({"input" : [ [ 0, 1 ], [ 2, 3 ] ]}),
    },
    {
        FACTORISATION("svd", SVD),
        .summary = "The singular values `s`, largest first, and orthonormal columns `u` and `v`. "
                   "The matrix is `u` times diag(`s`) times the adjoint of `v`.",
        .arguments = {ANY_MATRIX("input"),
                      {"compute_uv", ARG_FLAG,
                       "Find the vectors too, or else `u` and `v` are empty",
                       .fallback = DEFAULT(true)},
                      FULL_MATRICES},
        .outputs = {{"s"}, {"u"}, {"v"}},
        .example = JSON({"input" : [ [ 3, 0 ], [ 0, 2 ] ]}),
    },
    {
        FACTORISATION("self_adjoint_eig", SYMMETRIC_EIG),
        .summary = "A self-adjoint matrix's eigenvalues `e`, smallest first, and its unit "
                   "eigenvectors, the columns of `v`.",
        .arguments = {SQUARE_MATRIX("input"),
                      COMPUTE_V,
                      {"upper", ARG_FLAG, "Read the upper triangle, not the lower",
                       .fallback = DEFAULT(false)}},
        .outputs = {{"e"}, {"v"}},
        .example = JSON({"input" : [ [ 3, 0 ], [ 0, 2 ] ]}),
    },
    {
        FACTORISATION("eig", EIG),
        .summary = "A matrix's eigenvalues `e`, in no set order, and its unit eigenvectors, the "
                   "columns of `v`. Both are complex.",
        .arguments = {SQUARE_MATRIX("input"), COMPUTE_V},
        .outputs = {{"e"}, {"v"}},
        .example = JSON({"input" : [ [ 3, 0 ], [ 0, 2 ] ]}),
    },
};

const Family factorisations_family = {"Factorisations and solvers", ops, COUNT_OF(ops)};
