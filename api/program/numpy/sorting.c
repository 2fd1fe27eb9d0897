/* Sorting, and searching what is sorted. Every sort is stable and puts NaN last, and a partition is
 * a whole sort. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/operands.h"
#include "api/program/numpy/views.h"

enum { SORT_ARITY = 5 }; /* of sort and of partition */

/* NumPy goes by the first letter of an algorithm's name. */
static bool check_kind(Python *py, Value kind, Value stable) {
    Text name;
    if (!is_some(kind))
        return true;
    if (is_some(stable))
        return python_fail(py, "both kind and stable are given: expected one at most");
    return python_text(py, kind, "kind", &name) &&
           ((name.length > 0 && name.bytes[0] && strchr("qhmsQHMS", name.bytes[0])) ||
            python_fail(py,
                        "kind is '%s': expected 'quicksort', 'heapsort', 'mergesort' or 'stable'",
                        text_label(name).text));
}

/* An array with no axes cannot be sorted, yet NumPy gives it the order [0]. */
static bool read_sortable(Python *py, const Function *function, Value *a, Value given, int *axis) {
    if (strcmp(function->op, "argsort") == 0)
        *a = NP(py, "atleast_1d", *a);
    return operand_along_axis(py, a, given, int_value(-1), axis);
}

static Value sort(Python *py, const Function *function, const Value *arguments) {
    enum { A, AXIS, KIND, ORDER, STABLE };
    Value a = arguments[A];
    int axis;
    if (!check_kind(py, arguments[KIND], arguments[STABLE]) ||
        !read_sortable(py, function, &a, arguments[AXIS], &axis))
        return NO_VALUE;
    const Traced *traced = array_read(py, a); /* a slice is a top-k only if the shape is known */
    return traced && trace_measure_if_streaming(py->trace, traced, py->at)
               ? OP(py, function->op, a, int_value(axis))
               : NO_VALUE;
}

/* The positions change nothing, but NumPy raises an error for one that is out of range. */
static bool check_kth(Python *py, Value kth, Value a, int axis) {
    bool is_several = is_array(kth) ? array_rank(kth) > 0 : kth.type->length != NULL;
    const Sequence *positions = python_items(py, is_several ? kth : TUPLE(py, kth));
    const Shape *shape = positions ? array_shape(py, a) : NULL;
    if (!shape)
        return false;
    int64_t length = shape->dims[axis], k;
    for (size_t i = 0; i < positions->count; i++) {
        if (positions->items[i].type == &bool_type)
            return python_fail(py, "kth is a bool: expected an integer");
        if (!python_integer(py, positions->items[i], "kth", &k))
            return false;
        if (shape_count(shape) > 0 && (k < -length || k >= length))
            return python_fail(py, "kth is %" PRId64 ": expected %" PRId64 " to %" PRId64, k,
                               -length, length - 1);
    }
    return true;
}

static Value partition(Python *py, const Function *function, const Value *arguments) {
    enum { A, KTH, AXIS, KIND };
    Value a = arguments[A], kind = arguments[KIND];
    if (is_given(kind) && !(kind.type == &str_type && text_is(kind.text, "introselect")))
        return refuse(py, "kind must be 'introselect', the only one");
    int axis;
    if (!read_sortable(py, function, &a, arguments[AXIS], &axis) ||
        !check_kth(py, arguments[KTH], a, axis))
        return NO_VALUE;
    return OP(py, function->op, a, int_value(axis));
}

/* The methods sort and partition, which write what the function of their name gives. The variant
 * is the position of `axis`. */
static Value sort_in_place(Python *py, const Function *function, const Value *arguments) {
    Value a = arguments[0], axis = arguments[function->variant];
    if (axis.type == &none_type)
        return refuse(py, "axis is None: expected an integer. np.%s gives a flat copy",
                      function->op);
    const Traced *sorted = array_read(py, numpy_call(py, function->op, arguments, SORT_ARITY));
    return array_write(py, a, sorted) ? NONE : NO_VALUE;
}

