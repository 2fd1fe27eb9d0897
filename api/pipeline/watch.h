/* What a server needs to keep a watched graph's answer current: see `Response.watched`. */
#pragma once

#include "api/pipeline/exchange.h"
#include "core/state/store.h"

typedef void InputVisitor(void *context, const Record *record);

/* Visits the graph and the variables that a finished run of a stored graph depended on, whether or
 * not they exist, and even if it failed. Only their kinds, names and tokens can be relied on. */
void run_visit_inputs(const Exchange *run, InputVisitor *visit, void *context);
