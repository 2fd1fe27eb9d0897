#include "core/graph/once.h"

#include <assert.h>

bool graph_run_once(Task *task, const Graph *graph, const Order *order,
                    const GraphVariables *variables, Tensor *results) {
    Planner planner = {task, graph, order, variables};
    Run run = {task, graph, order, variables};
    bool done = planner_advance(&planner, SIZE_MAX) && run_start(&run, planner.plan) &&
                run_take_elements(&run, planner.plan) && run_nodes(&run);
    for (size_t i = 0; done && i < graph->fetches.count; i++) {
        assert(graph->fetches.edges[i].output != ALL_OUTPUTS);
        results[i] = tensor_share(fetched_outputs(run.outputs, &graph->fetches.edges[i]).tensors);
    }
    run_release(&run);
    plan_release(planner.plan);
    return done;
}
