/* Every request is a graph: build it, plan it, run it, and read the fetched nodes' outputs.
 *
 * A graph and its nodes live in the task's arena. Only fusion recurses, and to a fixed depth, so a
 * path may be any length. */
#pragma once

#include "core/op/op.h"

/* Elements that come from outside the graph, and are read only when they are needed. */
typedef struct Source {
    Shape shape;
    DType dtype;
    bool is_typed;      /* if not, it is a literal, and `dtype` yields to what its reader wants */
    DTypeSet adapts_to; /* what such a literal can be read as */
    size_t cost;        /* as Op.cost */

    /* Gives elements to `tensor`, which has the shape and the dtype that is wanted. That dtype
     * `is_guess` if nothing but literals decided it. NULL for a source that is only described, in a
     * graph that is planned and not run. */
    bool (*read)(struct Source *source, Task *task, Tensor *tensor, bool is_guess);
    bool is_sparse;
} Source;

typedef struct Node Node;

/* All of a node's outputs, for an edge that is fetched. */
#define ALL_OUTPUTS SIZE_MAX

typedef struct Edge {
    Node *node;
    size_t output;
    const Location *location;
} Edge;

/* What one argument of a node is connected to. */
typedef struct Binding {
    Operand operand; /* all but its tensors */
    Edge *edges;     /* `operand.count` of them */
} Binding;

/* The chain of elementwise nodes that ends at a node. */
typedef struct Fusion {
    uint8_t links, leaves; /* its ops and their other inputs; 0 if the node is not a link */
    uint8_t large_leaves;  /* that have as many elements as the result */
    bool has_members;      /* other than the node */
    bool is_member;        /* of its reader's chain, so it never holds its output */
} Fusion;

struct Node {
    const Location *location;
    const char *name; /* NULL unless the client gave it one */
    Source *source;   /* or else: */
    const Op *op;
    DType requested_dtype;
    Binding *bindings;          /* one for each argument */
    struct Variable *variable;  /* for a state op */
    bool is_fetched_for_effect; /* so the fetch does not need its value */

    /* Described by graph_infer, and filled by graph_run. NULL for a list of unknown length. */
    Tensor *outputs;
    size_t output_count;

    /* The planner's. */
    DType read_dtype, call_dtype; /* they differ when the op promotes */
    bool dtype_is_guess;
    bool is_result_unused; /* its readers ask only for its shape */
    bool is_settled;       /* inference has seen all that it will */
    Fusion fusion;
    size_t readers;            /* edges that have yet to use the outputs */
    size_t position;           /* in the order */
    size_t height;             /* the longest path that ends here, when it was last ordered */
    const Node *searched_from; /* by graph_depends */
    enum { NODE_UNSEEN, NODE_OPEN, NODE_ORDERED } mark;
};

typedef struct Graph {
    Task *task;
    const Edge *fetches;
    size_t fetch_count;
    Node **order; /* the nodes that are needed, each after its inputs */
    size_t count, inferred;
    bool is_checked_only;   /* it will not run, so planning reads every source for its errors */
    size_t cost;            /* as Op.cost, for the whole run; SIZE_MAX if not known */
    double reading_seconds; /* spent in sources */
    Tensor *operands;       /* room for those of any one node */
} Graph;

/* These give NULL on failure. The caller then binds each of an op's arguments. */
Node *node_of_source(Task *task, Source *source, const Location *location);
Node *node_of_op(Task *task, const Op *op, const Location *location);

/* Its name in quotes, or else its op's, for a message. */
Label node_label(const Node *node);

/* Orders the nodes that `fetches` need. A cycle is bad_graph. Call graph_release whatever happens.
 * Nodes that have been ordered before get an order that holds fewer results at once. */
bool graph_order(Graph *graph, Task *task, const Edge *fetches, size_t count);

/* Undoes that, so that the nodes can be ordered for other fetches. */
void graph_unorder(Graph *graph);

static inline bool node_is_needed(const Node *node) {
    return node->mark == NODE_ORDERED;
}

/* Whether one ordered node needs another, directly or not. Ask once for each `node`. */
bool graph_depends(const Graph *graph, Node *node, const Node *on, bool *depends);

/* Infers every dtype and shape that can be known. Of the sources it reads only those whose values
 * inference uses. */
bool graph_infer(Graph *graph);

/* Starts on that, and stops once the graph's cost passes `most`. graph_infer does the rest. */
bool graph_infer_briefly(Graph *graph, size_t most);

/* Runs each node once. An output that is not fetched is released after its last reader. */
bool graph_run(Graph *graph);

void graph_release(Graph *graph);

/* The edges into a node, in turn: `for (EdgeWalk w = {node}; (edge = edge_next(&w));)`. */
typedef struct EdgeWalk {
    Node *node;
    size_t argument, next;
} EdgeWalk;

Edge *edge_next(EdgeWalk *walk);
