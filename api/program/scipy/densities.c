/* Trends, and Welch's estimate of a spectral density. */
#include "api/program/scipy/scipy.h"

#include <math.h>

static Value less_mean(Python *py, Value x) {
    return SUBTRACT(py, x, NP(py, "expand_dims", NP(py, "mean", x, int_value(-1)), int_value(-1)));
}

/* Along the last axis. Centred times are orthogonal to the mean, so the two are fitted apart. */
static Value less_line(Python *py, Value x) {
    double length = (double)last_length(py, x);
    Value centred = less_mean(py, x);
    if (python_failed(py) || length < 2)
        return centred;
    Value times = less_mean(py, NP(py, "arange", float_value(length)));
    Value slopes = DIVIDE(py, NP(py, "matmul", centred, times),
                          float_value(length * (length * length - 1) / 12));
    Value line = MULTIPLY(py, NP(py, "expand_dims", slopes, int_value(-1)), times);
    return array_cast(py, SUBTRACT(py, centred, line), array_dtype(centred));
}

static Value less_trend(Python *py, Value x, bool is_linear) {
    bool is_finite = true;
    if (is_linear && !python_truth(py, NP(py, "all", NP(py, "isfinite", x)), &is_finite))
        return NO_VALUE;
    if (!is_finite || last_length(py, x) < 1 || shape_count(array_shape(py, x)) == 0)
        return refuse(py, "a trend cannot be fitted to NaN, infinities or an empty array");
    return is_linear ? less_line(py, x) : less_mean(py, x);
}

static Value detrend(Python *py, const Function *function, const Value *arguments) {
    enum { DATA, AXIS, TYPE };
    static const char *const types[] = {"linear", "constant", "l", "c", NULL};
    int axis = 0, type;
    Value x = axis_to_end(py, real_array(py, function, arguments[DATA]), arguments[AXIS], &axis);
    return word_argument(py, arguments[TYPE], "type", types, &type)
               ? axis_from_end(py, less_trend(py, x, type % 2 == 0), axis)
               : NO_VALUE;
}

/* A periodic window, which is a sum of cosines. */
static Value named_window(Python *py, Value name, int64_t length) {
    static const char *const names[] = {"hann",     "hann_periodic", "hamming",
                                        "blackman", "boxcar",        NULL};
    static const double terms[][3] = {{0.5, 0.5}, {0.5, 0.5}, {0.54, 0.46}, {0.42, 0.5, 0.08}, {1}};
    int which;
    if (!word_argument(py, name, "window", names, &which))
        return NO_VALUE;
    Value steps = NP(py, "arange", int_value(length)), window = float_value(0);
    for (int k = 0; k < 3; k++) {
        Value angles = MULTIPLY(py, steps, float_value(2 * M_PI * k / (double)length));
        Value weight = float_value(length == 1 ? k == 0
                                   : k == 1    ? -terms[which][k]
                                               : terms[which][k]);
        window = ADD(py, window, MULTIPLY(py, weight, NP(py, "cos", angles)));
    }
    return window;
}

enum { X, RATE, WINDOW, LENGTH, OVERLAP, PADDED, DETREND, ONE_SIDED, SCALING, AXIS, AVERAGE };

typedef struct Segments {
    Value window;
    int64_t length, overlap, padded;
} Segments;

static bool read_segments(Python *py, const Function *function, const Value *arguments,
                          int64_t total, Segments *segments) {
    Value window = arguments[WINDOW];
    bool is_named = !is_given(window) || window.type == &str_type;
    if (!is_named &&
        (!is_given(window = real_array(py, function, window)) || array_rank(window) != 1))
        return python_fail(py, "window must be a name or a vector");
    int64_t length = is_named ? 256 : last_length(py, window);
    if (!optional_integer(py, arguments[LENGTH], "nperseg", &length))
        return false;
    if (is_named && length > total)
        length = total;
    if (length < 1 || length > total || (!is_named && length != last_length(py, window)))
        return python_fail(py, "nperseg must be the window's length, from 1 to that of x");
    *segments = (Segments){is_named ? named_window(py, window, length)
                                    : array_cast(py, window, DTYPE_FLOAT64),
                           length, length / 2, length};
    return optional_integer(py, arguments[OVERLAP], "noverlap", &segments->overlap) &&
           optional_integer(py, arguments[PADDED], "nfft", &segments->padded) &&
           ((segments->overlap >= 0 && segments->overlap < length && segments->padded >= length) ||
            python_fail(py, "noverlap must be from 0 to nperseg - 1, and nfft at least nperseg"));
}

