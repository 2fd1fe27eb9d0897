/* One dtype's functions, for functions.c. Halves use those of float32. */
#if IS_FLOAT && BITS > 16

#define Vector TYPED(Vector)
#define Unary TYPED(Unary)
#define Binary TYPED(Binary)

/* PRECISE is within 1 ulp. QUICK, for the commonest functions, trades that for 3.5 ulp and twice
 * the speed, but only in float32: whoever asks for that dtype has chosen speed. */
#if BITS == 32
#define PRECISE(name) SLEEF_float32(name, u10)
#define QUICK(name) SLEEF_float32(name, u35)
#else
#define PRECISE(name) SLEEF_float64(name, u10)
#define QUICK PRECISE
#endif

/* Taken from the header, since some of its versions make each result const. */
typedef __typeof__(PRECISE(exp)) Unary;
typedef __typeof__(PRECISE(pow)) Binary;

/* Calls `unary` on x, or else `binary` on x and y, for at most a vector of elements. */
static ALWAYS_INLINE void TYPED(apply_once)(Unary *unary, Binary *binary, Value *to, const Value *x,
                                            const Value *y, size_t count) {
    Vector first = {0}, second = {0};
    memcpy(&first, x, count * sizeof *x);
    memcpy(&second, y, count * sizeof *y);
    Vector result = binary ? binary(first, second) : unary(first);
    memcpy(to, &result, count * sizeof *to);
}

static ALWAYS_INLINE void TYPED(apply_all)(Unary *unary, Binary *binary, Value *to, const Value *x,
                                           const Value *y, size_t count) {
    size_t lanes = sizeof(Vector) / sizeof *x, done = 0;
    for (; done + lanes <= count; done += lanes)
        TYPED(apply_once)(unary, binary, to + done, x + done, y + done, lanes);
    if (done < count)
        TYPED(apply_once)(unary, binary, to + done, x + done, y + done, count - done);
    for (size_t i = 0; i < count; i++) /* the sign of SLEEF's NaNs depends on the instruction set */
        to[i] = canonical(to[i]);
}

/* `to` may be `x`. */
static __attribute__((noinline)) void TYPED(apply)(Unary *unary, Value *to, const Value *x,
                                                   size_t count) {
    TYPED(apply_all)(unary, NULL, to, x, x, count);
}

/* SLEEF gives up a little short of where some functions overflow. So each infinity gets a second
 * opinion from the C library: from `unary` on x, or else from `binary` on x and y. */
static __attribute__((noinline)) void TYPED(check_infinities)(double (*unary)(double),
                                                              double (*binary)(double, double),
                                                              Value *results, const Value *x,
                                                              const Value *y, size_t count) {
    PASTE(PASTE(int, BITS), _t) found = 0; /* as wide as a lane */
    for (size_t i = 0; i < count; i++)
        found |= MATHS(fabs)(results[i]) == INFINITY ? -1 : 0;
    for (size_t i = 0; found && i < count; i++)
        if (isinf(results[i]))
            results[i] = (Value)(unary ? unary(x[i]) : binary(x[i], y[i]));
}

#define KERNEL(name)                                                                               \
    static bool TYPED(name)(void *restrict results, const void *const operands[], size_t count)
#define BOUNDED(name, accuracy)                                                                    \
    KERNEL(name) {                                                                                 \
        TYPED(apply)(accuracy(name), results, operands[0], count);                                 \
        return true;                                                                               \
    }
#define UNBOUNDED(name)                                                                            \
    KERNEL(name) {                                                                                 \
        TYPED(apply)(PRECISE(name), results, operands[0], count);                                  \
        TYPED(check_infinities)(name, NULL, results, operands[0], NULL, count);                    \
        return true;                                                                               \
    }

UNARY_KERNEL(TYPED(sqrt), Value, Value, MATHS(sqrt)(x))
UNARY_KERNEL(TYPED(rsqrt), Value, Value, 1 / MATHS(sqrt)(x))
UNARY_KERNEL(TYPED(reciprocal), Value, Value, 1 / x)
TERNARY_KERNEL(TYPED(subtract_twice), Value, Value, x - y - z)

