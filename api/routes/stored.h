/* What the routes for variables, tables and graphs have in common. */
#pragma once

#include "api/pipeline/exchange.h"

/* Each makes what the path names the exchange's subject. The last also has its record read. */
Handler open_variable, open_graph, open_stored_graph;

/* Fails with unknown_argument if the query has any. */
bool check_no_arguments(Exchange *exchange, const char *owner);

/* Puts each of the query's arguments at the position of its name in `names`, which ends with NULL,
 * and NULL where there is none. Any other name is refused. */
bool find_parameters(Exchange *exchange, const char *const *names, const Field **found);

/* Fails with bad_media_type if the body is a tensor. */
Handler check_body_is_graph;

Handler bind_deletion, answer_deletion;

typedef enum Listing { LIST_VARIABLES, LIST_TABLES, LIST_GRAPHS } Listing;

/* Both are for LANE_STORE_READ. */
bool list_stored(Exchange *exchange, RecordKind kind, bool with_values, Record **records,
                 size_t *count);
bool answer_listing(Exchange *exchange, Listing listing);

/* Fails with missing_argument unless the query has it. */
Handler check_has_code;
