/* An op's descriptor as an OpenAPI operation. */
#pragma once

#include "core/ops/catalogue.h"

#include <jansson.h>

/* `shared` is op.json, parts of which the result refers to:
 *   kinds     for each kind of argument, its schema in a body and its form in the query
 *   files     the bodies that may stand for an op's first tensor
 *   result    the response of an op whose outputs have a schema of their own, less that schema
 *   computes  the parameters and responses of any op that answers with tensors
 *   writes    those of a state op */
json_t *openapi_operation(const Op *op, const Family *family, const json_t *shared);
