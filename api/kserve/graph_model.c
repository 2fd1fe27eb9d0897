/* A stored graph as a model: inputs and parameters feed it, and outputs name its nodes. */
#include "api/bind/scoped.h"
#include "api/bind/values.h"
#include "api/kserve/inference.h"
#include "api/kserve/protocol.h"

static bool feed_input(Binder *binder, const Named *input) {
    const Node *placeholder = find_placeholder(binder, input->name, input->edge.location);
    return placeholder && graph_feed(binder->task, binder->graph, placeholder, input->edge);
}

static bool feed_from_parameter(Binder *binder, const Parameter *parameter) {
    const Node *placeholder = find_placeholder(binder, parameter->name, parameter->location);
    JsonValue value;
    return placeholder &&
           parameter_value(binder->task, parameter,
                           placeholder_takes_text(placeholder, parameter->text), &value) &&
           (value_is_null(value) || feed_json(binder, placeholder, value));
}

static bool feed_raw_body(Inference *inference, Binder *binder) {
    const Node *placeholder = find_only_placeholder(binder);
    Edge edge;
    return placeholder &&
           bind_raw_input(inference, placeholder->name, placeholder_described(placeholder),
                          &edge) &&
           graph_feed(binder->task, binder->graph, placeholder, edge);
}

/* A node or, failing that, one of a node's several outputs. */
static bool bind_wanted(Binder *binder, Named *output) {
    Task *task = binder->task;
    const NamedNode *named = definition_find(binder->builder.definition, output->name);
    const char *dot = named ? NULL : strrchr(output->name, '.');
    if (dot) {
        const char *name = task_copy_string(task, output->name, (size_t)(dot - output->name));
        named = name ? definition_find(binder->builder.definition, name) : NULL;
    }
    Edge *edge = &output->edge;
    if (named)
        *edge = (Edge){named->edge.node, named->edge.output, edge->location};
    if (named && dot && !pick_output(dot + 1, edge))
        named = NULL;
    return check_scoped_fetch(binder, text_of(output->name), named) &&
           (named || fail_unknown_node(binder, text_of(output->name), edge->location));
}

bool want_usual_fetches(Inference *inference) {
    Fetches usual = inference->binder->graph->fetches;
    if (!(inference->outputs = task_allocate(inference->binder->task, usual.count, sizeof(Named))))
        return false;
    for (size_t i = 0; i < usual.count; i++)
        inference->outputs[i] = (Named){usual.names[i], usual.edges[i], inference->prefers_binary};
    inference->output_count = usual.count;
    return true;
}

bool feed_graph_model(Inference *inference) {
    Binder *binder = inference->binder;
    for (size_t i = 0; i < inference->input_count; i++)
        if (!feed_input(binder, &inference->inputs[i]))
            return false;
    for (size_t i = 0; i < inference->parameter_count; i++)
        if (!feed_from_parameter(binder, &inference->parameters[i]))
            return false;
    return !inference->raw || feed_raw_body(inference, binder);
}

bool bind_graph_model(Inference *inference) {
    Binder *binder = inference->binder;
    if (!feed_graph_model(inference))
        return false;
    for (size_t i = 0; i < inference->output_count; i++)
        if (!bind_wanted(binder, &inference->outputs[i]))
            return false;
    return inference->output_count > 0 || want_usual_fetches(inference);
}
