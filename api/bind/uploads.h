/* Routes that take a form. Each file is the tensor that its field names. A name that means nothing
 * to the route, such as "file", is fine if no other is used: that file goes where a body would. */
#pragma once

#include "api/pipeline/computation.h"

/* As computation_open, but the body may be a form. NULL on failure. */
Computation *open_with_uploads(Exchange *exchange);

/* As bind_call, with the form's files as further arguments. A list takes several of one name. */
bool bind_call_with_uploads(Computation *computation, const Op *op, Arguments arguments,
                            Edge *edge);

bool feed_uploads(Computation *computation, Definition *definition);

/* For a route that takes one tensor. It leaves `edge` alone if there is no file. */
bool bind_only_upload(Computation *computation, Edge *edge);
