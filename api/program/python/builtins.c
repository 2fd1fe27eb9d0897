/* The builtins that compute a value. They reach a library's values through the operators. */
#include "api/program/python/str.h"

#include <math.h>

static Value absolute(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return python_unary(py, OPERATOR_ABS, arguments[0]);
}

static Value length(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    int64_t count;
    return python_length(py, arguments[0], &count) ? int_value(count) : NO_VALUE;
}

static Value round_number(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    if (!arguments[0].type->round)
        return refuse(py, "TypeError: round() does not take a '%s'", arguments[0].type->name);
    return arguments[0].type->round(py, arguments[0],
                                    is_some(arguments[1]) ? arguments[1] : NO_VALUE);
}

static Value divide_with_remainder(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value quotient = python_binary(py, OPERATOR_FLOOR_DIVIDE, arguments[0], arguments[1]);
    return TUPLE(py, quotient, python_binary(py, OPERATOR_MODULO, arguments[0], arguments[1]));
}

static Value power(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value base = arguments[0], exponent = arguments[1], modulus = arguments[2];
    if (!is_some(modulus))
        return python_binary(py, OPERATOR_POWER, base, exponent);
    if (!is_int(base) || !is_int(exponent) || !is_int(modulus) || exponent.integer < 0)
        return refuse(py, "pow() with a modulus supports only ints, and no negative exponent");
    Value result = python_binary(py, OPERATOR_MODULO, int_value(1), modulus);
    for (int128_t bits = exponent.integer; bits > 0 && python_spend(py, 4); bits >>= 1) {
        base = python_binary(py, OPERATOR_MODULO, base, modulus);
        if (bits & 1)
            result = python_binary(py, OPERATOR_MODULO,
                                   python_binary(py, OPERATOR_MULTIPLY, result, base), modulus);
        base = python_binary(py, OPERATOR_MULTIPLY, base, base);
    }
    return python_failed(py) ? NO_VALUE : result;
}

static bool is_machine_int(Value value) {
    return is_int(value) && value.integer >= INT64_MIN && value.integer <= INT64_MAX;
}

/* Python 3.12 keeps the rounding errors of a run of floats, by Neumaier's method, and adds them at
 * its end. This gives the sum with the first item that is not of the run, if there is one. */
static Value add_floats(Python *py, double total, Cursor *cursor) {
    double error = 0;
    Value item;
    while ((item = cursor_next(py, cursor)).type == &float_type || is_machine_int(item)) {
        double addend = real_of(item), sum = total + addend;
        if (item.type == &float_type)
            error += fabs(total) >= fabs(addend) ? (total - sum) + addend : (addend - sum) + total;
        total = sum;
    }
    Value result = float_value(error != 0 && isfinite(error) ? total + error : total);
    return is_given(item) ? python_binary(py, OPERATOR_ADD, result, item) : result;
}

static Value sum(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value total = is_given(arguments[1]) ? arguments[1] : int_value(0), item;
    Cursor cursor;
    if (total.type == &str_type)
        return refuse(py, "TypeError: sum() cannot add strings: use ''.join(...)");
    if (!cursor_start(py, &cursor, arguments[0]))
        return NO_VALUE;
    /* The run of floats may follow only ints that fit in a machine word. */
    for (bool is_small = total.type == &int_type && is_machine_int(total);
         is_small && is_given(item = cursor_next(py, &cursor));
         is_small = is_machine_int(item) && is_machine_int(total))
        total = python_binary(py, OPERATOR_ADD, total, item);
    if (total.type == &float_type)
        total = add_floats(py, total.real, &cursor);
    while (is_given(item = cursor_next(py, &cursor)))
        total = python_binary(py, OPERATOR_ADD, total, item);
    return python_failed(py) ? NO_VALUE : total;
}

