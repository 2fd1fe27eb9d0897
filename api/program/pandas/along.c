/* Sorting rows by group and back, and the arguments that methods along rows have in common. */
#include "api/program/pandas/along.h"

#include "api/program/python/objects.h"

/* Where each row stands once they are sorted. Moving rows to their places and back runs through
 * each group's memory in order, which picking them by an argsort would not. */
static Value sorted_places(Python *py, Value group_ids) {
    Value ids = OP(py, "add", group_ids, int_value(1)); /* so that -1 counts too */
    Value starts = OP(py, "cumsum", OP(py, "unsorted_segment_count", ids, ids), int_value(0),
                      bool_value(true));
    return OP(py, "add", OP(py, "gather", starts, ids), OP(py, "unsorted_segment_rank", ids));
}

Along along_of(Python *py, Value self) {
    const GroupBy *by = self.type == &groupby_type ? groupby_of(self) : NULL;
    Along along = {by ? by->values : self, by};
    along.positions = row_positions(py, index_rows(frame_of(along.frame)->index));
    if (by) {
        Value ids = ids_along_rows(py, &by->groups);
        along.places = sorted_places(py, ids);
        along.ids = OP(py, "sort", ids);
    }
    return along;
}

Value along_sorted(Python *py, const Along *along, Value values) {
    if (!along->by)
        return values;
    Value sorted = OP(py, "tensor_scatter_nd_update", values,
                      OP(py, "expand_dims", along->places, int_value(1)), values);
    return is_given(along->kept) ? OP(py, "boolean_mask", sorted, along->kept) : sorted;
}

Value along_restored(Python *py, const Along *along, Value sorted) {
    if (!along->by)
        return sorted;
    const Groups *groups = &along->by->groups;
    Value values = OP(py, "gather", sorted, along->places);
    return groups->may_drop_rows
               ? with_missing(py, values, OP(py, "less", groups->ids, int_value(0)))
               : values;
}

Value along_room(Python *py, const Along *along, Direction direction) {
    if (!along->by)
        return direction == EARLIER ? along->positions
                                    : OP(py, "reverse", along->positions, TUPLE(py, int_value(0)));
    Value far = int_value(INT64_MAX);
    return output_at(py, OP(py, "window_bounds", along->positions, far, far, along->ids),
                     direction);
}

typedef struct Mapping {
    const Along *along;
    ColumnMap *map;
    const void *context;
} Mapping;

static Value map_sorted(Python *py, const NamedArray *column, const void *context) {
    const Mapping *mapping = context;
    NamedArray sorted = with_values(column, along_sorted(py, mapping->along, column->values));
    return python_failed(py)
               ? NO_VALUE
               : along_restored(py, mapping->along, mapping->map(py, &sorted, mapping->context));
}

Value along_map(Python *py, const Along *along, ColumnMap *map, const void *context) {
    return frame_map(py, along->frame, map_sorted, &(Mapping){along, map, context});
}

Value refuse_column(Python *py, const char *method, const NamedArray *column) {
    const char *dtype = dtype_name(array_dtype(column->values));
    if (!is_some(column->name))
        return refuse(py, "%s is not supported for values of %s", method, dtype);
    return refuse(py, "%s is not supported for the column %s, of %s: select the others first",
                  method, name_label(py, column->name).text, dtype);
}

bool check_along_rows(Python *py, Value axis) {
    return !is_some(axis) || (axis.type == &int_type && axis.integer == 0) ||
           (axis.type == &str_type && text_is(axis.text, "index")) ||
           python_fail(py, "only axis=0 is supported here: leave axis out");
}

Value numeric_columns(Python *py, Value frame, Value numeric_only, DTypeSet dtypes) {
    if (!is_dataframe(frame) || !flag_or(py, numeric_only, false))
        return python_failed(py) ? NO_VALUE : frame;
    const DataFrame *all = frame_of(frame);
    NamedArray *kept = columns_allocate(py, all->count);
    size_t count = 0;
    for (size_t i = 0; kept && i < all->count; i++)
        if (has_dtype(all->columns[i].values, dtypes))
            kept[count++] = all->columns[i];
    return dataframe_new(py, all->index, kept, count);
}

bool choice_argument(Python *py, Value given, const char *name, const char *const *choices,
                     int *choice) {
    *choice = -1;
    if (!is_some(given))
        return true;
    Text text;
    if (!python_text(py, given, name, &text))
        return false;
    Label expected = {""};
    for (*choice = 0; choices[*choice]; ++*choice) {
        if (text_is(text, choices[*choice]))
            return true;
        label_append(&expected, "%s'%s'", *choice ? ", " : "", choices[*choice]);
    }
    return python_fail(py, "%s='%s' is not supported: expected one of %s", name,
                       text_label(text).text, expected.text);
}
