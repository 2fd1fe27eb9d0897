/* Methods that add, drop and rename columns, and move them into and out of the index. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/pandas.h"
#include "api/program/pandas/selecting.h"
#include "api/program/python/interpreter.h"
#include "api/program/python/objects.h"

static bool is_set(Python *py, Value flag) {
    return is_given(flag) && is_true(py, flag);
}

/* The copy has arrays of its own, of which none has been lent. */
static Value unlent(Python *py, const NamedArray *column, const void *context) {
    (void)context;
    return array_new(py, array_read(py, column->values));
}

static Value copy(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return !is_given(arguments[1]) || is_true(py, arguments[1])
               ? frame_map(py, arguments[0], unlent, NULL)
               : frame_shared(py, arguments[0]);
}

static Value assign(Python *py, const Function *function, const Value *arguments) {
    const Value *names, *values;
    size_t count;
    dict_entries(arguments[1], &names, &values, &count);
    (void)function;
    Value result = frame_shared(py, arguments[0]);
    for (size_t i = 0; i < count; i++)
        result = frame_assigned(py, result, names[i], resolved(py, result, values[i]));
    return result;
}

static bool is_listed(Python *py, const Sequence *names, Value name) {
    for (size_t i = 0; i < names->count; i++)
        if (names_equal(py, as_name(py, names->items[i]), name))
            return true;
    return false;
}

static Value without_columns(Python *py, Value self, const RowIndex *index, const Sequence *names) {
    const DataFrame *frame = frame_of(self);
    NamedArray *kept = columns_allocate(py, frame->count);
    size_t count = 0;
    for (size_t i = 0; i < frame->count && !python_failed(py); i++)
        if (!is_listed(py, names, frame->columns[i].name))
            kept[count++] = frame->columns[i];
    return frame_with(py, self, index, kept, count);
}

static Value drop_columns(Python *py, Value self, Value given, bool must_exist) {
    const Sequence *names = name_list(py, given);
    for (size_t i = 0; names && must_exist && i < names->count; i++)
        frame_column(py, frame_of(self), names->items[i]);
    return names ? without_columns(py, self, frame_of(self)->index, names) : NO_VALUE;
}

static Value drop_rows(Python *py, Value self, Value given, bool must_exist) {
    Value own = index_value(py, frame_of(self)->index);
    Value labels = given.type == &index_type || is_array(given) || given.type == &list_type
                       ? given
                       : list_new(py, &given, 1);
    Value kept = NP(py, "logical_not", METHOD(py, own, "isin", labels));
    if (must_exist)
        kept =
            provided(py, kept, METHOD(py, METHOD(py, pandas_module, "Index", labels), "isin", own),
                     "KeyError: the index has no such label. For columns, use drop(columns=...)");
    return frame_filter(py, self, kept);
}

static Value drop(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, LABELS, AXIS, INDEX, COLUMNS, INPLACE, ERRORS };
    Value self = arguments[SELF], rows = arguments[INDEX], columns = arguments[COLUMNS],
          result = self;
    bool is_columns, must_exist = !names_equal(py, arguments[ERRORS], str_value("ignore"));
    if (!axis_is_columns(py, self, arguments[AXIS], &is_columns))
        return NO_VALUE;
    if (is_some(arguments[LABELS]) == (is_some(rows) || is_some(columns)) ||
        (is_series(self) && is_some(columns)))
        return refuse(py,
                      "ValueError: %s takes labels, or else index= and columns=", function->name);
    if (is_some(arguments[LABELS]))
        *(is_columns ? &columns : &rows) = arguments[LABELS];
    if (is_some(columns))
        result = drop_columns(py, result, columns, must_exist);
    if (is_some(rows) && is_given(result))
        result = drop_rows(py, result, rows, must_exist);
    return frame_result(py, self, result, arguments[INPLACE]);
}

static Value mapped_name(Python *py, Value mapper, Value name) {
    Value mapped = mapper.type == &dict_type ? dict_find(py, mapper, name)
                                             : python_call(py, mapper, &(Arguments){&name, 1});
    return is_given(mapped) ? as_name(py, mapped) : name;
}

