/* What stack.h can do to a matrix, with the outputs of each. They call the routines that NumPy does
 * on the same layout, so the signs of vectors are usually the same too. */
#pragma once

#include "core/drivers/linalg/stack.h"

extern const Method method_solve;           /* x */
extern const Method method_inverse;         /* the inverse */
extern const Method method_determinant;     /* the determinant */
extern const Method method_log_determinant; /* its sign, the logarithm of its magnitude */
extern const Method method_cholesky;        /* the factor */
extern const Method method_qr;              /* q, r */
extern const Method method_svd;             /* s, u, v */
extern const Method method_symmetric_eig;   /* values, vectors */
extern const Method method_eig;             /* values, vectors, both complex */
extern const Method method_least_squares;   /* x, residuals, singular values */

/* For the rows of a and b side by side: the columns of r that belong to each. */
extern const Method method_triangulate;

/* stack_solve for method_least_squares. A tall problem is first made short, in parallel. */
bool solve_least_squares(Task *task, const Stack *stack);
