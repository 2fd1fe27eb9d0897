/* np.fft, and the windows that go with it. */
#include "api/program/numpy/axes.h"
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"

#include <math.h>
#include <string.h>

/* NumPy scales a float16's transform by a float16, which would spoil most digits. */
static Value signal_argument(Python *py, const Function *function, Value value) {
    Value a = as_array(py, value, DTYPE_UNKNOWN);
    if (!is_given(a))
        return NO_VALUE;
    if (dtype_in(array_dtype(a), DTYPES_HALF))
        return refuse(py, "np.%s does not take %s: cast it with astype(np.float32)", function->name,
                      dtype_name(array_dtype(a)));
    return array_dtype(a) == DTYPE_BOOL ? array_cast(py, a, DTYPE_FLOAT64) : a;
}

static Value transform(Python *py, const char *op, Value a, Value length, int64_t axis,
                       Value norm) {
    int64_t n = 0;
    if (is_some(length) && !python_integer(py, length, "n", &n))
        return NO_VALUE;
    if (is_some(length) && (n < 1 || length.type == &bool_type))
        return refuse(py, "the length of a transform must be an integer, 1 or more");
    return OP(py, op, a, n ? int_value(n) : NONE, is_some(norm) ? norm : NONE, int_value(axis));
}

static Value along_one(Python *py, const Function *function, const Value *arguments) {
    enum { A, N, AXIS, NORM };
    Value a = signal_argument(py, function, arguments[A]);
    Value given = is_given(arguments[AXIS]) ? arguments[AXIS] : int_value(-1);
    int axis;
    if (!is_given(a) || !axis_argument(py, given, array_rank(a), &axis))
        return NO_VALUE;
    return transform(py, function->op, a, arguments[N], axis, arguments[NORM]);
}

/* Reads `s` and `axes`. A length of None is the transform's default. */
static bool lengths_and_axes(Python *py, Value a, Value s, Value given, Axes *axes,
                             Value *lengths) {
    int rank = array_rank(a);
    const Sequence *sizes = is_some(s) ? python_items(py, s) : NULL;
    if ((is_some(s) && !sizes) || (is_some(given) && !python_items(py, given)) ||
        !axes_argument(py, given, rank, axes))
        return false;
    if (sizes && !is_some(given) && sizes->count < axes->count) {
        axes->count = sizes->count;
        for (size_t i = 0; i < axes->count; i++)
            axes->list[i] = rank - (int64_t)(axes->count - i);
    }
    if (sizes && sizes->count != axes->count)
        return python_fail(py, "s has %zu lengths: expected %zu, one for each axis", sizes->count,
                           axes->count);
    for (size_t i = 0; i < axes->count; i++) {
        int64_t n = 0;
        lengths[i] = sizes ? sizes->items[i] : NONE;
        if (is_some(lengths[i]) && !python_integer(py, lengths[i], "s", &n))
            return false;
        const Shape *shape = n == -1 ? array_shape(py, a) : NULL;
        if (shape)
            lengths[i] = int_value(shape->dims[axes->list[i]]);
    }
    return !python_failed(py) &&
           (axes->count > 0 || python_fail(py, "there is no axis to transform"));
}

/* The row's op takes the last axis, and `variant` says whether the default axes are the last two.
 * A real signal is the input of the first transform, or the result of the last. */
static Value along_several(Python *py, const Function *function, const Value *arguments) {
    enum { A, S, AXES, NORM };
    Value a = signal_argument(py, function, arguments[A]), given = arguments[AXES];
    if (!is_given(given) && function->variant)
        given = TUPLE(py, int_value(-2), int_value(-1));
    Axes axes;
    Value lengths[MAX_RANK];
    if (!is_given(a) || !lengths_and_axes(py, a, arguments[S], given, &axes, lengths))
        return NO_VALUE;
    const char *others = function->op[0] == 'i' ? "ifft" : "fft";
    bool ends_real = strcmp(function->op, "irfft") == 0;
    for (size_t step = 0, last = axes.count - 1; step <= last; step++) {
        size_t i = ends_real ? step : last - step;
        a = transform(py, i == last ? function->op : others, a, lengths[i], axes.list[i],
                      arguments[NORM]);
    }
    return a;
}

