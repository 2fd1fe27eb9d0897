/* An order lists the nodes that a graph needs, each after its inputs, and says what they do to
 * variables. It depends on no dtype or shape, so it is known before the store is read. It holds
 * indices and no pointers into the graph, so it also serves any other with the same edges. */
#pragma once

#include "core/graph/graph.h"

typedef struct NodeUse {
    size_t readers;        /* edges and fetches; 0 if the node is not needed */
    bool is_result_unused; /* they ask only for its shape */
} NodeUse;

typedef struct VariableUse {
    bool is_read, is_written;
    bool needs_value;  /* a write builds on the stored elements */
    bool is_inspected; /* inference uses its elements, as it does ids or axes */
} VariableUse;

typedef struct Order {
    size_t *indices;
    size_t count;
    NodeUse *nodes;   /* by index */
    size_t max_edges; /* into any one node */

    /* order_find_effects sets these. */
    VariableUse *variables; /* by index */
    bool writes;
    bool draws_unseeded; /* so each run gives another result */
} Order;

/* In the task's arena. A cycle is bad_graph. NULL on failure. */
Order *order_graph(Task *task, const Graph *graph);

/* For a graph that is to run. Fails with bad_graph if two writes to a variable are in no order. */
bool order_find_effects(Task *task, const Graph *graph, Order *order);
