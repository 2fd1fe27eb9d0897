/* Identity, equality and membership. Numbers and strings have no identity here, so whatever would
 * depend on theirs is refused. */
#include "api/program/python/objects.h"

#include <math.h>

Value order_satisfies(Operator operation, int order) {
    switch (operation) {
    case OPERATOR_EQUAL:
        return bool_value(order == 0);
    case OPERATOR_NOT_EQUAL:
        return bool_value(order != 0);
    case OPERATOR_LESS:
        return bool_value(order < 0);
    case OPERATOR_LESS_EQUAL:
        return bool_value(order <= 0);
    case OPERATOR_GREATER:
        return bool_value(order > 0);
    case OPERATOR_GREATER_EQUAL:
        return bool_value(order >= 0);
    default:
        return NO_VALUE;
    }
}

static bool has_object(Value value) {
    return !is_number(value) && value.type != &complex_type && value.type != &str_type;
}

static bool holds_nan(Value value) {
    return (value.type == &float_type && isnan(value.real)) ||
           (value.type == &complex_type && (isnan(value.real) || isnan(value.imag)));
}

bool items_equal(Python *py, Value a, Value b) {
    if (!is_given(a) || !is_given(b) || !python_spend(py, 2) || !python_descend(py))
        return false;
    if (a.type == b.type && has_object(a) && a.object == b.object)
        return true;
    if (a.type == b.type && holds_nan(a) && holds_nan(b))
        return python_fail(py, "comparing containers that hold NaN is not supported, as Python's "
                               "answer depends on identity: use math.isnan");
    return is_true(py, python_binary(py, OPERATOR_EQUAL, a, b));
}

Value python_is(Python *py, Value a, Value b) {
    if (!is_given(a) || !is_given(b))
        return NO_VALUE;
    const Type *type = a.type;
    if (type != b.type)
        return bool_value(false);
    if (type == &none_type || type == &ellipsis_type)
        return bool_value(true);
    if (type == &bool_type)
        return bool_value(a.integer == b.integer);
    if (type == &list_type || type == &dict_type || python_class(a) || python_class(b))
        return bool_value(a.object == b.object);
    if (type->is_builtin && has_object(a) && a.object == b.object)
        return bool_value(true);
    return refuse(py, "`is` between two values of type '%s' is not supported: use ==", type->name);
}

Value compare_unrelated(Python *py, Operator operation, Value left, Value right) {
    bool is_same = left.type == right.type && left.object == right.object;
    bool is_known = left.type != right.type || is_same || left.type == &none_type ||
                    left.type == &ellipsis_type || python_class(left) || python_class(right);
    if (!is_known)
        return refuse(py, "comparing two values of type '%s' is not supported", left.type->name);
    return order_satisfies(operation, !is_same);
}

Value python_contains(Python *py, Value container, Value wanted) {
    if (!is_given(container) || !is_given(wanted))
        return NO_VALUE;
    if (container.type->contains)
        return container.type->contains(py, container, wanted);
    Cursor cursor;
    if (!cursor_start(py, &cursor, container))
        return NO_VALUE;
    for (Value item; is_given(item = cursor_next(py, &cursor));)
        if (items_equal(py, item, wanted))
            return bool_value(true);
    return bool_or_failure(py, false);
}
