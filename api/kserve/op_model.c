/* An op as a model: its arguments come as inputs or as parameters. */
#include "api/bind/values.h"
#include "api/codec/json/document.h"
#include "api/kserve/inference.h"
#include "api/kserve/protocol.h"
#include "api/names.h"

typedef struct Gathering {
    Task *task;
    const Op *op;
    bool is_given[MAX_SLOTS];
    Member members[MAX_SLOTS];
    size_t member_count;
    Binding tensors[MAX_ARGUMENTS];
    JsonValue dtype; /* if a parameter gives it */
} Gathering;

/* The slots after an op's own, `dtype` and `output`, are attributes that need not be text. */
static ArgumentKind kind_at(const Op *op, size_t slot) {
    return slot < op_argument_count(op) ? op->arguments[slot].kind : ARG_SHAPE;
}

static bool claim(Gathering *gathering, size_t slot, const Location *location) {
    bool was_given = gathering->is_given[slot];
    gathering->is_given[slot] = true;
    return !was_given || task_fail(gathering->task, ERROR_BAD_VALUE, location,
                                   "that argument is given twice: give it once, as an input or "
                                   "as a parameter");
}

static bool add_parameter(Gathering *gathering, const Parameter *parameter) {
    Task *task = gathering->task;
    size_t slot;
    JsonValue value;
    if (!find_argument(task, gathering->op, parameter->name, parameter->location, &slot) ||
        !claim(gathering, slot, parameter->location))
        return false;
    ArgumentKind kind = kind_at(gathering->op, slot);
    if (!parameter_value(task, parameter, kind == ARG_TEXT || kind == ARG_CHOICE, &value))
        return false;
    if (!value_is_null(value))
        gathering->members[gathering->member_count++] = (Member){parameter->name, value};
    if (slot == op_argument_count(gathering->op) && !value_is_null(value))
        gathering->dtype = value;
    return true;
}

/* Many clients cannot send a tensor of rank 0. The source is the request's own, and nothing has
 * used it yet. */
static void make_scalar(const Node *node) {
    if (shape_equals(&node->source->shape, &(Shape){1, {1}}))
        ((Source *)node->source)->shape.rank = 0;
}

/* An attribute is bound from JSON, so the tensor is printed and read back. */
static bool add_attribute(Gathering *gathering, const Named *input) {
    Task *task = gathering->task;
    const Source *source = input->edge.node->source;
    Tensor tensor = {source->dtype, source->shape};
    if (tensor.shape.rank > 1 || tensor_count(&tensor) > MAX_RANK)
        return task_fail(task, ERROR_BAD_SHAPE, input->edge.location,
                         "found shape %s: expected a single value",
                         shape_label(&tensor.shape).text);
    Rope rope = {0};
    Text json;
    Member *member = &gathering->members[gathering->member_count++];
    member->key = input->name;
    bool done = source->read(source, task, &tensor, false) &&
                encode_data(task, &rope, &tensor, (JsonStyle){0}) &&
                rope_join(task, &rope, &json) &&
                document_parse(task, json, "the input", input->edge.location, &member->value);
    tensor_release(&tensor);
    return done;
}

/* Where an input belongs. `values.2` is at position 2 of the list `values`. */
static bool locate(const Gathering *gathering, const Named *input, size_t *slot, size_t *position) {
    Task *task = gathering->task;
    const char *dot = strrchr(input->name, '.');
    bool is_in_list = dot && read_position(dot + 1, position);
    const char *key =
        is_in_list ? task_copy_string(task, input->name, (size_t)(dot - input->name)) : input->name;
    if (!key || !find_argument(task, gathering->op, key, input->edge.location, slot))
        return false;
    if (is_in_list == (kind_at(gathering->op, *slot) == ARG_VALUES))
        return true;
    Label name = text_label(text_of(key));
    return is_in_list
               ? task_fail(task, ERROR_UNKNOWN_ARGUMENT, input->edge.location,
                           "%s is one tensor, and not a list: name it \"%s\"", name.text, name.text)
               : task_fail(task, ERROR_UNKNOWN_ARGUMENT, input->edge.location,
                           "it is a list: name its tensors \"%s.0\", \"%s.1\" and so on", name.text,
                           name.text);
}

static bool add_to_list(Gathering *gathering, const Named *input, size_t slot, size_t position,
                        size_t most) {
    Binding *list = &gathering->tensors[slot];
    const Location *location = input->edge.location;
    if (!list->edges && !(claim(gathering, slot, location) &&
                          (list->edges = task_allocate(gathering->task, most, sizeof(Edge)))))
        return false;
    if (position >= most || list->edges[position].node)
        return task_fail(gathering->task, ERROR_BAD_VALUE, location,
                         "expected the tensors of a list to be numbered 0, 1, 2 and so on, with no "
                         "gap and no repeat");
    list->edges[position] = input->edge;
    list->operand.count = max_size(list->operand.count, position + 1);
    list->operand.location = location->parent;
    return true;
}

static bool add_input(Gathering *gathering, Named *input, size_t input_count) {
    size_t slot, position = 0;
    if (!locate(gathering, input, &slot, &position))
        return false;
    ArgumentKind kind = kind_at(gathering->op, slot);
    if (kind == ARG_VALUES)
        return add_to_list(gathering, input, slot, position, input_count);
    if (!claim(gathering, slot, input->edge.location))
        return false;
    if (kind_traits[kind].is_attribute || kind_traits[kind].max_rank == 0)
        make_scalar(input->edge.node);
    if (kind_traits[kind].is_attribute)
        return add_attribute(gathering, input);
    gathering->tensors[slot] = (Binding){{input->edge.location, .count = 1}, &input->edge};
    return true;
}

