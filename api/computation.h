/* The one path that every computed answer takes:
 *
 *     scan -> bind to a graph -> infer shapes -> decode and run -> encode
 *
 * A route opens a computation, binds what it wants fetched, and hands it over. */
#pragma once

#include "api/bind/binder.h"
#include "api/negotiation.h"

typedef struct Computation {
    Negotiation negotiation;
    Part body; /* absent if it is empty */
    Binder binder;
    Edge *fetches;
    size_t fetch_count;

    Graph graph;
    double decode_seconds;
} Computation;

/* Negotiates, and parses the body. The result is also the exchange's `state`. NULL on failure. */
Computation *computation_open(Exchange *exchange);

/* The body's members, if it has any. A body that is not an object is bad_value. */
bool computation_members(Computation *computation, Member **members, size_t *count);

/* The steps from planning on. */
bool computation_answer(Exchange *exchange);
