/* Making times and durations: their dtypes, scalars and casts. */
#include "api/program/numpy/times.h"

#include "api/program/numpy/dtypes.h"

static Value nat_binary(Python *py, Operator which, Value left, Value right) {
    return array_type.binary(py, which, left, right);
}

const Type nat_type = {"NaT with no unit", .binary = nat_binary};

static DType in_unit(DTypeSet kind, TimeUnit unit) {
    return (DType)(dtype_set_first(kind) + (int)unit);
}

DType time_dtype_named(Text name) {
    DType dtype = dtype_from_name(name);
    if (dtype_in(dtype, DTYPES_TIME))
        return dtype;
    if (name.length > 0 && (*name.bytes == '<' || *name.bytes == '='))
        name = (Text){name.bytes + 1, name.length - 1};
    if (name.length < 5 || memcmp(name.bytes + 1, "8[", 2) != 0 ||
        name.bytes[name.length - 1] != ']')
        return DTYPE_UNKNOWN;
    TimeUnit unit = time_unit_from_name((Text){name.bytes + 3, name.length - 4});
    return unit == TIME_UNIT_COUNT ? DTYPE_UNKNOWN
           : *name.bytes == 'M'    ? datetime_dtype(unit)
           : *name.bytes == 'm'    ? timedelta_dtype(unit)
                                   : DTYPE_UNKNOWN;
}

DType promote_times(DTypeSet dtypes) {
    DType coarsest = dtype_set_first(dtypes), finest = (DType)(63 - __builtin_clzll(dtypes));
    bool meet = dtype_in(coarsest, DTYPES_TIME) && !(dtypes & ~time_kind(coarsest)) &&
                time_common_unit(coarsest, finest) != TIME_UNIT_COUNT;
    return meet ? finest : DTYPE_UNKNOWN;
}

/* The finest that any of the strings is written in. TIME_UNIT_COUNT if none is a time. */
static bool find_written_unit(Python *py, Value strings, TimeUnit *unit) {
    const Tensor *texts = trace_peek(py->trace, array_read(py, strings), py->at);
    if (!texts || !python_spend(py, tensor_count(texts)))
        return false;
    *unit = TIME_UNIT_COUNT;
    for (size_t i = 0; i < tensor_count(texts); i++) {
        Text text = ((const Text *)texts->data)[i];
        WrittenTime written;
        if (!time_scan_iso(text, &written) || is_bare_number(&written, TIME_DAY) ||
            written.has_offset)
            return python_fail(py,
                               "cannot find a unit for \"%s\": expected ISO 8601 with no offset",
                               text_label(text).text);
        if (!written.is_nat && (*unit == TIME_UNIT_COUNT || written.unit > *unit))
            *unit = written.unit;
    }
    return true;
}

bool dtype_argument_for(Python *py, Value given, Value object, DType *dtype) {
    DTypeSet kind = unitless_kind(given);
    Value array = kind ? as_array(py, object, DTYPE_UNKNOWN) : NO_VALUE;
    TimeUnit unit = TIME_UNIT_COUNT;
    if (is_given(array) && dtype_in(array_dtype(array), kind))
        unit = time_unit(array_dtype(array));
    else if (is_given(array) && kind == DTYPES_DATETIME && array_dtype(array) == DTYPE_STRING &&
             !find_written_unit(py, array, &unit))
        return false;
    if (unit == TIME_UNIT_COUNT)
        return dtype_argument(py, given, dtype);
    *dtype = in_unit(kind, unit);
    return true;
}

bool store_time(Python *py, Value scalar, DType dtype, int64_t *ticks) {
    *ticks = NAT;
    if (scalar.type == &nat_type)
        return dtype_in(dtype, (DTypeSet)scalar.integer) ||
               python_fail(py, "NaT needs a unit here: write np.datetime64(\"NaT\", \"s\"), say");
    if (scalar.type == &int_type && integer_fits(scalar.integer, DTYPE_INT64)) {
        *ticks = (int64_t)scalar.integer;
        return true;
    }
    if (scalar.type != &str_type)
        return python_fail(py, "converting this %s to %s is not supported", scalar.type->name,
                           dtype_name(dtype));
    bool is_datetime = dtype_in(dtype, DTYPES_DATETIME);
    return is_nat_text(scalar.text) ||
           (is_datetime && time_parse(scalar.text, time_unit(dtype), ticks)) ||
           python_fail(py, "\"%s\" is not a %s: expected %s %s, or \"NaT\"",
                       text_label(scalar.text).text, dtype_name(dtype),
                       is_datetime ? "ISO 8601" : "an integer", time_range_label(dtype).text);
}

