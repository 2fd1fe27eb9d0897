/* The builtins that are types: int, float, str, list and the rest, and isinstance. */
#include "api/program/python/str.h"

#include <math.h>

/* Without its white space and its sign. */
static Text unsigned_numeral(Text text, bool *is_negative) {
    text = text_stripped(text);
    *is_negative = text.length > 0 && text.bytes[0] == '-';
    return text_between(text, *is_negative || (text.length > 0 && text.bytes[0] == '+'),
                        text.length);
}

static Value number_from_text(Python *py, const Function *function, Text text, int base) {
    if (!python_spend(py, text.length / 2))
        return NO_VALUE;
    bool is_negative;
    Text digits = unsigned_numeral(text, &is_negative);
    Value number = base ? int_from_digits(py, digits, base) : float_from_digits(py, digits);
    if (!base && (text_equals_in_any_case(digits, text_of("inf")) ||
                  text_equals_in_any_case(digits, text_of("infinity"))))
        number = float_value(INFINITY);
    if (!base && text_equals_in_any_case(digits, text_of("nan")))
        number = float_value(NAN);
    if (!is_given(number))
        return refuse(py, "ValueError: %s() cannot read '%s'", function->name,
                      text_label(text).text);
    return is_negative ? python_unary(py, OPERATOR_NEGATIVE, number) : number;
}

/* A number or a str, which a library's value may stand for. */
static Value convertible(Python *py, const Function *function, Value value) {
    Value scalar = python_scalar(py, value);
    if (!is_given(scalar) || is_number(scalar) || scalar.type == &str_type)
        return scalar;
    return refuse(py, "TypeError: %s() takes a number or a str, not '%s'", function->name,
                  value.type->name);
}

static Value make_int(Python *py, const Function *function, const Value *arguments) {
    Value value = is_given(arguments[0]) ? convertible(py, function, arguments[0]) : int_value(0);
    int64_t base = 10;
    if (!is_given(value) ||
        (is_given(arguments[1]) && !python_integer(py, arguments[1], "base", &base)))
        return NO_VALUE;
    if (is_given(arguments[1]) && (value.type != &str_type || base < 2 || base > 36))
        return refuse(py, "int() takes a base only with a str, and from 2 to 36");
    if (value.type == &str_type)
        return number_from_text(py, function, value.text, (int)base);
    return is_int(value) ? int_value(value.integer) : int_from_real(py, value.real);
}

static Value make_float(Python *py, const Function *function, const Value *arguments) {
    Value value = is_given(arguments[0]) ? convertible(py, function, arguments[0]) : int_value(0);
    if (value.type == &str_type)
        return number_from_text(py, function, value.text, 0);
    return is_given(value) ? float_value(real_of(value)) : NO_VALUE;
}

static Value make_complex(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value first = is_given(arguments[0]) ? python_scalar(py, arguments[0]) : int_value(0);
    double real, imag = 0;
    if (first.type == &complex_type && !is_given(arguments[1]))
        return first;
    return python_real(py, first, "real", &real) &&
                   (!is_given(arguments[1]) || python_real(py, arguments[1], "imag", &imag))
               ? complex_value(real, imag)
               : NO_VALUE;
}

static Value make_bool(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return bool_or_failure(py, is_given(arguments[0]) && is_true(py, arguments[0]));
}

static Value make_str(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return is_given(arguments[0]) ? python_str(py, arguments[0]) : str_value("");
}

static Value make_sequence(Python *py, const Function *function, const Value *arguments) {
    Value result = list_new(py, NULL, 0);
    if (!is_given(result) || (is_given(arguments[0]) && !list_extend(py, result, arguments[0])))
        return NO_VALUE;
    result.type = python_class(function_value(function));
    return result;
}

static Value make_dict(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    if (!is_given(arguments[0]))
        return arguments[1];
    Value dict = dict_new(py);
    return dict_update(py, dict, arguments[0]) && dict_update(py, dict, arguments[1]) ? dict
                                                                                      : NO_VALUE;
}

static Value make_range(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    int64_t parts[] = {0, 0, 1};
    size_t first = !is_given(arguments[1]); /* a lone argument is the stop */
    for (size_t i = 0; i < COUNT_OF(parts) && is_given(arguments[i]); i++)
        if (!python_integer(py, arguments[i], "an argument of range()", &parts[first + i]))
            return NO_VALUE;
    return range_new(py, parts[0], parts[1], parts[2]);
}

static Value make_slice(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    if (!is_given(arguments[1]))
        return slice_new(py, NONE, arguments[0], NONE);
    return slice_new(py, arguments[0], arguments[1], is_given(arguments[2]) ? arguments[2] : NONE);
}

const Function class_functions[] = {
    {"bool", "x=False, /", make_bool},
    {"complex", "real=0, imag=0", make_complex},
    {"dict", "iterable=(), /, **items", make_dict},
    {"float", "x=0.0, /", make_float},
    {"int", "x=0, /, base=10", make_int},
    {"list", "iterable=(), /", make_sequence},
    {"range", "start, stop=..., step=1, /", make_range},
    {"slice", "start, stop=..., step=None, /", make_slice},
    {"str", "object=''", make_str},
    {"tuple", "iterable=(), /", make_sequence},
    {0},
};

const Type *python_class(Value value) {
    static const Type *const types[] = {&bool_type, &complex_type, &dict_type,  &float_type,
                                        &int_type,  &list_type,    &range_type, &slice_type,
                                        &str_type,  &tuple_type};
    _Static_assert(COUNT_OF(types) + 1 == COUNT_OF(class_functions),
                   "a type for each row, in order");
    for (size_t i = 0; value.type == &function_type && i < COUNT_OF(types); i++)
        if (value.constant == &class_functions[i])
            return types[i];
    return NULL;
}

Value python_is_instance(Python *py, Value value, Value class) {
    if (!python_spend(py, 1) || !python_descend(py))
        return NO_VALUE;
    if (class.type == &tuple_type) {
        const Sequence *classes = class.object;
        bool is_any = false;
        for (size_t i = 0; i < classes->count && !is_any && !python_failed(py); i++)
            is_any = is_true(py, python_is_instance(py, value, classes->items[i]));
        return bool_or_failure(py, is_any);
    }
    const Type *type = python_class(class);
    if (type && (value.type->is_builtin || !is_library_scalar(value)))
        return bool_value(value.type == type || (type == &int_type && is_int(value)));
    Value answer = class.type->is_instance ? class.type->is_instance(py, value, class) : NO_VALUE;
    if (!is_given(answer) && !python_failed(py) && value.type->is_instance)
        answer = value.type->is_instance(py, value, class);
    return is_given(answer) ? answer
                            : refuse(py, "isinstance() is not supported for this class and a '%s'",
                                     value.type->name);
}
