#include "api/bind/nodes.h"

#include "api/bind/values.h"
#include "api/names.h"
#include "core/graph/placeholder.h"

enum { MAX_NODES = 100000 };

/* A {"ref": ...}, which waits until every node has been bound. */
typedef struct Reference {
    Edge *edge;
    JsonValue name, output;
} Reference;

bool bind_reference(Binder *binder, JsonValue name, JsonValue output, Edge *edge) {
    if (!binder->takes_references)
        return task_fail(binder->task, ERROR_BAD_GRAPH, edge->location,
                         "\"ref\" names a node, and can stand only among the \"nodes\" of a graph");
    Reference *references = task_grow(binder->task, binder->references, binder->reference_count,
                                      &binder->reference_capacity, sizeof *references);
    if (!references)
        return false;
    binder->references = references;
    references[binder->reference_count++] = (Reference){edge, name, output};
    return true;
}

Label offer_nodes(const Definition *definition, Suggestion suggestion, const Op *op) {
    Label names = {""};
    size_t count = 0;
    for (size_t i = 0; i < definition->count && count < MAX_NAMES_COMPARED; i++) {
        const NamedNode *named = &definition->nodes[i];
        if (op && named->edge.node->op != op)
            continue;
        suggestion_consider(&suggestion, named->name);
        label_append(&names, "%s\"%s\"", count++ ? ", " : "",
                     text_label(text_of(named->name)).text);
    }
    Label offer = suggestion_label(&suggestion);
    label_append(&offer, " %s%s",
                 count > 1 ? "Expected one of "
                 : count   ? "Expected "
                           : "It takes no feed",
                 names.text);
    return offer;
}

bool fail_unknown_node(const Definition *definition, Text name, const Location *location) {
    return task_fail(definition->binder->task, ERROR_BAD_GRAPH, location,
                     "there is no node \"%s\".%s", text_label(name).text,
                     offer_nodes(definition, (Suggestion){.given = name}, NULL).text);
}

static NamedNode *find_node(const Definition *definition, JsonValue json, const char *key) {
    Task *task = definition->binder->task;
    Text given;
    const char *name =
        value_string(json, key, &given) ? task_copy_string(task, given.bytes, given.length) : NULL;
    NamedNode *named =
        name && strlen(name) == given.length ? table_find(&definition->by_name, name) : NULL;
    if (name && !named)
        fail_unknown_node(definition, given, json.location);
    return named;
}

static bool resolve_reference(Definition *definition, const Reference *reference) {
    NamedNode *named = find_node(definition, reference->name, "ref");
    if (!named)
        return false;
    named->is_used = true;
    reference->edge->node = named->edge.node;
    reference->edge->output = named->edge.output;
    if (!value_is_present(reference->output))
        return true;
    const Op *op = named->edge.node->op;
    if (op && op_has_several_outputs(op) && named->edge.output != ALL_OUTPUTS)
        return task_fail(
            definition->binder->task, ERROR_BAD_GRAPH, reference->output.location,
            "%s has picked its output already: give \"output\" there or here, not both",
            node_label(named->edge.node).text);
    return bind_output(definition->binder, reference->output, reference->edge);
}

/* A node that is just a reference becomes one of its own, so that no reference leads to another. */
static bool wrap_reference(Binder *binder, Edge *edge) {
    Node *alias = node_of_op(binder->task, &alias_op, edge->location);
    Edge *inner = task_allocate(binder->task, 1, sizeof *inner);
    if (!alias || !inner)
        return false;
    *inner = *edge;
    binder->references[binder->reference_count - 1].edge = inner;
    *alias->bindings = (Binding){{edge->location, .count = 1}, inner};
    edge->node = alias;
    return true;
}

