/* A stored graph as a model: inputs and parameters feed it, and outputs name its nodes. */
#include "api/bind/values.h"
#include "api/kserve/inference.h"
#include "api/kserve/protocol.h"
#include "api/pipeline/stored_graph.h"
#include "core/graph/placeholder.h"

static bool feed_input(Definition *definition, const Named *input) {
    NamedNode *placeholder = find_placeholder(definition, input->name, input->edge.location);
    return placeholder && feed_edge(definition->binder->task, placeholder, &input->edge);
}

static bool feed_from_parameter(Definition *definition, const Parameter *parameter) {
    NamedNode *placeholder = find_placeholder(definition, parameter->name, parameter->location);
    JsonValue value;
    return placeholder &&
           parameter_value(definition->binder->task, parameter,
                           placeholder_takes_text(placeholder, parameter->text), &value) &&
           (value_is_null(value) || feed_json(definition, placeholder, value));
}

static bool feed_raw_body(Inference *inference, Definition *definition) {
    NamedNode *placeholder = find_only_placeholder(definition);
    Edge edge;
    return placeholder &&
           bind_raw_input(inference, placeholder->name,
                          placeholder_described(placeholder->edge.node), &edge) &&
           feed_edge(definition->binder->task, placeholder, &edge);
}

/* A node or, failing that, one of a node's several outputs. */
static bool bind_wanted(Definition *definition, Named *output) {
    Task *task = definition->binder->task;
    const NamedNode *named = table_find(&definition->by_name, output->name);
    const char *dot = named ? NULL : strrchr(output->name, '.');
    if (dot) {
        const char *name = task_copy_string(task, output->name, (size_t)(dot - output->name));
        named = name ? table_find(&definition->by_name, name) : NULL;
    }
    Edge *edge = &output->edge;
    if (named)
        *edge = (Edge){named->edge.node, named->edge.output, edge->location};
    return (named && (!dot || pick_output(dot + 1, edge))) ||
           fail_unknown_node(definition, text_of(output->name), edge->location);
}

static bool want_usual_fetches(Inference *inference, Definition *definition, JsonValue fetch) {
    Fetches usual;
    if (!definition_fetches(definition, fetch, &usual) ||
        !(inference->outputs = task_allocate(definition->binder->task, usual.count, sizeof(Named))))
        return false;
    for (size_t i = 0; i < usual.count; i++)
        inference->outputs[i] = (Named){usual.names[i], usual.edges[i], inference->prefers_binary};
    inference->output_count = usual.count;
    return true;
}

bool bind_graph_model(Inference *inference) {
    Definition definition;
    JsonValue fetch;
    if (!stored_graph_bind(&inference->model.computation, &definition, &fetch))
        return false;
    for (size_t i = 0; i < inference->input_count; i++)
        if (!feed_input(&definition, &inference->inputs[i]))
            return false;
    for (size_t i = 0; i < inference->parameter_count; i++)
        if (!feed_from_parameter(&definition, &inference->parameters[i]))
            return false;
    if (inference->raw && !feed_raw_body(inference, &definition))
        return false;
    for (size_t i = 0; i < inference->output_count; i++)
        if (!bind_wanted(&definition, &inference->outputs[i]))
            return false;
    return inference->output_count > 0 || want_usual_fetches(inference, &definition, fetch);
}

bool check_inputs_are_given(const Graph *graph) {
    for (size_t i = 0; i < graph->count; i++) {
        const Node *node = graph->order[i];
        if (node->op == &placeholder_op && node->bindings[PLACEHOLDER_VALUE].operand.count == 0)
            return task_fail(graph->task, ERROR_MISSING_ARGUMENT, NULL,
                             "input \"%s\" is missing, and its placeholder has no default",
                             text_label(text_of(node->name)).text);
    }
    return true;
}
