#include "core/graph/graph.h"

Node *node_of_source(Task *task, Source *source, const Location *location) {
    Node *node = task_allocate(task, 1, sizeof *node);
    Tensor *output = task_allocate(task, 1, sizeof *output);
    if (!node || !output)
        return NULL;
    *output =
        (Tensor){.dtype = source->dtype, .shape = source->shape, .is_sparse = source->is_sparse};
    *node = (Node){.location = location, .source = source, .outputs = output, .output_count = 1};
    return node;
}

Node *node_of_op(Task *task, const Op *op, const Location *location) {
    Node *node = task_allocate(task, 1, sizeof *node);
    Binding *bindings = task_allocate(task, op_argument_count(op), sizeof *bindings);
    if (!node || !bindings)
        return NULL;
    *node = (Node){.location = location, .op = op, .bindings = bindings};
    return node;
}

Edge *edge_next(EdgeWalk *walk) {
    const Op *op = walk->node->op;
    while (op && walk->argument < MAX_ARGUMENTS && op->arguments[walk->argument].name) {
        const Binding *binding = &walk->node->bindings[walk->argument];
        if (walk->next < binding->operand.count)
            return &binding->edges[walk->next++];
        walk->argument++;
        walk->next = 0;
    }
    return NULL;
}

Label node_label(const Node *node) {
    Label label = {""};
    if (node->name)
        label_append(&label, "node \"%s\"", text_label(text_of(node->name)).text);
    else
        label_append(&label, "a nested %s", node->op ? node->op->name : "tensor");
    return label;
}
