/* Which of NumPy's functions take times, and which take complex numbers. */
#include "api/program/numpy/complexes.h"
#include "api/program/numpy/times.h"

/* Those that need nothing but promotion, and ops that move elements or test them for equality. */
static const char moving_functions[] =
    " shape ndim size isscalar astype item tolist result_type"
    " array asarray asanyarray ascontiguousarray copy full full_like zeros_like empty_like fill"
    " reshape ravel flatten squeeze expand_dims atleast_1d atleast_2d atleast_3d broadcast_to"
    " transpose permute_dims matrix_transpose swapaxes moveaxis flip flipud fliplr rot90 diagonal"
    " concatenate concat stack vstack hstack dstack column_stack append split array_split vsplit"
    " hsplit dsplit repeat tile roll delete insert take compress take_along_axis where diff"
    " array_equal lib.stride_tricks.sliding_window_view ";

static const char functions_of_times[] =
    " isnat datetime_as_string clip arange sort argsort partition argpartition lexsort searchsorted"
    " unique isin union1d intersect1d setdiff1d min max amin amax nanmin nanmax ptp argmin argmax ";

static const char functions_of_complex[] =
    " dtype promote_types issubdtype zeros ones empty ones_like eye identity diag tril triu"
    " real imag conj conjugate angle iscomplexobj isrealobj add subtract multiply divide"
    " true_divide power pow negative positive abs absolute square sqrt reciprocal exp log equal"
    " not_equal isnan isinf isfinite isclose allclose sum mean prod cumsum cumprod ";

bool is_listed(const Function *function, const char *names) {
    const char *method = "ndarray.", *name = function->name;
    Label word = {""};
    label_append(&word, " %s ",
                 name + (strncmp(name, method, strlen(method)) == 0 ? strlen(method) : 0));
    return strstr(names, word.text) != NULL;
}

static bool takes_complex(const Function *function) {
    return strncmp(function->name, "fft.", strlen("fft.")) == 0 ||
           is_listed(function, moving_functions) || is_listed(function, functions_of_complex);
}

/* Nothing else promotes with times, so a nest of lists holds some only if its first item does. */
static DType dtype_of_times(Value value) {
    for (int depth = 0; depth <= MAX_RANK && !is_array(value); depth++) {
        const Sequence *list = sequence_of(value);
        if (!list || list->count == 0)
            return DTYPE_UNKNOWN;
        value = list->items[0];
    }
    return is_time_array(value) ? array_dtype(value) : DTYPE_UNKNOWN;
}

Value call_through_gate(Python *py, const Function *function, const Value *arguments) {
    DType dtype = DTYPE_UNKNOWN;
    for (size_t i = 0; !dtype && i < MAX_PARAMETERS_OF_FUNCTION; i++)
        dtype = is_given(arguments[i]) ? dtype_of_times(arguments[i]) : DTYPE_UNKNOWN;
    if (!dtype && has_complex(py, arguments) && !takes_complex(function))
        return call_on_parts(py, function, arguments);
    if (python_failed(py))
        return NO_VALUE;
    if (!dtype || is_listed(function, moving_functions) || is_listed(function, functions_of_times))
        return function->body(py, function, arguments);
    const Function *own = function_find(time_ufuncs, function->name);
    own = own ? own : function_find(time_statistics, function->name);
    if (own)
        return own->body(py, own, arguments);
    return refuse(py, "np.%s does not take %s here: count in its unit with .astype(\"int64\")",
                  function->name, dtype_name(dtype));
}
