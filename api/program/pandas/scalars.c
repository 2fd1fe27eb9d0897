/* Between the program's values and columns: what pandas makes of a list, and of one element. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

#include <math.h>

Value scalar_new(Python *py, NamedArray element) {
    Value values = array_new(py, array_read(py, element.values));
    if (is_temporal(values))
        return object_new(py, is_datetime(values) ? &timestamp_type : &timedelta_type,
                          &(NamedArray){NONE, values, element.timezone}, sizeof(NamedArray));
    if (!has_dtype(values, DTYPES_STRING))
        return values;
    return is_true(py, is_missing(py, values)) ? float_value(NAN) : python_scalar(py, values);
}

Value python_element(Python *py, NamedArray element) {
    Value scalar = scalar_new(py, element);
    return is_array(scalar) ? python_scalar(py, scalar) : scalar;
}

Value column_items(Python *py, const NamedArray *column) {
    Value values = column->values;
    if (!is_temporal(values) && !has_dtype(values, DTYPES_STRING))
        return NP(py, "ndarray.tolist", values);
    Value missing = NP(py, "ndarray.tolist", is_missing(py, values));
    Value list = is_temporal(values) ? missing : NP(py, "ndarray.tolist", values);
    for (size_t i = 0; !python_failed(py) && i < sequence_of(list)->count; i++) {
        Value *item = &sequence_of(list)->items[i];
        if (is_temporal(values))
            *item = scalar_new(py, with_values(column, OP(py, "gather", values, int_value(i))));
        else if (sequence_of(missing)->items[i].integer)
            *item = float_value(NAN);
    }
    return python_failed(py) ? NO_VALUE : list;
}

static bool are_of_a_kind(const NamedArray *a, const NamedArray *b) {
    return has_dtype(a->values, DTYPES_BOOL) == has_dtype(b->values, DTYPES_BOOL) &&
           has_dtype(a->values, DTYPES_STRING) == has_dtype(b->values, DTYPES_STRING) &&
           is_datetime(a->values) == is_datetime(b->values) &&
           is_timedelta(a->values) == is_timedelta(b->values) &&
           zones_equal(a->timezone, b->timezone);
}

DType common_dtype(const NamedArray *columns, size_t count) {
    DType dtype = count > 0 ? array_dtype(columns->values) : DTYPE_FLOAT64;
    for (size_t i = 1; dtype && i < count; i++)
        dtype = are_of_a_kind(columns, &columns[i])
                    ? promote_dtypes(dtype, array_dtype(columns[i].values))
                    : DTYPE_UNKNOWN;
    return dtype;
}

static NamedArray refuse_objects(Python *py) {
    return (NamedArray){NONE, refuse(py, "these values are of several kinds, so pandas would hold "
                                         "them as objects, which are not supported: keep numbers, "
                                         "bools, strings and times apart")};
}

NamedArray columns_joined(Python *py, const NamedArray *parts, size_t count) {
    Value list = list_new(py, NULL, 0);
    if (python_failed(py))
        return (NamedArray){NONE};
    DType dtype = common_dtype(parts, count);
    if (!dtype)
        return refuse_objects(py);
    if (count == 0)
        return (NamedArray){NONE, as_array(py, list, dtype)};
    for (size_t i = 0; i < count; i++)
        list_append(py, list, NP(py, "atleast_1d", array_cast(py, parts[i].values, dtype)));
    return with_values(parts, OP(py, "concat", list));
}

static bool is_plain(Value item) {
    return is_number(item) || item.type == &str_type;
}

/* Python's own scalars make one constant. `first` is the first that is not missing. */
static NamedArray of_plain_items(Python *py, const Sequence *items, Value first) {
    Value list = list_new(py, items->items, items->count);
    Value gaps = list_new(py, items->items, items->count);
    bool is_text = first.type == &str_type, is_bool = first.type == &bool_type, has_gaps = false;
    for (size_t i = 0; !python_failed(py) && i < items->count; i++) {
        Value *item = &sequence_of(list)->items[i];
        bool is_gap = is_missing_literal(*item);
        sequence_of(gaps)->items[i] = bool_value(is_gap);
        has_gaps |= is_gap;
        if (is_gap)
            *item = is_text ? first : float_value(NAN);
        if ((item->type == &str_type) != is_text || (item->type == &bool_type) != is_bool)
            return refuse_objects(py);
        if (item->type == &int_type && item->integer > INT64_MAX)
            return (NamedArray){
                NONE, refuse(py, "an int is too large for int64: use np.array with a dtype")};
    }
    Value values = as_array(py, list, DTYPE_UNKNOWN);
    if (is_text && has_gaps)
        values = with_missing(py, values, as_array(py, gaps, DTYPE_BOOL));
    return (NamedArray){NONE, values};
}

static NamedArray of_any_items(Python *py, const Sequence *items, Value first) {
    NamedArray model = named_array_of(py, first);
    NamedArray *parts = python_allocate(py, items->count, sizeof *parts);
    for (size_t i = 0; i < items->count && !python_failed(py); i++) {
        Value item = items->items[i];
        if (!is_missing_literal(item))
            parts[i] = named_array_of(py, item);
        else if (can_be_missing(model.values))
            parts[i] = with_values(&model, missing_like(py, model.values));
        else
            parts[i] = named_array_of(py, float_value(NAN));
        if (!python_failed(py) && array_rank(parts[i].values) > 0)
            return refuse_objects(py);
    }
    return columns_joined(py, parts, items->count);
}

static NamedArray of_items(Python *py, const Sequence *items) {
    Value first = NO_VALUE;
    bool are_plain = true, has_only_nans = true;
    for (size_t i = items->count; i-- > 0;) {
        Value item = items->items[i];
        first = is_missing_literal(item) ? first : item;
        has_only_nans &= item.type == &float_type;
        are_plain &= is_plain(item) || item.type == &none_type;
    }
    if (!is_given(first) && !has_only_nans)
        return refuse_objects(py);
    if (!python_spend(py, items->count) || !python_descend(py))
        return (NamedArray){NONE};
    return are_plain ? of_plain_items(py, items, first) : of_any_items(py, items, first);
}

NamedArray named_array_of(Python *py, Value value) {
    if (python_failed(py))
        return (NamedArray){NONE};
    if (value.type == &timestamp_type || value.type == &timedelta_type)
        return *(const NamedArray *)value.object;
    if (sequence_of(value))
        return of_items(py, sequence_of(value));
    const DataFrame *frame = frame_of(value);
    if (!frame)
        return (NamedArray){
            NONE,
            in_pandas_unit(py, array_new(py, array_read(py, as_array(py, value, DTYPE_UNKNOWN))))};
    if (!is_dataframe(value) && frame->count == 1)
        return *frame->columns;
    return (NamedArray){NONE, refuse(py, "expected one column of values, and found %s",
                                     is_dataframe(value) ? "a DataFrame: pick a column"
                                                         : "an Index of several levels: use "
                                                           "get_level_values")};
}
