/* Making frames, and picking their rows. */
#include "api/program/pandas/frame.h"

#include "api/program/pandas/lending.h"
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
    for (size_t i = 0; i < count; i++) {
        copy[i] = columns[i];
        if (is_array(copy[i].values) && dtype_in(array_dtype(copy[i].values), DTYPES_COMPLEX))
            return refuse(py, "a column cannot hold complex numbers: use .real, .imag or abs()");
    }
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

static Value keeping_columns_name(Value self, Value result) {
    if (is_given(result))
        ((DataFrame *)result.object)->columns_name = frame_of(self)->columns_name;
    return result;
}

Value frame_with(Python *py, Value self, const RowIndex *index, const NamedArray *columns,
                 size_t count) {
    return keeping_columns_name(self, dataframe_new(py, index, columns, count));
}

Value frame_like(Python *py, Value self, const RowIndex *index, const NamedArray *columns) {
    if (python_failed(py))
        return NO_VALUE;
    size_t count = frame_of(self)->count;
    if (self.type == &index_type)
        return index_value(py, index_new(py, columns, count, false));
    return keeping_columns_name(self, frame_new(py, self.type, index, columns, count));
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

static Value taken(Python *py, const NamedArray *column, const void *positions) {
    return OP(py, "gather", column->values, *(const Value *)positions);
}

static Value filtered(Python *py, const NamedArray *column, const void *mask) {
    return OP(py, "boolean_mask", column->values, *(const Value *)mask);
}

/* A slice of what has been gathered gathers less, and the head of a sort needs no sort. */
static Value sliced(Python *py, const NamedArray *column, const void *slice) {
    const Step *step = array_read(py, column->values)->step;
    bool is_gathered = step->op && strcmp(step->op->name, "gather") == 0 &&
                       step->arguments[0].tensors[0]->shape.rank == 1;
    Value whole = is_gathered ? array_new(py, step->arguments[1].tensors[0]) : column->values;
    Value part = array_new(py, array_read(py, python_item(py, whole, *(const Value *)slice)));
    if (is_gathered)
        part = OP(py, "gather", array_new(py, step->arguments[0].tensors[0]), part);
    return as_slice_of(part, column->values);
}

/* How to pick rows. */
typedef struct Picking {
    ColumnMap *pick;
    Value argument;
    Value positions; /* if they are at hand: then a default index is never computed */
    bool are_distinct;
} Picking;

static const RowIndex *pick_labels(Python *py, const RowIndex *index, const Picking *picking) {
    const NamedArray *levels =
        index->is_default && is_given(picking->positions)
            ? &(NamedArray){index->levels->name, picking->positions}
            : map_each(py, index->levels, index->count, picking->pick, &picking->argument);
    const RowIndex *picked =
        index_new(py, levels, index->count, index->is_unique && picking->are_distinct);
    RowIndex *marked = picked ? python_allocate(py, 1, sizeof *marked) : NULL;
    if (marked) {
        *marked = *picked;
        marked->whole = index->is_default ? index : index->whole;
    }
    return marked;
}

static Value pick_rows(Python *py, Value self, Picking picking) {
    if (python_failed(py))
        return NO_VALUE;
    const DataFrame *frame = frame_of(self);
    const RowIndex *index = pick_labels(py, frame->index, &picking);
    if (self.type == &index_type)
        return index_value(py, index);
    return frame_like(py, self, index,
                      map_each(py, frame->columns, frame->count, picking.pick, &picking.argument));
}

Value frame_take(Python *py, Value self, Value positions, bool are_distinct) {
    return pick_rows(py, self, (Picking){taken, positions, positions, are_distinct});
}

/* An equality usually keeps few rows, and then one pass over its mask beats one for each column. */
Value frame_filter(Python *py, Value self, Value mask) {
    Value positions = NP(py, "flatnonzero", mask);
    const Op *op = is_given(positions) ? array_read(py, mask)->step->op : NULL;
    bool keeps_few = op && strcmp(op->name, "equal") == 0;
    return pick_rows(py, self,
                     keeps_few ? (Picking){taken, positions, positions, true}
                               : (Picking){filtered, mask, positions, true});
}

Value frame_slice(Python *py, Value self, Value slice) {
    if (python_failed(py))
        return NO_VALUE;
    int64_t rows = known_rows(index_rows(frame_of(self)->index));
    Range range;
    Value positions = NO_VALUE;
    if (rows != UNKNOWN && slice_positions(py, slice, (size_t)rows, &range) && range.count > 0)
        positions = OP_AS(py, DTYPE_INT64, "range", int_value(range.start), int_value(range.stop),
                          range.step == 1 ? NONE : int_value(range.step));
    return pick_rows(py, self, (Picking){sliced, slice, positions, true});
}

Value frame_renumbered(Python *py, Value self, Value flag) {
    if (!is_given(self) || !is_given(flag) || !is_true(py, flag))
        return python_failed(py) ? NO_VALUE : self;
    const DataFrame *frame = frame_of(self);
    return frame_like(py, self, index_default(py, index_rows(frame->index)), frame->columns);
}

bool axis_is_columns(Python *py, Value self, Value axis, bool *is_columns) {
    *is_columns =
        names_equal(py, axis, int_value(1)) || names_equal(py, axis, str_value("columns"));
    if (*is_columns ? is_dataframe(self)
                    : !is_some(axis) || names_equal(py, axis, int_value(0)) ||
                          names_equal(py, axis, str_value("index")))
        return !python_failed(py);
    return python_fail(py, "ValueError: a %s has no axis %s", self.type->name,
                       name_label(py, axis).text);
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

Value padded_name(Python *py, const DataFrame *frame, Value name) {
    if (!is_given(name) || frame->count == 0 || frame->columns->name.type != &tuple_type ||
        name.type == &tuple_type)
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
    return frame_with(py, self, index_default(py, index_rows(frame->index)), columns,
                      levels + frame->count);
}