/* The last axis becomes one of segments, and one along them. */
static Value cut(Python *py, Value x, const Segments *segments, Value trend) {
    static const char *const trends[] = {"constant", "linear", NULL};
    Value starts =
        NP(py, "arange", int_value(0), int_value(last_length(py, x) - segments->length + 1),
           int_value(segments->length - segments->overlap));
    Value positions = ADD(py, NP(py, "expand_dims", starts, int_value(1)),
                          NP(py, "arange", int_value(segments->length)));
    Value pieces = NP(py, "take", x, positions, int_value(-1));
    int is_linear;
    if (trend.type == &bool_type && !trend.integer)
        return pieces;
    return word_argument(py, trend, "detrend", trends, &is_linear)
               ? less_trend(py, pieces, is_linear)
               : NO_VALUE;
}

/* 2 for each frequency that stands for its negative too, and else 1. */
static Value folding(Python *py, int64_t length) {
    Value bins = NP(py, "arange", int_value(0), int_value((int128_t)length + 1), int_value(2));
    return ADD(py, int_value(1), NP(py, "sign", NP(py, "mod", bins, int_value(length))));
}

static Value welch(Python *py, const Function *function, const Value *arguments) {
    static const char *const scalings[] = {"density", "spectrum", NULL};
    static const char *const averages[] = {"mean", NULL};
    int axis = 0, is_spectrum, average;
    double rate = 1;
    bool is_one_sided;
    Segments segments;
    Value x = axis_to_end(py, real_array(py, function, arguments[X]), arguments[AXIS], &axis);
    if (!is_given(x) || !read_segments(py, function, arguments, last_length(py, x), &segments) ||
        !optional_real(py, arguments[RATE], "fs", &rate) ||
        !flag_argument(py, arguments[ONE_SIDED], true, &is_one_sided) ||
        !word_argument(py, arguments[SCALING], "scaling", scalings, &is_spectrum) ||
        !word_argument(py, arguments[AVERAGE], "average", averages, &average) || python_failed(py))
        return NO_VALUE;
    if (!(rate > 0) || shape_count(array_shape(py, x)) == 0)
        return refuse(py, "fs must be positive, and x not empty");
    Value window = segments.window, length = int_value(segments.padded);
    Value pieces = MULTIPLY(py, cut(py, x, &segments, arguments[DETREND]), window);
    Value bins = NP(py, is_one_sided ? "fft.rfft" : "fft.fft", pieces, length);
    Value power =
        ADD(py, NP(py, "square", NP(py, "real", bins)), NP(py, "square", NP(py, "imag", bins)));
    Value scale = is_spectrum ? NP(py, "square", NP(py, "sum", window))
                              : MULTIPLY(py, NP(py, "dot", window, window), float_value(rate));
    power = DIVIDE(py, NP(py, "mean", power, int_value(-2)), scale);
    if (is_one_sided)
        power = MULTIPLY(py, power, folding(py, segments.padded));
    power = array_cast(py, power, promote_dtypes(array_dtype(x), DTYPE_FLOAT32));
    return TUPLE(
        py, NP(py, is_one_sided ? "fft.rfftfreq" : "fft.fftfreq", length, float_value(1 / rate)),
        axis_from_end(py, power, axis));
}

const Function scipy_densities[] = {
    {"signal.detrend", "data, axis=-1, type='linear', bp!, overwrite_data!", detrend},
    {"signal.welch",
     "x, fs=1.0, window='hann', nperseg=None, noverlap=None, nfft=None, detrend='constant', "
     "return_onesided=True, scaling='density', axis=-1, average='mean'",
     welch},
    {0},
};
