/* The forward transform of rows of complex128, of any length. */
#pragma once

#include "core/drivers/signal/roots.h"
#include "core/kernels/signal/butterflies.h"
#include "core/runtime/pool.h"

typedef struct FftPlan {
    size_t length;
    size_t pitch; /* the length that the kernels transform, and the room that a row needs */

    /* A row that outgrows the cache is a matrix, transformed along one axis and then the other. */
    Passes first, second; /* for any other row, `second` has a length of 1 */
    Roots twiddles;       /* of the order `pitch`, between the two */

    /* A length with a large prime factor becomes a longer convolution, by Bluestein's algorithm. */
    const Complex128 *chirp, *filter;
} FftPlan;

/* Rows that are transformed together. */
typedef struct FftRows {
    Task *task;
    const FftPlan *plan;
    size_t count;
    Complex128 *data, *spare; /* each has room for the rows, and a transform may swap them */
    Buffer *buffer;           /* holds both */
} FftRows;

/* Its tables are in the task's arena. */
bool fft_plan(Task *task, size_t length, FftPlan *plan);

/* Whether threads share each row. Otherwise a row is the calling thread's alone. */
static inline bool fft_shares_rows(const FftPlan *plan) {
    return plan->pitch > PIECE_ELEMENTS / 2;
}

/* The caller releases `buffer`. */
bool fft_rows_allocate(Task *task, const FftPlan *plan, size_t count, FftRows *rows);

/* parallel_for over the items of one row, each of `size` elements, if threads share rows. */
bool fft_along_row(const FftRows *rows, size_t count, size_t size, Piece *piece, void *context);

bool fft_rows(FftRows *rows);

/* Swapping the parts before a forward transform, and again after it, makes it the inverse one. */
static inline Complex128 parts_swapped(Complex128 z) {
    return (Complex128){z.imag, z.real};
}

static inline Complex128 complex_conjugate(Complex128 z) {
    return (Complex128){z.real, -z.imag};
}