/* The only tensor that the op needs and has not been given. */
static bool find_raw_slot(const Gathering *gathering, size_t *slot) {
    const Op *op = gathering->op;
    const char *needed[MAX_ARGUMENTS + 1] = {0};
    size_t count = 0;
    for (size_t i = 0; i < op_argument_count(op); i++) {
        const Argument *argument = &op->arguments[i];
        if (argument_is_required(argument) && !kind_traits[argument->kind].is_attribute &&
            !gathering->is_given[i]) {
            needed[count++] = argument->name;
            *slot = i;
        }
    }
    if (count > 1)
        return task_fail(gathering->task, ERROR_MISSING_ARGUMENT, NULL,
                         "a raw body is one input, and could be %s: give the others in the query",
                         names_label(needed).text);
    return (count == 1 && op->arguments[*slot].kind != ARG_VALUES) ||
           task_fail(gathering->task, ERROR_BAD_VALUE, NULL,
                     "a raw body is one input, but %s needs %s: describe the inputs in JSON",
                     op->name, count ? "a list of them" : "no more than it has");
}

/* The bytes are what the metadata says, unless `dtype` says how the op's values are read. */
static bool add_raw_body(Gathering *gathering, Inference *inference) {
    size_t slot = 0;
    if (!find_raw_slot(gathering, &slot))
        return false;
    const Argument *argument = &gathering->op->arguments[slot];
    Tensor declared = usual_input(gathering->op, argument);
    if (kind_traits[argument->kind].shares_dtype && value_is_present(gathering->dtype) &&
        !read_dtype(gathering->dtype, &declared.dtype))
        return false;
    Edge *edge = task_allocate(gathering->task, 1, sizeof *edge);
    if (!edge || !bind_raw_input(inference, argument->name, declared, edge))
        return false;
    gathering->tensors[slot] = (Binding){{edge->location, .count = 1}, edge};
    return true;
}

static bool check_lists_are_whole(const Gathering *gathering) {
    for (size_t slot = 0; slot < MAX_ARGUMENTS; slot++)
        for (size_t i = 0; i < gathering->tensors[slot].operand.count; i++)
            if (!gathering->tensors[slot].edges[i].node)
                return task_fail(gathering->task, ERROR_MISSING_ARGUMENT, NULL,
                                 "there is no input \"%s.%zu\": expected a list with no gap",
                                 gathering->op->arguments[slot].name, i);
    return true;
}

/* What the answer calls a result, or the prefix of a list's. NULL for several named ones. */
static const char *result_name(const Edge *result) {
    const Output *first = result->node->op->outputs;
    return result->output != ALL_OUTPUTS ? "output" : first->is_list ? first->name : NULL;
}

/* `whole` is what result_name gave. */
static bool narrow_to(const char *name, const char *whole, Edge *edge) {
    if (!whole)
        return pick_output(name, edge);
    size_t length = strlen(whole);
    return strncmp(name, whole, length) == 0 &&
           (!name[length] || (name[length] == '.' && pick_output(name + length + 1, edge)));
}

static bool bind_wanted(Task *task, Named *output, const Edge *result) {
    const char *whole = result_name(result);
    Edge *edge = &output->edge;
    *edge = (Edge){result->node, result->output, edge->location};
    if (narrow_to(output->name, whole, edge))
        return true;
    const Op *op = result->node->op;
    const char *names[MAX_NAMED_OUTPUTS + 1] = {whole};
    for (size_t i = 0; !whole && i < op_output_count(op); i++)
        names[i] = op->outputs[i].name;
    return task_fail(task, ERROR_UNKNOWN_ARGUMENT, edge->location,
                     "%s has no such output: expected %s%s", op->name, names_label(names).text,
                     whole && result->output == ALL_OUTPUTS ? ".0 and so on" : "");
}

bool bind_op_model(Inference *inference, const Op *op) {
    Binder *binder = inference->binder;
    Task *task = binder->task;
    Gathering gathering = {task, op};
    for (size_t i = 0; i < inference->input_count; i++)
        if (!add_input(&gathering, &inference->inputs[i], inference->input_count))
            return false;
    for (size_t i = 0; i < inference->parameter_count; i++)
        if (!add_parameter(&gathering, &inference->parameters[i]))
            return false;
    if (inference->raw && !add_raw_body(&gathering, inference))
        return false;
    JsonArguments arguments = {NULL, gathering.members, gathering.member_count,
                               .tensors = gathering.tensors};
    Edge result;
    if (!check_lists_are_whole(&gathering) || !bind_call(binder, gathering.op, &arguments, &result))
        return false;
    for (size_t i = 0; i < inference->output_count; i++)
        if (!bind_wanted(task, &inference->outputs[i], &result))
            return false;
    if (inference->output_count == 0) {
        if (!(inference->outputs = task_allocate(task, 1, sizeof(Named))))
            return false;
        inference->outputs[inference->output_count++] =
            (Named){result_name(&result), result, inference->prefers_binary};
    }
    return true;
}
