/* Every route of the API. */
#pragma once

#include "api/pipeline/exchange.h"

extern const Route *const all_routes[];

/* Each file's own. */
extern const Route service_routes[], playground_routes[], catalogue_routes[], function_routes[],
    signature_routes[], run_routes[], graph_routes[], watch_routes[], variable_routes[],
    table_routes[], op_routes[];
