/* Matching what a client sent to an op's descriptor. */
#include "api/bind/binder.h"
#include "api/bind/values.h"
#include "api/codec/json/decode.h"
#include "api/names.h"
#include "core/graph/placeholder.h"

enum { MAX_LIST_LENGTH = 100000 };

typedef struct Slots {
    const Op *op;
    size_t dtype, output;
    const char *names[MAX_SLOTS + 1];
    JsonValue values[MAX_SLOTS];
} Slots;

static void open_slots(Slots *slots, const Op *op) {
    size_t count = op_argument_count(op);
    *slots = (Slots){.op = op, .dtype = count, .output = count + 1};
    for (size_t i = 0; i < count; i++)
        slots->names[i] = op->arguments[i].name;
    slots->names[slots->dtype] = "dtype";
    if (op_has_several_outputs(op))
        slots->names[slots->output] = "output";
}

static bool has_slot(const Slots *slots, const char *key, size_t *slot) {
    Text given = text_of(key);
    int position =
        name_is(given, "output") ? (int)slots->output : name_position(given, slots->names);
    if (position < 0 && (name_is(given, "input") || name_is(given, "input_tensor")))
        position = op_first_tensor(slots->op);
    *slot = (size_t)position;
    return position >= 0;
}

static bool find_slot(Task *task, const Slots *slots, const char *key, const Location *location,
                      size_t *slot) {
    return has_slot(slots, key, slot) ||
           fail_unknown_key(task, key, location, slots->op->name, slots->names);
}

bool find_argument(Task *task, const Op *op, const char *key, const Location *location,
                   size_t *slot) {
    Slots slots;
    open_slots(&slots, op);
    return find_slot(task, &slots, key, location, slot);
}

static bool fail_repeated_slot(Task *task, const Slots *slots, size_t slot,
                               const Location *location) {
    const char *name = slots->names[slot] ? slots->names[slot] : "output";
    if ((int)slot != op_first_tensor(slots->op))
        return fail_repeated_key(task, name, location);
    return task_fail(task, ERROR_BAD_JSON, location,
                     "%s is given twice: the first tensor also answers to input and input_tensor, "
                     "and names ignore letter case and underscores",
                     name);
}

static bool place_members(Task *task, Slots *slots, const JsonArguments *arguments) {
    for (size_t i = 0, slot; i < arguments->member_count; i++) {
        const Member *member = &arguments->members[i];
        if (!find_slot(task, slots, member->key, member->value.location, &slot))
            return false;
        if (value_is_present(slots->values[slot]))
            return fail_repeated_slot(task, slots, slot, member->value.location);
        slots->values[slot] = member->value;
    }
    return true;
}

static bool place_query(Task *task, Slots *slots, Fields query) {
    for (size_t i = 0, slot; i < query.count; i++) {
        Field field = query.items[i];
        const Location *location = location_key(task, NULL, field.name);
        if (!has_slot(slots, field.name, &slot))
            return fail_unknown_parameter(task, field.name, slots->op->name, slots->names);
        if (value_is_present(slots->values[slot]))
            return task_fail(task, ERROR_BAD_VALUE, location,
                             "%s is in the query, and also given elsewhere: give it once",
                             text_label(text_of(field.name)).text);
        ArgumentKind kind = slot < slots->dtype ? slots->op->arguments[slot].kind : ARG_VALUE;
        if (kind == ARG_FLAG && field.value.length == 0)
            field.value = text_of("true");
        JsonValue json;
        if (!read_parameter(task, &field, kind == ARG_TEXT || kind == ARG_CHOICE, NULL, &json) ||
            (kind_traits[kind].dtype && !check_parameter_is_numbers(&field, json)))
            return false;
        if (!value_is_null(json))
            slots->values[slot] = json;
    }
    return true;
}

static bool bind_attribute(const Argument *argument, JsonValue json, Operand *operand) {
    if (argument->kind == ARG_FLAG)
        return read_flag(json, argument->name, &operand->flag);
    if (argument->kind == ARG_SHAPE) {
        Shape *shape = task_allocate(value_task(json), 1, sizeof *shape);
        operand->shape = shape;
        return shape && read_shape(json, argument->name, true, shape);
    }
    return value_string(json, argument->name, &operand->text) &&
           (argument->kind != ARG_CHOICE ||
            find_choice(value_task(json), operand->text, json.location, argument->name,
                        argument->choices, &operand->choice));
}

