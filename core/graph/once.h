/* Planning and running at one go, for a graph that is used once. */
#pragma once

#include "core/graph/run.h"

/* Gives `results` a tensor for each fetch, none of which may be of ALL_OUTPUTS. They are the
 * caller's to release, and are left as they were on failure. */
bool graph_run_once(Task *task, const Graph *graph, const Order *order,
                    const GraphVariables *variables, Tensor *results);