/* Its variant is the comparison by which an item replaces the best so far. */
static Value extreme(Python *py, const Function *function, const Value *arguments) {
    const Sequence *given = arguments[0].object;
    Value key = arguments[1], fallback = arguments[2], best = NO_VALUE, best_rank = NO_VALUE;
    if (given->count == 0 || (given->count > 1 && is_given(fallback)))
        return refuse(py, "TypeError: %s() takes an iterable, or several values and no default",
                      function->name);
    Cursor cursor;
    if (!cursor_start(py, &cursor, given->count == 1 ? given->items[0] : arguments[0]))
        return NO_VALUE;
    for (Value item; is_given(item = cursor_next(py, &cursor));) {
        Value rank = is_some(key) ? python_call(py, key, &(Arguments){&item, 1}) : item;
        if (!is_given(best) ||
            is_true(py, python_binary(py, (Operator)function->variant, rank, best_rank))) {
            best = item;
            best_rank = rank;
        }
    }
    if (python_failed(py) || (!is_given(best) && !is_given(fallback)))
        return refuse(py, "ValueError: %s() of an empty iterable", function->name);
    return is_given(best) ? best : fallback;
}

/* Its variant is the truth that ends the search. */
static Value any_or_all(Python *py, const Function *function, const Value *arguments) {
    Cursor cursor;
    if (!cursor_start(py, &cursor, arguments[0]))
        return NO_VALUE;
    for (Value item; is_given(item = cursor_next(py, &cursor));)
        if (is_true(py, item) == function->variant)
            return bool_or_failure(py, function->variant);
    return bool_or_failure(py, !function->variant);
}

static Value sorted(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return list_sorted(py, arguments[0], arguments[1], arguments[2]);
}

static Value is_instance(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return python_is_instance(py, arguments[0], arguments[1]);
}

static Value format(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Text spec = text_of("");
    if (is_given(arguments[1]) && !python_text(py, arguments[1], "the format", &spec))
        return NO_VALUE;
    return python_format(py, arguments[0], spec);
}

/* Its `op` is the format. */
static Value in_base(Python *py, const Function *function, const Value *arguments) {
    return python_format(py, python_index(py, arguments[0], "the number"), text_of(function->op));
}

static Value repr(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return python_repr(py, arguments[0]);
}

static Value code_of(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Text text;
    size_t end = 0;
    if (!python_text(py, arguments[0], "the character", &text))
        return NO_VALUE;
    uint32_t code = text.length ? utf8_take(text, &end) : 0;
    return end > 0 && end == text.length ? int_value(code)
                                         : refuse(py, "TypeError: ord() takes one character");
}

static Value print(Python *py, const Function *function, const Value *arguments) {
    (void)py, (void)function, (void)arguments;
    return NONE;
}

const Function builtin_functions[] = {
    {"abs", "x, /", absolute},
    {"all", "iterable, /", any_or_all, .variant = false},
    {"any", "iterable, /", any_or_all, .variant = true},
    {"bin", "number, /", in_base, "#b"},
    {"chr", "i, /", in_base, "c"},
    {"divmod", "x, y, /", divide_with_remainder},
    {"format", "value, format_spec='', /", format},
    {"hex", "number, /", in_base, "#x"},
    {"isinstance", "obj, class_or_tuple, /", is_instance},
    {"len", "obj, /", length},
    {"max", "*values, key=None, default=...", extreme, .variant = OPERATOR_GREATER},
    {"min", "*values, key=None, default=...", extreme, .variant = OPERATOR_LESS},
    {"oct", "number, /", in_base, "#o"},
    {"ord", "c, /", code_of},
    {"pow", "base, exp, mod=None", power},
    {"print", "*values, sep=' ', end='\\n', file!, flush=False", print},
    {"repr", "obj, /", repr},
    {"round", "number, ndigits=None", round_number},
    {"sorted", "iterable, /, *, key=None, reverse=False", sorted},
    {"sum", "iterable, /, start=0", sum},
    {0},
};

const Function *const builtin_tables[] = {class_functions, builtin_functions, iteration_functions,
                                          NULL};

const Function *builtin_find(const char *name) {
    const Function *found = NULL;
    for (const Function *const *table = builtin_tables; *table && !found; table++)
        found = function_find(*table, name);
    return found;
}
