/* Putting results into a response. */
#pragma once

#include "api/negotiation.h"
#include "core/graph/graph.h"

#include <jansson.h>

/* A graph's fetches, once it has run. */
bool answer_fetches(Exchange *exchange, const Negotiation *negotiation, const Graph *graph);

/* How many leaves that will print, as far as a plan shows. */
size_t answer_leaves(const Negotiation *negotiation, const Graph *graph);

/* Appends, and takes over both. If either is NULL, so is the result. */
json_t *list_with(json_t *list, json_t *item);

/* A document, which it takes over. NULL is one that jansson had no memory for. */
bool answer_document(Exchange *exchange, json_t *document);
