/* Roots of unity, each within about an ulp, from tables the size of their order's square root. */
#pragma once

#include "core/runtime/task.h"
#include "core/tensor/dtype.h"

typedef struct Roots {
    int shift; /* a power's bits from here up index `coarse`, and the rest `fine` */
    Complex128 *coarse;
    Complex128 *fine; /* each less 1, which keeps more of its digits */
} Roots;

/* The tables are in the task's arena. */
bool roots_prepare(Task *task, size_t order, Roots *roots);

static inline Complex128 complex_times(Complex128 a, Complex128 b) {
    return (Complex128){a.real * b.real - a.imag * b.imag, a.real * b.imag + a.imag * b.real};
}

/* exp(-2 pi i power / order), for a power below the order. */
static inline Complex128 root_at(const Roots *roots, size_t power) {
    Complex128 coarse = roots->coarse[power >> roots->shift];
    Complex128 rest = complex_times(coarse, roots->fine[power & (((size_t)1 << roots->shift) - 1)]);
    return (Complex128){coarse.real + rest.real, coarse.imag + rest.imag};
}
