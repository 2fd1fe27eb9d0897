/* One dtype's conversions, for cast.c. */

#if !TYPED(HAS_OWN_FLOAT32_CASTS)
CAST_KERNEL(TYPED(to_float32), float, Stored, LOAD(x))
#endif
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

/* A float that cannot hold HIGHEST rounds it up, to the first value that does not fit. */
static inline Stored TYPED(saturated_float)(float x) {
    x = isnan(x) ? 0 : x;
    x = x > (float)LOWEST ? x : (float)LOWEST;
    Stored whole = (Stored)(x < (float)HIGHEST ? x : 0);
    return x < (float)HIGHEST ? whole : HIGHEST;
}

CAST_KERNEL(TYPED(wrap8), uint8_t, Stored, x)
CAST_KERNEL(TYPED(wrap16), uint16_t, Stored, x)
CAST_KERNEL(TYPED(wrap32), uint32_t, Stored, x)
CAST_KERNEL(TYPED(wrap64), uint64_t, Stored, x)
CAST_KERNEL(TYPED(from_float32), Stored, float, TYPED(saturated_float)(x))
CAST_KERNEL(TYPED(from_float64), Stored, double, TYPED(saturated)(x))

#else
#if !TYPED(HAS_OWN_FLOAT32_CASTS)
CAST_KERNEL(TYPED(from_float32), Stored, float, STORE(x))
#endif
CAST_KERNEL(TYPED(from_float64), Stored, double, ROUND(x))
#endif

#if IS_FLOAT && BITS == 16
CAST_KERNEL(TYPED(from_int64), Stored, int64_t,
            ROUND(x < 0 ? -double_rounded_to_odd(-(uint64_t)x)
                        : double_rounded_to_odd((uint64_t)x)))
CAST_KERNEL(TYPED(from_uint64), Stored, uint64_t, ROUND(double_rounded_to_odd(x)))
#elif IS_FLOAT
CAST_KERNEL(TYPED(from_int64), Stored, int64_t, x)
CAST_KERNEL(TYPED(from_uint64), Stored, uint64_t, x)
#endif
