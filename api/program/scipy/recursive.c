/* Applying recursive filters, forwards or both ways. */
#include "api/program/scipy/scipy.h"

/* What iir_filter takes: vectors, or with `is_cascade` a row for each section. */
typedef struct Filter {
    Value b, a;
    bool is_cascade;
    bool is_finite; /* `a` was one number, so a NaN passes out of it again */
    DType dtype;
} Filter;

static Value padded(Python *py, Value vector, int64_t length) {
    Value amounts = TUPLE(py, int_value(0), int_value(length - last_length(py, vector)));
    return NP(py, "pad", vector, amounts);
}

static bool read_polynomials(Python *py, const Value *arguments, Filter *filter) {
    Value b = NP(py, "atleast_1d", arguments[0]), a = NP(py, "atleast_1d", arguments[1]);
    if (python_failed(py))
        return false;
    int64_t above = last_length(py, b), below = last_length(py, a);
    if (array_rank(b) > 1 || array_rank(a) > 1 || above < 1 || below < 1)
        return python_fail(py, "b and a must be vectors with at least one coefficient");
    int64_t terms = above > below ? above : below;
    *filter = (Filter){padded(py, b, terms), padded(py, a, terms), .is_finite = below == 1};
    return !python_failed(py);
}

static bool read_sections(Python *py, Value given, Filter *filter) {
    Value sos = NP(py, "atleast_2d", given);
    bool is_scaled;
    if (last_length(py, sos) != 6 || array_rank(sos) != 2)
        return python_fail(py, "sos must have six columns");
    *filter = (Filter){slice_last(py, sos, NONE, int_value(3), 1),
                       slice_last(py, sos, int_value(3), NONE, 1), .is_cascade = true};
    Value firsts = slice_last(py, filter->a, NONE, int_value(1), 1);
    return python_truth(py, NP(py, "all", NP(py, "equal", firsts, int_value(1))), &is_scaled) &&
           (is_scaled || python_fail(py, "sos[:, 3] must be all ones"));
}

/* Gives the arguments that follow the coefficients, of which the signal is the first. */
static const Value *read_filter(Python *py, const Function *function, const Value *arguments,
                                Value state, Filter *filter) {
    const Value *rest = arguments + (function->variant ? 1 : 2);
    if (!(function->variant ? read_sections(py, arguments[0], filter)
                            : read_polynomials(py, arguments, filter)))
        return NULL;
    Value all[] = {filter->b, filter->a, *rest, is_some(state) ? state : *rest};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        if (!is_given(all[i] = real_array(py, function, all[i])))
            return NULL;
    if (!result_dtype(py, all, COUNT_OF(all), &filter->dtype))
        return NULL;
    return rest;
}

/* A convolution, whose tail is the state. */
static Value apply_finite(Python *py, const Filter *filter, Value x, Value state) {
    Value b = DIVIDE(py, array_cast(py, filter->b, filter->dtype),
                     array_cast(py, python_item(py, filter->a, int_value(0)), filter->dtype));
    Value length = int_value(last_length(py, x));
    for (int axis = 1; !python_failed(py) && axis < array_rank(x); axis++)
        b = NP(py, "expand_dims", b, int_value(0));
    Value full = OP(py, "convolve", x, b);
    if (is_some(state)) {
        Value delays = int_value(last_length(py, b) - 1);
        if (python_failed(py) || array_rank(state) != array_rank(x) ||
            last_length(py, state) != delays.integer)
            return refuse(py, "zi must have the axes of x, and len(b) - 1 elements along axis");
        Value head = ADD(py, slice_last(py, full, NONE, delays, 1), state);
        full = NP(py, "concatenate", TUPLE(py, head, slice_last(py, full, delays, NONE, 1)),
                  int_value(-1));
    }
    return TUPLE(py, slice_last(py, full, NONE, length, 1), slice_last(py, full, length, NONE, 1));
}

/* Gives the output and the final state. */
static Value apply(Python *py, const Filter *filter, Value x, Value state) {
    if (last_length(py, x) == 0)
        return refuse(py, "filtering an empty signal is not supported");
    x = array_cast(py, x, filter->dtype);
    state = is_some(state) ? array_cast(py, state, filter->dtype) : NONE;
    return filter->is_finite ? apply_finite(py, filter, x, state)
                             : OP(py, "iir_filter", x, array_cast(py, filter->b, filter->dtype),
                                  array_cast(py, filter->a, filter->dtype), state);
}

static Value filter_forwards(Python *py, const Function *function, const Value *arguments) {
    enum { X, AXIS, STATE };
    Filter filter;
    Value state = arguments[(function->variant ? 1 : 2) + STATE];
    int axis = 0;
    if (!(arguments = read_filter(py, function, arguments, state, &filter)))
        return NO_VALUE;
    if (!dtype_in(filter.dtype, DTYPES_FLOAT))
        return refuse(py, "scipy.%s does not filter integers by integers: cast x to float",
                      function->name);
    Value x = axis_to_end(py, real_array(py, function, arguments[X]), arguments[AXIS], &axis);
    Value given =
        filter.is_cascade ? TUPLE(py, int_value(0), int_value(axis + 1)) : int_value(axis);
    Value ours = filter.is_cascade ? TUPLE(py, int_value(-2), int_value(-1)) : int_value(-1);
    Value both =
        apply(py, &filter, x, is_some(state) ? NP(py, "moveaxis", state, given, ours) : NONE);
    Value y = axis_from_end(py, python_item(py, both, int_value(0)), axis);
    return is_some(state)
               ? TUPLE(py, y, NP(py, "moveaxis", python_item(py, both, int_value(1)), ours, given))
               : y;
}

static Value sum_last(Python *py, Value array) {
    return NP(py, "expand_dims", NP(py, "sum", array, int_value(-1)), int_value(-1));
}

