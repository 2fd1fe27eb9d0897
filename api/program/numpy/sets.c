/* Arrays as sets: their distinct elements or rows, and membership. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/operands.h"

/* The distinct elements of a vector, in ascending order. What no output needs is never run. */
typedef struct Distinct {
    Value values;
    Value first;   /* where each first appears */
    Value inverse; /* for each element of the vector, its place among `values` */
    Value counts;
} Distinct;

/* arange(len(vector)), for a length that need not be known. */
static Value positions_in(Python *py, Value vector) {
    return NP(py, "flatnonzero", OP_AS(py, DTYPE_BOOL, "ones_like", vector));
}

/* The op `unique` groups by hashing, so only the distinct elements are sorted. */
static Distinct distinct_of(Python *py, Value vector, bool equal_nan) {
    enum { VALUES, IDS, COUNTS };
    const Sequence *groups = sequence_of(OP(py, "unique", vector, bool_value(equal_nan)));
    if (!groups)
        return (Distinct){0};
    Value ids = groups->items[IDS], order = OP(py, "argsort", groups->items[VALUES]);
    Value first = OP(py, "unsorted_segment_min", positions_in(py, ids), ids);
    return (Distinct){OP(py, "sort", groups->items[VALUES]), OP(py, "gather", first, order),
                      OP(py, "gather", OP(py, "argsort", order), ids),
                      OP(py, "gather", groups->items[COUNTS], order)};
}

/* Integers from 0 that compare as the elements do. All NaNs get the last. */
static Value ranks_of(Python *py, Value array, int64_t rows, int64_t columns) {
    return OP(py, "reshape", distinct_of(py, NP(py, "ravel", array), true).inverse,
              TUPLE(py, int_value(rows), int_value(columns)));
}

/* An integer for each row of a matrix, which compares as the row does. Neighbouring columns are
 * merged into one until one is left. A row that holds NaN equals no other. */
static Value row_keys(Python *py, Value matrix, int64_t rows, int64_t columns) {
    if (rows * columns > INT32_MAX)
        return refuse(py, "unique along an axis takes at most %d elements", INT32_MAX);
    Value ranks = ranks_of(py, matrix, rows, columns),
          base = int_value((int128_t)rows * columns + 1);
    Value is_nan = OP(py, "not_equal", matrix, matrix);
    if (is_given(matrix) &&
        array_dtype(matrix) == DTYPE_FLOAT16) /* NumPy puts its NaN first here */
        ranks = OP(py, "where", is_nan, int_value(0), OP(py, "add", ranks, int_value(1)));
    if (columns == 0)
        return OP(py, "sum", ranks, int_value(1));
    while (columns > 1) {
        if (columns % 2)
            ranks = OP(py, "concat", TUPLE(py, ranks, OP(py, "index", ranks, str_value(":, :1"))),
                       int_value(1));
        columns = (columns + 1) / 2;
        Value major = OP(py, "multiply", OP(py, "index", ranks, str_value(":, 0::2")), base);
        ranks = ranks_of(py, OP(py, "add", major, OP(py, "index", ranks, str_value(":, 1::2"))),
                         rows, columns);
    }
    Value keys = OP(py, "squeeze", ranks, int_value(1));
    Value has_nan = OP(py, "any", is_nan, int_value(1));
    return OP(py, "add", OP(py, "multiply", keys, int_value(rows)),
              OP(py, "where", has_nan, positions_in(py, keys), int_value(0)));
}

static Distinct distinct_along(Python *py, Value array, int axis) {
    Value moved = NP(py, "moveaxis", array, int_value(axis), int_value(0));
    const Shape *shape = is_given(moved) ? array_shape(py, moved) : NULL;
    if (!shape)
        return (Distinct){0};
    int64_t rows = shape->dims[0], columns = (int64_t)shape_product(shape, 1, shape->rank);
    Value matrix = OP(py, "reshape", moved, TUPLE(py, int_value(rows), int_value(columns)));
    Distinct distinct = distinct_of(py, row_keys(py, matrix, rows, columns), false);
    distinct.values = OP(py, "gather", array, distinct.first, int_value(axis));
    return distinct;
}

