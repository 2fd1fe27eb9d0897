/* The module `math`. Like Python's, it refuses what lies outside a function's domain or range. */
#include "api/program/python/objects.h"

#include <math.h>

enum { STEPS_PER_FUNCTION = 4, STEPS_PER_LOOP = 256 };

static double degrees(double angle) {
    return angle * (180 / M_PI);
}

static double radians(double angle) {
    return angle * (M_PI / 180);
}

/* Those that C has under the same name, and the two above. A row's variant finds its function. */
/* clang-format off */
#define EACH_REAL_FUNCTION(X)                                                                      \
    X(acos) X(acosh) X(asin) X(asinh) X(atan) X(atanh) X(cbrt) X(cos) X(cosh) X(degrees) X(erf)    \
    X(erfc) X(exp) X(exp2) X(expm1) X(fabs) X(log10) X(log1p) X(log2) X(radians) X(sin) X(sinh)    \
    X(sqrt) X(tan) X(tanh)
/* clang-format on */
#define EACH_WHOLE_FUNCTION(X) X(ceil) X(floor) X(trunc)
#define EACH_OF_ONE(X) EACH_REAL_FUNCTION(X) EACH_WHOLE_FUNCTION(X)
#define EACH_OF_TWO(X) X(atan2) X(copysign) X(fmod) X(hypot) X(pow)

#define VARIANT(name) MATH_##name,
#define POINTER(name) name,
enum { EACH_OF_ONE(VARIANT) };
enum { EACH_OF_TWO(VARIANT) };
static double (*const of_one[])(double) = {EACH_OF_ONE(POINTER)};
static double (*const of_two[])(double, double) = {EACH_OF_TWO(POINTER)};

static Value checked(Python *py, const Function *function, double result, double x, double y) {
    if (isnan(result) ? !isnan(x) && !isnan(y) : isinf(result) && isfinite(x) && isfinite(y))
        return refuse(py, "ValueError: math domain or range error in math.%s", function->name);
    return python_spend(py, STEPS_PER_FUNCTION) ? float_value(result) : NO_VALUE;
}

static Value real_function(Python *py, const Function *function, const Value *arguments) {
    double x;
    if (!python_real(py, arguments[0], "x", &x))
        return NO_VALUE;
    return checked(py, function, of_one[function->variant](x), x, 0);
}

static Value whole_function(Python *py, const Function *function, const Value *arguments) {
    double x;
    if (is_int(arguments[0]))
        return int_value(arguments[0].integer);
    return python_real(py, arguments[0], "x", &x) ? int_from_real(py, of_one[function->variant](x))
                                                  : NO_VALUE;
}

static Value pair_function(Python *py, const Function *function, const Value *arguments) {
    double x, y;
    if (!python_real(py, arguments[0], "x", &x) || !python_real(py, arguments[1], "y", &y) ||
        (function->variant == MATH_fmod && !python_spend(py, STEPS_PER_LOOP)))
        return NO_VALUE;
    return checked(py, function, of_two[function->variant](x, y), x, y);
}

static Value natural_log(Python *py, const Function *function, Value number) {
    double x;
    return python_real(py, number, "x", &x) ? checked(py, function, log(x), x, 0) : NO_VALUE;
}

static Value logarithm(Python *py, const Function *function, const Value *arguments) {
    Value result = natural_log(py, function, arguments[0]);
    return is_given(arguments[1])
               ? python_binary(py, OPERATOR_DIVIDE, result, natural_log(py, function, arguments[1]))
               : result;
}

enum { IS_FINITE, IS_INFINITE, IS_NAN };

static Value classify(Python *py, const Function *function, const Value *arguments) {
    double x;
    if (!python_real(py, arguments[0], "x", &x))
        return NO_VALUE;
    return bool_value(function->variant == (isnan(x)   ? IS_NAN
                                            : isinf(x) ? IS_INFINITE
                                                       : IS_FINITE));
}

static Value is_close(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    double numbers[] = {0, 0, 1e-9, 0};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        if (is_given(arguments[i]) &&
            !python_real(py, arguments[i], "an argument of isclose()", &numbers[i]))
            return NO_VALUE;
    double a = numbers[0], b = numbers[1], relative = numbers[2], absolute = numbers[3],
           gap = fabs(a - b);
    if (relative < 0 || absolute < 0)
        return refuse(py, "ValueError: tolerances must be non-negative");
    return bool_value(a == b || (isfinite(a) && isfinite(b) &&
                                 (gap <= relative * fmax(fabs(a), fabs(b)) || gap <= absolute)));
}

static Value product(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value result = is_given(arguments[1]) ? arguments[1] : int_value(1);
    Cursor cursor;
    if (!cursor_start(py, &cursor, arguments[0]))
        return NO_VALUE;
    for (Value item; is_given(item = cursor_next(py, &cursor));)
        result = python_binary(py, OPERATOR_MULTIPLY, result, item);
    return python_failed(py) ? NO_VALUE : result;
}

