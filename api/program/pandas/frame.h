/* pandas' DataFrame, Series and Index as a program's values. All three are one struct: an index and
 * columns. A Series has one column, and an Index has its own levels as columns. So a method that
 * works column by column is written once.
 *
 * Nothing here is ever written into: an assignment gives the value new columns, and no other value
 * sees that. As in value.h, every function accepts a failure, NO_VALUE or NULL, and passes it on.
 */
#pragma once

#include "api/program/numpy/numpy.h"

/* A column, a level of an index, or a scalar with its zone. */
typedef struct NamedArray {
    Value name;   /* None, or Python's own str, number or tuple */
    Value values; /* an array that the program cannot reach. A missing one is NaN, NaT or "". */
    const char *timezone; /* NULL, or that of datetime64 values, which are then in UTC */
} NamedArray;

/* The labels of the rows. */
typedef struct RowIndex {
    const NamedArray
        *levels; /* a default index has one too, which is computed only if it is read */
    size_t count;
    bool is_default; /* 0, 1, 2 and so on */
    bool is_unique;  /* it is known that no two rows have the same labels */
} RowIndex;

/* The `object` of all three types. The number of rows may be UNKNOWN. */
typedef struct DataFrame {
    const RowIndex *index;
    const NamedArray *columns;
    size_t count;
} DataFrame;

extern const Type dataframe_type, series_type, index_type;

static inline bool is_dataframe(Value value) {
    return value.type == &dataframe_type;
}

static inline bool is_series(Value value) {
    return value.type == &series_type;
}

/* NULL unless it is a DataFrame, a Series or an Index. */
static inline const DataFrame *frame_of(Value value) {
    return is_dataframe(value) || is_series(value) || value.type == &index_type ? value.object
                                                                                : NULL;
}

static inline const NamedArray *series_column(Value series) {
    return frame_of(series)->columns;
}

static inline bool is_datetime(Value array) {
    return is_array(array) && dtype_traits[array_dtype(array)].npy_kind == 'M';
}

static inline bool is_timedelta(Value array) {
    return is_array(array) && dtype_traits[array_dtype(array)].npy_kind == 'm';
}

static inline bool has_dtype(Value array, DTypeSet dtypes) {
    return is_array(array) && dtype_in(array_dtype(array), dtypes);
}

/* Other values under the same name. The zone stays only if they are times. */
static inline NamedArray with_values(const NamedArray *column, Value values) {
    return (NamedArray){column->name, values, is_datetime(values) ? column->timezone : NULL};
}

/* Indexes: index.c */

/* The default index for as many rows as a flat array has. */
const RowIndex *index_default(Python *py, Value rows);

/* It copies the levels. Say `is_unique` only if that is certain. */
const RowIndex *index_new(Python *py, const NamedArray *levels, size_t count, bool is_unique);

/* A flat array with an element for each row. */
static inline Value index_rows(const RowIndex *index) {
    return index->levels->values;
}

/* Whether the two are known, at no cost, to have the same labels. Their names do not count. */
bool index_is_same(const RowIndex *a, const RowIndex *b);

bool index_has_names(const RowIndex *index);

/* The index as the program's value. */
Value index_value(Python *py, const RowIndex *index);

/* The number of rows of a flat array as an int, or as a scalar array if it is UNKNOWN. */
Value row_count(Python *py, Value rows);

/* 0, 1, 2 and so on for each row of a flat array. */
Value row_positions(Python *py, Value rows);

/* Values: frame.c. These copy the columns, which must have the index's length. */

Value series_new(Python *py, const RowIndex *index, NamedArray column);

/* It refuses two columns of one name. */
Value dataframe_new(Python *py, const RowIndex *index, const NamedArray *columns, size_t count);

/* A value of the type of `self`, with as many columns. */
Value frame_like(Python *py, Value self, const RowIndex *index, const NamedArray *columns);

/* Room for columns. */
NamedArray *columns_allocate(Python *py, size_t count);

/* `self` with new values in each column, as with_values gives them. */
typedef Value ColumnMap(Python *py, const NamedArray *column, const void *context);
Value frame_map(Python *py, Value self, ColumnMap *map, const void *context);

/* The rows at int64 positions, which are in range. `are_distinct` says that none comes twice. */
Value frame_take(Python *py, Value self, Value positions, bool are_distinct);

/* The rows where a flat bool array is true. */
Value frame_filter(Python *py, Value self, Value mask);

/* A DataFrame with its index as its first columns, and the default index. */
Value frame_reset_index(Python *py, Value self);

/* Gives `self` the contents of `result` and gives None if `inplace` is true, and else `result`. */
Value frame_result(Python *py, Value self, Value result, Value inplace);

/* Columns by name: names.c */

/* Python's own value for what may name a column. */
Value as_name(Python *py, Value value);

bool names_equal(Python *py, Value a, Value b);

/* As Python prints it, for a message. */
Label name_label(Python *py, Value name);

/* NULL without a failure if there is none. */
const NamedArray *named_find(Python *py, const NamedArray *items, size_t count, Value name);

/* It refuses a name that no column has. */
const NamedArray *frame_column(Python *py, const DataFrame *frame, Value name);

/* A column, or else a level of the index, as `by=` and `on=` mean it. */
const NamedArray *frame_key(Python *py, const DataFrame *frame, Value name);

/* The items of a list, an array or an Index, and else the one name. */
const Sequence *name_list(Python *py, Value names);

/* The DataFrame of the columns that name_list gives. */
Value frame_select(Python *py, Value self, Value names);

/* Lining values up with rows: align.c */

/* What `frame[name] = value` would store: a Series by its labels, an array or a list by position,
 * and a scalar in every row. The name is the value's own, or None. Its `values` tell a failure. */
NamedArray column_for(Python *py, const RowIndex *index, Value value);

/* Missing values: missing.c. All of these take and give arrays. */

/* A float, a time or a string. */
bool can_be_missing(Value values);

Value is_missing(Python *py, Value values);
Value is_present(Python *py, Value values);

/* The scalar NaN, NaT or "" of an array that can_be_missing. */
Value missing_like(Python *py, Value values);

/* Missing where the mask is true. As in pandas, integers become float64 only if it is true
 * somewhere, so for them this peeks. Bools would become objects, and are then refused. */
Value with_missing(Python *py, Value values, Value mask);

/* The elements at int64 positions, and with_missing where one is -1. */
Value take_or_missing(Python *py, Value values, Value positions);

/* Scalars: scalars.c */

/* The `object` of each is a NamedArray with no axes. */
extern const Type timestamp_type, timedelta_type;

/* What pandas gives for one element: a Timestamp, a Timedelta, a str or NumPy's scalar. */
Value scalar_new(Python *py, NamedArray element);

/* The array behind a Series, a flat Index, a Timestamp, a Timedelta or anything that as_array
 * takes, with no regard to labels. Its `values` tell a failure. */
NamedArray named_array_of(Python *py, Value value);

/* Calling: module.c */

/* `self.name(...)` with positional arguments, as a program would. */
Value pandas_call(Python *py, Value self, const char *name, const Value *arguments, size_t count);

#define METHOD(py, self, name, ...) pandas_call(py, self, name, VALUES(__VA_ARGS__))
#define METHOD0(py, self, name) pandas_call(py, self, name, NULL, 0)
