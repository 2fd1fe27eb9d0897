/* Telling the empty string from missing text. Tables and ops have "" for missing text, but a ""
 * that a program writes, fills in or cuts a string down to is a value to pandas. How the strings
 * were made shows which each one is. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/groupby.h"
#include "api/program/python/str.h"

#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

static bool is_made_by(const Traced *strings, const char *const *ops) {
    while (strings->step->op && *ops && strcmp(strings->step->op->name, *ops) != 0)
        ops++;
    return strings->step->op && *ops;
}

/* `identity` and `zeros_like` are the marks, as nothing else here records them for strings. */
Value none_missing(Python *py, Value strings) {
    return OP(py, "identity", strings);
}

Value missing_text(Python *py) {
    return OP(py, "zeros_like", as_array(py, str_value(""), DTYPE_STRING));
}

static bool has_empty_element(Python *py, const Tensor *constant) {
    const Text *elements = constant->data;
    size_t count = tensor_count(constant), i = 0;
    while (i < count && elements[i].length > 0)
        i++;
    return python_spend(py, i) && i < count;
}

/* Whether some "" among them may be a value. */
static bool may_hold_empty(Python *py, const Traced *strings) {
    const Step *step = strings->step;
    if (strings->dtype != DTYPE_STRING || !python_descend(py) || !python_spend(py, 1))
        return false;
    if (!step->op)
        return traced_constant(strings) && has_empty_element(py, traced_constant(strings));
    if (is_made_by(strings, NAMES("identity", "substr", "string_strip", "zeros_like")))
        return !is_made_by(strings, NAMES("zeros_like"));
    bool needs_all = is_made_by(strings, NAMES("string_join"));
    for (size_t i = 0; i < op_argument_count(step->op); i++)
        for (size_t j = 0; j < step->arguments[i].count; j++)
            if (may_hold_empty(py, step->arguments[i].tensors[j]) != needs_all)
                return !needs_all;
    return needs_all;
}

static Value missing_among(Python *py, const Traced *strings);

/* Repeats a step that only moves elements, on the masks of its strings. */
static Value move_masks(Python *py, const Traced *strings) {
    const Step *step = strings->step;
    Given given[MAX_ARGUMENTS];
    for (size_t i = 0; i < op_argument_count(step->op); i++) {
        given[i] = step->arguments[i];
        const Traced **masks = python_allocate(py, given[i].count, sizeof(const Traced *));
        for (size_t j = 0; j < given[i].count && !python_failed(py); j++) {
            masks[j] = given[i].tensors[j];
            Value mask = masks[j]->dtype == DTYPE_STRING ? missing_among(py, masks[j]) : NO_VALUE;
            if (is_given(mask))
                masks[j] = array_read(py, mask);
        }
        given[i].tensors = masks;
    }
    if (python_failed(py))
        return NO_VALUE;
    const Step *moved = trace_op(py->trace, &(Step){step->op, DTYPE_UNKNOWN, given, py->at});
    return array_new(py, moved ? &moved->outputs[strings->output] : NULL);
}

static Value missing_among(Python *py, const Traced *strings) {
    Value values = array_new(py, strings);
    if (!may_hold_empty(py, strings))
        return OP(py, "equal", values, str_value(""));
    if (!strings->step->op || is_made_by(strings, NAMES("identity", "string_join")))
        return OP_AS(py, DTYPE_BOOL, "zeros_like", values);
    if (is_made_by(strings, NAMES("substr", "string_strip", "string_lower", "string_upper")))
        return missing_among(py, strings->step->arguments[0].tensors[0]);
    if (is_made_by(strings, NAMES("index", "gather", "boolean_mask", "where", "concat", "stack",
                                  "expand_dims", "reshape", "broadcast_to", "fill", "tile",
                                  "repeat", "reverse", "roll", "squeeze", "transpose", "assert",
                                  "tensor_scatter_nd_update")))
        return move_masks(py, strings);
    Value is_empty = OP(py, "equal", values, str_value(""));
    return asserted(py, is_empty, OP(py, "logical_not", is_empty),
                    "an empty string cannot be told from a missing one here: first put other "
                    "text in its place, with .replace('', 'none')");
}

Value is_missing_text(Python *py, Value strings) {
    const Traced *traced = python_failed(py) ? NULL : array_read(py, strings);
    return traced ? missing_among(py, traced) : NO_VALUE;
}

bool needs_prefix(Python *py, Value values) {
    const Traced *traced = has_dtype(values, DTYPES_STRING) ? array_read(py, values) : NULL;
    return traced && may_hold_empty(py, traced);
}

Value with_prefix(Python *py, Value strings) {
    return with_missing(py, OP(py, "string_join", TUPLE(py, str_value("="), strings)),
                        is_missing_text(py, strings));
}

Value without_prefix(Python *py, Value strings) {
    Value lengths = OP(py, "string_length", strings);
    return OP(py, "substr", strings, OP(py, "minimum", lengths, int_value(1)), lengths);
}

Value as_key(Python *py, Value values) {
    return needs_prefix(py, values) ? with_prefix(py, values) : values;
}
