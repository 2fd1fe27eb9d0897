/* One dtype's conversions, for cast.c. */

CAST_KERNEL(TYPED(to_float32), float, Stored, LOAD(x))
CAST_KERNEL(TYPED(to_float64), double, Stored, LOAD(x))

#if !IS_FLOAT

static inline Stored TYPED(saturated)(double x) {
    x = isnan(x) ? 0 : x;
    x = x > (double)LOWEST ? x : (double)LOWEST;
#if BITS < 64
    return (Stored)(x < (double)HIGHEST ? x : (double)HIGHEST);
#else
    return x < (double)HIGHEST ? (Stored)x : HIGHEST; /* as a double, HIGHEST is one too many */
#endif
}

CAST_KERNEL(TYPED(to_int64), int64_t, Stored, x)
CAST_KERNEL(TYPED(from_float32), Stored, float, TYPED(saturated)(x))
CAST_KERNEL(TYPED(from_float64), Stored, double, TYPED(saturated)(x))

#else
CAST_KERNEL(TYPED(from_float32), Stored, float, STORE(x))
CAST_KERNEL(TYPED(from_float64), Stored, double, ROUND(x))
#endif

#if IS_FLOAT && BITS == 16
CAST_KERNEL(TYPED(from_int64), Stored, int64_t,
            ROUND(x < 0 ? -double_rounded_to_odd(-(uint64_t)x)
                        : double_rounded_to_odd((uint64_t)x)))
CAST_KERNEL(TYPED(from_uint64), Stored, uint64_t, ROUND(double_rounded_to_odd(x)))
#else
CAST_KERNEL(TYPED(from_int64), Stored, int64_t, x)
CAST_KERNEL(TYPED(from_uint64), Stored, uint64_t, x)
#endif
