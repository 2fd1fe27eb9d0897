#include "core/kernels/cast.h"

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

#define TEMPLATE "core/kernels/cast_template.h"
#include "core/kernels/each_number.h"

CAST_KERNEL(bool_from_float64, uint8_t, double, x != 0)
CAST_KERNEL(bool_from_int64, uint8_t, int64_t, x != 0)

#define FROM_WIDE(type) from_float64_##type, from_int64_##type, from_uint64_##type
#define INTEGER_CASTS(type, dtype) [dtype] = {to_float64_##type, to_int64_##type, FROM_WIDE(type)},
#define FLOAT_CASTS(type, dtype) [dtype] = {to_float64_##type, NULL, FROM_WIDE(type)},

const CastKernels THIS_ISA(cast_kernels) = {
    {[DTYPE_BOOL] = {to_float64_uint8, to_int64_uint8, bool_from_float64, bool_from_int64,
                     bool_from_int64},
     EACH_INTEGER(INTEGER_CASTS) EACH_FLOAT(FLOAT_CASTS)}};
