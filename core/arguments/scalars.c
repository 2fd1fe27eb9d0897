#include "core/arguments/scalars.h"

#include "core/drivers/common/convert.h"

#include <math.h>

bool call_knows(const Call *call, int first, int last) {
    for (int argument = first; argument <= last; argument++)
        if (!call_tensor(call, argument)->data)
            return false;
    return true;
}

static bool check_at_least(Call *call, int argument, int64_t least) {
    int64_t value = call_integer(call, argument);
    return value >= least || call_fail(call, argument, ERROR_BAD_VALUE,
                                       "%s is %" PRId64 ": expected %" PRId64 " or more",
                                       call_name(call, argument), value, least);
}

bool check_not_negative(Call *call, int argument) {
    return check_at_least(call, argument, 0);
}

bool check_positive(Call *call, int argument) {
    return check_at_least(call, argument, 1);
}

bool check_finite(Call *call, int argument) {
    return !call_known(call, argument) || isfinite(call_scalar(call, argument)) ||
           call_fail(call, argument, ERROR_BAD_VALUE, "%s is %s: expected a finite number",
                     call_name(call, argument), scalar_label(call, argument).text);
}

double call_scalar(const Call *call, int argument) {
    return tensor_real(call_tensor(call, argument), 0);
}

int128_t call_whole(const Call *call, int argument) {
    int64_t bits;
    convert_elements(&bits, DTYPE_INT64, call_tensor(call, argument)->data, call->dtype, 1);
    return call->dtype == DTYPE_UINT64 ? (int128_t)(uint64_t)bits : bits;
}

Label scalar_label(const Call *call, int argument) {
    Label label = {""};
    double real = call_scalar(call, argument);
    DType dtype = call_tensor(call, argument)->dtype;
    if (!isfinite(real))
        label_append(&label, "%s", isnan(real) ? "NaN" : real > 0 ? "Infinity" : "-Infinity");
    else if (dtype_in(dtype, DTYPES_FLOAT))
        label_append(&label, "%.*g", dtype == DTYPE_FLOAT64 ? 15 : 7, real);
    else if (real < 0)
        label_append(&label, "%" PRId64, (int64_t)call_whole(call, argument));
    else
        label_append(&label, "%" PRIu64, (uint64_t)call_whole(call, argument));
    return label;
}
