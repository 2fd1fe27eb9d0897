/* What the routes for variables and for graphs have in common. */
#pragma once

#include "api/pipeline/exchange.h"

/* Each makes what the path names the exchange's subject. The last also has its record read. */
Handler open_variable, open_graph, open_stored_graph;

/* Fails with unknown_argument if the query has any. */
bool check_no_arguments(Exchange *exchange, const char *owner);

/* Fails with bad_media_type if the body is a tensor. */
Handler check_body_is_graph;

Handler bind_deletion, answer_deletion;

/* On LANE_STORE_READ. */
bool answer_listing(Exchange *exchange, RecordKind kind);

/* Fails with missing_argument unless the query has it. */
Handler check_has_code;
