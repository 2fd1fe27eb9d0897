#include "api/program/scipy/scipy.h"

#include "api/names.h"

#define FAMILY_TABLE(name) scipy_##name,
const Function *const scipy_families[] = {EACH_SCIPY_FAMILY(FAMILY_TABLE) NULL};

/* A module's `text` is what the names of its rows start with: "signal.", or nothing. */
static Value module_attribute(Python *py, Value self, const char *name) {
    Text owner = self.text;
    size_t length = strlen(name);
    Suggestion suggestion = {text_of(name)};
    for (const Function *const *family = scipy_families; *family; family++) {
        for (const Function *row = *family; row->name; row++) {
            if (strncmp(row->name, owner.bytes, owner.length) != 0)
                continue;
            const char *rest = row->name + owner.length;
            if (strcmp(rest, name) == 0)
                return function_value(row);
            if (strncmp(rest, name, length) == 0 && rest[length] == '.')
                return (Value){self.type, .text = {row->name, owner.length + length + 1}};
            suggestion_consider(&suggestion, rest);
        }
    }
    return refuse(py, "scipy.%.*s%s is not supported.%s GET /functions lists what is",
                  (int)owner.length, owner.bytes, text_label(text_of(name)).text,
                  suggestion_label(&suggestion).text);
}

static const Type module_type = {"module", .attribute = module_attribute};
const Value scipy_module = {&module_type, .text = {"", 0}};

Value real_array(Python *py, const Function *function, Value value) {
    Value array = as_array(py, value, DTYPE_UNKNOWN);
    if (is_given(array) &&
        !dtype_in(array_dtype(array), DTYPES_BOOL | (DTYPES_NUMBER & ~DTYPES_HALF)))
        return refuse(py, "scipy.%s is not supported for %s", function->name,
                      dtype_name(array_dtype(array)));
    return array;
}

bool word_argument(Python *py, Value value, const char *name, const char *const *words, int *word) {
    Text text = text_of(words[0]);
    if (is_given(value) && !python_text(py, value, name, &text))
        return false;
    for (*word = 0; words[*word]; ++*word)
        if (text_is(text, words[*word]))
            return true;
    return python_fail(py, "%s=\"%s\" is not supported: try \"%s\"", name, text_label(text).text,
                       words[0]);
}

bool optional_integer(Python *py, Value value, const char *name, int64_t *integer) {
    return !is_some(value) || python_integer(py, value, name, integer);
}

bool optional_real(Python *py, Value value, const char *name, double *real) {
    return !is_some(value) || python_real(py, value, name, real);
}

Value array_of_reals(Python *py, const double *reals, Shape shape) {
    Tensor tensor = {DTYPE_FLOAT64, shape};
    if (python_failed(py) || !tensor_allocate(py->task, &tensor))
        return NO_VALUE;
    memcpy(tensor.data, reals, tensor_bytes(&tensor));
    return array_new(py, trace_constant(py->trace, &tensor, py->at));
}

Value axis_to_end(Python *py, Value array, Value argument, int *axis) {
    if (python_failed(py) ||
        !axis_argument(py, is_given(argument) ? argument : int_value(-1), array_rank(array), axis))
        return NO_VALUE;
    return NP(py, "moveaxis", array, int_value(*axis), int_value(-1));
}

Value axis_from_end(Python *py, Value array, int axis) {
    return NP(py, "moveaxis", array, int_value(-1), int_value(axis));
}

Value slice_last(Python *py, Value array, Value start, Value stop, int step) {
    return python_item(py, array, TUPLE(py, ELLIPSIS, slice_new(py, start, stop, int_value(step))));
}

int64_t last_length(Python *py, Value array) {
    const Shape *shape = python_failed(py) ? NULL : array_shape(py, array);
    return shape ? shape->dims[shape->rank - 1] : UNKNOWN;
}
