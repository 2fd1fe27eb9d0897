/* A run is one request's execution of a plan. It holds the tensors that are alive, and changes
 * nothing of the definition, the order or the plan. */
#pragma once

#include "core/graph/plan.h"

/* Start it as {task, graph, order, variables}, and release it whatever happens. */
typedef struct Run {
    Task *task;
    const Graph *graph;
    const Order *order;
    const GraphVariables *variables;

    const Plan *plan;
    Outputs *outputs;       /* by index: the plan's, except while the run has its own */
    size_t *readers_done;   /* by index */
    Tensor *spare;          /* one-tensor arrays for reuse, each linked to the next by `data` */
    double reading_seconds; /* spent in sources */

    struct Streamer *streamer; /* NULL until it meets a lazy tensor */
    Call **waiting; /* by index, if the graph streams: the calls that have queued a pass */
} Run;

bool run_start(Run *run, const Plan *plan);

/* For a plan that serves only this run: takes its elements over, so that they too can be released
 * after their last reader. */
bool run_take_elements(Run *run, Plan *plan);

/* Gives the run the elements of a source that the definition only describes. */
bool run_supply(Run *run, const Node *node, const Tensor *tensor);

/* Runs each node once. Only the fetched outputs are then left. */
bool run_nodes(Run *run);

void run_release(Run *run);
