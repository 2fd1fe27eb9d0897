/* What an ordered graph does beside computing: its reads and writes of variables, and its draws. */
#include "core/graph/order.h"

#include <assert.h>

typedef struct Writes {
    const Node *last;
    size_t last_position; /* in the order */
    bool has_overwritten;
} Writes;

typedef struct Effects {
    Task *task;
    const Graph *graph;
    Order *order;
    Writes *writes;         /* by the variable's index */
    const Node **needed_by; /* by the node's index: the last writer that was found to need it */
} Effects;

/* Sweeps back through the order from a node, marking the inputs of each marked one. */
static bool depends_on(const Effects *effects, size_t position, const Writes *earlier) {
    const Definition *definition = effects->graph->definition;
    const size_t *indices = effects->order->indices;
    const Node *node = definition_node(definition, indices[position]), **marks = effects->needed_by;
    marks[node->index] = node;
    for (size_t i = position; i > earlier->last_position && marks[earlier->last->index] != node;
         i--) {
        const Edge *edge;
        for (EdgeWalk walk = {effects->graph, definition_node(definition, indices[i])};
             marks[indices[i]] == node && (edge = edge_next(&walk));)
            marks[edge->node->index] = node;
    }
    return marks[earlier->last->index] == node;
}

static bool add_write(const Effects *effects, const Node *node, size_t position) {
    assert(effects->writes);
    Writes *writes = &effects->writes[node->variable->index];
    VariableUse *use = &effects->order->variables[node->variable->index];
    if (writes->last && !depends_on(effects, position, writes))
        return task_fail(
            effects->task, ERROR_BAD_GRAPH, node->location,
            "%s and %s both write the variable \"%s\", and neither needs the other, so their "
            "order is not defined: make one use the other's result",
            node_label(writes->last).text, node_label(node).text, node->variable->name);
    bool builds_on_value =
        node->op->writes == WRITES_UPDATE ||
        (node->op->writes == WRITES_PART && !effects->order->nodes[node->index].is_result_unused);
    bool overwrites = node->op->writes == WRITES_WHOLE || node->op->writes == WRITES_ANEW;
    use->needs_value |= builds_on_value && !writes->has_overwritten;
    use->is_written = effects->order->writes = true;
    *writes = (Writes){node, position, writes->has_overwritten || overwrites};
    return task_continues(effects->task);
}

static void note_arguments(const Effects *effects, const Node *node) {
    for (size_t i = 0, count = op_argument_count(node->op); i < count; i++) {
        const Argument *argument = &node->op->arguments[i];
        const Binding *binding = graph_binding(effects->graph, node, i);
        effects->order->draws_unseeded |= argument->is_seed && binding->operand.count == 0;
        if (kind_traits[argument->kind].inference != INFER_IGNORES_VALUES &&
            binding->operand.count > 0 && binding->edges->node->read)
            effects->order->variables[binding->edges->node->variable->index].is_inspected = true;
    }
}

bool order_find_effects(Task *task, const Graph *graph, Order *order) {
    const Definition *definition = graph->definition;
    size_t variables = definition_variable_count(definition);
    Effects effects = {task, graph, order};
    if (variables > 0) {
        order->variables = task_allocate(task, variables, sizeof *order->variables);
        effects.writes = task_allocate(task, variables, sizeof *effects.writes);
        effects.needed_by = task_allocate(task, definition->count, sizeof(Node *));
        if (!order->variables || !effects.writes || !effects.needed_by)
            return false;
    }
    for (size_t i = 0; i < order->count; i++) {
        const Node *node = definition_node(definition, order->indices[i]);
        if (node->op)
            note_arguments(&effects, node);
        if (node->read)
            order->variables[node->variable->index].is_read = true;
        else if (node_writes(node) && !add_write(&effects, node, i))
            return false;
    }
    return true;
}
