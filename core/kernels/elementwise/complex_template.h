/* The kernels for one complex dtype: a Pair of Values. NAMED gives each a name of its own. */

/* Defines a BlockKernel from the two parts of its result, as expressions in x and y. */
#define PAIR_KERNEL(name, From, arity, real_part, imag_part)                                       \
    static bool NAMED(name)(void *restrict results, const void *const operands[], size_t count) {  \
        const From *xs = operands[0], *ys = operands[(arity)-1];                                   \
        for (size_t i = 0; i < count; i++) {                                                       \
            __attribute__((unused)) From x = xs[i], y = ys[i];                                     \
            ((Pair *)results)[i].real = (real_part);                                               \
            ((Pair *)results)[i].imag = (imag_part);                                               \
        }                                                                                          \
        return true;                                                                               \
    }

/* -x, in a form that keeps a sum from becoming a difference. GCC fuses multiplications into a sum
 * that alternates with a difference, even when told not to contract, which would change the bits.
 */
static inline Value NAMED(opposite)(Value x) {
    return MATHS(copysign)(x, -x);
}

/* Smith's method, which squares nothing, and so overflows only when the quotient nearly does. */
static inline Pair NAMED(quotient)(Pair x, Pair y) {
    if (y.real == 0 && y.imag == 0)
        return (Pair){x.real / MATHS(fabs)(y.real), x.imag / MATHS(fabs)(y.imag)};
    bool is_flat = MATHS(fabs)(y.real) >= MATHS(fabs)(y.imag);
    Value larger = is_flat ? y.real : y.imag, smaller = is_flat ? y.imag : y.real;
    Value ratio = smaller / larger, scale = 1 / (larger + smaller * ratio);
    Pair turned = {x.imag, NAMED(opposite)(x.real)};
    Pair whole = is_flat ? x : turned, scaled = is_flat ? turned : x;
    return (Pair){(whole.real + scaled.real * ratio) * scale,
                  (whole.imag + scaled.imag * ratio) * scale};
}

static inline Pair NAMED(inverse)(Pair x) {
    if (MATHS(fabs)(x.real) >= MATHS(fabs)(x.imag)) {
        Value ratio = x.imag / x.real, divisor = x.real + x.imag * ratio;
        return (Pair){1 / divisor, -ratio / divisor};
    }
    Value ratio = x.real / x.imag, divisor = x.real * ratio + x.imag;
    return (Pair){ratio / divisor, -1 / divisor};
}

PAIR_KERNEL(add, Pair, 2, x.real + y.real, x.imag + y.imag)
PAIR_KERNEL(subtract, Pair, 2, x.real - y.real, x.imag - y.imag)
PAIR_KERNEL(multiply, Pair, 2, (x.real * y.real) + (NAMED(opposite)(x.imag) * y.imag),
            (x.real * y.imag) + (x.imag * y.real))
PAIR_KERNEL(square, Pair, 1, (x.real * x.real) + (NAMED(opposite)(x.imag) * x.imag),
            (x.real * x.imag) + (x.imag * x.real))
PAIR_KERNEL(negative, Pair, 1, -x.real, -x.imag)
PAIR_KERNEL(conjugate, Pair, 1, x.real, -x.imag)
PAIR_KERNEL(join, Value, 2, x, y)
BINARY_KERNEL(NAMED(divide), Pair, Pair, NAMED(quotient)(x, y))
UNARY_KERNEL(NAMED(reciprocal), Pair, Pair, NAMED(inverse)(x))
UNARY_KERNEL(NAMED(real), Value, Pair, x.real)
UNARY_KERNEL(NAMED(imag), Value, Pair, x.imag)
UNARY_KERNEL(NAMED(abs), Value, Pair, magnitude((double)x.real, (double)x.imag))
BINARY_KERNEL(NAMED(equal), uint8_t, Pair, (x.real == y.real) & (x.imag == y.imag))
BINARY_KERNEL(NAMED(not_equal), uint8_t, Pair, (x.real != y.real) | (x.imag != y.imag))
UNARY_KERNEL(NAMED(is_nan), uint8_t, Pair, isnan(x.real) || isnan(x.imag))
UNARY_KERNEL(NAMED(is_inf), uint8_t, Pair, isinf(x.real) || isinf(x.imag))
UNARY_KERNEL(NAMED(is_finite), uint8_t, Pair, isfinite(x.real) && isfinite(x.imag))

static const ComplexRow NAMED(row) = {
    {
        [ARITHMETIC_ADD] = NAMED(add),
        [ARITHMETIC_SUBTRACT] = NAMED(subtract),
        [ARITHMETIC_MULTIPLY] = NAMED(multiply),
        [ARITHMETIC_DIVIDE] = NAMED(divide),
        [ARITHMETIC_SQUARE] = NAMED(square),
        [ARITHMETIC_NEGATIVE] = NAMED(negative),
        [ARITHMETIC_ABS] = NAMED(abs),
    },
    {
        [LOGIC_EQUAL] = NAMED(equal),
        [LOGIC_NOT_EQUAL] = NAMED(not_equal),
        [LOGIC_IS_NAN] = NAMED(is_nan),
        [LOGIC_IS_INF] = NAMED(is_inf),
        [LOGIC_IS_FINITE] = NAMED(is_finite),
    },
    {NAMED(join), NAMED(real), NAMED(imag), NAMED(conjugate)},
    NAMED(reciprocal),
};

#undef PAIR_KERNEL
#undef Pair
#undef Value
#undef NAMED
