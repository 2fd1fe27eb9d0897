/* The graph's own op, as a family of the catalogue. */
#include "core/graph/placeholder.h"
#include "core/ops/catalogue.h"

const Family placeholder_family = {"Graph inputs", &placeholder_op, 1};
