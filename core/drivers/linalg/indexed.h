/* The steps of an einsum, on tensors whose axes have subscripts.
 *
 * Each step replaces an operand. After a failure the operands still need releasing, and are good
 * for nothing else. */
#pragma once

#include "core/drivers/linalg/equation.h"

typedef struct Indexed {
    Tensor tensor; /* one reference; never empty */
    Term term;
    SubscriptSet set; /* of the axes that are longer than 1 */
} Indexed;

/* Puts the axes in `order`. A subscript that the operand repeats goes along the diagonal, and one
 * of size 1 may come or go. */
bool indexed_arrange(Task *task, const Equation *equation, Indexed *operand, Term order);

/* A sum and a product both sum over all but the `kept` subscripts, of operands that have no repeats
 * and no axes of size 1. The product replaces `a`, and both factors must have each subscript that
 * it sums over. */
bool indexed_sum(Task *task, const Equation *equation, Indexed *operand, SubscriptSet kept);
bool indexed_multiply(Task *task, const Equation *equation, Indexed *a, Indexed *b,
                      SubscriptSet kept);
