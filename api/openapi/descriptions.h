/* Parts of the descriptors as JSON, for the catalogue and the OpenAPI document. A builder that runs
 * out of memory gives NULL, and so does its caller. */
#pragma once

#include "core/op/op.h"

#include <jansson.h>

json_t *describe_dtypes(DTypeSet set);

/* These are also NULL for an argument that has none. */
json_t *describe_choices(const Argument *argument);
json_t *describe_default(const Argument *argument);
