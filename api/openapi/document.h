/* The OpenAPI document: the files of fixed/, merged, and a path for each op. */
#pragma once

#include <jansson.h>

/* NULL if jansson was refused memory. */
json_t *openapi_document(void);

/* An upper bound on the memory that the document and its text take. */
size_t openapi_document_bytes(void);
