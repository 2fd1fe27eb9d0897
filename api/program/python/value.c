/* What the language does with any value, by asking its type. */
#include "api/program/python/str.h"

#include "api/names.h"

const Type none_type = {"NoneType", .is_builtin = true};
const Type ellipsis_type = {"ellipsis", .is_builtin = true};

const char *const operator_symbols[OPERATOR_COUNT] = {
    "+",  "-",  "*",  "/", "//", "%", "**", "@", "&", "|", "^",     "<<",
    ">>", "==", "!=", "<", "<=", ">", ">=", "-", "+", "~", "abs()",
};

Value python_attribute(Python *py, Value value, const char *name) {
    if (!is_given(value))
        return NO_VALUE;
    const Type *type = value.type;
    const Function *method = type->methods ? function_find(type->methods, name) : NULL;
    if (method)
        return method_new(py, method, value);
    Value found = type->attribute ? type->attribute(py, value, name) : NO_VALUE;
    if (is_given(found) || python_failed(py))
        return found;
    Suggestion suggestion = {.given = text_of(name)};
    for (method = type->methods; method && method->name; method++)
        suggestion_consider(&suggestion, method->name);
    return refuse(py, "'%s' object has no attribute '%s' that programs support.%s", type->name,
                  text_label(text_of(name)).text, suggestion_label(&suggestion).text);
}

Value python_call(Python *py, Value callable, const Arguments *arguments) {
    if (!is_given(callable) || python_failed(py) || !python_descend(py))
        return NO_VALUE;
    if (!callable.type->call)
        return refuse(py, "TypeError: '%s' object is not callable", callable.type->name);
    return callable.type->call(py, callable, arguments);
}

Value python_item(Python *py, Value value, Value index) {
    if (!is_given(value) || !is_given(index))
        return NO_VALUE;
    if (!value.type->item)
        return refuse(py, "TypeError: '%s' object is not subscriptable", value.type->name);
    return value.type->item(py, value, index);
}

bool python_set_item(Python *py, Value container, Value index, Value value) {
    if (!is_given(container) || !is_given(index) || !is_given(value))
        return false;
    if (!container.type->set_item)
        return python_fail(py, "TypeError: '%s' object does not support item assignment",
                           container.type->name);
    return container.type->set_item(py, container, index, value);
}

bool python_set_attribute(Python *py, Value owner, const char *name, Value value) {
    if (!is_given(owner) || !is_given(value))
        return false;
    if (!owner.type->set_attribute)
        return python_fail(py,
                           "assigning to an attribute of a '%s' is not supported: make a new "
                           "value, as with reshape or rename_axis",
                           owner.type->name);
    return owner.type->set_attribute(py, owner, name, value);
}

bool python_delete_item(Python *py, Value container, Value index) {
    if (!is_given(container) || !is_given(index))
        return false;
    if (container.type == &list_type)
        return list_delete(py, container, index);
    if (container.type->delete_item)
        return container.type->delete_item(py, container, index);
    if (container.type != &dict_type)
        return python_fail(py, "TypeError: '%s' object does not support item deletion",
                           container.type->name);
    return is_given(dict_remove(py, container, index)) || is_given(refuse_missing_key(py, index));
}

bool python_length(Python *py, Value value, int64_t *length) {
    if (!is_given(value))
        return false;
    if (!value.type->length)
        return python_fail(py, "TypeError: object of type '%s' has no len()", value.type->name);
    return value.type->length(py, value, length);
}

Value python_unary(Python *py, Operator operation, Value operand) {
    if (!is_given(operand))
        return NO_VALUE;
    Value result = operand.type->unary ? operand.type->unary(py, operation, operand) : NO_VALUE;
    if (is_given(result) || python_failed(py))
        return result;
    return refuse(py, "TypeError: bad operand type for unary %s: '%s'", operator_symbols[operation],
                  operand.type->name);
}

Value python_binary(Python *py, Operator operation, Value left, Value right) {
    if (!is_given(left) || !is_given(right))
        return NO_VALUE;
    Value result = left.type->binary ? left.type->binary(py, operation, left, right) : NO_VALUE;
    if (!is_given(result) && !python_failed(py) && right.type != left.type && right.type->binary)
        result = right.type->binary(py, operation, left, right);
    if (is_given(result) || python_failed(py))
        return result;
    bool is_equality = operation == OPERATOR_EQUAL || operation == OPERATOR_NOT_EQUAL;
    if (is_equality && left.type->is_builtin && right.type->is_builtin)
        return compare_unrelated(py, operation, left, right);
    return refuse(py, "TypeError: unsupported operand types for %s: '%s' and '%s'",
                  operator_symbols[operation], left.type->name, right.type->name);
}

Value python_in_place(Python *py, Operator operation, Value left, Value right) {
    if (!is_given(left) || !is_given(right))
        return NO_VALUE;
    Value result = left.type->in_place ? left.type->in_place(py, operation, left, right) : NO_VALUE;
    return is_given(result) || python_failed(py) ? result
                                                 : python_binary(py, operation, left, right);
}

Value python_scalar(Python *py, Value value) {
    return is_given(value) && value.type->scalar ? value.type->scalar(py, value) : value;
}

bool python_truth(Python *py, Value value, bool *truth) {
    if (is_given(value) && value.type->condition)
        value = value.type->condition(py, value);
    if (!is_given(value))
        return false;
    int64_t length = 1;
    if (value.type == &str_type)
        length = (int64_t)value.text.length;
    else if (value.type->length && !value.type->length(py, value, &length))
        return false;
    *truth = is_int(value)                 ? value.integer != 0
             : value.type == &float_type   ? value.real != 0
             : value.type == &complex_type ? value.real != 0 || value.imag != 0
                                           : value.type != &none_type && length > 0;
    return true;
}

/* Refuses a value, unless it is a failure already. */
static bool fail_conversion(Python *py, Value value, const char *name, const char *wanted) {
    return python_fail(py, "TypeError: %s must be %s, not '%s'", name, wanted,
                       is_given(value) ? value.type->name : "left out");
}

Value python_index(Python *py, Value value, const char *name) {
    Value index = is_given(value) && value.type->index ? value.type->index(py, value) : value;
    if (is_int(index))
        return int_value(index.integer);
    fail_conversion(py, value, name, "an integer");
    return NO_VALUE;
}

bool python_integer(Python *py, Value value, const char *name, int64_t *integer) {
    Value index = python_index(py, value, name);
    if (!is_given(index))
        return false;
    if (index.integer < INT64_MIN || index.integer > INT64_MAX)
        return python_fail(py, "OverflowError: %s does not fit in 64 bits", name);
    *integer = (int64_t)index.integer;
    return true;
}

bool python_real(Python *py, Value value, const char *name, double *real) {
    Value number = python_scalar(py, value);
    if (!is_number(number))
        return fail_conversion(py, value, name, "a number");
    *real = real_of(number);
    return true;
}

bool python_text(Python *py, Value value, const char *name, Text *text) {
    Value str = is_given(value) && is_library_scalar(value) ? python_scalar(py, value) : value;
    if (str.type != &str_type)
        return fail_conversion(py, value, name, "a str");
    *text = str.text;
    return true;
}
