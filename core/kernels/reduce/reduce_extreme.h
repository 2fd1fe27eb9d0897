/* The reducer named EXTREME, which keeps the value that BEATS all others, or IDENTITY of none. */

#define FOLD(name) VARIANT(PASTE(EXTREME, _##name))
typedef Value FOLD(Accumulator);

static inline Value FOLD(empty)(void) {
#if SKIP_NAN
    return NAN; /* loses to anything, and stands if there are only NaNs */
#else
    return IDENTITY;
#endif
}

static inline Value FOLD(step)(Value best, Value x) {
    Value winner = x BEATS best ? x : best;
#if IS_FLOAT
    return isnan(SKIP_NAN ? best : x) ? x : winner;
#else
    return winner;
#endif
}

static inline Value FOLD(join)(Value a, Value b) {
    return FOLD(step)(a, b);
}

#include "core/kernels/common/fold_template.h"

static bool FOLD(finish)(void *results, const void *accumulators, size_t count, size_t taken) {
    for (size_t i = 0; i < count; i++)
        ((Stored *)results)[i] = STORE(taken ? ((const Value *)accumulators)[i] : IDENTITY);
    return true;
}

static const Reducer VARIANT(EXTREME) = {&FOLD(fold), FOLD(finish), NULL};

#undef FOLD
#undef EXTREME
#undef BEATS
#undef IDENTITY
