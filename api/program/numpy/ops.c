#include "api/program/numpy/ops.h"

#include "api/names.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/views.h"
#include "api/program/trace/graph.h"

#include <assert.h>

/* An op's own arguments come first, and then these two. */
enum { SLOT_DTYPE = MAX_ARGUMENTS, SLOT_OUTPUT, SLOT_COUNT };

/* Whether it is one of Python's own values, or a nest of them, with no array inside. */
static bool is_plain(Python *py, Value value, int depth) {
    const Sequence *sequence = sequence_of(value);
    if (!sequence)
        return !is_array(value) && !value.type->array;
    bool is_all_plain = depth < MAX_RANK && python_spend(py, sequence->count);
    for (size_t i = 0; is_all_plain && i < sequence->count; i++)
        is_all_plain = is_plain(py, sequence->items[i], depth + 1);
    return is_all_plain;
}

static const Traced *read_tensor(Python *py, Value value) {
    const Traced *traced = array_read(py, value);
    const Tensor *constant = traced ? traced_constant(traced) : NULL;
    if (!constant || !is_plain(py, value, 0))
        return py->task->failed ? NULL : traced;
    Tensor shared = tensor_share(constant);
    return trace_untyped(py->trace, &shared, py->at);
}

static bool read_tensors(Python *py, const Argument *argument, Value value, Given *given) {
    const Sequence *list =
        argument->kind == ARG_VALUES ? python_items(py, value) : &(Sequence){&value, 1};
    if (!list || !python_spend(py, list->count))
        return false;
    if (list->count == 0)
        return python_fail(py, "%s is empty: expected one or more arrays", argument->name);
    const Traced **tensors = task_allocate_raw(py->task, list->count * sizeof(Traced *));
    for (size_t i = 0; tensors && i < list->count; i++)
        if (!(tensors[i] = read_tensor(py, list->items[i])))
            return false;
    *given = (Given){tensors, list->count};
    return tensors != NULL;
}

static bool read_given(Python *py, const Argument *argument, Value value, Given *given) {
    *given = (Given){0};
    if (!is_some(value))
        return true;
    if (!kind_traits[argument->kind].is_attribute)
        return read_tensors(py, argument, value, given);
    given->is_attribute = true;
    if (argument->kind == ARG_FLAG)
        return python_truth(py, value, &given->flag);
    return python_text(py, value, argument->name, &given->text) &&
           (argument->kind != ARG_CHOICE ||
            find_choice(py->task, given->text, py->at, argument->name, argument->choices,
                        &given->choice));
}

static Value outputs_value(Python *py, const Step *step) {
    if (!op_has_several_outputs(step->op))
        return array_new(py, step->outputs);
    Value *arrays = python_spend(py, STEPS_FOR_OP * step->output_count)
                        ? task_allocate(py->task, step->output_count, sizeof *arrays)
                        : NULL;
    for (size_t i = 0; arrays && i < step->output_count; i++)
        arrays[i] = array_new(py, &step->outputs[i]);
    return py->task->failed ? NO_VALUE : tuple_new(py, arrays, step->output_count);
}

/* What NumPy computes element by element lies in memory as its operands do. */
static bool gives_row_major(const Op *op, const Value *arguments, size_t count) {
    bool is_so = op->block && (count > 1 || strcmp(op->name, "where") != 0);
    for (size_t i = 0; i < count; i++)
        is_so &= !is_array(arguments[i]) || array_is_row_major(arguments[i]);
    return is_so;
}

static Value apply(Python *py, const Op *op, DType dtype, const Value *arguments, size_t count) {
    Given given[MAX_ARGUMENTS];
    if (py->task->failed || !python_spend(py, STEPS_FOR_OP))
        return NO_VALUE;
    for (size_t i = 0; i < op_argument_count(op); i++)
        if (!read_given(py, &op->arguments[i], i < count ? arguments[i] : NO_VALUE, &given[i]))
            return NO_VALUE;
    const Step *step = trace_op(py->trace, &(Step){op, dtype, given, py->at});
    return step ? with_order(outputs_value(py, step), gives_row_major(op, arguments, count))
                : NO_VALUE;
}

