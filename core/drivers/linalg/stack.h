/* The one driver for LAPACK: it applies a method to each of a stack of matrices, in float64 or
 * complex128. */
#pragma once

#include "core/drivers/linalg/lapack.h"
#include "core/tensor/tensor.h"

typedef struct Problem Problem;

typedef struct Method {
    bool (*solve)(Problem *problem);
    double nanoseconds; /* for each n^3 of an n by n matrix, on a slow CPU */
} Method;

typedef struct Stack {
    const Method *method;
    const Tensor *a, *b;         /* of one dtype; `b`, the right-hand sides, may be NULL */
    Shape batch;                 /* theirs broadcast to it, unless they are `in_blocks` */
    size_t rows, columns, sides; /* each of `a` is rows by columns, and of `b` rows by sides */
    bool in_blocks;  /* they are single matrices, cut into blocks of rows and padded with zeros */
    Tensor *outputs; /* allocated */
    const Location *location; /* to blame */

    /* For the methods that have a choice. */
    bool wants_vectors, is_full, is_upper;
    double rcond;
} Stack;

/* A generous estimate for one matrix. */
double stack_nanoseconds(const Stack *stack);

/* Refuses elements that are not finite, on which LAPACK may never return, and a matrix that might
 * take longer than the task has left. */
bool stack_solve(Task *task, const Stack *stack);

/* The rest is for methods. */

enum { MAX_SCRATCH = 8 };

struct Problem {
    Task *task;
    const Stack *stack;
    const Lapack *lapack;
    size_t position; /* in the batch */

    /* Copies, by columns that lie `leading` apart. The columns of b follow those of a. */
    double *a, *b;
    int rows, columns, sides, leading;
    int parts; /* doubles in an element: 2 if it is complex */
    int info;  /* LAPACK's verdict */

    Buffer *scratch[MAX_SCRATCH];
    size_t scratch_used;
};

/* Room for that many elements, doubles or ints, until the method returns. NULL on failure. */
void *problem_allocate(Problem *problem, size_t count);

/* A matrix to store: element [i, j] is at i * row_step + j * column_step. */
typedef struct Result {
    const double *data;
    int rows, columns;
    int row_step, column_step;
    bool conjugates;
} Result;

/* Writes this problem's part of an output. If only the output is complex, each of its elements
 * takes two columns. */
void problem_store(const Problem *problem, size_t output, Result result);

/* Fails with bad_value: "the matrix at [2] " and then `what`. */
bool problem_fail(const Problem *problem, const char *what);
