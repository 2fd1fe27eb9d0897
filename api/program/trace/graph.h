/* Starting a trace, giving it its inputs, and making a graph of it. */
#pragma once

#include "api/program/trace/trace.h"
#include "core/graph/plan.h"

enum { MAX_TRACED_OPS = 100000, MAX_TRACED_CONSTANTS = 200000 };

/* Which of a run's inputs a tensor is. */
typedef struct InputId {
    size_t position;
    size_t column; /* of a table, and 0 for a tensor */
} InputId;

/* Where a trace gets its inputs' elements, when it needs them. */
typedef struct InputSupply {
    /* Borrowed, and perhaps lazy. NULL on failure. */
    const Tensor *(*find)(void *context, InputId input);
    void *context;
} InputSupply;

/* In the task's arena, as is all that it records. `streams` is for its graphs. NULL on failure. */
Trace *trace_start(Task *task, InputSupply supply, bool streams);

/* A tensor that each run of the graph supplies anew. */
const Traced *trace_input(Trace *trace, const Tensor *described, InputId input, bool is_literal,
                          const Location *location);

/* A copy of a tensor, as a constant. */
const Traced *trace_copy(Trace *trace, const Tensor *tensor, bool is_literal,
                         const Location *location);

/* As trace_constant, but the op that reads it decides its dtype, as for a literal in JSON. */
const Traced *trace_untyped(Trace *trace, Tensor *tensor, const Location *location);

/* Lets state ops write a variable, which has been loaded. They may write no other. */
bool trace_allow_write(Trace *trace, const Variable *variable);

/* A node whose tensor a run must supply. */
typedef struct Inlet {
    const Node *node;
    InputId input;
    const struct Inlet *next;
} Inlet;

typedef struct TracedGraph {
    Graph graph;
    const Inlet *inlets;
    bool is_reusable;    /* for any inputs of the same dtypes and shapes */
    bool draws_unseeded; /* or reads the clock, so each run gives another result */
} TracedGraph;

/* Makes the graph that fetches `outputs` and does every write. It is in the task's present arena,
 * and of the trace it keeps only the locations. The fetches are left without names. */
bool trace_finish(Trace *trace, const Traced *const *outputs, size_t count, TracedGraph *traced);

/* An error's location may lie in an arena that is about to be freed. This moves it up to its
 * position in the text, or else to `fallback`. */
void settle_error(Task *task, const Location *fallback);