static bool natural_number(Python *py, const Function *function, Value value, int64_t *number) {
    return python_integer(py, value, "the argument", number) &&
           (*number >= 0 ||
            python_fail(py, "ValueError: math.%s takes no negative number", function->name));
}

enum { ORDERED, UNORDERED };

/* The ways to choose k things of n. A large answer soon outgrows an int, which ends the loop. */
static Value choices(Python *py, const Function *function, const Value *arguments) {
    int64_t n, k;
    if (!natural_number(py, function, arguments[0], &n) ||
        !natural_number(py, function,
                        arguments[function->variant == UNORDERED || is_some(arguments[1])], &k))
        return NO_VALUE;
    Value ways = int_value(k <= n);
    if (k > n || (function->variant == UNORDERED && k > n - k))
        k = k > n ? 0 : n - k;
    for (int64_t i = 0; i < k && python_spend(py, 2); i++) {
        ways = python_binary(py, OPERATOR_MULTIPLY, ways, int_value(n - i));
        if (function->variant == UNORDERED)
            ways = python_binary(py, OPERATOR_FLOOR_DIVIDE, ways, int_value(i + 1));
    }
    return python_failed(py) ? NO_VALUE : ways;
}

static Value integer_root(Python *py, const Function *function, const Value *arguments) {
    int64_t n;
    if (!natural_number(py, function, arguments[0], &n))
        return NO_VALUE;
    int128_t root = (int128_t)sqrt((double)n) + 1;
    while (root * root > n)
        root--;
    return int_value(root);
}

enum { DIVISOR, MULTIPLE };

static Value common(Python *py, const Function *function, const Value *arguments) {
    const Sequence *numbers = arguments[0].object;
    Value result = int_value(function->variant == MULTIPLE);
    for (size_t i = 0; i < numbers->count; i++) {
        Value number =
            python_unary(py, OPERATOR_ABS, python_index(py, numbers->items[i], "the argument"));
        if (python_failed(py))
            return NO_VALUE;
        int128_t divisor = result.integer;
        for (int128_t rest = number.integer, next; rest != 0 && python_spend(py, 1); rest = next) {
            next = divisor % rest;
            divisor = rest;
        }
        result =
            function->variant == DIVISOR || divisor == 0
                ? int_value(divisor)
                : python_binary(py, OPERATOR_MULTIPLY, int_value(result.integer / divisor), number);
    }
    return python_failed(py) ? NO_VALUE : result;
}

#define REAL_ROW(name) {#name, "x, /", real_function, .variant = MATH_##name},
#define WHOLE_ROW(name) {#name, "x, /", whole_function, .variant = MATH_##name},
#define PAIR_ROW(name) {#name, "x, y, /", pair_function, .variant = MATH_##name},

const Function math_functions[] = {
    {"comb", "n, k, /", choices, .variant = UNORDERED},
    {"factorial", "n, /", choices, .variant = ORDERED},
    {"gcd", "*integers", common, .variant = DIVISOR},
    {"isclose", "a, b, *, rel_tol=1e-09, abs_tol=0.0", is_close},
    {"isfinite", "x, /", classify, .variant = IS_FINITE},
    {"isinf", "x, /", classify, .variant = IS_INFINITE},
    {"isnan", "x, /", classify, .variant = IS_NAN},
    {"isqrt", "n, /", integer_root},
    {"lcm", "*integers", common, .variant = MULTIPLE},
    {"log", "x, base=e, /", logarithm},
    {"perm", "n, k=None, /", choices, .variant = ORDERED},
    {"prod", "iterable, /, *, start=1", product},
    EACH_REAL_FUNCTION(REAL_ROW) EACH_WHOLE_FUNCTION(WHOLE_ROW) EACH_OF_TWO(PAIR_ROW){0},
};

static Value math_attribute(Python *py, Value self, const char *name) {
    (void)self;
    static const struct {
        const char *name;
        double value;
    } constants[] = {{"pi", M_PI}, {"e", M_E}, {"tau", 2 * M_PI}, {"inf", INFINITY}, {"nan", NAN}};
    for (size_t i = 0; i < COUNT_OF(constants); i++)
        if (strcmp(name, constants[i].name) == 0)
            return float_value(constants[i].value);
    const Function *function = function_find(math_functions, name);
    if (!function)
        return refuse(py, "math.%s is not supported", text_label(text_of(name)).text);
    return python_spend(py, STEPS_PER_FUNCTION) ? function_value(function) : NO_VALUE;
}

static const Type math_type = {"module", .attribute = math_attribute, .is_builtin = true};
const Value math_module = {&math_type};
