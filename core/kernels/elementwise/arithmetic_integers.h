/* The part of arithmetic_template.h that is for integers. */

#if IS_SIGNED
UNARY(abs, x < 0 ? (Value)(0 - (uint64_t)x) : x)
UNARY(sign, (x > 0) - (x < 0))
#else
UNARY(abs, x)
UNARY(sign, x > 0)

/* Signed integers borrow these. To them, a negative shift is a vast one. */
BINARY(and, (x & y))
BINARY(or, x | y)
BINARY(xor, x ^ y)
UNARY(invert, ~x)
BINARY(left_shift, y < BITS ? 1U * x << y : 0)
#endif

#define Bits PASTE(PASTE(uint, BITS), _t)
#define DoubleBits PASTE(DoubleBits, BITS)

BINARY(right_shift, (Bits)y < BITS ? x >> y : IS_SIGNED ? x >> (BITS - 1) : 0)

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

BINARY(unchecked_floordiv, TYPED(quotient)(x, y))

/* Granlund and Montgomery's division by a multiplication, for a `y` of 2 or more. The multiplier
 * has one bit more than the dividend's magnitude, so an unsigned one is applied in two parts. */
static void TYPED(divide_all)(Value *restrict to, const Value *x, Bits y, size_t count) {
    int shift = (63 - __builtin_clzll(y - 1U)) & (BITS - 1);
    DoubleBits power = (DoubleBits)((DoubleBits)(IS_SIGNED ? 1 : 2) << shift);
    Bits factor = (Bits)(((IS_SIGNED ? power : power - y) << BITS) / y + 1);
    for (size_t i = 0; i < count; i++) {
        /* Below zero, the quotient is the complement of that of the complement. */
        Bits below = IS_SIGNED ? (Bits)(x[i] >> (BITS - 1)) : 0, dividend = (Bits)x[i] ^ below;
        Bits high = (Bits)((DoubleBits)dividend * factor >> BITS);
        high += IS_SIGNED ? 0 : (Bits)(dividend - high) >> 1;
        to[i] = (Value)(high >> shift ^ below);
    }
}

static bool TYPED(is_uniform)(const Value *values, size_t count) {
    return count > 1 && memcmp(values, values + 1, (count - 1) * sizeof *values) == 0;
}

static bool TYPED(lacks_zero)(const Value *values, size_t count) {
    Value found = 0;
    for (size_t i = 0; i < count; i++)
        found |= values[i] == 0;
    return !found;
}

static bool TYPED(floordiv)(void *restrict results, const void *const operands[], size_t count) {
    const Value *y = operands[1];
    if (!TYPED(is_uniform)(y, count) || *y < 2)
        return TYPED(lacks_zero)(y, count) && TYPED(unchecked_floordiv)(results, operands, count);
    TYPED(divide_all)(results, operands[0], (Bits)*y, count);
    return true;
}

static bool TYPED(floormod)(void *restrict results, const void *const operands[], size_t count) {
    const Bits *x = operands[0], *y = operands[1];
    Bits *to = results;
    if (!TYPED(floordiv)(results, operands, count))
        return false;
    for (size_t i = 0; i < count; i++)
        to[i] = (Bits)(x[i] - 1U * to[i] * y[i]);
    return true;
}

static bool TYPED(truncatemod)(void *restrict results, const void *const operands[], size_t count) {
    const Bits *x = operands[0], *y = operands[1];
    Bits *to = results;
    if (!TYPED(floormod)(results, operands, count))
        return false;
    for (size_t i = 0; i < count; i++) /* signs that differ leave it one y too far */
        to[i] = (Bits)(to[i] - (to[i] != 0 && (x[i] ^ y[i]) >> (BITS - 1) & IS_SIGNED ? y[i] : 0));
    return true;
}

/* By squaring, a bit of all the exponents at a time, so that the time follows their length. */
static bool TYPED(pow)(void *restrict results, const void *const operands[], size_t count) {
    const Bits *x = operands[0], *y = operands[1];
    Bits *powers = results, all = 0;
    for (size_t i = 0; i < count; i++) {
        all |= y[i];
        powers[i] = 1;
    }
    if (IS_SIGNED && all >> (BITS - 1))
        return false;
    for (int bit = 63 - __builtin_clzll(all | 1U); bit >= 0; bit--) {
        Bits mask = (Bits)((Bits)1 << bit);
        for (size_t i = 0; i < count; i++) {
            Bits base = x[i];
            powers[i] = (Bits)(1U * powers[i] * powers[i] * (y[i] & mask ? base : 1));
        }
    }
    return true;
}

#undef Bits
#undef DoubleBits
