#include "core/graph/builder.h"

#include "core/drivers/common/convert.h"
#include "core/graph/order.h"

#include <assert.h>

bool builder_start(Builder *builder, Task *task, const Definition *base) {
    Definition *definition = task_allocate(task, 1, sizeof *definition);
    *builder = (Builder){task, definition};
    if (definition && base)
        *definition = (Definition){base,
                                   base->count,
                                   base->count,
                                   .named = base->named,
                                   .named_count = base->named_count,
                                   .named_by_name = base->named_by_name,
                                   .last_variable = base->last_variable,
                                   .last_read = base->last_read};
    return definition != NULL;
}

static Node *add_node(Builder *builder, Node model) {
    Definition *definition = builder->definition;
    size_t own = definition->count - definition->base_count;
    Node *node = task_allocate_raw(builder->task, sizeof *node);
    Node **nodes = task_grow(builder->task, definition->own_nodes, own, &builder->node_capacity,
                             sizeof(Node *));
    if (nodes)
        definition->own_nodes = nodes;
    if (!node || !nodes)
        return NULL;
    *node = model;
    node->index = definition->count++;
    return nodes[own] = node;
}

Node *builder_add_source(Builder *builder, const Source *source, const Location *location) {
    return add_node(builder, (Node){.location = location, .source = source});
}

const VariableName *builder_variable(Builder *builder, const char *name, const Location *location) {
    Definition *definition = builder->definition;
    assert(definition);
    for (const Definition *owner = definition; owner; owner = owner->base) {
        const VariableName *known = name_map_find(&owner->own_variables, name);
        if (known)
            return known;
    }
    VariableName *variable = task_allocate_raw(builder->task, sizeof *variable);
    if (!variable || !name_map_add(builder->task, &definition->own_variables, name, variable))
        return NULL;
    *variable = (VariableName){definition_variable_count(definition), name, location,
                               definition->last_variable};
    return definition->last_variable = variable;
}

Node *builder_add_read(Builder *builder, const VariableName *variable, VariableRead part,
                       const Location *location) {
    Definition *definition = builder->definition;
    VariableRead *read = task_allocate_raw(builder->task, sizeof *read);
    if (!read)
        return NULL;
    *read = part;
    read->index = definition_read_count(definition);
    read->previous = definition->last_read;
    Node *node =
        add_node(builder, (Node){.location = location, .read = read, .variable = variable});
    if (node)
        definition->last_read = node;
    return node;
}

Node *builder_add_op(Builder *builder, const Op *op, const Location *location) {
    Binding *bindings = task_allocate(builder->task, op_argument_count(op), sizeof *bindings);
    return bindings
               ? add_node(builder, (Node){.location = location, .op = op, .bindings = bindings})
               : NULL;
}

bool builder_connect(Builder *builder, Node *node, size_t argument, Edge edge) {
    assert(argument < op_argument_count(node->op));
    Edge *copy = edge.node ? task_allocate_raw(builder->task, sizeof *copy) : NULL;
    if (!copy)
        return false;
    *copy = edge;
    node->bindings[argument] = (Binding){{edge.location, .count = 1}, copy};
    return true;
}

/* A default number, which takes its dtype as a literal does. */
typedef struct DefaultSource {
    Source source; /* first, so that a Source * is a DefaultSource * */
    double value;
} DefaultSource;

static bool read_default(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    if (!tensor_allocate(task, tensor))
        return false;
    element_from_real(tensor->data, tensor->dtype, ((const DefaultSource *)source)->value);
    return true;
}

static bool connect_default(Builder *builder, Node *node, size_t argument, double value) {
    const Location *location = node->bindings[argument].operand.location;
    DefaultSource *number = task_allocate_raw(builder->task, sizeof *number);
    if (!number)
        return false;
    *number = (DefaultSource){
        {.dtype = DTYPE_FLOAT64, .adapts_to = DTYPE_BIT(DTYPE_FLOAT64), .read = read_default},
        value};
    Edge edge = {builder_add_source(builder, &number->source, location), 0, location};
    return builder_connect(builder, node, argument, edge);
}

bool builder_use_default(Builder *builder, Node *node, size_t argument) {
    const Argument *declared = &node->op->arguments[argument];
    Default fallback = declared->fallback;
    Operand *operand = &node->bindings[argument].operand;
    operand->location = location_key(builder->task, node->location, declared->name);
    if (argument_is_required(declared))
        return task_fail(builder->task, ERROR_MISSING_ARGUMENT, operand->location,
                         "%s needs \"%s\". %s", node->op->name, declared->name, declared->summary);
    if (!fallback.is_set)
        return true;
    if (!kind_traits[declared->kind].is_attribute)
        return connect_default(builder, node, argument, fallback.number);
    operand->flag = fallback.number != 0;
    if (fallback.text)
        operand->text = text_of(fallback.text);
    while (declared->choices && !text_is(operand->text, declared->choices[operand->choice]))
        operand->choice++;
    return true;
}

bool builder_expect_names(Builder *builder, size_t count) {
    Definition *definition = builder->definition;
    assert(!definition->base && !definition->named);
    definition->named = task_allocate(builder->task, count, sizeof *definition->named);
    return definition->named != NULL;
}

NamedNode *builder_add_name(Builder *builder, const char *name, Edge edge) {
    Definition *definition = builder->definition;
    assert(definition->named && definition->own_nodes[edge.node->index] == edge.node);
    NamedNode *named = &definition->named[definition->named_count++];
    *named = (NamedNode){name, edge};
    definition->own_nodes[edge.node->index]->name = name;
    return name_map_add(builder->task, &definition->named_by_name, name, named) ? named : NULL;
}

/* Orders all the named nodes, which finds any cycle, and notes what later orders will need. */
static bool survey_names(Task *task, Definition *definition) {
    Edge *edges = task_allocate_raw(task, definition->named_count * sizeof *edges);
    bool *is_used = task_allocate(task, definition->count, sizeof *is_used);
    if (!edges || !is_used)
        return false;
    for (size_t i = 0; i < definition->named_count; i++)
        edges[i] = definition->named[i].edge;
    Graph all = {definition, {edges, .count = definition->named_count}};
    const Order *order = order_graph(task, &all);
    if (!order)
        return false;
    for (size_t i = 0; i < order->count; i++) {
        Node *node = definition->own_nodes[order->indices[i]];
        const Edge *edge;
        for (EdgeWalk walk = {&all, node}; (edge = edge_next(&walk));) {
            node->height = max_size(node->height, edge->node->height + 1);
            is_used[edge->node->index] = true;
        }
    }
    for (NamedNode *named = definition->named; named < definition->named + definition->named_count;
         named++)
        named->is_used = is_used[named->edge.node->index];
    return true;
}

/* Only a name lets an edge lead to a later node, so without any there is no cycle. */
const Definition *builder_finish(Builder *builder) {
    Definition *definition = builder->definition;
    if (definition->base || definition->named_count == 0)
        return definition;
    Arena kept = task_swap_arena(builder->task, (Arena){0}); /* the survey's memory is scratch */
    bool is_sound = survey_names(builder->task, definition);
    Arena scratch = task_swap_arena(builder->task, kept);
    arena_free(&scratch, builder->task);
    return is_sound ? definition : NULL;
}
