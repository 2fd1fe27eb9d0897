/* Products of vectors, matrices and tensors. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/operands.h"
#include "api/program/numpy/views.h"
#include "core/drivers/linalg/equation.h"

enum { A, B };

/* Promotes factors to one dtype, which is the result's. Booleans then become floats, whose sum of
 * products is 0 only where theirs is false. */
static bool read_factors(Python *py, Value *factors, size_t count, DType *dtype) {
    if (!promote_operands(py, factors, count))
        return false;
    *dtype = array_dtype(factors[0]);
    for (size_t i = 0; *dtype == DTYPE_BOOL && i < count; i++) {
        factors[i] = array_cast(py, factors[i], count > 2 ? DTYPE_FLOAT64 : DTYPE_FLOAT32);
        if (!is_given(factors[i]))
            return false;
    }
    return true;
}

static Value as_result(Python *py, Value sums, DType dtype) {
    return dtype == DTYPE_BOOL ? array_cast(py, sums, dtype) : sums;
}

static Value refuse_shapes(Python *py, Value a, int a_axis, Value b, int b_axis) {
    const Shape *left = array_traced_shape(a), *right = array_traced_shape(b);
    return refuse(py,
                  "shapes %s and %s are not aligned: axis %d of the first has size %" PRId64
                  ", and axis %d of the second %" PRId64,
                  numpy_shape_label(left).text, numpy_shape_label(right).text, a_axis,
                  left->dims[a_axis], b_axis, right->dims[b_axis]);
}

static bool are_aligned(Value a, int a_axis, Value b, int b_axis) {
    return dim_agrees(array_traced_shape(a)->dims[a_axis], array_traced_shape(b)->dims[b_axis]);
}

/* Whether a tensor is another with its last two axes swapped. */
static bool is_transpose(const Traced *traced) {
    enum { X, PERM };
    const Step *step = traced->step;
    int rank = traced->shape.rank;
    if (!step->op || strcmp(step->op->name, "transpose") != 0 || rank < 2 ||
        step->arguments[X].tensors[0]->dtype != traced->dtype)
        return false;
    if (step->arguments[PERM].count == 0)
        return rank == 2;
    const Tensor *perm = traced_constant(step->arguments[PERM].tensors[0]);
    bool swaps = perm && perm->dtype == DTYPE_INT64;
    for (int i = 0; swaps && i < rank; i++)
        swaps = tensor_index(perm, (size_t)i) == (i < rank - 2 ? i : 2 * rank - 3 - i);
    return swaps;
}

/* The op reads a matrix either way round, so a transpose need never be made. */
static Value untransposed(Python *py, Value matrix, bool *is_transposed) {
    const Traced *traced = array_read(py, matrix);
    *is_transposed = traced && is_transpose(traced);
    return *is_transposed ? array_new(py, traced->step->arguments[0].tensors[0]) : matrix;
}

static Value matmul(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value factors[] = {arguments[A], arguments[B]};
    DType dtype;
    if (!read_factors(py, factors, COUNT_OF(factors), &dtype))
        return NO_VALUE;
    Value a = factors[A], b = factors[B];
    if (array_rank(a) == 0 || array_rank(b) == 0)
        return refuse(py, "a matrix product cannot take a scalar: use *");
    bool is_row = array_rank(a) == 1, is_column = array_rank(b) == 1, flips_a, flips_b;
    int a_axis = array_rank(a) - 1, b_axis = is_column ? 0 : array_rank(b) - 2;
    if (!are_aligned(a, a_axis, b, b_axis))
        return refuse_shapes(py, a, a_axis, b, b_axis);

    a = untransposed(py, is_row ? OP(py, "expand_dims", a, int_value(0)) : a, &flips_a);
    b = untransposed(py, is_column ? OP(py, "expand_dims", b, int_value(1)) : b, &flips_b);
    Value product = OP(py, "matmul", a, b, bool_value(flips_a), bool_value(flips_b));
    if (is_row)
        product = OP(py, "squeeze", product, int_value(-2));
    if (is_column)
        product = OP(py, "squeeze", product, int_value(-1));
    return as_result(py, product, dtype);
}