BOUNDED(log, QUICK)
BOUNDED(sin, QUICK)
BOUNDED(cos, QUICK)
BOUNDED(tanh, QUICK)
BOUNDED(asin, PRECISE)
BOUNDED(acos, PRECISE)

#if BITS == 32
#define WIDENED(name) UNARY_KERNEL(TYPED(name), float, float, narrowed(widened_##name(x)))
WIDENED(expm1)
WIDENED(log1p)
WIDENED(sinh)
WIDENED(cosh)
WIDENED(atan)
WIDENED(erf)
WIDENED(cbrt)
WIDENED(log2)
WIDENED(log10)
WIDENED(exp2)
WIDENED(asinh)
WIDENED(acosh)
WIDENED(atanh)
BINARY_KERNEL(TYPED(atan2), float, float, narrowed(widened_atan2(y, x)))
BINARY_KERNEL(TYPED(pow), float, float, narrowed(widened_pow(x, y)))
UNARY_KERNEL(TYPED(tan_of_modest), float, float, narrowed(widened_tan(x)))
BINARY_KERNEL(TYPED(hypot), float, float, narrowed(widened_hypot(x, y)))
#undef WIDENED

KERNEL(exp) {
    exponentials(results, operands[0], count);
    return true;
}

KERNEL(tan) {
    TYPED(tan_of_modest)(results, operands, count);
    TYPED(check_infinities)(tan, NULL, results, operands[0], NULL, count);
    return true;
}
#else
UNBOUNDED(exp)
UNBOUNDED(expm1)
UNBOUNDED(log1p)
UNBOUNDED(sinh)
UNBOUNDED(cosh)
BOUNDED(tan, PRECISE)
BOUNDED(atan, PRECISE)
BOUNDED(erf, PRECISE)
BOUNDED(cbrt, PRECISE)
BOUNDED(log2, PRECISE)
BOUNDED(log10, PRECISE)
BOUNDED(atanh, PRECISE)
UNBOUNDED(exp2)
UNBOUNDED(asinh)
UNBOUNDED(acosh)

KERNEL(atan2) {
    TYPED(apply_all)(NULL, PRECISE(atan2), results, operands[1], operands[0], count);
    return true;
}

KERNEL(hypot) {
    TYPED(apply_all)(NULL, SLEEF_float64(hypot, u05), results, operands[0], operands[1], count);
    return true;
}

KERNEL(pow) {
    TYPED(apply_all)(NULL, PRECISE(pow), results, operands[0], operands[1], count);
    TYPED(check_infinities)(NULL, pow, results, operands[0], operands[1], count);
    return true;
}
#endif

/* The exponentials of values that are not positive. */
static void TYPED(exp_in_place)(Value *values, size_t count) {
#if BITS == 32
    for (size_t i = 0; i < count; i++)
        values[i] = exponential(values[i]);
#else
    TYPED(apply)(PRECISE(exp), values, values, count);
#endif
}

/* exp(-|x|), which cannot overflow. */
static void TYPED(decay)(Value *restrict to, const Value *x, size_t count) {
    for (size_t i = 0; i < count; i++)
        to[i] = -MATHS(fabs)(x[i]);
    TYPED(exp_in_place)(to, count);
}

KERNEL(sigmoid) {
    const Value *x = operands[0];
    Value *to = results;
    TYPED(decay)(to, x, count);
    for (size_t i = 0; i < count; i++)
        to[i] = (x[i] < 0 ? to[i] : 1) / (1 + to[i]);
    return true;
}

KERNEL(softplus) {
    const Value *x = operands[0];
    Value *to = results;
    TYPED(decay)(to, x, count);
    TYPED(apply)(PRECISE(log1p), to, to, count);
    for (size_t i = 0; i < count; i++)
        to[i] += x[i] > 0 ? x[i] : 0;
    return true;
}

