/* Putting results into a response. */
#pragma once

#include "api/bind/nodes.h"
#include "api/http/negotiation.h"

#include <jansson.h>

/* The outputs that a fetch stands for: none while a list's length is not known. */
const Tensor *fetched_tensors(const Edge *fetch, size_t *count);

/* A graph's fetches, once it has run. */
bool answer_fetches(Exchange *exchange, const Negotiation *negotiation, const Fetches *fetches);

/* How many leaves that will print, as far as a plan shows. */
size_t answer_leaves(const Negotiation *negotiation, const Fetches *fetches);

/* {"name","version","nodes"}, with the dtype and shape that each node was inferred to have. */
bool answer_checked_graph(Exchange *exchange, const Record *graph, const Fetches *nodes);

/* The record of a variable that is about to be written. */
bool answer_written_variable(Exchange *exchange, const Variable *variable);

/* Appends {"name","dtype","shape","version"}, or without a tensor {"name","version"}. */
bool encode_record(Task *task, Rope *rope, const Record *record, const Tensor *tensor);

/* Appends, and takes over both. If either is NULL, so is the result. */
json_t *list_with(json_t *list, json_t *item);

/* A document, which it takes over. NULL is one that jansson had no memory for. */
bool answer_document(Exchange *exchange, json_t *document);
