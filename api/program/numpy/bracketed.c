#include "api/program/numpy/bracketed.h"

#include "api/program/numpy/dtypes.h"
#include "api/program/numpy/numpy.h"
#include "api/program/numpy/reshaping.h"

/* A slice stands for its range. Python's numbers stay weak. */
static Value operand_of(Python *py, Value item) {
    if (item.type == &str_type)
        return refuse(py, "np.r_ and np.c_ take no string here: use np.concatenate with an axis");
    if (item.type != &slice_type)
        return is_weak(item) ? item : as_array(py, item, DTYPE_UNKNOWN);
    const Slice *slice = item.object;
    return NP(py, "arange", is_some(slice->start) ? slice->start : int_value(0), slice->stop,
              slice->step);
}

static Value join_items(Python *py, Value self, Value index) {
    bool joins_columns = self.integer;
    const Sequence *items = index.type == &tuple_type ? index.object : &(Sequence){&index, 1};
    Value list = list_new(py, NULL, 0);
    for (size_t i = 0; i < items->count; i++)
        if (!list_append(py, list, operand_of(py, items->items[i])))
            return NO_VALUE;
    Sequence *parts = sequence_of(list);
    DType dtype = DTYPE_UNKNOWN;
    if (!parts || (parts->count > 0 && !result_dtype(py, parts->items, parts->count, &dtype)))
        return NO_VALUE;
    for (Value *part = parts->items; part < parts->items + parts->count; part++) {
        *part = with_leading_axes(py, as_array(py, *part, dtype), 1);
        if (joins_columns && is_given(*part) && array_rank(*part) == 1)
            *part = OP(py, "expand_dims", *part, int_value(1));
    }
    return NP(py, "concatenate", list, int_value(joins_columns ? -1 : 0));
}

static Value give_index(Python *py, Value self, Value index) {
    (void)py, (void)self;
    return index;
}

const Type joiner_type = {"AxisConcatenator", .item = join_items};
const Type index_maker_type = {"IndexExpression", .item = give_index};