/* Equal infinities are no distance apart, though their difference is NaN. */
KERNEL(logaddexp) {
    const Value *x = operands[0], *y = operands[1];
    Value *to = results;
    for (size_t i = 0; i < count; i++)
        to[i] = x[i] == y[i] ? 0 : -MATHS(fabs)(x[i] - y[i]);
    TYPED(exp_in_place)(to, count);
    TYPED(apply)(PRECISE(log1p), to, to, count);
    for (size_t i = 0; i < count; i++)
        to[i] += x[i] > y[i] ? x[i] : y[i];
    return true;
}

/* exp would magnify the rounding of a large difference to many ulp. Two-sum recovers what was lost,
 * and exp(d + lost) is exp(d) * (1 + lost). */
KERNEL(exp_of_difference) {
    const Value *x = operands[0], *y = operands[1];
    Value *to = results;
    for (size_t i = 0; i < count; i++)
        to[i] = x[i] - y[i];
    TYPED(exp_in_place)(to, count);
    for (size_t i = 0; i < count; i++) {
        Value difference = x[i] - y[i], taken = x[i] - difference;
        Value lost = (x[i] - (difference + taken)) + (taken - y[i]);
        to[i] += to[i] * (to[i] > 0 ? lost : 0); /* beside an infinity, `lost` is NaN */
    }
    return true;
}

KERNEL(divide_by_norm) {
    const Value *x = operands[0];
    const double *norm = operands[1], *least = operands[2];
    for (size_t i = 0; i < count; i++)
        ((Value *)results)[i] = (Value)(x[i] / (least[i] > norm[i] ? least[i] : norm[i]));
    return true;
}

static BlockKernel *const TYPED(functions)[FUNCTION_COUNT] = {
    [FUNCTION_SQRT] = TYPED(sqrt),
    [FUNCTION_RSQRT] = TYPED(rsqrt),
    [FUNCTION_RECIPROCAL] = TYPED(reciprocal),
    [FUNCTION_CBRT] = TYPED(cbrt),
    [FUNCTION_EXP] = TYPED(exp),
    [FUNCTION_EXP2] = TYPED(exp2),
    [FUNCTION_EXPM1] = TYPED(expm1),
    [FUNCTION_LOG] = TYPED(log),
    [FUNCTION_LOG2] = TYPED(log2),
    [FUNCTION_LOG10] = TYPED(log10),
    [FUNCTION_LOG1P] = TYPED(log1p),
    [FUNCTION_SIN] = TYPED(sin),
    [FUNCTION_COS] = TYPED(cos),
    [FUNCTION_TAN] = TYPED(tan),
    [FUNCTION_ASIN] = TYPED(asin),
    [FUNCTION_ACOS] = TYPED(acos),
    [FUNCTION_ATAN] = TYPED(atan),
    [FUNCTION_SINH] = TYPED(sinh),
    [FUNCTION_COSH] = TYPED(cosh),
    [FUNCTION_TANH] = TYPED(tanh),
    [FUNCTION_ASINH] = TYPED(asinh),
    [FUNCTION_ACOSH] = TYPED(acosh),
    [FUNCTION_ATANH] = TYPED(atanh),
    [FUNCTION_ERF] = TYPED(erf),
    [FUNCTION_SIGMOID] = TYPED(sigmoid),
    [FUNCTION_SOFTPLUS] = TYPED(softplus),
    [FUNCTION_ATAN2] = TYPED(atan2),
    [FUNCTION_POW] = TYPED(pow),
    [FUNCTION_HYPOT] = TYPED(hypot),
    [FUNCTION_LOGADDEXP] = TYPED(logaddexp),
    [FUNCTION_EXP_OF_DIFFERENCE] = TYPED(exp_of_difference),
    [FUNCTION_SUBTRACT_TWICE] = TYPED(subtract_twice),
    [FUNCTION_DIVIDE_BY_NORM] = TYPED(divide_by_norm),
};

#undef Vector
#undef Unary
#undef Binary
#undef PRECISE
#undef QUICK
#undef KERNEL
#undef BOUNDED
#undef UNBOUNDED
#endif