Value cast_times(Python *py, Value array, DType dtype) {
    DType from = array_dtype(array);
    if (from == DTYPE_STRING && dtype_in(dtype, DTYPES_DATETIME))
        return OP_AS(py, dtype, "string_to_time", array);
    if (dtype_in(dtype, DTYPES_BOOL | DTYPES_NUMBER)) /* NaT is then the lowest int64 */
        return array_cast(py, ticks_of(py, array), dtype);
    if (from == DTYPE_BOOL)
        return times_of(py, ticks_of(py, array), dtype);
    return OP_AS(py, dtype, "cast", array);
}

static bool unit_argument(Python *py, Value value, TimeUnit *unit) {
    Text name;
    return python_text(py, value, "the unit", &name) &&
           ((*unit = time_unit_from_name(name)) != TIME_UNIT_COUNT ||
            python_fail(py,
                        "the unit \"%s\" is not supported: expected Y, M, W, D, h, m, s, ms, "
                        "us or ns",
                        text_label(name).text));
}

/* A duration in months or years has no length in a finer unit. */
static bool is_constructed_from(DType from, DType to) {
    return dtype_in(from, dtype_in(to, DTYPES_TIMEDELTA) ? DTYPES_SIGNED : DTYPES_STRING) ||
           promote_times(DTYPE_BIT(from) | DTYPE_BIT(to));
}

Value construct_time(Python *py, DTypeSet kind, const Arguments *arguments) {
    const char *name = kind == DTYPES_DATETIME ? "datetime64" : "timedelta64";
    if (arguments->count < 1 || arguments->count > 2 || arguments->keyword_count > 0)
        return refuse(py, "np.%s takes a value and perhaps a unit, by position", name);
    Value value = arguments->values[0];
    if (arguments->count == 1 && value.type == &str_type && is_nat_text(value.text))
        return (Value){&nat_type, .integer = kind};
    if (is_array(value) ? array_rank(value) > 0 : sequence_of(value) != NULL)
        return refuse(py, "np.%s takes one value: for several, use np.array with a dtype", name);
    DType dtype;
    TimeUnit unit = TIME_SECOND;
    if (arguments->count == 1 ? !dtype_argument_for(py, str_value(name), value, &dtype)
                              : !unit_argument(py, arguments->values[1], &unit))
        return NO_VALUE;
    if (arguments->count == 2)
        dtype = in_unit(kind, unit);
    if (is_array(value) && !is_constructed_from(array_dtype(value), dtype))
        return refuse(py, "np.%s cannot make a %s of a %s: use .astype", name, dtype_name(dtype),
                      dtype_name(array_dtype(value)));
    return array_cast(py, value, dtype);
}

static Value np_isnat(Python *py, const Function *function, const Value *arguments) {
    if (arguments[0].type == &nat_type)
        return array_cast(py, bool_value(true), DTYPE_BOOL);
    Value times = as_array(py, arguments[0], DTYPE_UNKNOWN);
    if (is_given(times) && !is_time_array(times))
        return refuse(py, "%s takes times or durations: for %s, use np.isnan", function->name,
                      dtype_name(array_dtype(times)));
    return OP(py, "is_nan", times);
}

static Value np_datetime_as_string(Python *py, const Function *function, const Value *arguments) {
    Value times = as_array(py, arguments[0], DTYPE_UNKNOWN);
    TimeUnit unit = TIME_SECOND;
    if (!is_given(times))
        return NO_VALUE;
    if (!dtype_in(array_dtype(times), DTYPES_DATETIME))
        return refuse(py, "%s does not take %s", function->name, dtype_name(array_dtype(times)));
    if (!is_some(arguments[1]))
        return OP(py, "as_string", times);
    if (!unit_argument(py, arguments[1], &unit))
        return NO_VALUE;
    return OP(py, "as_string",
              times_of(py, times, datetime_dtype(unit == TIME_WEEK ? TIME_DAY : unit)));
}

const Function times_functions[] = {
    {"isnat", "x, /", np_isnat},
    {"datetime_as_string", "arr, unit=None", np_datetime_as_string},
    {0},
};
