/* A depth-first search with its own stack. */
#include "core/graph/evaluator.h"

typedef struct Search {
    Graph *graph;
    EdgeWalk *stack;
    size_t depth, stack_capacity, order_capacity;
    size_t most_edges;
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
    return task_fail(search->graph->task, ERROR_BAD_GRAPH, closing->location,
                     "the graph has a cycle, in which each node needs the next: %s", path.text);
}

/* The input at the end of the longest path, if it is yet to be visited. Run first, that path does
 * not keep the other inputs waiting in memory, as each `term` would in add(term, sum_so_far). */
static Node *tallest_unseen_input(Node *node) {
    Node *tallest = NULL;
    const Edge *edge;
    for (EdgeWalk walk = {.node = node}; (edge = edge_next(&walk));)
        if (edge->node->mark == NODE_UNSEEN && (!tallest || edge->node->height > tallest->height))
            tallest = edge->node;
    return tallest;
}

static bool follow(Search *search, const Edge *edge) {
    edge->node->readers++;
    if (edge->node->mark != NODE_UNSEEN)
        return edge->node->mark == NODE_ORDERED || fail_cycle(search, edge);
    for (Node *node = edge->node; node; node = tallest_unseen_input(node)) {
        search->stack = task_grow(search->graph->task, search->stack, search->depth,
                                  &search->stack_capacity, sizeof *search->stack);
        if (!search->stack)
            return false;
        search->stack[search->depth++] = (EdgeWalk){.node = node};
        node->mark = NODE_OPEN;
    }
    return true;
}

static bool emit(Search *search, Node *node) {
    Graph *graph = search->graph;
    Node **order =
        task_grow(graph->task, graph->order, graph->count, &search->order_capacity, sizeof(Node *));
    if (!order)
        return false;
    graph->order = order;
    node->position = graph->count;
    order[graph->count++] = node;
    node->mark = NODE_ORDERED;

    size_t edges = 0;
    const Edge *edge;
    for (EdgeWalk walk = {.node = node}; (edge = edge_next(&walk)); edges++)
        node->height = max_size(node->height, edge->node->height + 1);
    search->most_edges = max_size(search->most_edges, edges);
    return true;
}

static void find_unused_results(const Graph *graph) {
    for (size_t i = 0; i < graph->count; i++) {
        Node *node = graph->order[i];
        node->is_result_unused = true; /* until a later node says otherwise */
        const Edge *edge;
        for (EdgeWalk walk = {.node = node};
             node->op && node->op->run && (edge = edge_next(&walk));)
            edge->node->is_result_unused = false;
    }
    for (size_t i = 0; i < graph->fetch_count; i++)
        graph->fetches[i].node->is_result_unused &= graph->fetches[i].node->is_fetched_for_effect;
}

bool graph_order(Graph *graph, Task *task, const Edge *fetches, size_t count) {
    *graph = (Graph){.task = task, .fetches = fetches, .fetch_count = count};
    Search search = {.graph = graph};
    for (size_t i = 0; i < graph->fetch_count; i++) {
        if (!follow(&search, &graph->fetches[i]))
            return false;
        while (search.depth > 0) {
            const Edge *edge = edge_next(&search.stack[search.depth - 1]);
            if (!(edge ? follow(&search, edge) : emit(&search, search.stack[--search.depth].node)))
                return false;
        }
    }
    find_unused_results(graph);
    graph->operands = task_allocate(graph->task, search.most_edges, sizeof *graph->operands);
    return graph->operands != NULL;
}

void graph_unorder(Graph *graph) {
    for (size_t i = 0; i < graph->count; i++) {
        graph->order[i]->mark = NODE_UNSEEN;
        graph->order[i]->readers = 0;
    }
    graph->count = 0;
}

/* Sweeps back through the order, marking the inputs of each marked node. */
bool graph_depends(const Graph *graph, Node *node, const Node *on, bool *depends) {
    node->searched_from = node;
    for (size_t i = node->position; i > on->position && on->searched_from != node; i--) {
        const Edge *edge;
        for (EdgeWalk walk = {.node = graph->order[i]};
             walk.node->searched_from == node && (edge = edge_next(&walk));)
            edge->node->searched_from = node;
    }
    *depends = on->searched_from == node;
    return task_continues(graph->task);
}
