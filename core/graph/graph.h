/* A graph is what one request asks of a definition: values for its placeholders, and the nodes
 * whose outputs it wants. Every computed answer comes from one, even that of a lone op.
 *
 * Only fusion recurses, and to a fixed depth, so a path may be any length. */
#pragma once

#include "core/graph/definition.h"

typedef struct Fetches {
    Edge *edges;
    const char **names; /* what the answer calls them; NULL if it is the lone fetch's value */
    size_t count;
} Fetches;

typedef enum Purpose {
    PURPOSE_RUN,
    PURPOSE_WRITE,    /* a run for its effect, which does not need the fetches' values */
    PURPOSE_DESCRIBE, /* a plan from the variables' records, each writer taken by itself */
    PURPOSE_CHECK,    /* a plan for any variables, which reads every source for its errors */
} Purpose;

/* Starts as {definition}. */
typedef struct Graph {
    const Definition *definition;
    Fetches fetches;
    Purpose purpose;
    Fetches effects; /* writers that run first, in this order, though their values are not wanted */

    /* Whether lazy inputs stay so, and no result is too large to plan. If not, an input that is
     * lazy is loaded whole, by the first op that does more than select from it. */
    bool streams;

    const Binding **feeds; /* by the index of a placeholder, below `feed_limit`; NULL if unfed */
    size_t feed_limit;
} Graph;

/* Puts `value` in the place of a named placeholder's default. */
bool graph_feed(Task *task, Graph *graph, const Node *placeholder, Edge value);

static inline const Binding *graph_feed_of(const Graph *graph, const Node *node) {
    return node->index < graph->feed_limit ? graph->feeds[node->index] : NULL;
}

/* What an argument is given, once feeds are counted. */
static inline const Binding *graph_binding(const Graph *graph, const Node *node, size_t argument) {
    const Binding *feed = argument == 0 ? graph_feed_of(graph, node) : NULL;
    return feed ? feed : &node->bindings[argument];
}

/* The edges into a node, in turn: `for (EdgeWalk w = {graph, node}; (edge = edge_next(&w));)`. */
typedef struct EdgeWalk {
    const Graph *graph;
    const Node *node;
    size_t argument, next;
} EdgeWalk;

static inline const Edge *edge_next(EdgeWalk *walk) {
    const Op *op = walk->node->op;
    while (op && walk->argument < MAX_ARGUMENTS && op->arguments[walk->argument].name) {
        const Binding *binding = graph_binding(walk->graph, walk->node, walk->argument);
        if (walk->next < binding->operand.count)
            return &binding->edges[walk->next++];
        walk->argument++;
        walk->next = 0;
    }
    return NULL;
}
