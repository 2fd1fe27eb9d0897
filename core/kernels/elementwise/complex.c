#include "core/kernels/elementwise/complex.h"

#include <math.h>

/* As hypot, within an ulp, and with no branch. A power of two keeps the squares in range. */
static inline double magnitude(double x, double y) {
    double a = fabs(x), b = fabs(y), larger = a > b ? a : b;
    double scale = larger > 0x1p500 ? 0x1p-600 : larger < 0x1p-500 ? 0x1p600 : 1;
    double unscale = larger > 0x1p500 ? 0x1p600 : larger < 0x1p-500 ? 0x1p-600 : 1;
    double root = sqrt((a * scale) * (a * scale) + (b * scale) * (b * scale)) * unscale;
    return ((a == HUGE_VAL) | (b == HUGE_VAL)) ? HUGE_VAL : root;
}

#define Pair Complex64
#define Value float
#define NAMED(name) name##_complex64
#include "core/kernels/elementwise/complex_template.h"

#define Pair Complex128
#define Value double
#define NAMED(name) name##_complex128
#include "core/kernels/elementwise/complex_template.h"

const ComplexKernels THIS_ISA(complex_kernels) = {
    {[DTYPE_COMPLEX64] = &row_complex64, [DTYPE_COMPLEX128] = &row_complex128}};