/* `variant` says whether the signal is real, and so has no negative frequencies. */
static Value frequencies(Python *py, const Function *function, const Value *arguments) {
    enum { N, D };
    int64_t n;
    bool is_signed = is_array(arguments[N]) && array_is_scalar(arguments[N]) &&
                     dtype_in(array_dtype(arguments[N]), DTYPES_SIGNED);
    if (arguments[N].type != &int_type && !is_signed)
        return refuse(py, "n must be a signed integer: use int(n)");
    if (!python_integer(py, arguments[N], "n", &n))
        return NO_VALUE;
    if (n < 1)
        return refuse(py, "n is %" PRId64 ": expected 1 or more", n);
    Value bins = NP(py, "arange", int_value(function->variant ? n / 2 + 1 : n - n / 2));
    if (!function->variant)
        bins = NP(py, "concatenate",
                  TUPLE(py, bins, NP(py, "arange", int_value(-(n / 2)), int_value(0))));
    Value spacing = is_given(arguments[D]) ? arguments[D] : float_value(1);
    Value duration = python_binary(py, OPERATOR_MULTIPLY, arguments[N], spacing);
    return NP(py, "multiply", bins, python_binary(py, OPERATOR_DIVIDE, float_value(1), duration));
}

/* `variant` is the direction. */
static Value shift(Python *py, const Function *function, const Value *arguments) {
    enum { X, AXES };
    Value x = as_array(py, arguments[X], DTYPE_UNKNOWN);
    const Shape *shape = is_given(x) ? array_shape(py, x) : NULL;
    Axes axes;
    if (!shape || !axes_argument(py, arguments[AXES], shape->rank, &axes))
        return NO_VALUE;
    if (shape->rank == 0)
        return refuse(py, "x has no axis to shift");
    int64_t shifts[MAX_RANK];
    for (size_t i = 0; i < axes.count; i++)
        shifts[i] = function->variant * (shape->dims[axes.list[i]] / 2);
    return NP(py, "roll", x, tuple_of_integers(py, shifts, axes.count),
              tuple_of_integers(py, axes.list, axes.count));
}

enum { HANNING, HAMMING, BLACKMAN, BARTLETT };

/* The weights of cos(0), cos(angle) and cos(2 * angle). */
static const double cosine_weights[][3] = {
    [HANNING] = {0.5, 0.5}, [HAMMING] = {0.54, 0.46}, [BLACKMAN] = {0.42, 0.5, 0.08}};

static Value window(Python *py, const Function *function, const Value *arguments) {
    double length;
    if (!python_real(py, arguments[0], "M", &length))
        return NO_VALUE;
    if (length <= 1)
        return NP(py, "ones", int_value(length == 1));
    Value span = float_value(length - 1);
    Value places = NP(py, "arange", float_value(1 - length), float_value(length), float_value(2));
    if (function->variant == BARTLETT)
        return OP(py, "subtract", float_value(1), OP(py, "divide", OP(py, "abs", places), span));
    const double *weights = cosine_weights[function->variant];
    Value sum = float_value(weights[0]);
    for (int k = 1; k < 3 && weights[k] != 0; k++) {
        Value angles = OP(py, "divide", OP(py, "multiply", float_value(k * M_PI), places), span);
        sum =
            OP(py, "add", sum, OP(py, "multiply", float_value(weights[k]), OP(py, "cos", angles)));
    }
    return sum;
}

#define ONE_AXIS "a, n=None, axis=-1, norm=None, out!", along_one
#define TWO_AXES "a, s=None, axes=(-2, -1), norm=None, out!", along_several
#define ALL_AXES "a, s=None, axes=None, norm=None, out!", along_several

const Function spectra_functions[] = {
    {"fft.fft", ONE_AXIS, "fft"},
    {"fft.ifft", ONE_AXIS, "ifft"},
    {"fft.rfft", ONE_AXIS, "rfft"},
    {"fft.irfft", ONE_AXIS, "irfft"},
    {"fft.fft2", TWO_AXES, "fft", true},
    {"fft.ifft2", TWO_AXES, "ifft", true},
    {"fft.rfft2", TWO_AXES, "rfft", true},
    {"fft.irfft2", TWO_AXES, "irfft", true},
    {"fft.fftn", ALL_AXES, "fft"},
    {"fft.ifftn", ALL_AXES, "ifft"},
    {"fft.rfftn", ALL_AXES, "rfft"},
    {"fft.irfftn", ALL_AXES, "irfft"},
    {"fft.fftfreq", "n, d=1.0", frequencies},
    {"fft.rfftfreq", "n, d=1.0", frequencies, .variant = true},
    {"fft.fftshift", "x, axes=None", shift, .variant = 1},
    {"fft.ifftshift", "x, axes=None", shift, .variant = -1},
    {"hanning", "M", window, .variant = HANNING},
    {"hamming", "M", window, .variant = HAMMING},
    {"blackman", "M", window, .variant = BLACKMAN},
    {"bartlett", "M", window, .variant = BARTLETT},
    {0},
};
