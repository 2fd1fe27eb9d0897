/* The OpenAPI document: the files of fixed/, merged, and a path for each route and each op. */
#pragma once

#include "api/pipeline/route.h"

#include <jansson.h>

/* NULL if jansson was refused memory. */
json_t *openapi_document(Routes routes);

/* An upper bound on the memory that the document and its text take. */
size_t openapi_document_bytes(void);
