/* Arrays from Python's values, and arrays of one value. */
#include "api/program/numpy/creation.h"

#include "api/program/numpy/assignment.h"
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/reshaping.h"
#include "api/program/numpy/times.h"
#include "api/program/numpy/views.h"

#include <ctype.h>

bool order_argument(Python *py, Value value, const char *allowed, char *order) {
    Text text = {allowed, 1};
    if (is_some(value) && !python_text(py, value, "order", &text))
        return false;
    *order = text.length == 1 ? (char)toupper((unsigned char)text.bytes[0]) : '\0';
    return (*order && strchr(allowed, *order)) ||
           python_fail(py, "order is \"%s\": expected one of the letters %s", text_label(text).text,
                       allowed);
}

Value counting(Python *py, int64_t first, int128_t count) {
    return OP_AS(py, DTYPE_INT64, "range", int_value(first), int_value(first + count));
}

bool count_argument(Python *py, Value value, const char *name, int64_t *count) {
    return python_integer(py, value, name, count) &&
           (*count >= 0 || python_fail(py, "%s is %" PRId64 ": expected 0 or more", name, *count));
}

/* Gives a new array the order that was asked for. "K" and "A" follow `model`. */
static Value in_order(Value array, char order, Value model) {
    return array_ordered(array, is_given(array) &&
                                    (order == 'C' || (order != 'F' && array_is_row_major(model))));
}

typedef enum Copying { COPIES_ALWAYS, COPIES_IF_NEEDED, COPIES_NEVER } Copying;

static bool copy_argument(Python *py, Value value, Copying fallback, Copying *copying) {
    bool copies;
    if (!flag_argument(py, value, true, &copies))
        return false;
    *copying = !is_given(value)  ? fallback
               : !is_some(value) ? COPIES_IF_NEEDED
               : copies          ? COPIES_ALWAYS
                                 : COPIES_NEVER;
    return true;
}

static Value convert(Python *py, Value object, Value given_dtype, Value given_order,
                     Copying copying) {
    DType dtype;
    char order;
    if (!dtype_argument_for(py, given_dtype, object, &dtype) ||
        !order_argument(py, given_order, "KACF", &order))
        return NO_VALUE;
    Value array = as_array(py, object, dtype);
    if (!is_given(array))
        return NO_VALUE;
    bool is_same = is_array(object) && array.object == object.object && !array_is_scalar(array);
    bool keeps_order = order == 'K' || order == 'A';
    if (copying == COPIES_NEVER && !(is_same && keeps_order))
        return refuse(py, "copy=False cannot be met here: use copy=None");
    if (!is_same || copying == COPIES_ALWAYS)
        return in_order(array_copy(py, array), order, array);
    if (order == 'F')
        return NP(py, "transpose", array_packed(py, NP(py, "transpose", array)));
    return keeps_order ? array : array_packed(py, array);
}

static Value np_array(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { OBJECT, DTYPE, COPY, ORDER, NDMIN };
    Copying copying;
    int64_t ndmin = 0;
    if (!copy_argument(py, arguments[COPY], COPIES_ALWAYS, &copying) ||
        (is_some(arguments[NDMIN]) && !python_integer(py, arguments[NDMIN], "ndmin", &ndmin)))
        return NO_VALUE;
    return with_leading_axes(
        py, convert(py, arguments[OBJECT], arguments[DTYPE], arguments[ORDER], copying), ndmin);
}

static Value np_asarray(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { A, DTYPE, ORDER, COPY };
    Copying copying;
    return copy_argument(py, arguments[COPY], COPIES_IF_NEEDED, &copying)
               ? convert(py, arguments[A], arguments[DTYPE], arguments[ORDER], copying)
               : NO_VALUE;
}

static Value np_ascontiguousarray(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return with_leading_axes(
        py, convert(py, arguments[0], arguments[1], str_value("C"), COPIES_IF_NEEDED), 1);
}

/* The method's order is "C" unless it is given, and it leaves a scalar a scalar. */
static Value np_copy(Python *py, const Function *function, const Value *arguments) {
    Value array = arguments[0], order = arguments[1];
    if (function->is_method && array_is_scalar(array))
        return array;
    return convert(py, array, NO_VALUE,
                   is_some(order) || !function->is_method ? order : str_value("C"), COPIES_ALWAYS);
}

static Value sizes_value(Python *py, Value given) {
    Shape shape;
    return sizes_argument(py, given, &shape) ? shape_value(py, &shape) : NO_VALUE;
}

