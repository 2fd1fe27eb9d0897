/* scipy.ndimage's filters. Each keeps its input's dtype, from one axis to the next too. */
#include "api/program/scipy/scipy.h"

#include <math.h>

/* An input, and the axes along which to filter it. */
typedef struct Image {
    Value array;
    Axes axes;
} Image;

/* `axes` is the argument of that name or, for a function of one axis, `axis`. */
static bool read_image(Python *py, const Function *function, Value input, Value axes,
                       Image *image) {
    if (!is_given(image->array = real_array(py, function, input)))
        return false;
    if (array_dtype(image->array) == DTYPE_BOOL || array_rank(image->array) == 0)
        return python_fail(py, "scipy.%s takes numbers, with at least one axis", function->name);
    if (strstr(function->name, "1d") && !is_some(axes))
        axes = int_value(-1);
    return axes_argument(py, axes, array_rank(image->array), &image->axes);
}

/* An argument's part for one of the axes, where it may give one for each. */
static Value part_for(Python *py, const Image *image, Value given, size_t position) {
    if (is_array(given) ? array_rank(given) == 0 : !sequence_of(given))
        return given;
    const Sequence *items = python_items(py, given);
    if (!items || items->count != image->axes.count)
        return refuse(py, "a sequence must have one item for each of the %zu axes",
                      image->axes.count);
    return items->items[position];
}

static Value boundary_of(Python *py, Value mode) {
    static const char *const modes[] = {"reflect",       "constant",  "wrap",
                                        "nearest",       "mirror",    "grid-mirror",
                                        "grid-constant", "grid-wrap", NULL};
    int which;
    return word_argument(py, mode, "mode", modes, &which) ? str_value(modes[which % 5]) : NO_VALUE;
}

static Value constant_of(Python *py, Value given) {
    double constant = 0;
    return optional_real(py, given, "cval", &constant) ? float_value(constant) : NO_VALUE;
}

/* One for each axis. Reversing weights mirrors their origin. */
static Value origins_of(Python *py, const Image *image, Value given, const Shape *reversed) {
    int64_t origins[MAX_RANK] = {0};
    for (size_t i = 0; i < image->axes.count; i++) {
        if (!optional_integer(py, part_for(py, image, given, i), "origin", &origins[i]))
            return NO_VALUE;
        if (reversed && origins[i] > INT64_MIN)
            origins[i] = -origins[i] - (reversed->dims[i] % 2 == 0);
    }
    return tuple_of_integers(py, origins, image->axes.count);
}

/* The rows of one axis have it as their third parameter, before those that follow here. */
static Value correlate(Python *py, const Function *function, const Value *arguments) {
    enum { INPUT, WEIGHTS, OUTPUT, MODE, CONSTANT, ORIGIN };
    bool has_axis = strstr(function->name, "1d") != NULL, reverses = function->variant;
    const Value *rest = arguments + has_axis;
    Image image;
    if (!read_image(py, function, arguments[INPUT], has_axis ? arguments[OUTPUT] : NONE, &image))
        return NO_VALUE;
    Value weights = array_cast(py, real_array(py, function, arguments[WEIGHTS]), DTYPE_FLOAT64);
    const Shape *shape = is_given(weights) ? array_shape(py, weights) : NULL;
    if (!shape || shape->rank != (int)image.axes.count)
        return refuse(py, "weights must have an axis for each that is filtered");
    return OP(py, "weighted_filter", image.array, reverses ? NP(py, "flip", weights) : weights,
              boundary_of(py, rest[MODE]), constant_of(py, rest[CONSTANT]),
              origins_of(py, &image, rest[ORIGIN], reverses ? shape : NULL),
              has_axis ? int_value(image.axes.list[0]) : NONE);
}

/* Adds in NumPy's order, as a weight's last bit can change a truncated result. */
static double pairwise_sum(const double *terms, size_t count) {
    if (count > 128) {
        size_t half = count / 16 * 8;
        return pairwise_sum(terms, half) + pairwise_sum(terms + half, count - half);
    }
    double lanes[8] = {0};
    size_t whole = count / 8 * 8;
    for (size_t i = 0; i < whole; i++)
        lanes[i % 8] += terms[i];
    double sum = ((lanes[0] + lanes[1]) + (lanes[2] + lanes[3])) +
                 ((lanes[4] + lanes[5]) + (lanes[6] + lanes[7]));
    for (size_t i = whole; i < count; i++)
        sum += terms[i];
    return sum;
}

/* The Gaussian or one of its first two derivatives, reversed. */
static Value gaussian_weights(Python *py, double sigma, int64_t order, double radius) {
    if (!(sigma > 0 && radius >= 0 && radius < 1e7) || order < 0 || order > 2)
        return refuse(py, "sigma must be positive, the radius from 0 to 10^7, and order 0, 1 or 2");
    size_t count = 2 * (size_t)radius + 1;
    double variance = sigma * sigma, slope = 1 / -variance;
    double *weights =
        python_spend(py, count) ? task_allocate(py->task, count, sizeof *weights) : NULL;
    if (!weights)
        return NO_VALUE;
    for (size_t i = 0; i < count; i++)
        weights[i] = exp(-0.5 / variance * pow(floor(radius) - (double)i, 2));
    double total = pairwise_sum(weights, count);
    for (size_t i = 0; i < count; i++) {
        double x = floor(radius) - (double)i;
        weights[i] /= total;
        weights[i] *= order == 0 ? 1 : order == 1 ? x * slope : slope + x * x * (slope * slope);
    }
    return array_of_reals(py, weights, (Shape){1, {(int64_t)count}});
}

