/* The one path that every computed answer takes:
 *
 *     scan -> bind to a graph -> read the store -> infer shapes -> decode and run -> encode ->
 * commit
 *
 * A route opens a computation, binds what it wants fetched, and hands it over. */
#pragma once

#include "api/bind/nodes.h"
#include "api/http/negotiation.h"

typedef struct Computation {
    Negotiation negotiation;
    JsonValue body;   /* absent unless it is JSON */
    Edge body_tensor; /* without a node unless it is in another format */
    Binder binder;
    Transaction transaction;

    /* The route sets these. */
    Fetches fetches; /* without names, the one fetch is the whole answer */
    Item *subject;   /* the variable or graph that the route is about */
    enum { TAG_NOTHING, TAG_BY_SUBJECT, TAG_BY_INPUTS } tagging;
    Step *encode; /* for an answer in a form of the route's own */

    Graph graph;
    Item *idempotency_record;
    Step *after_load;
    double decode_seconds;
    double short_of_memory_at; /* when a load first failed for that, or 0 */
} Computation;

/* Makes a zeroed one the exchange's `state`, for a route that reads the request itself. */
void computation_start(Exchange *exchange, Computation *computation);

/* Starts a new one, negotiates, and scans the body. NULL on failure. */
Computation *computation_open(Exchange *exchange);

/* The members of a JSON body, which must be an object if there is one. */
bool computation_members(Computation *computation, Member **members, size_t *count);

/* Orders the graph, and finds out what it reads and writes. */
bool computation_order(Computation *computation);

/* The steps after that. */
bool computation_answer(Exchange *exchange);

/* Both, for a lone fetch. A state op's answer is the variable's record, and not its value. */
bool computation_answer_edge(Exchange *exchange, Edge edge);