static Value rename_columns(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, MAPPER, COLUMNS, AXIS, INPLACE };
    Value self = arguments[SELF],
          mapper = is_some(arguments[MAPPER]) ? arguments[MAPPER] : arguments[COLUMNS];
    DataFrame frame = *frame_of(self);
    bool is_columns;
    if (!axis_is_columns(py, self, arguments[AXIS], &is_columns))
        return NO_VALUE;
    if (!is_some(mapper) || is_columns != is_some(arguments[MAPPER]) ||
        (is_columns && is_some(arguments[COLUMNS])))
        return refuse(py, "%s changes only the names of columns: give it columns=", function->name);
    NamedArray *columns = columns_allocate(py, frame.count);
    for (size_t i = 0; i < frame.count && !python_failed(py); i++) {
        columns[i] = frame.columns[i];
        if (columns[i].name.type == &tuple_type)
            return refuse(py,
                          "columns of several levels are not renamed: assign a list to df.columns");
        columns[i].name = mapped_name(py, mapper, columns[i].name);
    }
    return frame_result(py, self, frame_with(py, self, frame.index, columns, frame.count),
                        arguments[INPLACE]);
}

static NamedArray renamed(Python *py, const NamedArray *column, Value name) {
    return (NamedArray){as_name(py, name), column->values, column->timezone};
}

static Value rename_series(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0];
    (void)function;
    return series_new(py, frame_of(self)->index, renamed(py, series_column(self), arguments[1]));
}

static Value rename_axis(Python *py, const Function *function, const Value *arguments) {
    const DataFrame *frame = frame_of(arguments[0]);
    const Sequence *names = name_list(py, arguments[1]);
    if (names && names->count != frame->index->count)
        return refuse(py, "ValueError: %s takes a name for each level of the index",
                      function->name);
    NamedArray *levels = columns_allocate(py, frame->index->count);
    RowIndex *index = python_allocate(py, 1, sizeof *index);
    if (!names || !levels || !index)
        return NO_VALUE;
    for (size_t i = 0; i < names->count; i++)
        levels[i] = renamed(py, &frame->index->levels[i], names->items[i]);
    *index = *frame->index;
    index->levels = levels;
    return frame_like(py, arguments[0], index, frame->columns);
}

static Value to_frame(Python *py, const Function *function, const Value *arguments) {
    const DataFrame *series = frame_of(arguments[0]);
    Value name = is_given(arguments[1])           ? arguments[1]
                 : is_some(series->columns->name) ? series->columns->name
                                                  : int_value(0);
    (void)function;
    return dataframe_new(py, series->index, (NamedArray[]){renamed(py, series->columns, name)}, 1);
}

/* pandas keeps evenly spaced signed integers as a range, which is of int64. */
static Value as_labels(Python *py, Value keys) {
    if (!has_dtype(keys, DTYPES_INTEGER & ~DTYPES_UNSIGNED & ~DTYPE_BIT(DTYPE_INT64)))
        return keys;
    Value wide = array_cast(py, keys, DTYPE_INT64), steps = NP(py, "diff", wide);
    if (is_empty(py, steps))
        return is_empty(py, keys) ? wide : keys;
    Value first = python_item(py, steps, int_value(0));
    bool is_range = is_true(py, first) && is_true(py, OP(py, "all", OP(py, "equal", steps, first)));
    return is_range ? wide : keys;
}

static Value set_index(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, KEYS, DROP, INPLACE };
    Value self = arguments[SELF], keys = arguments[KEYS], dropped = list_new(py, NULL, 0);
    const Sequence *list = keys.type == &list_type ? sequence_of(keys) : &(Sequence){&keys, 1};
    if (list->count == 0)
        return refuse(py, "ValueError: %s needs a key", function->name);
    NamedArray *levels = columns_allocate(py, list->count);
    for (size_t i = 0; i < list->count && !python_failed(py); i++) {
        Value key = list->items[i];
        if (is_array(key) ? array_rank(key) > 0 : frame_of(key) != NULL) {
            levels[i] = named_array_of(py, key);
            levels[i].values = column_for(py, frame_of(self)->index, levels[i].values).values;
            continue;
        }
        const NamedArray *column = frame_column(py, frame_of(self), key);
        levels[i] = column ? *column : (NamedArray){0};
        if (!is_given(arguments[DROP]) || is_true(py, arguments[DROP]))
            list_append(py, dropped, key);
    }
    if (list->count == 1 && !python_failed(py))
        levels->values = as_labels(py, levels->values);
    Value result =
        without_columns(py, self, index_new(py, levels, list->count, false), sequence_of(dropped));
    return frame_result(py, self, result, arguments[INPLACE]);
}

