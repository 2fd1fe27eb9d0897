/* np.convolve and np.correlate. */
#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"

static Value convolve(Python *py, const Function *function, const Value *arguments) {
    bool correlates = function->variant;
    Value vectors[2];
    int64_t lengths[2];
    for (size_t i = 0; i < COUNT_OF(vectors); i++) {
        vectors[i] = correlates ? as_array(py, arguments[i], DTYPE_UNKNOWN)
                                : NP(py, "atleast_1d", arguments[i]);
        const Shape *shape = is_given(vectors[i]) ? array_shape(py, vectors[i]) : NULL;
        if (!shape || shape->rank != 1 || shape->dims[0] == 0)
            return refuse(py, "np.%s takes two vectors that are not empty", function->name);
        if (!dtype_in(array_dtype(vectors[i]), DTYPES_BOOL | DTYPES_NUMBER))
            return refuse(py, "np.%s is not supported for %s", function->name,
                          dtype_name(array_dtype(vectors[i])));
        lengths[i] = shape->dims[0];
    }
    Text mode = text_of(correlates ? "valid" : "full");
    if (is_given(arguments[2]) && !python_text(py, arguments[2], "mode", &mode))
        return NO_VALUE;
    if (!text_is(mode, "full") && !text_is(mode, "same") && !text_is(mode, "valid"))
        return refuse(py, "mode must be \"full\", \"same\" or \"valid\"");
    DType dtype = promote_dtypes(array_dtype(vectors[0]), array_dtype(vectors[1]));
    DType summed = dtype == DTYPE_BOOL ? DTYPE_INT64 : dtype;
    bool swaps = lengths[1] > lengths[0];
    Value result =
        OP(py, function->name, array_cast(py, vectors[swaps], summed),
           array_cast(py, vectors[!swaps], summed), NONE, NONE, (Value){&str_type, .text = mode});
    return array_cast(py, correlates && swaps ? NP(py, "flip", result) : result, dtype);
}

const Function convolving_functions[] = {
    {"convolve", "a, v, mode='full'", convolve},
    {"correlate", "a, v, mode='valid'", convolve, .variant = true},
    {0},
};
