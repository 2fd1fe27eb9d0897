#include "core/state/transaction.h"

static bool fail_unordered(Task *task, const Node *earlier, const Node *later) {
    return task_fail(
        task, ERROR_BAD_GRAPH, later->location,
        "%s and %s both write the variable \"%s\", and neither needs the other, so their "
        "order is not defined: make one use the other's result",
        node_label(earlier).text, node_label(later).text, later->variable->item.before.name);
}

static bool declare_write(Transaction *transaction, const Graph *graph, Node *node) {
    Variable *variable = node->variable;
    Node *earlier = variable->last_writer;
    bool is_ordered = true;
    if (earlier && !graph_depends(graph, node, earlier, &is_ordered))
        return false;
    if (!is_ordered)
        return fail_unordered(transaction->task, earlier, node);
    bool builds_on_value = node->op->writes == WRITES_UPDATE ||
                           (node->op->writes == WRITES_APPEND && !node->is_result_unused);
    variable->needs_value |= builds_on_value && !variable->is_overwritten;
    variable->is_overwritten |= node->op->writes == WRITES_WHOLE || node->op->writes == WRITES_ANEW;
    variable->last_writer = node;
    variable->item.is_written = transaction->writes = true;
    return true;
}

bool transaction_declare(Transaction *transaction, const Graph *graph) {
    for (const Reading *reading = transaction->readings; reading; reading = reading->next)
        if (node_is_needed(reading->node))
            reading->variable->item.is_read = transaction->reads = true;
    for (size_t i = 0; i < graph->count; i++)
        if (graph->order[i]->variable && !declare_write(transaction, graph, graph->order[i]))
            return false;
    return true;
}
