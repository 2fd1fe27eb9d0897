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
    bool is_default;              /* 0, 1, 2 and so on */
    bool is_unique;               /* it is known that no two rows have the same labels */
    const struct RowIndex *whole; /* NULL, or a default index that has each of these labels */
} RowIndex;

/* The `object` of all three types. The number of rows may be UNKNOWN. */
typedef struct DataFrame {
    const RowIndex *index;
    const NamedArray *columns;
    size_t count;
    Value columns_name; /* df.columns.name, which pivoting sets; no value counts as None */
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

static inline bool has_dtype(Value array, DTypeSet dtypes) {
    return is_array(array) && dtype_in(array_dtype(array), dtypes);
}

static inline bool is_datetime(Value array) {
    return has_dtype(array, DTYPES_DATETIME);
}

static inline bool is_timedelta(Value array) {
    return has_dtype(array, DTYPES_TIMEDELTA);
}

static inline bool is_temporal(Value array) {
    return has_dtype(array, DTYPES_TIME);
}

static inline bool zones_equal(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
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

/* The number of rows of a flat array, or UNKNOWN. */
static inline int64_t known_rows(Value rows) {
    return array_traced_shape(rows)->dims[0];
}

/* Whether the two are known, at no cost, to have the same labels. Their names do not count. */
bool index_is_same(const RowIndex *a, const RowIndex *b);

bool index_has_names(const RowIndex *index);

/* By its name, or else by its position. It refuses any other. */
const NamedArray *index_level(Python *py, const RowIndex *index, Value level);

/* The index as the program's value. */
Value index_value(Python *py, const RowIndex *index);

/* The number of rows of a flat array as an int, or as a scalar array if it is UNKNOWN. */
Value row_count(Python *py, Value rows);

/* Whether a flat array has no rows. It peeks if that is UNKNOWN. False on failure. */
bool is_empty(Python *py, Value rows);

/* A scalar for each row of a flat array. */
Value in_each_row(Python *py, Value scalar, Value rows);

/* 0, 1, 2 and so on for each row of a flat array. */
Value row_positions(Python *py, Value rows);

/* Values: frame.c. These copy the columns, which must have the index's length. */

Value series_new(Python *py, const RowIndex *index, NamedArray column);

/* It refuses two columns of one name. */
Value dataframe_new(Python *py, const RowIndex *index, const NamedArray *columns, size_t count);

/* A value of the type of `self`, with as many columns. */
Value frame_like(Python *py, Value self, const RowIndex *index, const NamedArray *columns);

/* Another value with the same index and columns. */
static inline Value frame_shared(Python *py, Value self) {
    return is_given(self) ? frame_like(py, self, frame_of(self)->index, frame_of(self)->columns)
                          : NO_VALUE;
}

/* A DataFrame like `self`, with other columns. */
Value frame_with(Python *py, Value self, const RowIndex *index, const NamedArray *columns,
                 size_t count);

/* Room for columns. */
NamedArray *columns_allocate(Python *py, size_t count);

/* `self` with new values in each column, as with_values gives them. */
typedef Value ColumnMap(Python *py, const NamedArray *column, const void *context);
Value frame_map(Python *py, Value self, ColumnMap *map, const void *context);

/* The rows at int64 positions, which are in range. `are_distinct` says that none comes twice. */
Value frame_take(Python *py, Value self, Value positions, bool are_distinct);

/* The rows where a flat bool array is true. */
Value frame_filter(Python *py, Value self, Value mask);

/* The rows that a slice of positions picks. */
Value frame_slice(Python *py, Value self, Value slice);

/* A DataFrame with its index as its first columns, and the default index. */
Value frame_reset_index(Python *py, Value self);

/* `self`, with the default index if a keyword such as ignore_index is true. */
Value frame_renumbered(Python *py, Value self, Value flag);

/* Gives `self` the contents of `result` and gives None if `inplace` is true, and else `result`. */
Value frame_result(Python *py, Value self, Value result, Value inplace);

/* Reads `axis=`, which is 0 if it is left out. */
bool axis_is_columns(Python *py, Value self, Value axis, bool *is_columns);

/* `values`, unless part of the bool array `condition` turns out false or `values` is empty. */
static inline Value provided(Python *py, Value values, Value condition, const char *otherwise) {
    return OP(py, "assert", values, condition, str_value(otherwise));
}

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

/* The DataFrame of the columns that numeric_only=True keeps. */
Value frame_numbers(Python *py, Value self);

/* Beside columns that tuples name, pandas pads a name to their length. */
Value padded_name(Python *py, const DataFrame *frame, Value name);

/* Whether a name is among words that each have a space on both sides. */
bool is_among_words(const char *name, const char *words);

/* A list of the columns' names, and the same as an index. */
Value column_names(Python *py, const DataFrame *frame);
const RowIndex *columns_index(Python *py, const DataFrame *frame);

/* Lining values up with rows: align.c */

/* What `frame[name] = value` would store: a Series by its labels, an array or a list by position,
 * and a scalar in every row. The name is the value's own, or None. Its `values` tell a failure. */
NamedArray column_for(Python *py, const RowIndex *index, Value value);

/* For each row of `target`, the position of the row of `source` with its labels, or else -1. */
Value index_find(Python *py, const RowIndex *source, const RowIndex *target);

/* Whether the labels are equal, in order. Unless index_is_same, it peeks. False on failure. */
bool index_equals(Python *py, const RowIndex *a, const RowIndex *b);

/* The index of the result of arithmetic on frames with these two. */
const RowIndex *index_union(Python *py, const RowIndex *a, const RowIndex *b);

/* index_union for frames that are put side by side: names that differ are dropped. */
const RowIndex *joint_index(Python *py, const RowIndex *a, const RowIndex *b);

/* The rows with the labels of `index`, which are missing where `self` has none. */
Value frame_reindex(Python *py, Value self, const RowIndex *index);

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

/* None, NaN or NaT, as the program's value. */
bool is_missing_literal(Value value);

/* Empty and missing text: empty_text.c */

/* Strings of which none is missing, though some may be empty. */
Value none_missing(Python *py, Value strings);

Value missing_text(Python *py);
Value is_missing_text(Python *py, Value strings);

/* Ops take every "" for missing. A prefix on each string that is present keeps the order, and hides
 * the empty ones from them. as_key adds it to values of any dtype that need it. */
bool needs_prefix(Python *py, Value values);
Value with_prefix(Python *py, Value strings);
Value without_prefix(Python *py, Value strings);
Value as_key(Python *py, Value values);

/* Scalars, and conversion: scalars.c */

/* The `object` of each is a NamedArray with no axes. */
extern const Type timestamp_type, timedelta_type;

/* pd.NaT, which is a time or a duration as need be. */
extern const Type pandas_nat_type;

/* What pandas gives for one element: a Timestamp, a Timedelta, a str or NumPy's scalar. */
Value scalar_new(Python *py, NamedArray element);

/* What tolist gives for one element, and for a column. These peek. */
Value python_element(Python *py, NamedArray element);
Value column_items(Python *py, const NamedArray *column);

/* The array behind a Series, a flat Index, a Timestamp, a Timedelta or anything that as_array
 * takes, with no regard to labels. Its `values` tell a failure. */
NamedArray named_array_of(Python *py, Value value);

/* The dtype that pandas gives the columns together. DTYPE_UNKNOWN if it would hold objects. */
DType common_dtype(const NamedArray *columns, size_t count);

/* One column of all the elements of flat arrays or scalars. It refuses what has no common_dtype. */
NamedArray columns_joined(Python *py, const NamedArray *parts, size_t count);

/* Calling: module.c */

/* `self.name(...)` with positional arguments, as a program would. */
Value pandas_call(Python *py, Value self, const char *name, const Value *arguments, size_t count);

/* list(iterable) */
Value python_list(Python *py, Value iterable);

#define METHOD(py, self, name, ...) pandas_call(py, self, name, VALUES(__VA_ARGS__))
#define METHOD0(py, self, name) pandas_call(py, self, name, NULL, 0)
