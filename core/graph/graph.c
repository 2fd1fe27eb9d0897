#include "core/graph/graph.h"

#include "core/graph/placeholder.h"

#include <assert.h>

_Static_assert(PLACEHOLDER_VALUE == 0, "graph_binding looks for a feed at the first argument");

bool graph_feed(Task *task, Graph *graph, const Node *placeholder, Edge value) {
    assert(placeholder->op == &placeholder_op && placeholder->name);
    if (!graph->feeds) {
        graph->feeds = task_allocate(task, graph->definition->count, sizeof(Binding *));
        graph->feed_limit = graph->feeds ? graph->definition->count : 0;
    }
    struct {
        Binding binding;
        Edge edge;
    } *feed = task_allocate_raw(task, sizeof *feed);
    if (!graph->feeds || !feed)
        return false;
    feed->edge = value;
    feed->binding = (Binding){{value.location, .count = 1}, &feed->edge};
    graph->feeds[placeholder->index] = &feed->binding;
    return true;
}
