/* The scanner named EXTREME, for scan_template.h. It carries the value that BEATS all so far, or a
 * NaN if there has been one, and starts with IDENTITY. */

#define FOLD(name) TYPED(PASTE(EXTREME, _##name))
#define Plain Value
#define RESULT STORE
typedef Value FOLD(Accumulator);

static inline Value FOLD(step)(Value best, Value x) {
#if IS_FLOAT
    if (isnan(x))
        return x;
#endif
    return x BEATS best ? x : best;
}

static inline Value FOLD(value)(Value best) {
    return best;
}

static void FOLD(start)(void *carries, size_t count) {
    for (size_t i = 0; i < count; i++)
        ((Value *)carries)[i] = IDENTITY;
}

#include "core/kernels/reduce/scan_loops.h"

static const Scanner FOLD(scanner) = {sizeof(Value), FOLD(start), FOLD(scan), NULL, NULL};

#undef FOLD
#undef Plain
#undef RESULT
#undef EXTREME
#undef BEATS
#undef IDENTITY
