/* The document's paths, which come from the routes.
 *
 * The files of fixed/ have no paths. They have "operations", each under the name that its route
 * gives. The first of a path may have "pathParameters", which hold for all of that path's methods,
 * and whose first ones name the pattern's wildcards. A lone operation's "parameters" may do that.
 */
#pragma once

#include "api/pipeline/route.h"

#include <jansson.h>

/* Replaces "operations" with "paths". Each route must have one operation, and each operation one
 * route. False if jansson was refused memory. */
bool openapi_add_paths(json_t *document, Routes routes);