static Value gaussian_filter(Python *py, const Function *function, const Value *arguments) {
    enum { INPUT, SIGMA, ORDER, OUTPUT, MODE, CONSTANT, TRUNCATE, RADIUS, AXES };
    bool has_axis = function->variant;
    const Value *rest = arguments + has_axis;
    Image image;
    double truncate = 4;
    if (!read_image(py, function, arguments[INPUT], arguments[has_axis ? ORDER : AXES], &image) ||
        !optional_real(py, rest[TRUNCATE], "truncate", &truncate))
        return NO_VALUE;
    Value result = NP(py, "copy", image.array);
    for (size_t i = 0; i < image.axes.count; i++) {
        double sigma;
        int64_t order = 0, radius = 0;
        Value reach = part_for(py, &image, rest[RADIUS], i);
        if (!python_real(py, part_for(py, &image, arguments[SIGMA], i), "sigma", &sigma) ||
            !optional_integer(py, part_for(py, &image, rest[ORDER], i), "order", &order) ||
            !optional_integer(py, reach, "radius", &radius))
            return NO_VALUE;
        if (sigma <= 1e-15 && !has_axis)
            continue;
        Value weights = gaussian_weights(py, sigma, order,
                                         is_some(reach) ? (double)radius : truncate * sigma + 0.5);
        result = OP(py, "weighted_filter", result, weights,
                    boundary_of(py, part_for(py, &image, rest[MODE], i)),
                    constant_of(py, rest[CONSTANT]), NONE, int_value(image.axes.list[i]));
    }
    return result;
}

static Value uniform_filter(Python *py, const Function *function, const Value *arguments) {
    enum { INPUT, SIZE, OUTPUT, MODE, CONSTANT, ORIGIN, AXES };
    bool has_axis = function->variant;
    const Value *rest = arguments + has_axis;
    Image image;
    if (!read_image(py, function, arguments[INPUT], arguments[has_axis ? OUTPUT : AXES], &image))
        return NO_VALUE;
    Value result = NP(py, "copy", image.array);
    for (size_t i = 0; i < image.axes.count; i++) {
        int64_t size = 3, origin = 0;
        if (!optional_integer(py, part_for(py, &image, arguments[SIZE], i), "size", &size) ||
            !optional_integer(py, part_for(py, &image, rest[ORIGIN], i), "origin", &origin))
            return NO_VALUE;
        if (size == 1 && has_axis)
            return refuse(py, "size must be at least 2");
        if (size > 1 || has_axis)
            result = OP(py, "uniform_filter", result, int_value(size),
                        boundary_of(py, part_for(py, &image, rest[MODE], i)),
                        constant_of(py, rest[CONSTANT]), int_value(origin),
                        int_value(image.axes.list[i]));
    }
    return result;
}

static Value median_filter(Python *py, const Function *function, const Value *arguments) {
    enum { INPUT, SIZE, FOOTPRINT, OUTPUT, MODE, CONSTANT, ORIGIN };
    Image image;
    int64_t sizes[MAX_RANK];
    if (!read_image(py, function, arguments[INPUT], NONE, &image))
        return NO_VALUE;
    if (!is_some(arguments[SIZE]))
        return refuse(py, "median_filter needs a size");
    for (size_t i = 0; i < image.axes.count; i++)
        if (!python_integer(py, part_for(py, &image, arguments[SIZE], i), "size", &sizes[i]))
            return NO_VALUE;
    return OP(py, "rank_filter", image.array, tuple_of_integers(py, sizes, image.axes.count),
              boundary_of(py, arguments[MODE]), constant_of(py, arguments[CONSTANT]),
              origins_of(py, &image, arguments[ORIGIN], NULL));
}

#define EDGES "output!, mode='reflect', cval=0.0, "

const Function scipy_ndimage[] = {
    {"ndimage.correlate", "input, weights, " EDGES "origin=0, *, axes!", correlate},
    {"ndimage.correlate1d", "input, weights, axis=-1, " EDGES "origin=0", correlate},
    {"ndimage.convolve", "input, weights, " EDGES "origin=0, *, axes!", correlate, .variant = true},
    {"ndimage.convolve1d", "input, weights, axis=-1, " EDGES "origin=0", correlate,
     .variant = true},
    {"ndimage.gaussian_filter",
     "input, sigma, order=0, " EDGES "truncate=4.0, *, radius=None, axes=None", gaussian_filter},
    {"ndimage.gaussian_filter1d",
     "input, sigma, axis=-1, order=0, " EDGES "truncate=4.0, *, radius=None", gaussian_filter,
     .variant = true},
    {"ndimage.uniform_filter", "input, size=3, " EDGES "origin=0, *, axes=None", uniform_filter},
    {"ndimage.uniform_filter1d", "input, size, axis=-1, " EDGES "origin=0", uniform_filter,
     .variant = true},
    {"ndimage.median_filter", "input, size=None, footprint!, " EDGES "origin=0, *, axes!",
     median_filter},
    {0},
};
