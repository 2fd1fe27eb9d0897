#include "api/bind/nodes.h"
#include "api/bind/scoped.h"
#include "api/bind/table_feeds.h"
#include "api/bind/values.h"
#include "api/names.h"
#include "core/graph/placeholder.h"
#include "core/runtime/budget.h"

const Location feed_location = {.key = "feed"};

static bool is_placeholder(const Node *node) {
    return node->op == &placeholder_op;
}

static bool has_default(const Node *placeholder) {
    return placeholder->bindings[PLACEHOLDER_VALUE].operand.count > 0;
}

Tensor placeholder_described(const Node *placeholder) {
    const Shape *shape = placeholder->bindings[PLACEHOLDER_SHAPE].operand.shape;
    return (Tensor){placeholder->requested_dtype ? placeholder->requested_dtype : DTYPE_FLOAT64,
                    shape ? *shape : (Shape){UNKNOWN}};
}

bool placeholder_takes_text(const Node *placeholder, Text value) {
    return placeholder->requested_dtype == DTYPE_STRING && !starts_like_json(value);
}

static const Node *find_or_suggest(const Binder *binder, const char *name, bool is_in_query,
                                   const Location *location) {
    Task *task = binder->task;
    const Definition *definition = binder->builder.definition;
    const NamedNode *named = definition_find(definition, name);
    if (!check_scoped_placeholder(binder, name, named))
        return NULL;
    bool is_fed = named && graph_feed_of(binder->graph, named->edge.node);
    if (named && is_placeholder(named->edge.node) && !is_fed)
        return named->edge.node;
    if (named) {
        task_record_error(
            task, is_fed ? ERROR_BAD_VALUE : ERROR_UNKNOWN_ARGUMENT, location, "%s",
            is_fed ? "it is fed twice: give it once, in the query or in the body"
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

const Node *find_placeholder(const Binder *binder, const char *name, const Location *location) {
    return find_or_suggest(binder, name, false, location);
}

bool feed_json(Binder *binder, const Node *placeholder, JsonValue json) {
    bool is_table = false;
    if (binder->program && !feed_table_json(binder, placeholder, json, &is_table))
        return false;
    Edge edge;
    return is_table || (bind_tensor(binder, json, &edge) &&
                        graph_feed(binder->task, binder->graph, placeholder, edge));
}

bool feed_object(Binder *binder, JsonValue object) {
    Member *members;
    size_t count = 0;
    if (value_is_present(object) && !value_is_object(object))
        return task_fail(binder->task, ERROR_BAD_VALUE, object.location,
                         "feed is %s: expected an object of tensors, by placeholder",
                         value_label(object).text);
    if (value_is_present(object) && !value_members(object, &members, &count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const Node *placeholder =
            find_placeholder(binder, members[i].key, members[i].value.location);
        if (!placeholder || !feed_json(binder, placeholder, members[i].value))
            return false;
    }
    return true;
}

bool feed_parameter(Binder *binder, const Field *parameter) {
    Task *task = binder->task;
    const Node *placeholder = find_or_suggest(binder, parameter->name, true,
                                              location_key(task, &feed_location, parameter->name));
    if (!placeholder)
        return false;
    bool takes_text = placeholder_takes_text(placeholder, parameter->value);
    JsonValue json;
    return read_parameter(task, parameter, takes_text, &feed_location, &json) &&
           (takes_text || (binder->program && !placeholder->requested_dtype) ||
            check_parameter_is_numbers(parameter, json)) &&
           (value_is_null(json) || feed_json(binder, placeholder, json));
}

static const Node *choose(Binder *binder, const Node *placeholder) {
    const FeedName *feed =
        binder->program ? name_map_find(&binder->program->feeds_by_name, placeholder->name) : NULL;
    binder->has_chosen_free_name |= feed && feed->is_free;
    return placeholder;
}

const Node *find_only_placeholder(Binder *binder) {
    const Definition *definition = binder->builder.definition;
    const Node *last[2] = {0};
    size_t counts[2] = {0}; /* without and with a default */
    for (size_t i = 0; i < definition->named_count; i++) {
        const Node *node = definition->named[i].edge.node;
        bool is_barred = binder->is_scoped && definition->named[i].is_unlisted;
        if (is_placeholder(node) && !graph_feed_of(binder->graph, node) && !is_barred) {
            last[has_default(node)] = node;
            counts[has_default(node)]++;
        }
    }
    size_t group = counts[0] == 0;
    Task *task = binder->task;
    if (counts[group] == 1)
        return choose(binder, last[group]);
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

bool feed_only_placeholder(Binder *binder, const Node *value) {
    const Node *only = find_only_placeholder(binder);
    return only && value &&
           graph_feed(binder->task, binder->graph, only,
                      (Edge){value, 0, location_key(binder->task, &feed_location, only->name)});
}

static bool fetch_twin(Binder *binder, const Node *placeholder) {
    Fetches *fetches = &binder->graph->fetches;
    Node *twin = builder_add_op(&binder->builder, &placeholder_op, placeholder->location);
    if (!twin)
        return false;
    twin->requested_dtype = placeholder->requested_dtype;
    twin->bindings = placeholder->bindings;
    fetches->edges[fetches->count++] = (Edge){twin, 0, placeholder->location};
    return true;
}

static bool feed_description(Binder *binder, const Node *placeholder) {
    if (binder->graph->purpose == PURPOSE_CHECK && has_default(placeholder) &&
        !fetch_twin(binder, placeholder))
        return false;
    Tensor declared = placeholder_described(placeholder);
    Source *source = task_allocate(binder->task, 1, sizeof *source);
    if (!source)
        return false;
    *source = (Source){declared.shape, declared.dtype, .is_typed = true};
    size_t max_dense = min_size(MAX_ELEMENTS, budget_limit() / dtype_size(source->dtype));
    source->is_sparse = tensor_count(&declared) > max_dense; /* no other feed could fit */
    const Location *location = placeholder->location;
    Edge edge = {builder_add_source(&binder->builder, source, location), 0, location};
    return edge.node && graph_feed(binder->task, binder->graph, placeholder, edge);
}

bool feed_descriptions(Binder *binder) {
    const Definition *definition = binder->builder.definition;
    for (size_t i = 0; i < definition->named_count; i++) {
        const Node *node = definition->named[i].edge.node;
        if (is_placeholder(node) && !feed_description(binder, node))
            return false;
    }
    return true;
}
