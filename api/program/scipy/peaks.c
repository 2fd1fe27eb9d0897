/* scipy.signal.find_peaks. */
#include "api/program/python/objects.h"
#include "api/program/scipy/scipy.h"

#include <math.h>

/* A least value, or a pair of which either may be None, as the op takes them. */
static Value limits(Python *py, Value given, const char *name) {
    if (is_array(given) && array_rank(given) == 0)
        return array_cast(py, given, DTYPE_FLOAT64);
    const Sequence *pair = sequence_of(given);
    double bounds[] = {-INFINITY, INFINITY};
    if (!is_some(given))
        return NONE;
    if (pair && pair->count != 2)
        return refuse(py, "%s must be a number, or a pair of them", name);
    return optional_real(py, pair ? pair->items[0] : given, name, &bounds[0]) &&
                   optional_real(py, pair ? pair->items[1] : NONE, name, &bounds[1])
               ? array_of_reals(py, bounds, (Shape){1, {2}})
               : NO_VALUE;
}

static void describe(Python *py, Value properties, const char *name, Value values) {
    if (!python_failed(py))
        dict_set(py, properties, str_value(name), values);
}

static Value find_peaks(Python *py, const Function *function, const Value *arguments) {
    enum { X, HEIGHT, THRESHOLD, DISTANCE, PROMINENCE };
    Value x = array_cast(py, real_array(py, function, arguments[X]), DTYPE_FLOAT64);
    Value distance =
        is_some(arguments[DISTANCE]) ? array_cast(py, arguments[DISTANCE], DTYPE_FLOAT64) : NONE;
    Value found = OP(py, "find_peaks", x, limits(py, arguments[HEIGHT], "height"),
                     limits(py, arguments[THRESHOLD], "threshold"), distance,
                     limits(py, arguments[PROMINENCE], "prominence"));
    Value peaks = python_item(py, found, int_value(0)), heights = NP(py, "take", x, peaks);
    Value properties = dict_new(py);
    if (is_some(arguments[HEIGHT]))
        describe(py, properties, "peak_heights", heights);
    for (int side = -1; is_some(arguments[THRESHOLD]) && side <= 1; side += 2)
        describe(py, properties, side < 0 ? "left_thresholds" : "right_thresholds",
                 SUBTRACT(py, heights, NP(py, "take", x, ADD(py, peaks, int_value(side)))));
    if (is_some(arguments[PROMINENCE])) {
        Value left = python_item(py, found, int_value(1));
        Value right = python_item(py, found, int_value(2));
        Value ground = NP(py, "maximum", NP(py, "take", x, left), NP(py, "take", x, right));
        describe(py, properties, "prominences", SUBTRACT(py, heights, ground));
        describe(py, properties, "left_bases", left);
        describe(py, properties, "right_bases", right);
    }
    return TUPLE(py, peaks, properties);
}

const Function scipy_peaks[] = {
    {"signal.find_peaks",
     "x, height=None, threshold=None, distance=None, prominence=None, width!, wlen!, rel_height!, "
     "plateau_size!",
     find_peaks},
    {0},
};
