/* Groups of rows, and the few steps that all their methods share. */
#include "api/program/pandas/groupby.h"
#include "api/program/python/objects.h"

Value output_at(Python *py, Value outputs, int position) {
    return python_failed(py) ? NO_VALUE : sequence_of(outputs)->items[position];
}

Value asserted(Python *py, Value values, Value condition, const char *message) {
    return OP(py, "assert", values, condition, str_value(message));
}

bool flag_or(Python *py, Value argument, bool usual) {
    return is_given(argument) ? is_true(py, argument) : usual;
}

Groups groups_by_keys(Python *py, const NamedArray *keys, size_t count, KeyRule rule) {
    Groups groups = {.is_unsorted = !rule.is_sorted};
    Value firsts = NO_VALUE;
    for (size_t i = 0; i < count && !python_failed(py); i++) {
        Value found = OP(py, "group_ids", as_key(py, keys[i].values), groups.ids,
                         bool_value(rule.is_sorted), bool_value(rule.keeps_missing));
        groups.ids = output_at(py, found, 0);
        firsts = output_at(py, found, 1);
        groups.may_drop_rows |= !rule.keeps_missing && can_be_missing(keys[i].values);
    }
    NamedArray *levels = columns_allocate(py, count);
    for (size_t i = 0; levels && i < count; i++)
        levels[i] = with_values(&keys[i], OP(py, "gather", keys[i].values, firsts));
    groups.labels = index_new(py, levels, count, true);
    return groups;
}

const RowIndex *labels_with_level(Python *py, const Groups *groups, Value positions,
                                  NamedArray level) {
    size_t outer = groups->labels->count;
    NamedArray *levels = columns_allocate(py, outer + 1);
    if (!levels)
        return NULL;
    for (size_t i = 0; i < outer; i++)
        levels[i] = with_values(&groups->labels->levels[i],
                                OP(py, "gather", groups->labels->levels[i].values, positions));
    levels[outer] = level;
    return index_new(py, levels, outer + 1, false);
}

/* pandas sorts the rows by time before it bins them. */
Value ids_along_rows(Python *py, const Groups *groups) {
    if (!is_given(groups->times))
        return groups->ids;
    Value ticks = OP_AS(py, DTYPE_INT64, "bitcast", groups->times);
    return asserted(py, groups->ids, OP(py, "equal", ticks, OP(py, "sort", ticks)),
                    "this needs the rows in the order of their times: sort them first, with "
                    "sort_index or sort_values");
}

Value group_sizes(Python *py, const Groups *groups) {
    return OP(py, "unsorted_segment_count", groups->ids, groups->ids);
}

Value is_end_of_group(Python *py, Value ids, bool is_last) {
    if (!trace_streams(py->trace))
        return OP(py, "equal", OP(py, "unsorted_segment_rank", ids, bool_value(is_last)),
                  int_value(0));
    const char *which = is_last ? "last" : "first";
    Value picks = OP(py, "unsorted_segment_pick", ids, ids, NO_VALUE, NO_VALUE, str_value(which));
    Value none = OP_AS(py, DTYPE_INT64, "range", int_value(-1), int_value(0));
    Value ends = OP(py, "concat", TUPLE(py, none, output_at(py, picks, 1)));
    return OP(py, "equal", OP(py, "gather", ends, OP(py, "add", ids, int_value(1))),
              row_positions(py, ids));
}

Value spread_to_rows(Python *py, const Groups *groups, Value per_group) {
    Value ids = ids_along_rows(py, groups);
    return groups->may_drop_rows ? take_or_missing(py, per_group, ids)
                                 : OP(py, "gather", per_group, ids);
}
