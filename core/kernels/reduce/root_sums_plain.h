/* The Fold named FOLD(fold), which sums TERM(x) in a double. For root_sums_template.h. */

typedef double FOLD(Accumulator);

static inline double FOLD(empty)(void) {
    return 0;
}

static inline double FOLD(step)(double total, Value x) {
    return total + TERM((double)x);
}

static inline double FOLD(join)(double a, double b) {
    return a + b;
}

#include "core/kernels/common/fold_template.h"

#undef FOLD
#undef TERM
