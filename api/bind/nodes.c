#include "api/bind/nodes.h"

#include "api/bind/code.h"
#include "api/bind/scoped.h"
#include "api/bind/values.h"
#include "api/codec/json/document.h"
#include "api/names.h"
#include "core/graph/placeholder.h"

enum { MAX_NODES = 100000 };

/* A {"ref": ...}, which waits until every node has been bound. */
typedef struct Reference {
    Edge *edge;
    JsonValue name, output;
    struct Reference *next;
} Reference;

bool bind_reference(Binder *binder, JsonValue name, JsonValue output, Edge *edge) {
    if (!binder->takes_references)
        return task_fail(binder->task, ERROR_BAD_GRAPH, edge->location,
                         "\"ref\" names a node, and can stand only among the \"nodes\" of a graph");
    Reference *reference = task_allocate_raw(binder->task, sizeof *reference);
    if (!reference)
        return false;
    *reference = (Reference){edge, name, output};
    *(binder->references ? &binder->last_reference->next : &binder->references) = reference;
    binder->last_reference = reference;
    return true;
}

Label offer_nodes(const Definition *definition, Suggestion suggestion, const Op *op) {
    Label names = {""};
    size_t count = 0;
    for (size_t i = 0; i < definition->named_count && count < MAX_NAMES_COMPARED; i++) {
        const NamedNode *named = &definition->named[i];
        if (named->is_unlisted || (op && named->edge.node->op != op))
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

bool fail_unknown_node(const Binder *binder, Text name, const Location *location) {
    return task_fail(
        binder->task, ERROR_BAD_GRAPH, location, "there is no node \"%s\".%s",
        text_label(name).text,
        offer_nodes(binder->builder.definition, (Suggestion){.given = name}, NULL).text);
}

static const NamedNode *find_node(const Binder *binder, JsonValue json, const char *key) {
    Text given;
    if (!value_string(json, key, &given))
        return NULL;
    const NamedNode *named = NULL;
    if (given.length <= MAX_KEY_LENGTH && !memchr(given.bytes, '\0', given.length)) {
        char name[MAX_KEY_LENGTH + 1];
        *(char *)mempcpy(name, given.bytes, given.length) = '\0';
        named = definition_find(binder->builder.definition, name);
    }
    if (!check_scoped_fetch(binder, given, named))
        return NULL;
    if (!named)
        fail_unknown_node(binder, given, json.location);
    return named;
}

static bool resolve_reference(Binder *binder, const Reference *reference) {
    const NamedNode *named = find_node(binder, reference->name, "ref");
    if (!named)
        return false;
    reference->edge->node = named->edge.node;
    reference->edge->output = named->edge.output;
    if (!value_is_present(reference->output))
        return true;
    const Op *op = named->edge.node->op;
    if (op && op_has_several_outputs(op) && named->edge.output != ALL_OUTPUTS)
        return task_fail(
            binder->task, ERROR_BAD_GRAPH, reference->output.location,
            "%s has picked its output already: give \"output\" there or here, not both",
            node_label(named->edge.node).text);
    return bind_output(binder, reference->output, reference->edge);
}

/* A node that is just a reference becomes one of its own, so that no reference leads to another. */
static bool wrap_reference(Binder *binder, Edge *edge) {
    Node *alias = builder_add_op(&binder->builder, &alias_op, edge->location);
    Edge *inner = task_allocate(binder->task, 1, sizeof *inner);
    if (!alias || !inner)
        return false;
    *inner = *edge;
    binder->last_reference->edge = inner;
    *alias->bindings = (Binding){{edge->location, .count = 1}, inner};
    edge->node = alias;
    return true;
}

static bool bind_node(Binder *binder, const Member *member) {
    Edge edge;
    if (!bind_tensor(binder, member->value, &edge) ||
        (!edge.node && !wrap_reference(binder, &edge)))
        return false;
    const Node *node = edge.node;
    if (node->op == &placeholder_op && node->bindings[PLACEHOLDER_VALUE].operand.count == 0)
        node->bindings[PLACEHOLDER_VALUE].operand.location =
            location_key(binder->task, &feed_location, member->key);
    return builder_add_name(&binder->builder, member->key, edge) && task_continues(binder->task);
}

bool match_definition(Task *task, const Member *members, size_t count, JsonValue *values) {
    static const char *const keys[] = {"nodes", "code", "fetch", NULL};
    return match_members(task, members, count, "a graph", keys, values);
}

static bool read_nodes(Task *task, JsonValue nodes, Member **members, size_t *count) {
    *members = NULL;
    *count = 0;
    if (!value_is_present(nodes))
        return task_fail(task, ERROR_MISSING_ARGUMENT, location_key(task, NULL, "nodes"),
                         "a graph needs \"nodes\": an object of tensors and ops, by name. Or give "
                         "it \"code\": a program in NumPy");
    if (value_is_object(nodes) && !value_members(nodes, members, count))
        return false;
    if (*count == 0)
        return task_fail(task, ERROR_BAD_GRAPH, nodes.location,
                         "nodes is %s: expected an object of one or more tensors and ops, by name",
                         *members ? "empty" : value_label(nodes).text);
    return *count <= MAX_NODES ||
           task_fail(task, ERROR_TOO_LARGE, nodes.location,
                     "the graph has %zu nodes, and the limit is %d", *count, MAX_NODES);
}

static const Definition *bind_definition(Binder *binder, JsonValue nodes) {
    Member *members;
    size_t count;
    if (!read_nodes(binder->task, nodes, &members, &count) ||
        !builder_expect_names(&binder->builder, count))
        return NULL;
    binder->nodes = nodes.location;
    binder->takes_references = true;
    for (size_t i = 0; i < count; i++)
        if (!bind_node(binder, &members[i]))
            return NULL;
    binder->takes_references = false;
    for (const Reference *reference = binder->references; reference; reference = reference->next)
        if (!resolve_reference(binder, reference))
            return NULL;
    return builder_finish(&binder->builder);
}

bool bind_nodes(Binder *binder, JsonValue nodes) {
    const Definition *definition = bind_definition(binder, nodes);
    Builder extension;
    if (!definition || !builder_start(&extension, binder->task, definition))
        return false;
    binder->builder = extension;
    binder->graph->definition = extension.definition;
    return true;
}

static bool open_fetches(Binder *binder, size_t most) {
    Fetches *fetches = &binder->graph->fetches;
    *fetches = (Fetches){task_allocate_raw(binder->task, most * sizeof(Edge)),
                         task_allocate_raw(binder->task, most * sizeof(char *))};
    return fetches->edges && fetches->names;
}

static void add_fetch(Fetches *fetches, const NamedNode *named) {
    fetches->names[fetches->count] = named->name;
    fetches->edges[fetches->count++] = named->edge;
}

bool fetch_all(Binder *binder) {
    const Definition *definition = binder->builder.definition;
    if (!open_fetches(binder, 2 * definition->named_count))
        return false;
    for (size_t i = 0; i < definition->named_count; i++)
        add_fetch(&binder->graph->fetches, &definition->named[i]);
    return true;
}

static bool fetch_unused(Binder *binder) {
    const Definition *definition = binder->builder.definition;
    size_t count = 0;
    for (size_t i = 0; i < definition->named_count; i++)
        count += !definition->named[i].is_used;
    if (!open_fetches(binder, count))
        return false;
    for (size_t i = 0; i < definition->named_count; i++)
        if (!definition->named[i].is_used)
            add_fetch(&binder->graph->fetches, &definition->named[i]);
    return true;
}

bool bind_fetches(Binder *binder, JsonValue fetch) {
    const Definition *definition = binder->builder.definition;
    if (!value_is_present(fetch))
        return fetch_unused(binder);
    JsonValue *names = &fetch;
    size_t count = 1;
    if (value_is_array(fetch) &&
        !value_elements(fetch, MAX_NODES, "names, the limit on nodes", &names, &count))
        return false;
    bool *is_fetched = task_allocate(binder->task, definition->named_count, sizeof(bool));
    if (!is_fetched || !open_fetches(binder, count))
        return false;
    for (size_t i = 0; i < count; i++) {
        const NamedNode *named = find_node(binder, names[i], "fetch");
        if (!named)
            return false;
        if (!is_fetched[named - definition->named])
            add_fetch(&binder->graph->fetches, named);
        is_fetched[named - definition->named] = true;
    }
    return true;
}

static BoundGraph *bind_stored_code(Task *task, const JsonValue *values) {
    Text code;
    BoundGraph *bound = read_code(values[GRAPH_CODE], values[GRAPH_NODES], &code)
                            ? bind_code(task, code, &code_location)
                            : NULL;
    return bound && read_wanted(values[GRAPH_FETCH], &bound->usual_outputs) ? bound : NULL;
}

BoundGraph *bind_stored_graph(Task *task, Text text) {
    if (text.length > 0 && *text.bytes == BARE_CODE_MARK)
        return bind_code(task, (Text){text.bytes + 1, text.length - 1}, NULL);
    BoundGraph *stored = task_allocate(task, 1, sizeof *stored);
    JsonValue root, values[GRAPH_KEY_COUNT] = {0};
    Member *members;
    size_t count;
    Binder binder;
    Graph graph;
    if (!stored || !(text.bytes = task_copy_string(task, text.bytes, text.length)) ||
        !document_parse(task, text, "the stored graph", NULL, &root) ||
        !value_members(root, &members, &count) || !match_definition(task, members, count, values))
        return NULL;
    if (value_is_present(values[GRAPH_CODE]))
        return bind_stored_code(task, values);
    if (!binder_start(&binder, task, &graph, NULL))
        return NULL;
    binder.is_for_sharing = true;
    if (!bind_definition(&binder, values[GRAPH_NODES]) ||
        !bind_fetches(&binder, values[GRAPH_FETCH])) {
        binder_explain_error(&binder);
        return NULL;
    }
    *stored = (BoundGraph){graph.definition, binder.nodes, graph.fetches};
    return stored;
}

bool binder_start_on(Binder *binder, Task *task, Graph *graph, const BoundGraph *stored) {
    if (!binder_start(binder, task, graph, stored->definition))
        return false;
    binder->stored = stored;
    binder->nodes = stored->nodes;
    binder->program = stored->program;
    graph->fetches = stored->usual_fetches;
    return true;
}