static bool bind_node(Definition *definition, NamedNode *named, const Member *member) {
    Binder *binder = definition->binder;
    named->name = member->key;
    if (!bind_tensor(binder, member->value, &named->edge) ||
        (!named->edge.node && !wrap_reference(binder, &named->edge)))
        return false;
    Node *node = named->edge.node;
    node->name = named->name;
    if (node->op == &placeholder_op && node->bindings[PLACEHOLDER_VALUE].operand.count == 0)
        node->bindings[PLACEHOLDER_VALUE].operand.location =
            location_key(binder->task, definition->feed, named->name);
    return table_add(binder->task, &definition->by_name, named->name, named) &&
           task_continues(binder->task);
}

static bool check_acyclic(const Definition *definition) {
    Fetches all;
    Graph graph = {0};
    bool done = definition_all(definition, &all) &&
                graph_order(&graph, definition->binder->task, all.edges, all.count);
    graph_unorder(&graph);
    return done;
}

bool definition_bind(Definition *definition, Binder *binder, JsonValue nodes) {
    Task *task = binder->task;
    *definition = (Definition){binder, .feed = location_key(task, NULL, "feed")};
    Member *members = NULL;
    if (!value_is_present(nodes))
        return task_fail(task, ERROR_MISSING_ARGUMENT, location_key(task, NULL, "nodes"),
                         "a graph needs \"nodes\": an object of tensors and ops, by name");
    if (value_is_object(nodes) && !value_members(nodes, &members, &definition->count))
        return false;
    if (!members || definition->count == 0)
        return task_fail(task, ERROR_BAD_GRAPH, nodes.location,
                         "nodes is %s: expected an object of one or more tensors and ops, by name",
                         members ? "empty" : value_label(nodes).text);
    if (definition->count > MAX_NODES)
        return task_fail(task, ERROR_TOO_LARGE, nodes.location,
                         "the graph has %zu nodes, and the limit is %d", definition->count,
                         MAX_NODES);
    if (!(definition->nodes = task_allocate(task, definition->count, sizeof *definition->nodes)))
        return false;
    binder->nodes = nodes;
    binder->takes_references = true;
    for (size_t i = 0; i < definition->count; i++)
        if (!bind_node(definition, &definition->nodes[i], &members[i]))
            return false;
    binder->takes_references = false;
    for (size_t i = 0; i < binder->reference_count; i++)
        if (!resolve_reference(definition, &binder->references[i]))
            return false;
    return check_acyclic(definition);
}

static bool open_fetches(Task *task, Fetches *fetches, size_t most) {
    *fetches = (Fetches){task_allocate(task, most, sizeof(Edge)),
                         task_allocate(task, most, sizeof(char *))};
    return fetches->edges && fetches->names;
}

static void add_fetch(Fetches *fetches, const NamedNode *named) {
    fetches->names[fetches->count] = named->name;
    fetches->edges[fetches->count++] = named->edge;
}

bool definition_all(const Definition *definition, Fetches *fetches) {
    if (!open_fetches(definition->binder->task, fetches, 2 * definition->count))
        return false;
    for (size_t i = 0; i < definition->count; i++)
        add_fetch(fetches, &definition->nodes[i]);
    return true;
}

bool definition_fetches(Definition *definition, JsonValue fetch, Fetches *fetches) {
    JsonValue *names = &fetch;
    size_t count = value_is_present(fetch);
    if (!open_fetches(definition->binder->task, fetches, definition->count) ||
        (value_is_array(fetch) &&
         !value_elements(fetch, MAX_NODES, "names, the limit on nodes", &names, &count)))
        return false;
    for (size_t i = 0; !value_is_present(fetch) && i < definition->count; i++)
        if (!definition->nodes[i].is_used)
            add_fetch(fetches, &definition->nodes[i]);
    for (size_t i = 0; i < count; i++) {
        NamedNode *named = find_node(definition, names[i], "fetch");
        if (!named)
            return false;
        if (!named->is_fetched)
            add_fetch(fetches, named);
        named->is_fetched = true;
    }
    return true;
}
