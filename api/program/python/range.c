/* Python's range and slice, and the positions that an index names. */
#include "api/program/python/objects.h"

static int128_t count_steps(int128_t start, int128_t stop, int128_t step) {
    int128_t distance = step > 0 ? stop - start : start - stop;
    return distance > 0 ? (distance - 1) / (step > 0 ? step : -step) + 1 : 0;
}

bool index_position(Python *py, Value container, Value index, size_t length, size_t *position) {
    int64_t given;
    if (!python_integer(py, index, "the index of a list, a tuple or a str", &given))
        return false;
    *position = (size_t)given + (given < 0 ? length : 0);
    return *position < length ||
           python_fail(py, "IndexError: index %" PRId64 " is out of range for a %s of length %zu",
                       given, container.type->name, length);
}

Value slice_new(Python *py, Value start, Value stop, Value step) {
    if (!is_given(start) || !is_given(stop) || !is_given(step))
        return NO_VALUE;
    return object_new(py, &slice_type, &(Slice){start, stop, step}, sizeof(Slice));
}

/* Leaves `*result` alone if the part is None. It counts from `length` if it is negative. */
static bool clamp_part(Python *py, Value part, int64_t length, int64_t low, int64_t high,
                       int64_t *result) {
    if (!is_some(part))
        return true;
    Value index = python_index(py, part, "a slice's index");
    if (!is_given(index))
        return false;
    int128_t position = index.integer + (index.integer < 0 ? length : 0);
    *result = position < low ? low : position > high ? high : (int64_t)position;
    return true;
}

bool slice_positions(Python *py, Value slice, size_t length, Range *positions) {
    if (!is_given(slice))
        return false;
    const Slice *parts = slice.object;
    int64_t size = (int64_t)length, step = 1;
    if (!clamp_part(py, parts->step, 0, -INT64_MAX, INT64_MAX, &step))
        return false;
    if (step == 0)
        return python_fail(py, "ValueError: slice step cannot be zero");
    int64_t low = step > 0 ? 0 : -1, high = low + size;
    int64_t start = step > 0 ? low : high, stop = step > 0 ? high : low;
    if (!clamp_part(py, parts->start, size, low, high, &start) ||
        !clamp_part(py, parts->stop, size, low, high, &stop))
        return false;
    *positions = (Range){start, stop, step, (int64_t)count_steps(start, stop, step)};
    return true;
}

static Value pick_part(const char *name, Value start, Value stop, Value step) {
    return strcmp(name, "start") == 0  ? start
           : strcmp(name, "stop") == 0 ? stop
           : strcmp(name, "step") == 0 ? step
                                       : NO_VALUE;
}

static Value slice_attribute(Python *py, Value self, const char *name) {
    (void)py;
    const Slice *slice = self.object;
    return pick_part(name, slice->start, slice->stop, slice->step);
}

const Type slice_type = {"slice", .attribute = slice_attribute, .is_builtin = true};

static Value checked_range(Python *py, int128_t start, int128_t stop, int128_t step) {
    if (step == 0)
        return refuse(py, "ValueError: range() arg 3 must not be zero");
    int128_t count = count_steps(start, stop, step);
    if ((magnitude_of(start) | magnitude_of(stop) | magnitude_of(step) | (uint128_t)count) >
        INT64_MAX)
        return refuse(py, "a range beyond 64 bits is not supported");
    Range range = {(int64_t)start, (int64_t)stop, (int64_t)step, (int64_t)count};
    return object_new(py, &range_type, &range, sizeof range);
}

Value range_new(Python *py, int64_t start, int64_t stop, int64_t step) {
    return checked_range(py, start, stop, step);
}

static int128_t range_at(const Range *range, int64_t position) {
    return range->start + (int128_t)position * range->step;
}

static Value range_attribute(Python *py, Value self, const char *name) {
    (void)py;
    const Range *range = self.object;
    return pick_part(name, int_value(range->start), int_value(range->stop), int_value(range->step));
}

static bool range_length(Python *py, Value self, int64_t *length) {
    (void)py;
    *length = ((const Range *)self.object)->count;
    return true;
}

static Value range_item(Python *py, Value self, Value index) {
    const Range *range = self.object;
    size_t position;
    if (index.type != &slice_type)
        return index_position(py, self, index, (size_t)range->count, &position)
                   ? int_value(range_at(range, (int64_t)position))
                   : NO_VALUE;
    Range part;
    if (!slice_positions(py, index, (size_t)range->count, &part))
        return NO_VALUE;
    return checked_range(py, range_at(range, part.start), range_at(range, part.stop),
                         (int128_t)range->step * part.step);
}

static Value range_binary(Python *py, Operator operation, Value left, Value right) {
    (void)py;
    if (left.type != right.type || (operation != OPERATOR_EQUAL && operation != OPERATOR_NOT_EQUAL))
        return NO_VALUE;
    const Range *a = left.object, *b = right.object;
    return order_satisfies(operation, a->count != b->count ||
                                          (a->count > 0 && a->start != b->start) ||
                                          (a->count > 1 && a->step != b->step));
}

const Type range_type = {"range",
                         .attribute = range_attribute,
                         .item = range_item,
                         .length = range_length,
                         .binary = range_binary,
                         .is_builtin = true};