/* Stable sorts by each key in turn leave the last key in charge. */
static Value lexsort(Python *py, const Function *function, const Value *arguments) {
    enum { KEYS, AXIS };
    (void)function;
    const Sequence *keys = python_items(py, arguments[KEYS]);
    if (!keys || keys->count == 0)
        return keys ? refuse(py, "keys is empty: expected at least one key") : NO_VALUE;
    Value order = NO_VALUE;
    for (size_t i = 0; i < keys->count; i++) {
        Value key = as_array(py, keys->items[i], DTYPE_UNKNOWN);
        const Shape *shape = is_given(key) ? array_shape(py, key) : NULL;
        const Shape *before = shape && i > 0 ? array_shape(py, order) : shape;
        int axis;
        if (!before ||
            !axis_argument(py, is_given(arguments[AXIS]) ? arguments[AXIS] : int_value(-1),
                           shape->rank, &axis))
            return NO_VALUE;
        if (!shape_equals(shape, before))
            return refuse(py, "the keys have shapes %s and %s: expected the same",
                          numpy_shape_label(before).text, numpy_shape_label(shape).text);
        Value along = int_value(axis);
        Value next =
            OP(py, "argsort", i > 0 ? NP(py, "take_along_axis", key, order, along) : key, along);
        order = i > 0 ? NP(py, "take_along_axis", order, next, along) : next;
        if (!is_given(order))
            return NO_VALUE;
    }
    return order;
}

static Value searchsorted(Python *py, const Function *function, const Value *arguments) {
    enum { A, V, SIDE, SORTER };
    (void)function;
    Value both[] = {vector_operand(py, arguments[A], "a"), arguments[V]};
    if (!promote_operands(py, both, COUNT_OF(both)))
        return NO_VALUE;
    if (arguments[SIDE].type == &none_type)
        return refuse(py, "side is None: expected 'left' or 'right'");
    if (is_some(arguments[SORTER])) {
        Value sorter =
            integer_operand(py, vector_operand(py, arguments[SORTER], "sorter"), "sorter");
        const Shape *given = is_given(sorter) ? array_shape(py, sorter) : NULL;
        const Shape *wanted = given ? array_shape(py, both[A]) : NULL;
        if (wanted && !shape_equals(given, wanted))
            return refuse(py, "sorter has shape %s: expected %s, as a has",
                          numpy_shape_label(given).text, numpy_shape_label(wanted).text);
        both[A] = OP(py, "gather", both[A], sorter);
    }
    return OP(py, "searchsorted", both[A], both[V], arguments[SIDE]);
}

/* Which way the bins run is found as the graph runs, since they are often computed. */
static Value digitize(Python *py, const Function *function, const Value *arguments) {
    enum { X, BINS, RIGHT };
    (void)function;
    Value bins = vector_operand(py, arguments[BINS], "bins");
    bool right;
    if (!is_given(bins) || !flag_argument(py, arguments[RIGHT], false, &right))
        return NO_VALUE;
    if (array_dtype(bins) == DTYPE_STRING)
        return refuse(py, "bins holds strings: expected numbers. np.searchsorted takes strings");
    Value rises = OP(py, "all",
                     NP(py, "less_equal", OP(py, "index", bins, str_value(":-1")),
                        OP(py, "index", bins, str_value("1:"))));
    Value rising = OP(py, "where", rises, bins, OP(py, "index", bins, str_value("::-1")));
    Value below = NP(py, "searchsorted", rising, arguments[X], str_value(right ? "left" : "right"));
    return OP(py, "where", rises, below, OP(py, "subtract", OP(py, "size", bins), below));
}

#define SORT_PARAMETERS "a, axis=-1, kind=None, order!, *, stable=None"
#define PARTITION_PARAMETERS "a, kth, axis=-1, kind='introselect', order!"

const Function sorting_functions[] = {
    {"sort", SORT_PARAMETERS, sort, "sort"},
    {"argsort", SORT_PARAMETERS, sort, "argsort", .is_method = true},
    {"partition", PARTITION_PARAMETERS, partition, "sort"},
    {"argpartition", PARTITION_PARAMETERS, partition, "argsort", .is_method = true},
    {"ndarray.sort", SORT_PARAMETERS, sort_in_place, "sort", .variant = 1},
    {"ndarray.partition", PARTITION_PARAMETERS, sort_in_place, "partition", .variant = 2},
    {"lexsort", "keys, axis=-1", lexsort},
    {"searchsorted", "a, v, side='left', sorter=None", searchsorted, .is_method = true},
    {"digitize", "x, bins, right=False", digitize},
    {0},
};
