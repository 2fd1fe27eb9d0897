/* Which of NumPy's functions take times. */
#include "api/program/numpy/times.h"

/* Those that need nothing but promotion, and ops that move, compare and sort. Each name stands
 * between spaces, and is that of an array's method too. */
static const char general_functions[] =
    " shape ndim size isscalar astype item tolist result_type isnat datetime_as_string"
    " array asarray asanyarray ascontiguousarray copy full full_like zeros_like empty_like fill"
    " reshape ravel flatten squeeze expand_dims atleast_1d atleast_2d atleast_3d broadcast_to"
    " transpose permute_dims matrix_transpose swapaxes moveaxis flip flipud fliplr rot90 diagonal"
    " concatenate concat stack vstack hstack dstack column_stack append split array_split vsplit"
    " hsplit dsplit repeat tile roll delete insert take compress take_along_axis where clip arange"
    " sort argsort partition argpartition lexsort searchsorted unique isin union1d intersect1d"
    " setdiff1d min max amin amax nanmin nanmax ptp argmin argmax diff array_equal"
    " lib.stride_tricks.sliding_window_view ";

static bool is_general(const char *name) {
    const char *method = "ndarray.";
    Label word = {""};
    label_append(&word, " %s ",
                 name + (strncmp(name, method, strlen(method)) == 0 ? strlen(method) : 0));
    return strstr(general_functions, word.text) != NULL;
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

Value call_with_times(Python *py, const Function *function, const Value *arguments) {
    DType dtype = DTYPE_UNKNOWN;
    for (size_t i = 0; !dtype && i < MAX_PARAMETERS_OF_FUNCTION; i++)
        dtype = is_given(arguments[i]) ? dtype_of_times(arguments[i]) : DTYPE_UNKNOWN;
    if (!dtype || is_general(function->name))
        return function->body(py, function, arguments);
    const Function *own = function_find(time_ufuncs, function->name);
    own = own ? own : function_find(time_statistics, function->name);
    if (own)
        return own->body(py, own, arguments);
    return refuse(py, "np.%s does not take %s here: count in its unit with .astype(\"int64\")",
                  function->name, dtype_name(dtype));
}
