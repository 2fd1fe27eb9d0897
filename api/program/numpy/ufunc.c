#include "api/program/numpy/ufunc.h"

#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "core/drivers/common/convert.h"
#include "core/tensor/broadcast.h"

#include <assert.h>

static_assert(DTYPES_BUT_TIME < UFUNC_TRUTHS, "a variant has room for dtypes and flags");

Value as_operand(Python *py, Value value) {
    return is_weak(value) ? value : as_array(py, value, DTYPE_UNKNOWN);
}

bool check_broadcast(Python *py, const Value *operands, size_t count) {
    Shape common = {0};
    for (size_t i = 0; i < count; i++) {
        if (!is_given(operands[i]))
            return false;
        if (is_weak(operands[i]))
            continue;
        const Shape *shape = array_traced_shape(operands[i]);
        if (!shape_broadcast(&common, &common, shape))
            return task_fail(py->task, ERROR_BAD_SHAPE, py->at,
                             "shapes %s and %s do not broadcast: counting from the last, each pair "
                             "of dimensions must be equal, or one of them 1",
                             numpy_shape_label(&common).text, numpy_shape_label(shape).text);
    }
    return true;
}

bool is_constant_number(Python *py, Value array, double *number) {
    const Traced *traced = array_read(py, array);
    const Tensor *tensor = traced ? traced_constant(traced) : NULL;
    if (!tensor || tensor_count(tensor) != 1 ||
        dtype_in(tensor->dtype, DTYPES_STRING | DTYPES_TIME | DTYPES_COMPLEX))
        return false;
    *number = tensor_real(tensor, 0);
    return true;
}

static bool choose_loop(Python *py, Loop *loop, DTypeSet operands) {
    const Function *function = loop->function;
    DTypeSet loops = (DTypeSet)function->variant & DTYPES_BUT_TIME;
    if (function->variant & UFUNC_REFUSES_BOOL && operands == DTYPES_BOOL)
        return python_fail(py, "%s does not take bool: use ~ or ^, or cast it with .astype(int)",
                           function->name);
    if (function->variant & UFUNC_DIVIDES && !(operands & (DTYPES_FLOAT | DTYPES_COMPLEX)))
        loops = DTYPE_BIT(DTYPE_FLOAT64);
    if (function->variant & UFUNC_TRUTHS)
        loop->dtype = operands & DTYPES_STRING ? DTYPE_UNKNOWN : DTYPE_BOOL;
    else
        loop->dtype = smallest_dtype_holding(operands, loops);
    return loop->dtype || refuse_dtypes(py, function->name, operands);
}

static bool check_cast(Python *py, const char *function, const char *what, DType from, DType to) {
    return can_cast_same_kind(from, to) ||
           python_fail(py,
                       "%s cannot cast its %s from %s to %s, which is another kind: cast one "
                       "of them with .astype",
                       function, what, dtype_name(from), dtype_name(to));
}

/* For a loop that `dtype=` has named. */
static bool check_loop(Python *py, const Loop *loop, const Value *operands, size_t count) {
    const Function *function = loop->function;
    if (function->variant & UFUNC_PREDICATE ||
        !dtype_in(loop->dtype, function->variant & DTYPES_BUT_TIME))
        return python_fail(py, "%s does not take dtype=%s", function->name,
                           dtype_name(loop->dtype));
    for (size_t i = 0; i < count; i++) {
        DType from = operands[i].type == &int_type     ? DTYPE_UINT8
                     : operands[i].type == &float_type ? DTYPE_FLOAT64
                                                       : array_dtype(operands[i]);
        if (!check_cast(py, function->name, "operand", from, loop->dtype))
            return false;
    }
    return true;
}

/* A number is weak only where there is a dtype for it to adapt to. */
static Value read_operand(Python *py, const Function *function, Value value) {
    if (!(function->variant & UFUNC_BINARY))
        return as_array(py, value, DTYPE_UNKNOWN);
    return function->variant & UFUNC_TRUTHS && value.type == &int_type
               ? as_array(py, value, DTYPE_INT64)
               : as_operand(py, value);
}