Value apply_op(Python *py, const char *name, DType dtype, const Value *arguments, size_t count) {
    const Op *op;
    if (py->task->failed || !find_op(py->task, text_of(name), py->at, &op))
        return NO_VALUE;
    assert(count <= op_argument_count(op));
    return apply(py, op, dtype, arguments, count);
}

/* td.NAME(...) */

static bool place_keyword(Python *py, const Op *op, const char *keyword, Value value,
                          Value *slots) {
    const char *names[SLOT_COUNT + 1] = {0};
    size_t count = op_argument_count(op);
    for (size_t i = 0; i < count; i++)
        names[i] = op->arguments[i].name;
    names[count] = "dtype";
    names[count + 1] = op_has_several_outputs(op) ? "output" : NULL;
    Text given = text_of(keyword);
    int position = name_position(given, names);
    if (position < 0 && (name_is(given, "input") || name_is(given, "input_tensor")))
        position = op_first_tensor(op);
    if (position < 0)
        return task_fail(py->task, ERROR_UNKNOWN_ARGUMENT, py->at,
                         "td.%s has no argument \"%s\".%s Expected %s", op->name,
                         text_label(given).text, suggest_among(given, names).text,
                         names_label(names).text);
    Value *slot = &slots[position < (int)count ? position : SLOT_DTYPE + position - (int)count];
    if (is_given(*slot))
        return python_fail(py, "td.%s is given %s twice", op->name, names[position]);
    *slot = value;
    return true;
}

static bool place_arguments(Python *py, const Op *op, const Arguments *arguments, Value *slots) {
    size_t positional = arguments->count - arguments->keyword_count;
    if (positional > op_argument_count(op))
        return python_fail(py, "td.%s is given %zu arguments by position: expected %zu at most",
                           op->name, positional, op_argument_count(op));
    for (size_t i = 0; i < positional; i++)
        slots[i] = arguments->values[i];
    for (size_t i = 0; i < arguments->keyword_count; i++)
        if (!place_keyword(py, op, arguments->keywords[i], arguments->values[positional + i],
                           slots))
            return false;
    return true;
}

/* The catalogue has dtypes that NumPy lacks. */
static bool read_op_dtype(Python *py, const Op *op, Value value, DType *dtype) {
    bool done = value.type == &str_type ? find_dtype(py->task, value.text, py->at, dtype)
                                        : dtype_argument(py, value, dtype);
    return done &&
           (*dtype || !op->needs_dtype ||
            task_fail(py->task, ERROR_MISSING_ARGUMENT, py->at, "td.%s needs dtype", op->name));
}

static Value pick_output(Python *py, const Op *op, Value outputs, Value wanted) {
    if (wanted.type != &str_type || op->outputs->is_list)
        return is_some(wanted) ? python_item(py, outputs, wanted) : outputs;
    const char *names[MAX_NAMED_OUTPUTS + 1] = {0};
    for (size_t i = 0; i < MAX_NAMED_OUTPUTS; i++)
        names[i] = op->outputs[i].name;
    int choice;
    return find_choice(py->task, wanted.text, py->at, "output", names, &choice)
               ? python_item(py, outputs, int_value(choice))
               : NO_VALUE;
}

static Value call_op(Python *py, Value self, const Arguments *arguments) {
    const Op *op = self.constant;
    Value slots[SLOT_COUNT] = {0};
    DType dtype;
    if (!place_arguments(py, op, arguments, slots) ||
        !read_op_dtype(py, op, slots[SLOT_DTYPE], &dtype))
        return NO_VALUE;
    return pick_output(py, op, apply(py, op, dtype, slots, MAX_ARGUMENTS), slots[SLOT_OUTPUT]);
}

static const Type op_type = {"op", .call = call_op};

static Value find_td_op(Python *py, Value self, const char *name) {
    (void)self;
    const Op *op;
    if (!find_op(py->task, text_of(name), py->at, &op)) {
        py->task->error.code = ERROR_BAD_PROGRAM; /* and not not_found, as for a path */
        return NO_VALUE;
    }
    if (op->declares_dtype)
        return refuse(py, "a program needs no placeholder: use a free name, or a parameter of its "
                          "last def");
    return (Value){&op_type, .constant = op};
}

static const Type td_type = {"module", .attribute = find_td_op};

const Value td_module = {&td_type};