/* zeros, ones and empty, which gives zeros. */
static Value np_uniform(Python *py, const Function *function, const Value *arguments) {
    enum { SHAPE, DTYPE, ORDER };
    DType dtype;
    char order;
    if (arguments[DTYPE].type == &int_type)
        return refuse(py,
                      "the second argument is the dtype: put the sizes in one tuple, as in "
                      "np.%s((2, 3))",
                      function->name);
    if (!dtype_argument(py, arguments[DTYPE], &dtype) ||
        !order_argument(py, arguments[ORDER], "CF", &order))
        return NO_VALUE;
    Value shape = sizes_value(py, arguments[SHAPE]);
    return array_ordered(OP_AS(py, dtype ? dtype : DTYPE_FLOAT64, function->op, shape),
                         order == 'C');
}

static Value np_full(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    enum { SHAPE, FILL_VALUE, DTYPE, ORDER };
    DType dtype;
    char order;
    if (!dtype_argument(py, arguments[DTYPE], &dtype) ||
        !order_argument(py, arguments[ORDER], "CF", &order))
        return NO_VALUE;
    Value fill = assigned_value(py, arguments[FILL_VALUE], dtype);
    return array_ordered(OP(py, "broadcast_to", fill, sizes_value(py, arguments[SHAPE])),
                         order == 'C');
}

/* What the functions that end in _like take after their array, or after their fill value. */
typedef struct Likeness {
    Value model, shape;
    DType dtype;
    char order;
} Likeness;

static bool read_likeness(Python *py, Value model, const Value *arguments, Likeness *like) {
    enum { DTYPE, ORDER, SUBOK, SHAPE };
    *like = (Likeness){as_array(py, model, DTYPE_UNKNOWN)};
    if (!is_given(like->model) || !dtype_argument(py, arguments[DTYPE], &like->dtype) ||
        !order_argument(py, arguments[ORDER], "KACF", &like->order))
        return false;
    like->dtype = like->dtype ? like->dtype : array_dtype(like->model);
    if (is_some(arguments[SHAPE]))
        like->shape = sizes_value(py, arguments[SHAPE]);
    else if (shape_is_known(array_traced_shape(like->model)))
        like->shape = shape_value(py, array_traced_shape(like->model));
    return !py->task->failed;
}

static Value np_uniform_like(Python *py, const Function *function, const Value *arguments) {
    Likeness like;
    if (!read_likeness(py, arguments[0], arguments + 1, &like))
        return NO_VALUE;
    Value array = is_given(like.shape)
                      ? OP_AS(py, like.dtype, function->variant ? "ones" : "zeros", like.shape)
                      : OP_AS(py, like.dtype, function->op, like.model);
    return in_order(array, like.order, like.model);
}

static Value np_full_like(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Likeness like;
    if (!read_likeness(py, arguments[0], arguments + 2, &like))
        return NO_VALUE;
    Value shape = is_given(like.shape) ? like.shape : shape_value(py, array_shape(py, like.model));
    Value array = OP(py, "broadcast_to", assigned_value(py, arguments[1], like.dtype), shape);
    return in_order(array, like.order, like.model);
}

static Value np_fill(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value value = arguments[1];
    if (is_array(value) ? array_rank(value) > 0 : sequence_of(value) != NULL)
        return refuse(py, "fill takes one value: to broadcast an array, assign it to a[...]");
    return array_set_item(py, arguments[0], ELLIPSIS, value) ? NONE : NO_VALUE;
}

#define UNIFORM "shape, dtype=float, order='C'"
#define LIKE "dtype=None, order='K', subok!, shape=None"
#define CONVERTING "a, dtype=None, order=None, *, copy=None"

const Function creation_functions[] = {
    {"array", "object, dtype=None, *, copy=True, order='K', ndmin=0", np_array},
    {"asarray", CONVERTING, np_asarray},
    {"asanyarray", CONVERTING, np_asarray},
    {"ascontiguousarray", "a, dtype=None", np_ascontiguousarray},
    {"copy", "a, order='K'", np_copy},
    {"ndarray.copy", "a, order='C'", np_copy, .is_method = true},
    {"zeros", UNIFORM, np_uniform, "zeros"},
    {"ones", UNIFORM, np_uniform, "ones"},
    {"empty", UNIFORM, np_uniform, "zeros"},
    {"full", "shape, fill_value, dtype=None, order='C'", np_full},
    {"zeros_like", "a, " LIKE, np_uniform_like, "zeros_like"},
    {"ones_like", "a, " LIKE, np_uniform_like, "ones_like", .variant = 1},
    {"empty_like", "prototype, " LIKE, np_uniform_like, "zeros_like"},
    {"full_like", "a, fill_value, " LIKE, np_full_like},
    {"ndarray.fill", "a, value", np_fill},
    {0},
};
