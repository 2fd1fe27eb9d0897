/* The part of arithmetic_template.h that is for floats. */

/* A quotient that is small enough to be exact is right or, having been rounded up, one too many.
 * Either way fma gives the remainder exactly. NaN for any other quotient. */
static inline Value TYPED(modest_remainder)(Value x, Value y) {
    double dividend = fabs((double)x), divisor = fabs((double)y);
    double quotient = floor(dividend / divisor), rest = fma(-quotient, divisor, dividend);
    rest += rest < 0 ? divisor : 0;
    return quotient < 0x1p52 ? MATHS(copysign)((Value)rest, x) : NAN;
}

BINARY(modest_truncatemod, TYPED(modest_remainder)(x, y))

static bool TYPED(truncatemod)(void *restrict results, const void *const operands[], size_t count) {
    const Value *x = operands[0], *y = operands[1];
    Value *to = results;
    PASTE(PASTE(int, BITS), _t) found = 0; /* as wide as a lane */
    TYPED(modest_truncatemod)(results, operands, count);
    for (size_t i = 0; i < count; i++)
        found |= isnan(to[i]) ? -1 : 0;
    for (size_t i = 0; found && i < count; i++)
        if (isnan(to[i]))
            to[i] = (Value)huge_remainder(x[i], y[i]);
    return true;
}

/* Whether the quotient that left this remainder was rounded up, toward zero. */
static inline bool TYPED(was_rounded_up)(Value rest, Value y) {
    return (y < 0 ? -rest : rest) < 0;
}

static bool TYPED(floormod)(void *restrict results, const void *const operands[], size_t count) {
    const Value *y = operands[1];
    Value *to = results;
    TYPED(truncatemod)(results, operands, count);
    for (size_t i = 0; i < count; i++)
        to[i] = MATHS(copysign)(to[i] + (TYPED(was_rounded_up)(to[i], y[i]) ? y[i] : 0), y[i]);
    return true;
}

/* Without its remainder x is a multiple of y, so their quotient is all but whole. */
static inline Value TYPED(whole_quotient)(Value x, Value y, Value rest) {
    Value near = (x - rest) / y - (TYPED(was_rounded_up)(rest, y) ? 1 : 0);
    Value below = MATHS(floor)(near), whole = below + (near - below > 0.5F ? 1 : 0);
    return y == 0 ? x / y : MATHS(copysign)(whole, x / y);
}

static bool TYPED(exact_floordiv)(void *restrict results, const void *const operands[],
                                  size_t count) {
    const Value *x = operands[0], *y = operands[1];
    Value *to = results;
    TYPED(truncatemod)(results, operands, count);
    for (size_t i = 0; i < count; i++)
        to[i] = TYPED(whole_quotient)(x[i], y[i], to[i]);
    return true;
}

BINARY(divide, x / y)
BINARY(floordiv, MATHS(floor)(x / y))
BINARY(fmax, isnan(y) ? x : x > y ? x : y)
BINARY(fmin, isnan(y) ? x : x < y ? x : y)
BINARY(copysign, MATHS(copysign)(x, y))
UNARY(abs, MATHS(fabs)(x))
UNARY(sign, x > 0 ? 1 : x < 0 ? -1 : x + 0) /* the sum keeps NaN, and turns -0 into 0 */
UNARY(floor, MATHS(floor)(x))
UNARY(ceil, MATHS(ceil)(x))
UNARY(trunc, MATHS(trunc)(x))
UNARY(rint, MATHS(rint)(x))
