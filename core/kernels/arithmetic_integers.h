/* The part of arithmetic_template.h that is for integers. */

#if IS_SIGNED
UNARY(abs, x < 0 ? (Value)(0 - (uint64_t)x) : x)
UNARY(sign, (x > 0) - (x < 0))
#else
UNARY(abs, x)
UNARY(sign, x > 0)
#endif

/* Rounded down. `y` is not 0, and the lowest value over -1 wraps to itself. */
static inline Value TYPED(quotient)(Value x, Value y) {
    /* Floats divide in vectors, and never round up to a whole number from operands this narrow. */
#if BITS <= 16
    return (Value)(int32_t)floorf((float)x / (float)y);
#elif BITS == 32 && IS_SIGNED
    double quotient = floor((double)x / y);
    return (Value)(quotient > INT32_MAX ? INT32_MIN : quotient);
#elif IS_SIGNED
    return y == -1 ? (Value)(0 - (uint64_t)x) : x / y - ((x % y != 0) & ((x ^ y) < 0));
#else
    return x / y;
#endif
}

/* By squaring, so that the time follows the exponent's length. */
static inline Value TYPED(power)(Value x, Value y) {
    uint64_t power = 1, factor = (uint64_t)x;
    for (uint64_t bits = (uint64_t)y; bits != 0; bits >>= 1, factor *= factor)
        power *= bits & 1 ? factor : 1;
    return (Value)power;
}

BINARY(unchecked_floordiv, TYPED(quotient)(x, y))
BINARY(unchecked_floormod, (uint64_t)x - (uint64_t)TYPED(quotient)(x, y) * (uint64_t)y)
BINARY(unchecked_pow, TYPED(power)(x, y))

static bool TYPED(lacks_zero)(const Value *values, size_t count) {
    Value found = 0;
    for (size_t i = 0; i < count; i++)
        found |= values[i] == 0;
    return !found;
}

static bool TYPED(lacks_negative)(const Value *values, size_t count) {
    Value bits = 0;
    for (size_t i = 0; IS_SIGNED && i < count; i++)
        bits |= values[i];
    return bits >> (BITS - 1) == 0;
}

static bool TYPED(floordiv)(void *restrict results, const void *const operands[], size_t count) {
    return TYPED(lacks_zero)(operands[1], count) &&
           TYPED(unchecked_floordiv)(results, operands, count);
}

static bool TYPED(floormod)(void *restrict results, const void *const operands[], size_t count) {
    return TYPED(lacks_zero)(operands[1], count) &&
           TYPED(unchecked_floormod)(results, operands, count);
}

static bool TYPED(pow)(void *restrict results, const void *const operands[], size_t count) {
    return TYPED(lacks_negative)(operands[1], count) &&
           TYPED(unchecked_pow)(results, operands, count);
}
