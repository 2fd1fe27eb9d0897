/* The first step of each route. router.c has their paths. */
#pragma once

#include "api/pipeline/exchange.h"

Step post_op;         /* ops.c */
Step get_ops, get_op; /* catalogue.c */
Step get_openapi;     /* openapi.c */
Step get_playground;  /* playground.c */
Step watch_graph;     /* watch.c */

/* service.c */
Step get_health, get_readiness, get_metrics;
bool check_not_draining(Exchange *exchange);

/* runs.c */
Step post_run, run_graph;

/* graphs.c */
Step get_graphs, get_graph, get_graph_shapes, put_graph, delete_graph;

/* variables.c */
Step get_variables, get_variable, put_variable, delete_variable;

/* api/kserve/: repository.c, metadata.c and infer.c */
Step get_server_metadata, get_server_live, get_server_ready, get_model_ready, post_model_index;
Step get_model;
Step post_inference;
