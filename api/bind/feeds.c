#include "api/bind/nodes.h"
#include "api/bind/values.h"
#include "api/names.h"
#include "core/graph/placeholder.h"
#include "core/runtime/budget.h"

static bool is_placeholder(const NamedNode *named) {
    return named->edge.node->op == &placeholder_op;
}

static Binding *value_of(const NamedNode *placeholder) {
    return &placeholder->edge.node->bindings[PLACEHOLDER_VALUE];
}

Tensor placeholder_described(const Node *placeholder) {
    const Shape *shape = placeholder->bindings[PLACEHOLDER_SHAPE].operand.shape;
    return (Tensor){placeholder->requested_dtype ? placeholder->requested_dtype : DTYPE_FLOAT64,
                    shape ? *shape : (Shape){UNKNOWN}};
}

bool placeholder_takes_text(const NamedNode *placeholder, Text value) {
    return placeholder->edge.node->requested_dtype == DTYPE_STRING && !starts_like_json(value);
}

static NamedNode *find_or_suggest(const Definition *definition, const char *name, bool is_in_query,
                                  const Location *location) {
    Task *task = definition->binder->task;
    NamedNode *named = table_find(&definition->by_name, name);
    if (named && is_placeholder(named) && !named->is_fed)
        return named;
    if (named) {
        task_record_error(
            task, named->is_fed ? ERROR_BAD_VALUE : ERROR_UNKNOWN_ARGUMENT, location, "%s",
            named->is_fed
                ? "it is fed twice: give it once, in the query or in the body"
                : "that node is not a placeholder, so it cannot be fed. Make it one, "
                  "with its present value as the \"default\", and that value's \"dtype\"");
        return NULL;
    }
    Suggestion suggestion = {.given = text_of(name)};
    if (is_in_query) {
        suggestion = suggest_query_option(name);
        suggestion_consider(&suggestion, "fetch");
    }
    task_record_error(task, ERROR_UNKNOWN_ARGUMENT, location,
                      "the graph has no placeholder \"%s\".%s", text_label(text_of(name)).text,
                      offer_nodes(definition, suggestion, &placeholder_op).text);
    return NULL;
}

NamedNode *find_placeholder(const Definition *definition, const char *name,
                            const Location *location) {
    return find_or_suggest(definition, name, false, location);
}

bool feed_edge(Task *task, NamedNode *placeholder, const Edge *value) {
    Edge *edge = task_allocate(task, 1, sizeof *edge);
    if (!edge)
        return false;
    *edge = *value;
    *value_of(placeholder) = (Binding){{value->location, .count = 1}, edge};
    placeholder->is_fed = true;
    return true;
}

bool feed_json(Definition *definition, NamedNode *placeholder, JsonValue json) {
    Edge edge;
    return bind_tensor(definition->binder, json, &edge) &&
           feed_edge(definition->binder->task, placeholder, &edge);
}

bool feed_object(Definition *definition, JsonValue object) {
    Member *members;
    size_t count = 0;
    if (value_is_present(object) && !value_is_object(object))
        return task_fail(definition->binder->task, ERROR_BAD_VALUE, object.location,
                         "feed is %s: expected an object of tensors, by placeholder",
                         value_label(object).text);
    if (value_is_present(object) && !value_members(object, &members, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        NamedNode *placeholder =
            find_placeholder(definition, members[i].key, members[i].value.location);
        if (!placeholder || !feed_json(definition, placeholder, members[i].value))
            return false;
    }
    return true;
}

bool feed_parameter(Definition *definition, const Field *parameter) {
    Task *task = definition->binder->task;
    NamedNode *placeholder = find_or_suggest(definition, parameter->name, true,
                                             location_key(task, definition->feed, parameter->name));
    if (!placeholder)
        return false;
    bool takes_text = placeholder_takes_text(placeholder, parameter->value);
    JsonValue json;
    return read_parameter(task, parameter, takes_text, definition->feed, &json) &&
           (takes_text || check_parameter_is_numbers(parameter, json)) &&
           (value_is_null(json) || feed_json(definition, placeholder, json));
}

NamedNode *find_only_placeholder(const Definition *definition) {
    NamedNode *last[2] = {0};
    size_t counts[2] = {0}; /* without and with a default */
    for (NamedNode *named = definition->nodes; named < definition->nodes + definition->count;
         named++) {
        if (is_placeholder(named) && !named->is_fed) {
            size_t has_default = value_of(named)->operand.count;
            last[has_default] = named;
            counts[has_default]++;
        }
    }
    size_t group = counts[0] == 0;
    Task *task = definition->binder->task;
    if (counts[group] == 1)
        return last[group];
    if (counts[group] == 0)
        task_record_error(
            task, ERROR_BAD_GRAPH, NULL,
            "the body is a tensor, but the graph has no unfed placeholder to take it");
    else
        task_record_error(
            task, ERROR_BAD_GRAPH, NULL,
            "the body is one tensor, but %zu placeholders could take it: expected one. "
            "Feed any others in the query",
            counts[group]);
    return NULL;
}

bool feed_only_placeholder(Definition *definition, const Edge *value) {
    Task *task = definition->binder->task;
    NamedNode *only = find_only_placeholder(definition);
    return only &&
           feed_edge(task, only,
                     &(Edge){value->node, 0, location_key(task, definition->feed, only->name)});
}

static bool feed_description(Task *task, NamedNode *placeholder, Fetches *all) {
    const Node *node = placeholder->edge.node;
    if (all && value_of(placeholder)->operand.count > 0) {
        Node *twin = node_of_op(task, &placeholder_op, node->location);
        if (!twin)
            return false;
        twin->requested_dtype = node->requested_dtype;
        memcpy(twin->bindings, node->bindings,
               op_argument_count(node->op) * sizeof *node->bindings);
        all->edges[all->count++] = (Edge){twin, 0, node->location};
    }
    Tensor declared = placeholder_described(node);
    Source *source = task_allocate(task, 1, sizeof *source);
    if (!source)
        return false;
    *source = (Source){declared.shape, declared.dtype, .is_typed = true};
    size_t most_dense = min_size(MAX_ELEMENTS, budget_limit() / dtype_size(source->dtype));
    source->is_sparse = tensor_count(&declared) > most_dense; /* no other feed could fit */
    Edge edge = {node_of_source(task, source, node->location), 0, node->location};
    return edge.node && feed_edge(task, placeholder, &edge);
}

bool feed_descriptions(Definition *definition, Fetches *all) {
    for (NamedNode *named = definition->nodes; named < definition->nodes + definition->count;
         named++)
        if (is_placeholder(named) && !feed_description(definition->binder->task, named, all))
            return false;
    return true;
}