bool loop_open(Python *py, const Function *function, const Value *arguments, Loop *loop) {
    enum { OUT, WHERE, DTYPE }; /* after the operands */
    size_t arity = function->variant & UFUNC_BINARY ? 2 : 1;
    Value operands[2] = {0};
    for (size_t i = 0; i < arity; i++)
        operands[i] = read_operand(py, function, arguments[i]);
    *loop = (Loop){function, .out = arguments[arity + OUT], .where = arguments[arity + WHERE]};
    if (!check_broadcast(py, operands, arity) ||
        !dtype_argument(py, arguments[arity + DTYPE], &loop->dtype))
        return false;
    if (function->variant & UFUNC_PREDICATE && loop->dtype == DTYPE_BOOL)
        loop->dtype = DTYPE_UNKNOWN;
    if (loop->dtype ? !check_loop(py, loop, operands, arity)
                    : !choose_loop(py, loop, operand_dtypes(operands, arity)))
        return false;
    loop->x = as_array(py, operands[0], loop->dtype);
    loop->y = arity == 2 ? as_array(py, operands[1], loop->dtype) : NO_VALUE;
    return !py->task->failed;
}

/* `fits` says that the result surely has the shape of `out`, even if that is not known. */
static Value write_result(Python *py, const char *function, Value out, Value result, bool fits) {
    if (!is_given(result) || !is_some(out))
        return result;
    if (!is_array(out) || array_is_scalar(out))
        return refuse(py, "out must be an array, and not a %s",
                      is_array(out) ? "scalar" : out.type->name);
    if (!check_cast(py, function, "result", array_dtype(result), array_dtype(out)))
        return NO_VALUE;
    result = as_array(py, result, array_dtype(out));
    if (!fits) {
        const Shape *from = array_shape(py, result), *to = array_shape(py, out);
        if (!from || !to)
            return NO_VALUE;
        if (!shape_broadcasts_to(from, to))
            return refuse(py, "a result of shape %s cannot be written into an array of shape %s",
                          numpy_shape_label(from).text, numpy_shape_label(to).text);
        if (!shape_equals(from, to))
            result = OP(py, "broadcast_to", result, shape_value(py, to));
    }
    return array_write(py, out, array_read(py, result)) ? out : NO_VALUE;
}

Value write_out(Python *py, const char *function, Value out, Value result) {
    return write_result(py, function, out, result, false);
}

Value write_where(Python *py, const char *function, Value out, Value where, Value result) {
    if (!is_given(result) || !is_given(where) || (where.type == &bool_type && where.integer))
        return write_out(py, function, out, result);
    if (!is_array(out))
        return refuse(py, "where= needs an array as out=, or NumPy leaves the other elements to "
                          "chance: add out=np.zeros(shape), or use np.where");
    Value mask = as_array(py, where, DTYPE_UNKNOWN);
    if (is_given(mask) && array_dtype(mask) != DTYPE_BOOL)
        return refuse(py, "where must hold bools, and not %s", dtype_name(array_dtype(mask)));
    if (!check_broadcast(py, VALUES(mask, result, out)) ||
        !check_cast(py, function, "result", array_dtype(result), array_dtype(out)))
        return NO_VALUE;
    return write_out(py, function, out,
                     OP(py, "where", mask, as_array(py, result, array_dtype(out)), out));
}

/* Whether broadcasting `from` with `to` leaves that as it is, whatever is UNKNOWN in them. */
static bool never_stretches(const Shape *from, const Shape *to) {
    for (int back = 1; back <= from->rank; back++) {
        int64_t size = dim_from_end(from, back);
        if (size != 1 && (size == UNKNOWN || size != dim_from_end(to, back)))
            return false;
    }
    return from->rank <= to->rank;
}

Value loop_close(Python *py, const Loop *loop, Value result) {
    if (is_given(loop->where))
        return write_where(py, loop->function->name, loop->out, loop->where, result);
    bool fits = is_array(loop->out) && loop->out.object == loop->x.object &&
                (!is_given(loop->y) ||
                 never_stretches(array_traced_shape(loop->y), array_traced_shape(loop->x)));
    return write_result(py, loop->function->name, loop->out, result, fits);
}

Value ufunc_plain(Python *py, const Function *function, const Value *arguments) {
    Loop loop;
    if (!loop_open(py, function, arguments, &loop))
        return NO_VALUE;
    return loop_close(py, &loop,
                      is_given(loop.y) ? OP(py, function->op, loop.x, loop.y)
                                       : OP(py, function->op, loop.x));
}
