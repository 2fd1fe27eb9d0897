/* The op or the stored graph that a path under /v2/models names. An op is in the exchange's
 * `match`, and a graph is its `subject`. */
#pragma once

#include "api/pipeline/exchange.h"

#define GRAPH_MODEL_PREFIX "graph."

enum { OP_VERSION = 1 };

/* model.c: finds the op, or asks for the graph. */
Handler open_model;

/* model.c: once a graph's record is read. */
int64_t model_version(const Exchange *exchange);

/* model.c: fails with not_found if the path names another version. */
Handler check_model_version;

/* metadata.c */
Handler bind_metadata, answer_metadata;

/* metadata.c: the dtype and shape that an op's metadata gives for one of its arguments. */
Tensor usual_input(const Op *op, const Argument *argument);

/* repository.c */
Handler answer_server_metadata, answer_server_live, answer_server_ready, answer_model_ready,
    answer_model_index;
