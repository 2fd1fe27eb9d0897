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

/* The CPU may convert float16 itself. See float16.h. */
#define HAS_OWN_FLOAT32_CASTS_float16 1
#define to_float32_float16 widen_float16
#define from_float32_float16 narrow_to_float16

#define TEMPLATE "core/kernels/elementwise/cast_template.h"
#include "core/kernels/common/each_number.h"

CAST_KERNEL(bool_from_float32, uint8_t, float, x != 0)
CAST_KERNEL(bool_from_float64, uint8_t, double, x != 0)
CAST_KERNEL(bool_from_int64, uint8_t, int64_t, x != 0)

#define CASTS(type) to_float32_##type, to_float64_##type, from_float32_##type, from_float64_##type
#define ROUNDS(type) from_int64_##type, from_uint64_##type
#define WRAPS(type) .wrap = {wrap8_##type, wrap16_##type, wrap32_##type, wrap64_##type}
#define INTEGER_CASTS(type, dtype, ...) [dtype] = {CASTS(type), WRAPS(type)},
#define FLOAT_CASTS(type, dtype, ...) [dtype] = {CASTS(type), ROUNDS(type)},

const CastKernels THIS_ISA(cast_kernels) = {
    {[DTYPE_BOOL] = {to_float32_uint8, to_float64_uint8, bool_from_float32, bool_from_float64,
                     bool_from_int64, bool_from_int64, WRAPS(uint8)},
     EACH_INTEGER(INTEGER_CASTS) EACH_FLOAT(FLOAT_CASTS)}};
