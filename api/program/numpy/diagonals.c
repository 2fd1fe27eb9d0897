/* Diagonals and triangles of matrices. Diagonal k holds the elements whose column is their row
 * plus k. */
#include "api/program/numpy/assignment.h"
#include "api/program/numpy/axes.h"
#include "api/program/numpy/creation.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/subscript.h"
#include "api/program/numpy/views.h"

/* One that lies beyond every matrix is brought near enough for sums not to overflow. */
static bool diagonal_argument(Python *py, Value value, int64_t *k) {
    const int64_t far = INT64_MAX / 4;
    *k = 0;
    if (is_given(value) && !python_integer(py, value, "the diagonal", k))
        return false;
    *k = *k > far ? far : *k < -far ? -far : *k;
    return true;
}

/* Where the comparison `op` holds between an element's diagonal and k. */
static Value compare_diagonals(Python *py, const char *op, int64_t rows, int64_t columns,
                               int64_t k) {
    Value on_diagonal = OP(py, "expand_dims", counting(py, k, rows), int_value(1));
    return OP(py, op, counting(py, 0, columns), on_diagonal);
}

/* From the arguments N, M and k. */
static Value read_pattern(Python *py, const char *op, Value n, Value m, Value given_k) {
    int64_t rows, columns, k;
    return count_argument(py, n, "the number of rows", &rows) &&
                   count_argument(py, is_some(m) ? m : n, "the number of columns", &columns) &&
                   diagonal_argument(py, given_k, &k)
               ? compare_diagonals(py, op, rows, columns, k)
               : NO_VALUE;
}

/* eye and tri */
static Value np_pattern(Python *py, const Function *function, const Value *arguments) {
    enum { N, M, K, DTYPE };
    DType dtype;
    if (!dtype_argument(py, arguments[DTYPE], &dtype))
        return NO_VALUE;
    Value pattern = read_pattern(py, function->op, arguments[N], arguments[M], arguments[K]);
    return array_ordered(as_array(py, pattern, dtype ? dtype : DTYPE_FLOAT64), true);
}

static Value np_identity(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return NP(py, "eye", arguments[0], NO_VALUE, NO_VALUE, arguments[1]);
}

static Value np_triangle(Python *py, const Function *function, const Value *arguments) {
    Value matrix = as_array(py, arguments[0], DTYPE_UNKNOWN);
    const Shape *shape = array_shape(py, matrix);
    int64_t k;
    if (!shape || !diagonal_argument(py, arguments[1], &k))
        return NO_VALUE;
    if (shape->rank == 0)
        return refuse(py, "%s takes a matrix, and not a scalar", function->name);
    int64_t columns = shape->dims[shape->rank - 1];
    int64_t rows = shape->rank > 1 ? shape->dims[shape->rank - 2] : columns;
    return OP(py, "where", compare_diagonals(py, function->op, rows, columns, k), matrix,
              OP_AS(py, array_dtype(matrix), "zeros", int_value(1)));
}

static Value np_triangle_indices(Python *py, const Function *function, const Value *arguments) {
    enum { N, K, M };
    return NP(py, "nonzero",
              read_pattern(py, function->op, arguments[N], arguments[M], arguments[K]));
}

static Value np_diagonal(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { A, OFFSET, AXIS1, AXIS2 };
    Value array = as_array(py, arguments[A], DTYPE_UNKNOWN);
    int64_t k;
    int rows, columns;
    if (!is_given(array) || !diagonal_argument(py, arguments[OFFSET], &k) ||
        !axis_argument(py, is_given(arguments[AXIS1]) ? arguments[AXIS1] : int_value(0),
                       array_rank(array), &rows) ||
        !axis_argument(py, is_given(arguments[AXIS2]) ? arguments[AXIS2] : int_value(1),
                       array_rank(array), &columns))
        return NO_VALUE;
    if (rows == columns)
        return refuse(py, "axis1 and axis2 are both %d: expected two axes", rows);
    if (k != 0)
        array = python_item(py, array,
                            index_along(py, k > 0 ? columns : rows,
                                        slice_new(py, int_value(imaxabs(k)), NONE, NONE)));
    const Shape *from = array_shape(py, array);
    if (!from)
        return NO_VALUE;
    Shape shape = {0};
    AxisSet moves[MAX_RANK];
    for (int axis = 0; axis < from->rank; axis++) {
        if (axis != rows && axis != columns) {
            moves[shape.rank] = (AxisSet)1 << axis;
            shape.dims[shape.rank++] = from->dims[axis];
        }
    }
    moves[shape.rank] = (AxisSet)1 << rows | (AxisSet)1 << columns;
    shape.dims[shape.rank++] = (int64_t)min_size(from->dims[rows], from->dims[columns]);
    return view_strided(py, array, &shape, moves);
}

static Value np_diag(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value array = as_array(py, arguments[0], DTYPE_UNKNOWN);
    const Shape *shape = array_shape(py, array);
    int64_t k;
    if (!shape || !diagonal_argument(py, arguments[1], &k))
        return NO_VALUE;
    if (shape->rank == 2)
        return NP(py, "diagonal", array, arguments[1]);
    if (shape->rank != 1)
        return refuse(py, "diag takes one or two dimensions, and this array has shape %s",
                      numpy_shape_label(shape).text);
    int64_t size = shape->dims[0] + imaxabs(k);
    Value zeros =
        OP_AS(py, array_dtype(array), "zeros", TUPLE(py, int_value(size), int_value(size)));
    Value first = int_value(k >= 0 ? k : (int128_t)-k * size);
    return array_ordered(OP(py, "as_strided_update", zeros, shape_value(py, shape),
                            int_value(size + 1), first, array),
                         true);
}

static Value np_fill_diagonal(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Shape *shape = is_array(arguments[0]) ? array_shape(py, arguments[0]) : NULL;
    if (!shape || shape->rank != 2)
        return refuse(py, "fill_diagonal takes an array of two dimensions");
    if (is_array(arguments[1]) && array_rank(arguments[1]) > 0 &&
        arrays_may_overlap(arguments[0], arguments[1]))
        return refuse(py, "val shares memory with the array: pass a .copy() of it");
    Value positions = counting(py, 0, (int64_t)min_size(shape->dims[0], shape->dims[1]));
    return array_set_item(py, arguments[0], TUPLE(py, positions, positions), arguments[1])
               ? NONE
               : NO_VALUE;
}

const Function diagonals_functions[] = {
    {"eye", "N, M=None, k=0, dtype=float, order!", np_pattern, "equal"},
    {"identity", "n, dtype=None", np_identity},
    {"tri", "N, M=None, k=0, dtype=float", np_pattern, "less_equal"},
    {"tril", "m, k=0", np_triangle, "less_equal"},
    {"triu", "m, k=0", np_triangle, "greater_equal"},
    {"tril_indices", "n, k=0, m=None", np_triangle_indices, "less_equal"},
    {"triu_indices", "n, k=0, m=None", np_triangle_indices, "greater_equal"},
    {"diag", "v, k=0", np_diag},
    {"diagonal", "a, offset=0, axis1=0, axis2=1", np_diagonal, .is_method = true},
    {"fill_diagonal", "a, val, wrap!", np_fill_diagonal},
    {0},
};
