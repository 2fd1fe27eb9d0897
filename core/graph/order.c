/* A depth-first search with its own stack. */
#include "core/graph/order.h"

typedef enum Mark { UNSEEN, OPEN, ORDERED } Mark;

typedef struct Search {
    Task *task;
    const Graph *graph;
    Order *order;
    uint8_t *marks; /* by index */
    EdgeWalk *stack;
    size_t depth;
} Search;

static bool fail_cycle(const Search *search, const Edge *closing) {
    size_t first = 0;
    while (first < search->depth && search->stack[first].node != closing->node)
        first++;
    Label path = {""};
    const char *start = NULL;
    for (size_t i = first; i < search->depth; i++) {
        const char *name = search->stack[i].node->name;
        start = start ? start : name;
        if (name)
            label_append(&path, "%s -> ", text_label(text_of(name)).text);
    }
    label_append(&path, "%s", start ? text_label(text_of(start)).text : "");
    return task_fail(search->task, ERROR_BAD_GRAPH, closing->location,
                     "the graph has a cycle, in which each node needs the next: %s", path.text);
}

/* The input at the end of the longest path, if it is yet to be visited. Run first, that path does
 * not keep the other inputs waiting in memory, as each `term` would in add(term, sum_so_far). */
static const Node *tallest_unseen_input(const Search *search, const Node *node) {
    const Node *tallest = NULL;
    const Edge *edge;
    for (EdgeWalk walk = {search->graph, node}; (edge = edge_next(&walk));)
        if (search->marks[edge->node->index] == UNSEEN &&
            (!tallest || edge->node->height > tallest->height))
            tallest = edge->node;
    return tallest;
}

static bool follow(Search *search, const Edge *edge) {
    Mark mark = search->marks[edge->node->index];
    search->order->nodes[edge->node->index].readers++;
    if (mark != UNSEEN)
        return mark == ORDERED || fail_cycle(search, edge);
    for (const Node *node = edge->node; node; node = tallest_unseen_input(search, node)) {
        search->stack[search->depth++] = (EdgeWalk){search->graph, node};
        search->marks[node->index] = OPEN;
    }
    return true;
}

static void emit(Search *search, const Node *node) {
    Order *order = search->order;
    order->indices[order->count++] = node->index;
    order->nodes[node->index].is_result_unused = true; /* until a later node says otherwise */
    search->marks[node->index] = ORDERED;

    size_t edges = 0;
    const Edge *edge;
    for (EdgeWalk walk = {search->graph, node}; (edge = edge_next(&walk)); edges++)
        order->nodes[edge->node->index].is_result_unused &= !node->op->run;
    order->max_edges = max_size(order->max_edges, edges);
}

static bool visit_fetches(Search *search, const Fetches *fetches, bool needs_values) {
    for (size_t i = 0; i < fetches->count; i++) {
        const Edge *fetch = &fetches->edges[i];
        if (!follow(search, fetch))
            return false;
        while (search->depth > 0) {
            const Edge *edge = edge_next(&search->stack[search->depth - 1]);
            if (!edge)
                emit(search, search->stack[--search->depth].node);
            else if (!follow(search, edge))
                return false;
        }
        search->order->nodes[fetch->node->index].is_result_unused &= !needs_values;
    }
    return true;
}

Order *order_graph(Task *task, const Graph *graph) {
    size_t count = graph->definition->count;
    Order *order = task_allocate(task, 1, sizeof *order);
    if (!order)
        return NULL;
    order->indices = task_allocate_raw(task, count * sizeof *order->indices);
    order->nodes = task_allocate(task, count, sizeof *order->nodes);
    Search search = {task, graph, order, task_allocate(task, count, sizeof *search.marks),
                     task_allocate_raw(task, count * sizeof *search.stack)};
    bool needs_values = graph->purpose == PURPOSE_RUN || graph->purpose == PURPOSE_CHECK;
    return order->indices && order->nodes && search.marks && search.stack &&
                   visit_fetches(&search, &graph->effects, false) &&
                   visit_fetches(&search, &graph->fetches, needs_values)
               ? order
               : NULL;
}
