#include "core/kernels/elementwise/cast.h"

#include "core/kernels/common/float16.h"

#define CAST_KERNEL(name, To, From, expression)                                                    \
    static void name(void *restrict to, const void *restrict from, size_t count) {                 \
        for (size_t i = 0; i < count; i++) {                                                       \
            From x = ((const From *)from)[i];                                                      \
            ((To *)to)[i] = (To)(expression);                                                      \
        }                                                                                          \
    }

/* Exact, or with the last bit set for what was lost, so that rounding it again is rounding once. */
static inline double double_rounded_to_odd(uint64_t value) {
    uint64_t dropped = value >> 53 ? 0x7FF : 0;
    return (double)((value & ~dropped) | (value & dropped ? 0x800 : 0));
}

#define HAS_OWN_FLOAT32_CASTS_float16 1 /* in float16.h */
#define TEMPLATE "core/kernels/elementwise/cast_template.h"
#include "core/kernels/common/each_number.h"

CAST_KERNEL(bool_from_float32, uint8_t, float, x != 0)
CAST_KERNEL(bool_from_float64, uint8_t, double, x != 0)
CAST_KERNEL(bool_from_int64, uint8_t, int64_t, x != 0)

#define CASTS(type) to_float32_##type, to_float64_##type, from_float32_##type, from_float64_##type
#define ROUNDS(type) from_int64_##type, from_uint64_##type
#define WRAPS(type) .wrap = {wrap8_##type, wrap16_##type, wrap32_##type, wrap64_##type}
#define INTEGER_CASTS(type, dtype) [dtype] = {CASTS(type), WRAPS(type)},

const CastKernels THIS_ISA(cast_kernels) = {
    {[DTYPE_BOOL] = {to_float32_uint8, to_float64_uint8, bool_from_float32, bool_from_float64,
                     bool_from_int64, bool_from_int64, WRAPS(uint8)},
     [DTYPE_FLOAT16] = {widen_float16, to_float64_float16, narrow_to_float16, from_float64_float16,
                        ROUNDS(float16)},
     [DTYPE_BFLOAT16] = {CASTS(bfloat16), ROUNDS(bfloat16)},
     [DTYPE_FLOAT32] = {CASTS(float32), ROUNDS(float32)},
     [DTYPE_FLOAT64] = {CASTS(float64), ROUNDS(float64)},
     EACH_INTEGER(INTEGER_CASTS)}};
