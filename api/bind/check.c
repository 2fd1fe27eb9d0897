#include "api/bind/check.h"

/* No reader decides the dtype of a literal that is fetched. */
static bool check_fetched_literals(Task *task, const Fetches *fetches) {
    for (size_t i = 0; i < fetches->count; i++) {
        const Source *source = fetches->edges[i].node->source;
        if (!source || source->is_typed)
            continue;
        Tensor tensor = source_described(source);
        bool fits = source->read(source, task, &tensor, true);
        tensor_release(&tensor);
        if (!fits)
            return false;
    }
    return true;
}

static bool check_slices(Task *task, const Definition *definition) {
    for (const Node *node = definition->last_read; node; node = node->read->previous)
        if (node->read->slice.bytes &&
            !slicing_check(task, node->read->slice, node->read->slice_location))
            return false;
    return true;
}

static bool check_usual_run(Binder *binder, JsonValue fetch) {
    Task *task = binder->task;
    const Graph *graph = binder->graph;
    Order *order = bind_fetches(binder, fetch) ? order_graph(task, graph) : NULL;
    return order && order_find_effects(task, graph, order) &&
           check_fetched_literals(task, &graph->fetches) && check_slices(task, graph->definition);
}

/* Its usual fetches must be able to run together. Then every node is inferred, fetched or not. */
bool check_definition(Binder *binder, const JsonValue *values, Planner *planner) {
    static const GraphVariables unknown = {0};
    Task *task = binder->task;
    if (!bind_nodes(binder, values[GRAPH_NODES]) || !check_usual_run(binder, values[GRAPH_FETCH]))
        return false;
    binder->graph->purpose = PURPOSE_CHECK;
    if (!fetch_all(binder) || !feed_descriptions(binder))
        return false;
    *planner = (Planner){task, binder->graph, order_graph(task, binder->graph), &unknown};
    return planner->order && planner_advance(planner, SIZE_MAX) && binder_check_literals(binder) &&
           binder_check_elements(binder);
}
