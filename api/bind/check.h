/* Checking a graph that is to be stored, for every fault that no feed or variable could mend. */
#pragma once

#include "api/bind/nodes.h"
#include "core/graph/plan.h"

/* Binds a definition's `values` (match_definition), and leaves in `planner` a plan that fetches
 * each named node. */
bool check_definition(Binder *binder, const JsonValue *values, Planner *planner);