/* Parts the levels into those that `named` lists, or all if it is None, and the others. */
static bool part_levels(Python *py, const RowIndex *index, Value named, RowIndex *taken,
                        RowIndex *kept) {
    const Sequence *list = !is_some(named)      ? NULL
                           : sequence_of(named) ? sequence_of(named)
                                                : &(Sequence){&named, 1};
    NamedArray *first = columns_allocate(py, index->count),
               *second = columns_allocate(py, index->count);
    *taken = (RowIndex){first};
    *kept = (RowIndex){second};
    for (size_t i = 0; i < index->count && !python_failed(py); i++) {
        bool is_taken = !list;
        for (size_t j = 0; list && j < list->count; j++)
            is_taken |= index_level(py, index, list->items[j]) == &index->levels[i];
        *(is_taken ? &first[taken->count++] : &second[kept->count++]) = index->levels[i];
    }
    return !python_failed(py);
}

static Value with_levels(Python *py, Value self, const RowIndex *levels) {
    if (levels->count == 0)
        return frame_renumbered(py, self, bool_value(true));
    const RowIndex *index = index_new(py, levels->levels, levels->count, false);
    return is_given(self) ? frame_like(py, self, index, frame_of(self)->columns) : NO_VALUE;
}

static Value droplevel(Python *py, const Function *function, const Value *arguments) {
    RowIndex taken, kept;
    if (!part_levels(py, frame_of(arguments[0])->index, arguments[1], &taken, &kept))
        return NO_VALUE;
    return kept.count > 0
               ? with_levels(py, arguments[0], &kept)
               : refuse(py, "ValueError: %s must leave a level: use reset_index(drop=True)",
                        function->name);
}

static Value reset_index(Python *py, const Function *function, const Value *arguments) {
    enum { SELF, LEVEL, DROP, INPLACE, NAME };
    Value self = arguments[SELF], result = self;
    bool drops = is_set(py, arguments[DROP]);
    if (!drops && is_series(self))
        result = to_frame(py, function, (Value[]){self, arguments[NAME]});
    else if (!drops && is_some(arguments[NAME]))
        result = rename_axis(py, function, (Value[]){self, arguments[NAME]});
    RowIndex taken, kept;
    if (!is_given(result) ||
        !part_levels(py, frame_of(result)->index, arguments[LEVEL], &taken, &kept))
        return NO_VALUE;
    for (size_t i = 0; !drops && kept.count > 0 && i < taken.count; i++)
        if (!is_some(taken.levels[i].name))
            return refuse(py, "a level with no name becomes a column only with all the others");
    if (!drops && taken.count > 0)
        result = frame_reset_index(py, with_levels(py, result, &taken));
    return frame_result(py, self, with_levels(py, result, &kept), arguments[INPLACE]);
}

static Value reindex(Python *py, const Function *function, const Value *arguments) {
    Value labels = arguments[1];
    (void)function;
    if (labels.type == &index_type)
        return frame_reindex(py, arguments[0], frame_of(labels)->index);
    labels = METHOD(py, pandas_module, "Index", labels);
    if (!is_given(labels))
        return NO_VALUE;
    NamedArray level = *series_column(labels);
    if (!is_series(arguments[1]))
        level.name = frame_of(arguments[0])->index->levels->name;
    return frame_reindex(py, arguments[0], index_new(py, &level, 1, false));
}

static Value pipe_through(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value all = list_new(py, (Value[]){frame_shared(py, arguments[0])}, 1);
    if (!list_extend(py, all, arguments[2]))
        return NO_VALUE;
    return python_call(py, arguments[1],
                       &(Arguments){sequence_of(all)->items, sequence_of(all)->count});
}

const Function building_methods[] = {
    {"copy", "self, deep=True", copy},
    {"drop",
     "self, labels=None, *, axis=0, index=None, columns=None, inplace=False, errors='raise'", drop},
    {"rename_axis", "self, mapper", rename_axis},
    {"droplevel", "self, level", droplevel},
    {"reindex", "self, index", reindex},
    {"pipe", "self, func, *args", pipe_through},
    {0},
};

const Function dataframe_building_methods[] = {
    {"assign", "self, /, **columns", assign},
    {"rename", "self, mapper=None, *, columns=None, axis=None, inplace=False", rename_columns},
    {"set_index", "self, keys, *, drop=True, inplace=False", set_index},
    {"reset_index", "self, level=None, *, drop=False, inplace=False, names=None", reset_index},
    {0},
};

const Function series_building_methods[] = {
    {"rename", "self, index", rename_series},
    {"to_frame", "self, name=...", to_frame},
    {"reset_index", "self, level=None, *, drop=False, inplace=False, name=...", reset_index},
    {0},
};
