/* Making frames, and picking their rows. */
#include "api/program/pandas/frame.h"

#include "api/program/python/str.h"
#include "core/tensor/columns.h"

NamedArray *columns_allocate(Python *py, size_t count) {
    if (count > MAX_COLUMNS)
        refuse(py, "a DataFrame has at most %d columns", MAX_COLUMNS);
    return !python_failed(py) && python_spend(py, count)
               ? python_allocate(py, count, sizeof(NamedArray))
               : NULL;
}

static Value frame_new(Python *py, const Type *type, const RowIndex *index,
                       const NamedArray *columns, size_t count) {
    NamedArray *copy = columns_allocate(py, count);
    if (!copy)
        return NO_VALUE;
    for (size_t i = 0; i < count; i++)
        copy[i] = columns[i];
    return object_new(py, type, &(DataFrame){index, copy, count}, sizeof(DataFrame));
}

Value series_new(Python *py, const RowIndex *index, NamedArray column) {
    return frame_new(py, &series_type, index, &column, 1);
}

Value dataframe_new(Python *py, const RowIndex *index, const NamedArray *columns, size_t count) {
    Value seen = dict_new(py);
    for (size_t i = 0; i < count && !python_failed(py); i++) {
        if (is_given(dict_find(py, seen, columns[i].name)))
            return refuse(py, "two columns would be named %s: rename one",
                          name_label(py, columns[i].name).text);
        dict_set(py, seen, columns[i].name, NONE);
    }
    return frame_new(py, &dataframe_type, index, columns, count);
}

Value frame_like(Python *py, Value self, const RowIndex *index, const NamedArray *columns) {
    if (python_failed(py))
        return NO_VALUE;
    size_t count = frame_of(self)->count;
    return self.type == &index_type ? index_value(py, index_new(py, columns, count, false))
                                    : frame_new(py, self.type, index, columns, count);
}

static NamedArray *map_each(Python *py, const NamedArray *items, size_t count, ColumnMap *map,
                            const void *context) {
    NamedArray *mapped = columns_allocate(py, count);
    for (size_t i = 0; i < count && !python_failed(py); i++)
        mapped[i] = with_values(&items[i], map(py, &items[i], context));
    return mapped;
}

Value frame_map(Python *py, Value self, ColumnMap *map, const void *context) {
    if (python_failed(py))
        return NO_VALUE;
    DataFrame frame = *frame_of(self);
    return frame_like(py, self, frame.index,
                      map_each(py, frame.columns, frame.count, map, context));
}

typedef struct Picking {
    const char *op;
    Value argument;
} Picking;

static Value pick(Python *py, const NamedArray *column, const void *context) {
    const Picking *picking = context;
    return OP(py, picking->op, column->values, picking->argument);
}

static Value pick_rows(Python *py, Value self, Picking picking, bool are_distinct) {
    if (python_failed(py))
        return NO_VALUE;
    const DataFrame *frame = frame_of(self);
    const RowIndex *index = frame->index;
    NamedArray *levels = columns_allocate(py, index->count);
    if (levels && index->is_default) /* so the labels of the other rows are never made */
        levels[0] = with_values(index->levels, strcmp(picking.op, "gather") == 0
                                                   ? picking.argument
                                                   : NP(py, "flatnonzero", picking.argument));
    else
        levels = map_each(py, index->levels, index->count, pick, &picking);
    index = index_new(py, levels, index->count, index->is_unique && are_distinct);
    if (self.type == &index_type)
        return index_value(py, index);
    return frame_like(py, self, index, map_each(py, frame->columns, frame->count, pick, &picking));
}

Value frame_take(Python *py, Value self, Value positions, bool are_distinct) {
    return pick_rows(py, self, (Picking){"gather", positions}, are_distinct);
}

Value frame_filter(Python *py, Value self, Value mask) {
    return pick_rows(py, self, (Picking){"boolean_mask", mask}, true);
}

Value frame_result(Python *py, Value self, Value result, Value inplace) {
    if (!is_given(result) || !is_given(inplace) || !is_true(py, inplace))
        return python_failed(py) ? NO_VALUE : result;
    if (result.type != self.type)
        return refuse(py, "inplace=True cannot make a %s of a %s", result.type->name,
                      self.type->name);
    *(DataFrame *)self.object = *frame_of(result);
    return NONE;
}

/* Beside columns that tuples name, pandas pads a name to their length. */
static Value padded_name(Python *py, const DataFrame *frame, Value name) {
    if (frame->count == 0 || frame->columns->name.type != &tuple_type || name.type == &tuple_type)
        return name;
    Value parts = list_new(py, &name, 1);
    for (size_t i = 1; i < sequence_of(frame->columns->name)->count; i++)
        list_append(py, parts, str_value(""));
    return python_failed(py) ? NO_VALUE
                             : tuple_new(py, sequence_of(parts)->items, sequence_of(parts)->count);
}

static Value level_name(Python *py, const DataFrame *frame, size_t level) {
    Value name = frame->index->levels[level].name;
    if (is_some(name))
        return name;
    if (frame->index->count == 1 &&
        !named_find(py, frame->columns, frame->count, str_value("index")))
        return str_value("index");
    return format_with_percent(py, text_of("level_%d"), int_value(level));
}

Value frame_reset_index(Python *py, Value self) {
    if (python_failed(py))
        return NO_VALUE;
    const DataFrame *frame = frame_of(self);
    size_t levels = frame->index->count;
    NamedArray *columns = columns_allocate(py, levels + frame->count);
    for (size_t i = 0; i < levels + frame->count && !python_failed(py); i++) {
        columns[i] = i < levels ? frame->index->levels[i] : frame->columns[i - levels];
        if (i < levels)
            columns[i].name = padded_name(py, frame, level_name(py, frame, i));
    }
    return dataframe_new(py, index_default(py, index_rows(frame->index)), columns,
                         levels + frame->count);
}
