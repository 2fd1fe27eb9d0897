/* count_nonzero, for reduce_template.h. */

#define FOLD(name) TYPED(nonzero_##name)
typedef int64_t FOLD(Accumulator);
static inline int64_t FOLD(empty)(void) {
    return 0;
}
static inline int64_t FOLD(step)(int64_t count, Value x) {
    return count + (x != 0);
}
#define FOLD_STEPS_BY_FOUR
static inline int64_t FOLD(step_four)(int64_t count, Value a, Value b, Value c, Value d) {
    return count + (uint8_t)((a != 0) + (b != 0) + (c != 0) + (d != 0));
}
static inline int64_t FOLD(join)(int64_t a, int64_t b) {
    return a + b;
}
#include "core/kernels/common/fold_template.h"
static const Reducer TYPED(count_nonzero) = {&FOLD(fold), finish_counts, NULL};
#undef FOLD
