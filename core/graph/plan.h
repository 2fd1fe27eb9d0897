/* A plan is what can be known of an ordered graph from the dtypes and shapes of its inputs: those
 * of each node, which nodes are fused, and the cost. Once made it never changes. It holds no
 * pointers into the graph, so it also serves any other with the same edges and the same inputs'
 * types. */
#pragma once

#include "core/graph/variables.h"

typedef struct Outputs {
    Tensor *tensors; /* NULL for a list of unknown length */
    size_t count;
} Outputs;

/* The chain of elementwise nodes that ends at a node. */
typedef struct Fusion {
    uint8_t links, leaves; /* its ops and their other inputs; 0 if the node is not a link */
    uint8_t large_leaves;  /* that have as many elements as the result */
    uint8_t converted;     /* bit i: links give argument i its dtype */
    bool has_members;      /* links other than the node's own */
    bool is_member;        /* of its reader's chain, so it never holds its output */
} Fusion;

static inline bool fusion_converts(Fusion fusion, size_t argument) {
    return fusion.converted >> argument & 1;
}

typedef struct NodePlan {
    DType read_dtype, call_dtype; /* they differ when the op promotes */
    bool dtype_is_guess;          /* nothing but literals decided it */
    bool is_settled;              /* inference has seen all that it will */
    Fusion fusion;
} NodePlan;

typedef struct Plan {
    size_t count;
    NodePlan *nodes;  /* by index */
    Outputs *outputs; /* by index: described, with elements where inference had them */
    size_t cost;      /* as Op.cost, for a whole run; SIZE_MAX if not known */
} Plan;

/* A plan in the making, in the task's arena. Start it as {task, graph, order, variables}. */
typedef struct Planner {
    Task *task;
    const Graph *graph;
    const Order *order;
    const GraphVariables *variables;

    Plan *plan;         /* NULL until planning begins. Release it whatever happens. */
    size_t done;        /* nodes of the order */
    Variable **written; /* by index: what the writers so far would leave */
    Tensor *operands;
} Planner;

/* Plans nodes until the cost passes `max_cost`. Of the sources it reads only those whose values
 * inference uses. */
bool planner_advance(Planner *planner, size_t max_cost);

static inline bool planner_is_done(const Planner *planner) {
    return planner->plan && planner->done == planner->order->count;
}

/* For a plan that is done and will be reused: reads the first `shared_nodes`' sources now, up to
 * `max_bytes`, so that no run need. One that fails is left for the run to report. */
void planner_read_constants(Planner *planner, size_t shared_nodes, size_t max_bytes);

/* Lets a plan outlive its task: it drops any elements of variables, and disowns the rest. */
void plan_disown(Plan *plan, const Definition *definition);

/* Drops the elements that it holds. Accepts NULL. */
void plan_release(Plan *plan);

/* The outputs that a fetch stands for, of a plan or a run: none while a list's length is not known.
 */
static inline Outputs fetched_outputs(const Outputs *all, const Edge *fetch) {
    Outputs outputs = all[fetch->node->index];
    return fetch->output == ALL_OUTPUTS || !outputs.tensors
               ? outputs
               : (Outputs){outputs.tensors + fetch->output, 1};
}