/* Sums the products of two arrays over pairs of their axes. The others stay, in order. */
static Value contract(Python *py, Value a, const Axes *a_axes, Value b, const Axes *b_axes) {
    static const char letters[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz";
    size_t a_rank = (size_t)array_rank(a), b_rank = (size_t)array_rank(b);
    if (a_axes->count != b_axes->count)
        return refuse(py,
                      "axes names %zu of the first array and %zu of the second: expected as many",
                      a_axes->count, b_axes->count);
    if (a_rank + b_rank >= sizeof letters)
        return refuse(py, "the arrays have %zu dimensions between them, and the limit is %zu",
                      a_rank + b_rank, sizeof letters - 1);
    /* Left to itself, einsum keeps the letters that are used once, in their order above. */
    char *equation = task_allocate(py->task, a_rank + b_rank + 2, 1);
    if (!equation)
        return NO_VALUE;
    char *b_term = equation + a_rank + 1;
    memcpy(equation, letters, a_rank);
    equation[a_rank] = ',';
    memcpy(b_term, letters + a_rank, b_rank);
    for (size_t i = 0; i < a_axes->count; i++) {
        int a_axis = (int)a_axes->list[i], b_axis = (int)b_axes->list[i];
        if (!are_aligned(a, a_axis, b, b_axis))
            return refuse_shapes(py, a, a_axis, b, b_axis);
        b_term[b_axis] = letters[a_axis];
    }
    return NP(py, "einsum", str_value(equation), a, b);
}

static Axes axes_from(int first, int count) {
    Axes axes = {.count = (size_t)count};
    for (int i = 0; i < count; i++)
        axes.list[i] = first + i;
    return axes;
}

static Value tensordot(Python *py, const Function *function, const Value *arguments) {
    enum { AXES = 2 };
    (void)function;
    Value both[] = {arguments[A], arguments[B]};
    if (!promote_operands(py, both, COUNT_OF(both)))
        return NO_VALUE;
    int a_rank = array_rank(both[A]), b_rank = array_rank(both[B]);
    const Sequence *pair = sequence_of(arguments[AXES]);
    Axes a_axes, b_axes;
    if (pair) {
        if (pair->count != 2 || !is_some(pair->items[A]) || !is_some(pair->items[B]))
            return refuse(py, "axes must be a count, or the axes of a and the axes of b");
        if (!axes_argument(py, pair->items[A], a_rank, &a_axes) ||
            !axes_argument(py, pair->items[B], b_rank, &b_axes))
            return NO_VALUE;
    } else {
        int64_t count = 2;
        if (is_given(arguments[AXES]) && !python_integer(py, arguments[AXES], "axes", &count))
            return NO_VALUE;
        if (count < 0 || count > a_rank || count > b_rank)
            return refuse(py, "axes is %" PRId64 ": expected 0 to %d, which both arrays have",
                          count, a_rank < b_rank ? a_rank : b_rank);
        a_axes = axes_from(a_rank - (int)count, (int)count);
        b_axes = axes_from(0, (int)count);
    }
    return array_not_scalar(contract(py, both[A], &a_axes, both[B], &b_axes));
}

/* dot and inner. The variant is the axis of b that is summed, counted from the end. */
static Value dot(Python *py, const Function *function, const Value *arguments) {
    Value both[] = {operand_beside(py, arguments[A], arguments[B]),
                    operand_beside(py, arguments[B], arguments[A])};
    if (!promote_operands(py, both, COUNT_OF(both)))
        return NO_VALUE;
    int a_rank = array_rank(both[A]), b_rank = array_rank(both[B]);
    if (a_rank == 0 || b_rank == 0)
        return NP(py, "multiply", both[A], both[B]);
    int b_axis = b_rank + function->variant;
    if (b_rank == 1 || b_axis == 0)
        return matmul(py, function, both);
    Axes a_axes = axes_from(a_rank - 1, 1), b_axes = axes_from(b_axis, 1);
    return contract(py, both[A], &a_axes, both[B], &b_axes);
}

static Value vdot(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return NP(py, "matmul", NP(py, "ravel", operand_beside(py, arguments[A], arguments[B])),
              NP(py, "ravel", operand_beside(py, arguments[B], arguments[A])));
}

static Value outer(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return NP(py, "multiply", OP(py, "expand_dims", NP(py, "ravel", arguments[A]), int_value(1)),
              NP(py, "ravel", arguments[B]));
}

static Value vecdot(Python *py, const Function *function, const Value *arguments) {
    enum { AXIS = 3 };
    (void)function;
    Value axis = is_given(arguments[AXIS]) ? arguments[AXIS] : int_value(-1), last = int_value(-1);
    Value rows = OP(py, "expand_dims", NP(py, "moveaxis", arguments[A], axis, last), int_value(-2));
    Value columns = OP(py, "expand_dims", NP(py, "moveaxis", arguments[B], axis, last), last);
    return OP(py, "squeeze", NP(py, "matmul", rows, columns), TUPLE(py, int_value(-2), last));
}

/* Of one operand, an einsum that sums nothing is a view. */
static Value einsum_of_one(Python *py, Text subscripts, Value operand, Value result) {
    if (!is_array(operand) || !is_given(result) || array_rank(result) == 0)
        return result;
    Tensor described = {array_dtype(operand), *array_traced_shape(operand)};
    Call call = {.task = py->task,
                 .operands = {{py->at, .text = subscripts}, {py->at, &described, 1}}};
    Equation equation;
    if (!equation_read(&call, 0, 1, &equation))
        return NO_VALUE;
    const Term *input = equation.inputs, *output = &equation.output;
    if (term_set(input) != term_set(output))
        return result;
    AxisSet moves[MAX_RANK] = {0};
    for (int i = 0; i < output->rank; i++)
        for (int j = 0; j < input->rank; j++)
            moves[i] |= (AxisSet)(input->subscripts[j] == output->subscripts[i]) << j;
    return view_moving(py, operand, result, moves, false);
}

static Value einsum(Python *py, const Function *function, const Value *arguments) {
    enum { EQUATION, OPERANDS };
    (void)function;
    const Sequence *operands = sequence_of(arguments[OPERANDS]);
    if (arguments[EQUATION].type != &str_type)
        return refuse(py, "einsum with lists of subscripts is not supported: write them as text, "
                          "as in np.einsum('ij,jk->ik', a, b)");
    if (!operands || operands->count == 0 || operands->count > MAX_TERMS)
        return refuse(py, "einsum takes 1 to %d operands", MAX_TERMS);
    Value factors[MAX_TERMS];
    memcpy(factors, operands->items, operands->count * sizeof *factors);
    DType dtype;
    if (!read_factors(py, factors, operands->count, &dtype))
        return NO_VALUE;
    Value sums = OP(py, "einsum", arguments[EQUATION], tuple_new(py, factors, operands->count));
    sums = as_result(py, sums, dtype);
    return operands->count > 1
               ? sums
               : einsum_of_one(py, arguments[EQUATION].text, operands->items[0], sums);
}

static Value trace(Python *py, const Function *function, const Value *arguments) {
    enum { OFFSET = 1, AXIS1, AXIS2, DTYPE };
    (void)function;
    Value diagonals =
        NP(py, "diagonal", arguments[A], arguments[OFFSET], arguments[AXIS1], arguments[AXIS2]);
    return NP(py, "sum", diagonals, int_value(-1), arguments[DTYPE]);
}

/* The vectors along an axis, moved to the last. */
static Value vectors_of(Python *py, Value array, Value axis) {
    Value moved = NP(py, "moveaxis", array, axis, int_value(-1));
    if (!is_given(moved))
        return NO_VALUE;
    int last = array_rank(moved) - 1;
    const Shape *shape = array_traced_shape(moved);
    shape = shape->dims[last] == UNKNOWN ? array_shape(py, moved) : shape;
    if (shape && shape->dims[last] != 3)
        return refuse(py, "the vectors have %" PRId64 " components: expected 3", shape->dims[last]);
    return shape ? moved : NO_VALUE;
}

/* Each component of a's next times b's after next. */
static Value half_of_cross(Python *py, Value a, Value b) {
    Value last = int_value(-1);
    return NP(py, "multiply", OP(py, "roll", a, int_value(-1), last),
              OP(py, "roll", b, int_value(-2), last));
}

static Value cross(Python *py, const Function *function, const Value *arguments) {
    enum { AXISA = 2, AXISB, AXISC, AXIS };
    (void)function;
    Value axes[AXIS];
    for (int i = AXISA; i <= AXISC; i++)
        axes[i] = is_some(arguments[AXIS]) ? arguments[AXIS]
                  : is_given(arguments[i]) ? arguments[i]
                                           : int_value(-1);
    Value a = vectors_of(py, arguments[A], axes[AXISA]),
          b = vectors_of(py, arguments[B], axes[AXISB]);
    Value product = NP(py, "subtract", half_of_cross(py, a, b), half_of_cross(py, b, a));
    return NP(py, "moveaxis", product, int_value(-1), axes[AXISC]);
}

const Function products_functions[] = {
    {"matmul", "x1, x2, /, out!", matmul},
    {"dot", "a, b, out!", dot, .variant = -2, .is_method = true},
    {"inner", "a, b, /", dot, .variant = -1},
    {"vdot", "a, b, /", vdot},
    {"vecdot", "x1, x2, /, out!, *, axis=-1", vecdot},
    {"outer", "a, b, out!", outer},
    {"tensordot", "a, b, axes=2", tensordot},
    {"einsum", "subscripts, *operands, optimize=False", einsum},
    {"trace", "a, offset=0, axis1=0, axis2=1, dtype=None, out!", trace, .is_method = true},
    {"cross", "a, b, axisa=-1, axisb=-1, axisc=-1, axis=None", cross},
    {0},
};
