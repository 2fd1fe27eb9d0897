/* A definition only names its variables. This ties those names to one request's transaction. */
#pragma once

#include "core/graph/order.h"
#include "core/state/transaction.h"

/* All zeros stands for variables of which nothing is known. */
typedef struct GraphVariables {
    Variable **by_index;
    Reading **readings; /* by a read's index; NULL for one that is not needed */
} GraphVariables;

/* Tells the transaction what the graph reads and writes. Loading it then fills these in. */
bool variables_declare(GraphVariables *variables, Transaction *transaction, const Graph *graph,
                       const Order *order);
