/* The op or the stored graph that a path under /v2/models names. */
#pragma once

#include "api/pipeline/computation.h"

#define GRAPH_MODEL_PREFIX "graph."

enum { OP_VERSION = 1 };

typedef struct Model {
    Computation computation; /* first, so that the exchange's `state` is also a Model * */
    const Op *op;            /* NULL for a graph, which is the computation's subject */
    int64_t version;
    Step *work;
} Model;

/* Starts the computation of a zeroed model, and goes on to `work` if the model exists, in the
 * version that the path names if it names one. */
bool model_open(Exchange *exchange, Model *model, Step *work);

/* metadata.c: the dtype and shape that an op's metadata gives for one of its arguments. */
Tensor usual_input(const Op *op, const Argument *argument);
