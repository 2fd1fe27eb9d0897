#include "core/graph/definition.h"

size_t definition_variable_count(const Definition *definition) {
    return definition->last_variable ? definition->last_variable->index + 1 : 0;
}

size_t definition_read_count(const Definition *definition) {
    return definition->last_read ? definition->last_read->read->index + 1 : 0;
}

Label node_label(const Node *node) {
    Label label = {""};
    if (node->name)
        label_append(&label, "node \"%s\"", text_label(text_of(node->name)).text);
    else
        label_append(&label, "a nested %s", node->op ? node->op->name : "tensor");
    return label;
}
