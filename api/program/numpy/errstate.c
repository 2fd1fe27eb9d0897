/* np.errstate and np.seterr. A program gives no warnings, so any mode that would only warn does
 * nothing, and one that would raise is refused. */
#include "api/program/numpy/numpy.h"

enum { MODE_COUNT = 5 };

static const Type errstate_type = {"numpy.errstate", .is_context = true};
static const Type former_modes_type = {"result of np.seterr"};

static Value np_errstate(Python *py, const Function *function, const Value *arguments) {
    for (size_t i = 0; i < MODE_COUNT; i++) {
        Text mode = text_of("ignore");
        if (is_some(arguments[i]) && !python_text(py, arguments[i], "a mode", &mode))
            return NO_VALUE;
        if (!text_is(mode, "ignore") && !text_is(mode, "warn"))
            return refuse(py, "np.%s supports only the modes \"ignore\" and \"warn\"",
                          function->name);
    }
    return (Value){function->variant ? &errstate_type : &former_modes_type};
}

const Function errstate_functions[] = {
    {"errstate", "*, all=None, divide=None, over=None, under=None, invalid=None", np_errstate,
     .variant = true},
    {"seterr", "all=None, divide=None, over=None, under=None, invalid=None", np_errstate},
    {0},
};
