/* What the language asks of a Timestamp, a Timedelta and NaT. */
#include "api/program/pandas/arithmetic.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/times.h"
#include "api/program/python/str.h"

static Value attribute(Python *py, Value self, const char *name) {
    Owner owner = self.type == &timestamp_type ? OWNER_TIMESTAMP : OWNER_TIMEDELTA;
    Value member = pandas_member(py, owner, self, name);
    return is_given(member) ? member : refuse_pandas_member(py, owner, name);
}

/* Unlike a column, a scalar is not compared with a text. */
static Value binary(Python *py, Operator operation, Value left, Value right) {
    if (frame_of(left) || frame_of(right) || left.type == &str_type || right.type == &str_type ||
        sequence_of(left) || sequence_of(right) || right.type == &date_offset_type)
        return NO_VALUE;
    NamedArray result = columns_binary(py, operation, operand_of(py, left), operand_of(py, right));
    if (!is_given(result.values) || array_rank(result.values) == 0)
        return scalar_new(py, result);
    return result.timezone ? refuse(py, "an array has no zone: make a Series of it")
                           : result.values;
}

static Value unary(Python *py, Operator operation, Value self) {
    return scalar_new(
        py, (NamedArray){NONE, python_unary(py, operation, named_array_of(py, self).values)});
}

static Value is_nonzero(Python *py, Value self) {
    return python_scalar(
        py, NP(py, "not_equal", ticks_of(py, named_array_of(py, self).values), int_value(0)));
}

/* As str() has it, with a fraction only if there is one. */
static Value plain_text(Python *py, Value self) {
    const NamedArray *time = self.object;
    Value ticks = ticks_of(py, time->values),
          whole = METHOD(py, self, "strftime", str_value("%Y-%m-%d %H:%M:%S"));
    if (whole.type == &float_type)
        return str_value("NaT");
    TimeUnit unit = time_unit(array_dtype(time->values));
    Value nanos = NP(py, "multiply", NP(py, "remainder", ticks, int_value(ticks_per_second(unit))),
                     int_value(nanos_per_tick(unit)));
    int64_t fraction;
    if (!python_integer(py, nanos, "the fraction", &fraction))
        return NO_VALUE;
    Label rest = {""};
    if (fraction % 1000 != 0)
        label_append(&rest, ".%09" PRId64, fraction);
    else if (fraction != 0)
        label_append(&rest, ".%06" PRId64, fraction / 1000);
    Value offset = time->timezone ? METHOD(py, self, "strftime", str_value("%z")) : NO_VALUE;
    for (size_t at = 0; is_given(offset) && at < offset.text.length; at++)
        label_append(&rest, "%s%c", at >= 3 && at % 2 ? ":" : "", offset.text.bytes[at]);
    Writer writer = {py};
    write_str(&writer, whole);
    write_string(&writer, rest.text);
    return writer_finish(&writer);
}

static Value format(Python *py, Value self, Text spec) {
    return spec.length > 0 ? METHOD(py, self, "strftime", text_value(spec)) : plain_text(py, self);
}

const Type timestamp_type = {"Timestamp", .attribute = attribute, .binary = binary,
                             .format = format};
const Type timedelta_type = {"Timedelta", .attribute = attribute, .unary = unary, .binary = binary,
                             .condition = is_nonzero};
const Type pandas_nat_type = {"NaTType"};