/* The state that an endless input of ones leaves. */
static Value steady_state(Python *py, const Filter *filter) {
    Value first = slice_last(py, filter->a, NONE, int_value(1), 1);
    Value b = DIVIDE(py, filter->b, first), a = DIVIDE(py, filter->a, first);
    Value below = sum_last(py, a), gain = DIVIDE(py, sum_last(py, b), below);
    bool settles;
    if (!python_truth(py, NP(py, "all", below), &settles) || !settles)
        return refuse(py, "the filter has no steady state, as its denominator sums to 0");
    Value terms = slice_last(py, SUBTRACT(py, b, MULTIPLY(py, gain, a)), NONE, int_value(0), -1);
    Value state = slice_last(py, NP(py, "cumsum", terms, int_value(-1)), NONE, NONE, -1);
    if (!filter->is_cascade)
        return state;
    Value earlier = python_item(py, gain, slice_new(py, NONE, int_value(-1), NONE));
    Value one = python_item(py, first, slice_new(py, NONE, int_value(1), NONE));
    Value gains = NP(py, "concatenate", TUPLE(py, one, earlier));
    return MULTIPLY(py, NP(py, "cumprod", gains, int_value(0)), state);
}

static Value initial_state(Python *py, const Function *function, const Value *arguments) {
    Filter filter;
    return (function->variant ? read_sections(py, arguments[0], &filter)
                              : read_polynomials(py, arguments, &filter))
               ? steady_state(py, &filter)
               : NO_VALUE;
}

/* Three times the taps, less those that a section of the first order lacks. */
static bool usual_padding(Python *py, const Filter *filter, int64_t *edge) {
    int64_t taps = last_length(py, filter->b);
    if (filter->is_cascade) {
        Value last = TUPLE(py, ELLIPSIS, int_value(2));
        Value sections =
            NP(py, "maximum", NP(py, "count_nonzero", python_item(py, filter->b, last)),
               NP(py, "count_nonzero", python_item(py, filter->a, last)));
        if (!python_integer(py, sections, "sos", &taps))
            return false;
        taps += array_shape(py, filter->b)->dims[0] + 1;
    }
    *edge = 3 * taps;
    return !python_failed(py);
}

enum { PAD_ODD, PAD_EVEN, PAD_CONSTANT };

static Value extension(Python *py, int type, Value end, Value mirrored, int64_t edge) {
    return type == PAD_ODD    ? SUBTRACT(py, MULTIPLY(py, int_value(2), end), mirrored)
           : type == PAD_EVEN ? mirrored
                              : NP(py, "repeat", end, int_value(edge), int_value(-1));
}

static Value extended(Python *py, Value x, int type, int64_t edge) {
    Value left = extension(py, type, slice_last(py, x, NONE, int_value(1), 1),
                           slice_last(py, x, int_value(edge), int_value(0), -1), edge);
    Value right = extension(py, type, slice_last(py, x, int_value(-1), NONE, 1),
                            slice_last(py, x, int_value(-2), int_value(-edge - 2), -1), edge);
    return NP(py, "concatenate", TUPLE(py, left, x, right), int_value(-1));
}

static Value filter_both_ways(Python *py, const Function *function, const Value *arguments) {
    enum { X, AXIS, TYPE, LENGTH, METHOD };
    static const char *const types[] = {"odd", "even", "constant", NULL};
    static const char *const methods[] = {"pad", NULL};
    Filter filter;
    int axis = 0, type = PAD_ODD, method;
    int64_t edge = 0;
    if (!(arguments = read_filter(py, function, arguments, NONE, &filter)) ||
        (!filter.is_cascade && !word_argument(py, arguments[METHOD], "method", methods, &method)))
        return NO_VALUE;
    if (arguments[TYPE].type != &none_type &&
        !(word_argument(py, arguments[TYPE], "padtype", types, &type) &&
          usual_padding(py, &filter, &edge) &&
          optional_integer(py, arguments[LENGTH], "padlen", &edge)))
        return NO_VALUE;
    Value x = axis_to_end(py, real_array(py, function, arguments[X]), arguments[AXIS], &axis);
    int64_t length = last_length(py, x);
    if (edge < 0 || length <= edge)
        return refuse(py, "padlen is %lld: it must be from 0 to one less than the length of x",
                      (long long)edge);
    if (!dtype_in(filter.dtype, DTYPES_FLOAT))
        filter.dtype = DTYPE_FLOAT64;
    Value steady = steady_state(py, &filter);
    x = extended(py, x, type, edge);
    for (int pass = 0; pass < 2; pass++) {
        Value first = slice_last(py, x, NONE, int_value(1), 1);
        if (filter.is_cascade)
            first = NP(py, "expand_dims", first, int_value(-1));
        x = python_item(py, apply(py, &filter, x, MULTIPLY(py, steady, first)), int_value(0));
        x = slice_last(py, x, NONE, NONE, -1);
    }
    return axis_from_end(py, slice_last(py, x, int_value(edge), int_value(edge + length), 1), axis);
}

const Function scipy_recursive[] = {
    {"signal.lfilter", "b, a, x, axis=-1, zi=None", filter_forwards},
    {"signal.lfilter_zi", "b, a", initial_state},
    {"signal.filtfilt", "b, a, x, axis=-1, padtype='odd', padlen=None, method='pad', irlen!",
     filter_both_ways},
    {"signal.sosfilt", "sos, x, axis=-1, zi=None", filter_forwards, .variant = true},
    {"signal.sosfilt_zi", "sos", initial_state, .variant = true},
    {"signal.sosfiltfilt", "sos, x, axis=-1, padtype='odd', padlen=None", filter_both_ways,
     .variant = true},
    {0},
};
