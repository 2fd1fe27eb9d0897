/* The part of arithmetic_template.h that is for floats. */

/* A quotient that is small enough to be exact is right or, having been rounded up, one too many.
 * Either way fma rounds the remainder only once. */
static inline Value TYPED(modulo)(Value x, Value y) {
    double quotient = floor((double)x / y);
    double rest =
        fabs(quotient) < 0x1p52 && isfinite(y) ? fma(-quotient, y, x) : huge_remainder(x, y);
    return (Value)copysign(rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest, y);
}

BINARY(divide, x / y)
BINARY(floordiv, MATHS(floor)(x / y))
BINARY(floormod, TYPED(modulo)(x, y))
UNARY(abs, MATHS(fabs)(x))
UNARY(sign, x > 0 ? 1 : x < 0 ? -1 : x + 0) /* the sum keeps NaN, and turns -0 into 0 */
UNARY(floor, MATHS(floor)(x))
UNARY(ceil, MATHS(ceil)(x))
UNARY(rint, MATHS(rint)(x))
