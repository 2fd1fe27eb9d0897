/* One dtype's comparisons and tests, for logic.c. Halves use those of float32. */
#if !IS_FLOAT || BITS > 16

BINARY_KERNEL(TYPED(less), uint8_t, Value, x < y)
BINARY_KERNEL(TYPED(less_equal), uint8_t, Value, x <= y)

#if IS_FLOAT || !IS_SIGNED /* signed integers borrow these from their unsigned twins */
BINARY_KERNEL(TYPED(equal), uint8_t, Value, x == y)
BINARY_KERNEL(TYPED(not_equal), uint8_t, Value, x != y)
#endif

#if IS_FLOAT
UNARY_KERNEL(TYPED(is_nan), uint8_t, Value, isnan(x) != 0)
UNARY_KERNEL(TYPED(is_inf), uint8_t, Value, MATHS(fabs)(x) == INFINITY)
UNARY_KERNEL(TYPED(is_finite), uint8_t, Value, MATHS(fabs)(x) < INFINITY)
UNARY_KERNEL(TYPED(signbit), uint8_t, Value, MATHS(copysign)(1, x) < 0)
#endif

#endif
