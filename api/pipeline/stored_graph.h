/* A stored graph is its text, which each use binds afresh: what its literals mean depends on the
 * feeds and the variables of the day. Here the graph is the computation's `subject`. */
#pragma once

#include "api/pipeline/computation.h"

/* The keys of a definition are the first two, and those of a request to run one the last two. */
enum { GRAPH_NODES, GRAPH_FETCH, GRAPH_FEED, GRAPH_KEY_COUNT };

/* Puts the members of a definition at those positions. `parts` start absent. */
bool match_definition(Task *task, const Member *members, size_t count, JsonValue *values);

/* Fails with bad_media_type if the body is a tensor. */
bool check_body_is_graph(const Computation *computation);

/* Reads the graph's record, and goes on to `work` if there is one. */
bool stored_graph_load(Exchange *exchange, Step *work);

/* Once it is loaded: binds its nodes, and gives its usual `fetch`, which may be absent. */
bool stored_graph_bind(Computation *computation, Definition *definition, JsonValue *fetch);

/* Infers the dtypes and shapes of the computation's fetches from the records of the variables, and
 * goes on to `work`. Nothing is loaded or computed. A variable that does not exist is unknown. */
bool stored_graph_infer(Exchange *exchange, Definition *definition, Step *work);
