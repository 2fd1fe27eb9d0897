#include "core/graph/variables.h"

#include <assert.h>

/* In the order in which they were named, and read. A transaction's messages depend on that. */

static bool declare_variables(GraphVariables *variables, Transaction *transaction,
                              const Graph *graph, const Order *order) {
    size_t count = definition_variable_count(graph->definition);
    const VariableName **names =
        task_allocate_raw(transaction->task, count * sizeof(VariableName *));
    if (!names ||
        !(variables->by_index = task_allocate(transaction->task, count, sizeof(Variable *))))
        return false;
    for (const VariableName *name = graph->definition->last_variable; name; name = name->previous)
        names[name->index] = name;
    for (size_t i = 0; i < count; i++) {
        Variable *variable = transaction_variable(transaction, names[i]->name, names[i]->location);
        if (!(variables->by_index[i] = variable))
            return false;
        VariableUse use = graph->purpose == PURPOSE_DESCRIBE ? (VariableUse){.is_read = true}
                                                             : order->variables[i];
        variable->needs_value = use.needs_value;
        if (use.is_read)
            transaction_will_read(transaction, &variable->item);
        if (use.is_written)
            transaction_will_write(transaction, &variable->item);
    }
    return true;
}

static bool declare_readings(GraphVariables *variables, Transaction *transaction,
                             const Graph *graph, const Order *order) {
    variables->readings = task_allocate(transaction->task, definition_read_count(graph->definition),
                                        sizeof(Reading *));
    if (!variables->readings)
        return false;
    bool describes = graph->purpose == PURPOSE_DESCRIBE;
    for (const Node *node = graph->definition->last_read; node; node = node->read->previous) {
        NodeUse use = order->nodes[node->index];
        if (use.readers == 0)
            continue;
        Reading *reading = transaction_add_reading(
            transaction, &(Reading){.variable = variables->by_index[node->variable->index],
                                    .location = node->location,
                                    .column = node->read->column,
                                    .slice = node->read->slice,
                                    .slice_location = node->read->slice_location,
                                    .needs_elements = !describes && !use.is_result_unused,
                                    .may_be_missing = describes});
        if (!(variables->readings[node->read->index] = reading))
            return false;
    }
    return true;
}

bool variables_declare(GraphVariables *variables, Transaction *transaction, const Graph *graph,
                       const Order *order) {
    assert(graph->purpose != PURPOSE_CHECK);
    *variables = (GraphVariables){0};
    return !graph->definition->last_variable ||
           (declare_variables(variables, transaction, graph, order) &&
            declare_readings(variables, transaction, graph, order));
}
