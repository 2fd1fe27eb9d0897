/* Putting results into a response. */
#pragma once

#include "api/pipeline/exchange.h"

#include <jansson.h>

/* For a graph that has run: its fetches, or the record of the variable that it was run to write. */
Handler answer_graph;

/* program_answer.c: whether it is a program whose outputs are not just named tensors in the form
 * that is asked for, and the answer then. */
bool needs_table_answer(const Exchange *exchange);
Handler answer_program;

/* Sets Content-Type, and gives the body. */
Rope *open_body(Exchange *exchange, Format format);

/* Appends `"key":`, after a comma unless it is the first. */
bool encode_key(Task *task, Rope *rope, bool is_first, const char *key);

/* How many leaves that will print, as far as a plan's outputs show. */
size_t answer_leaves(const Negotiation *negotiation, const Graph *graph, const Outputs *outputs);

/* {"name","version","nodes"}, with the dtype and shape that the plan has for each named node. */
bool answer_node_shapes(Exchange *exchange, const Record *record);

/* Appends {"name","dtype","shape","version"}, or without a tensor {"name","version"}. */
bool encode_record(Task *task, Rope *rope, const Record *record, const Tensor *tensor);

/* Appends {"name","version","rows","columns":[{"name","dtype","timezone"}]}. */
bool encode_table_record(Task *task, Rope *rope, const Record *record, const Columns *columns);

/* Appends, and takes over both. If either is NULL, so is the result. */
json_t *list_with(json_t *list, json_t *item);

/* A document, which it takes over. NULL is one that jansson had no memory for. */
bool answer_document(Exchange *exchange, json_t *document);