static Value unique(Python *py, const Function *function, const Value *arguments) {
    enum { AR, RETURN_INDEX, RETURN_INVERSE, RETURN_COUNTS, AXIS, EQUAL_NAN };
    (void)function;
    Value whole = as_array(py, arguments[AR], DTYPE_UNKNOWN), array = whole;
    bool equal_nan;
    int axis;
    if (!operand_along_axis(py, &array, arguments[AXIS], NONE, &axis) ||
        !flag_argument(py, arguments[EQUAL_NAN], true, &equal_nan))
        return NO_VALUE;
    Distinct distinct = array_rank(array) == 1 ? distinct_of(py, array, equal_nan)
                                               : distinct_along(py, array, axis);

    Value all[] = {distinct.values, distinct.first, distinct.inverse, distinct.counts};
    Value chosen[COUNT_OF(all)] = {distinct.values};
    size_t count = 1;
    for (int i = RETURN_INDEX; i <= RETURN_COUNTS; i++) {
        bool is_wanted;
        if (!flag_argument(py, arguments[i], false, &is_wanted))
            return NO_VALUE;
        if (is_wanted && i == RETURN_INVERSE && array_rank(array) != array_rank(whole))
            all[i] = NP(py, "reshape", all[i], python_attribute(py, whole, "shape"));
        if (is_wanted)
            chosen[count++] = all[i];
    }
    return count == 1 ? distinct.values : tuple_new(py, chosen, count);
}

/* An element is in a sorted list if its places to the left and the right of its equals differ. */
static Value is_among(Python *py, Value elements, Value list) {
    Value both[] = {elements, list};
    if (!promote_operands(py, both, COUNT_OF(both)))
        return NO_VALUE;
    Value comparable = OP(py, "boolean_mask", both[1], OP(py, "equal", both[1], both[1]));
    Value sorted = OP(py, "sort", comparable);
    return OP(py, "not_equal", OP(py, "searchsorted", sorted, both[0], str_value("left")),
              OP(py, "searchsorted", sorted, both[0], str_value("right")));
}

/* For uint64 and signed integers, which would promote to a float and be rounded. */
static Value is_among_mixed(Python *py, Value elements, Value list) {
    Value possible = OP(py, "boolean_mask", list, OP(py, "greater_equal", list, int_value(0)));
    return OP(py, "logical_and", OP(py, "greater_equal", elements, int_value(0)),
              is_among(py, array_cast(py, elements, DTYPE_UINT64),
                       array_cast(py, possible, DTYPE_UINT64)));
}

static Value isin(Python *py, const Function *function, const Value *arguments) {
    enum { ELEMENT, TEST_ELEMENTS, ASSUME_UNIQUE, INVERT };
    (void)function;
    Value elements = as_array(py, arguments[ELEMENT], DTYPE_UNKNOWN);
    Value list = NP(py, "ravel", operand_beside(py, arguments[TEST_ELEMENTS], elements));
    bool inverts;
    if (!is_given(elements) || !is_given(list) ||
        !flag_argument(py, arguments[INVERT], false, &inverts))
        return NO_VALUE;
    DType a = array_dtype(elements), b = array_dtype(list);
    bool is_mixed = dtype_in(a, DTYPES_INTEGER) && dtype_in(b, DTYPES_INTEGER) &&
                    !dtype_in(promote_dtypes(a, b), DTYPES_INTEGER);
    Value found = is_mixed ? is_among_mixed(py, elements, list) : is_among(py, elements, list);
    return array_not_scalar(inverts ? OP(py, "logical_not", found) : found);
}

static Value union1d(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return NP(py, "unique", NP(py, "concatenate", TUPLE(py, arguments[0], arguments[1]), NONE));
}

static Value intersect1d(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value both = TUPLE(py, NP(py, "unique", arguments[0]), NP(py, "unique", arguments[1]));
    Value all = OP(py, "sort", NP(py, "concatenate", both));
    Value earlier = OP(py, "index", all, str_value(":-1"));
    return OP(py, "boolean_mask", earlier,
              OP(py, "equal", earlier, OP(py, "index", all, str_value("1:"))));
}

static Value setdiff1d(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value all = NP(py, "unique", arguments[0]);
    return OP(py, "boolean_mask", all, OP(py, "logical_not", NP(py, "isin", all, arguments[1])));
}

const Function sets_functions[] = {
    {"unique",
     "ar, return_index=False, return_inverse=False, return_counts=False, axis=None, *, "
     "equal_nan=True, sorted=True",
     unique},
    {"isin", "element, test_elements, assume_unique=False, invert=False, *, kind!", isin},
    {"union1d", "ar1, ar2", union1d},
    {"intersect1d", "ar1, ar2", intersect1d},
    {"setdiff1d", "ar1, ar2", setdiff1d},
    {0},
};
