/* A definition is a set of nodes and the edges between them. Once built (builder.h) it never
 * changes and holds nothing of any request, so any number of them may use it at once.
 *
 *     definition + feeds + fetches = graph  ->  order  ->  plan  ->  run
 *
 * A definition may extend a base, as the nodes of a request's feeds extend a stored graph's. Nodes
 * are numbered across both, and all that is later known of one is kept in arrays by that index. */
#pragma once

#include "core/op/op.h"
#include "core/runtime/name_map.h"
#include "core/tensor/source.h"

typedef struct Node Node;

/* All of a node's outputs, for an edge that is fetched. */
#define ALL_OUTPUTS SIZE_MAX

typedef struct Edge {
    const Node *node;
    size_t output;
    const Location *location;
} Edge;

/* What one argument of a node is given: edges, or an attribute. */
typedef struct Binding {
    Operand operand; /* all but its tensors */
    Edge *edges;     /* `operand.count` of them */
} Binding;

/* A variable that a definition reads or writes. */
typedef struct VariableName {
    size_t index;
    const char *name;
    const Location *location;            /* where it is first named */
    const struct VariableName *previous; /* the one whose index is one less */
} VariableName;

/* What a node reads of a variable's value from before the run. */
typedef struct VariableRead {
    size_t index;
    const char *column; /* of a table, or NULL */
    Text slice;         /* its `bytes` are NULL for the whole */
    const Location *slice_location;
    const Node *previous; /* the read whose index is one less */
} VariableRead;

struct Node {
    size_t index;
    const Location *location;
    const char *name; /* NULL unless the client gave it one */

    /* It has one of these three. */
    const Source *source;
    const VariableRead *read;
    const Op *op;

    const VariableName *variable; /* that it reads, or that its op writes */
    DType requested_dtype;
    Binding *bindings; /* one for each of the op's arguments */
    size_t height;     /* of the longest path that ends here, or 0 if it is not known */
};

typedef struct NamedNode {
    const char *name;
    Edge edge;
    bool is_used;     /* by another node */
    bool is_unlisted; /* no message offers it */
} NamedNode;

typedef struct Definition {
    const struct Definition *base; /* or NULL */
    size_t base_count, count;      /* of nodes, where the second includes the first */
    Node **own_nodes;

    /* These include the base's. Only a definition with no base adds names. */
    NamedNode *named; /* in the client's order */
    size_t named_count;
    NameMap named_by_name;
    const VariableName *last_variable;
    const Node *last_read;

    NameMap own_variables; /* by name */
} Definition;

static inline const Node *definition_node(const Definition *definition, size_t index) {
    while (index < definition->base_count)
        definition = definition->base;
    return definition->own_nodes[index - definition->base_count];
}

/* NULL if no node has that name. */
static inline const NamedNode *definition_find(const Definition *definition, const char *name) {
    return name_map_find(&definition->named_by_name, name);
}

size_t definition_variable_count(const Definition *definition);
size_t definition_read_count(const Definition *definition);

/* Its name in quotes, or else its op's, for a message. */
Label node_label(const Node *node);

static inline bool node_writes(const Node *node) {
    return node->op && node->variable;
}