static bool bind_edges(Binder *binder, const Argument *argument, JsonValue json, Binding *binding) {
    Task *task = binder->task;
    JsonValue *values = &json;
    size_t count = 1;
    if (argument->kind == ARG_VALUES) {
        if (value_is_array(json) &&
            !value_elements(json, MAX_LIST_LENGTH, "tensors, the limit for one argument", &values,
                            &count))
            return false;
        if (!value_is_array(json) || count == 0)
            return task_fail(task, ERROR_BAD_VALUE, json.location,
                             "%s is %s: expected a list of one or more tensors", argument->name,
                             value_label(json).text);
    }
    binding->edges = task_allocate(task, count, sizeof *binding->edges);
    binding->operand.count = binding->edges ? count : 0;
    for (size_t i = 0; i < binding->operand.count; i++)
        if (!bind_tensor(binder, values[i], &binding->edges[i]))
            return false;
    return binding->edges != NULL;
}

static bool bind_argument(Binder *binder, Node *node, size_t position, JsonValue json) {
    const Argument *argument = &node->op->arguments[position];
    Binding *binding = &node->bindings[position];
    if (!value_is_present(json))
        return builder_use_default(&binder->builder, node, position);
    binding->operand.location = json.location;
    return kind_traits[argument->kind].is_attribute
               ? bind_attribute(argument, json, &binding->operand)
               : bind_edges(binder, argument, json, binding);
}

static bool bind_body(Binder *binder, Node *node, size_t position, const Source *body,
                      JsonValue other) {
    const char *name = node->op->arguments[position].name;
    if (value_is_present(other))
        return task_fail(binder->task, ERROR_BAD_VALUE, other.location,
                         "%s is the body, and also in the query: give it once", name);
    const Location *location = location_key(binder->task, node->location, name);
    return builder_connect(
        &binder->builder, node, position,
        (Edge){builder_add_source(&binder->builder, body, location), 0, location});
}

bool bind_output(Binder *binder, JsonValue output, Edge *edge) {
    const Op *op = edge->node->op;
    edge->output = op && op_has_several_outputs(op) ? ALL_OUTPUTS : 0;
    if (!value_is_present(output))
        return true;
    if (edge->output == 0 && output.span && text_is(span_text(output.span), "\"output\""))
        return true; /* as the catalogue names a lone output */
    uint32_t position;
    if (output.span &&
        decode_token(&position, DTYPE_UINT32, span_text(output.span), false) == FITS) {
        edge->output = position; /* the planner checks it, once it knows how many there are */
        return true;
    }
    const char *names[MAX_NAMED_OUTPUTS + 1] = {0};
    for (size_t i = 0; op && !op->outputs[0].is_list && i < MAX_NAMED_OUTPUTS; i++)
        names[i] = op->outputs[i].name;
    if (!names[0] || !value_is_string(output))
        return task_fail(binder->task, ERROR_BAD_VALUE, output.location,
                         "output is %s: expected a position, counted from 0",
                         value_label(output).text);
    Text name;
    int choice = 0;
    bool found = value_string(output, "output", &name) &&
                 find_choice(binder->task, name, output.location, "output", names, &choice);
    edge->output = (size_t)choice;
    return found;
}

static bool check_can_have_value(const Binder *binder, const Node *placeholder) {
    const Operand *value = &placeholder->bindings[PLACEHOLDER_VALUE].operand;
    const Location *parent = placeholder->location ? placeholder->location->parent : NULL;
    return value->count > 0 || (parent && parent == binder->nodes) ||
           task_fail(binder->task, ERROR_MISSING_ARGUMENT, value->location,
                     "this placeholder has no name to be fed by: make it one of a graph's "
                     "\"nodes\", or give it a \"default\"");
}

bool bind_call(Binder *binder, const Op *op, const JsonArguments *arguments, Edge *edge) {
    Task *task = binder->task;
    Slots slots;
    open_slots(&slots, op);
    Node *node = builder_add_op(&binder->builder, op, arguments->location);
    if (!node || !place_members(task, &slots, arguments) ||
        !place_query(task, &slots, arguments->query))
        return false;
    int first = arguments->first_tensor ? op_first_tensor(op) : -1;
    for (size_t i = 0; i < slots.dtype; i++)
        if (arguments->tensors && arguments->tensors[i].edges)
            node->bindings[i] = arguments->tensors[i];
        else if (!((int)i == first
                       ? bind_body(binder, node, i, arguments->first_tensor, slots.values[i])
                       : bind_argument(binder, node, i, slots.values[i])))
            return false;
    if (op == &placeholder_op && !check_can_have_value(binder, node))
        return false;
    const Operand *name = &node->bindings->operand;
    if (op->writes && !(node->variable = bind_variable_name(binder, name->text, name->location)))
        return false;

    JsonValue dtype = slots.values[slots.dtype];
    if (!value_is_present(dtype) && op->needs_dtype)
        return task_fail(task, ERROR_MISSING_ARGUMENT, location_key(task, node->location, "dtype"),
                         "%s needs \"dtype\"", op->name);
    *edge = (Edge){.node = node, .location = arguments->location};
    return (!value_is_present(dtype) || read_dtype(dtype, &node->requested_dtype)) &&
           bind_output(binder, slots.values[slots.output], edge);
}
