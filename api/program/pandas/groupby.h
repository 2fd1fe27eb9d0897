/* What groupby and resample give: rows, and the id of each one's group for the segment ops. */
#pragma once

#include "api/program/pandas/families.h"

typedef struct Groups {
    Value ids;              /* int64 for each row, or -1. The last group has a row. */
    const RowIndex *labels; /* a row for each group */
    bool may_drop_rows;     /* an id may be -1 */
    bool is_unsorted;       /* the groups are in the order of their first rows */
    bool may_be_empty;      /* a group may have no row, as a bin of time may */
    Value times;            /* NO_VALUE, or what a group's rows are in the order of */
} Groups;

typedef struct KeyRule {
    bool is_sorted, keeps_missing;
} KeyRule;

/* The `object` of both types. */
typedef struct GroupBy {
    Value values; /* the Series or the DataFrame that methods work on, which lacks the keys */
    Value source; /* the whole of it, from which columns are selected */
    Groups groups;
    bool as_index, has_group_keys, is_selected;
    KeyRule rule;

    /* It stands for each group alone, inside a lambda. So rolling and ewm give their rows in their
     * own order and under their own index, as shift does. */
    bool keeps_rows;
} GroupBy;

extern const Type groupby_type, resampler_type;

static inline const GroupBy *groupby_of(Value value) {
    return value.object;
}

/* Groups: groups.c */

/* The groups of rows whose keys are all equal. There is at least one key. */
Groups groups_by_keys(Python *py, const NamedArray *keys, size_t count, KeyRule rule);

/* The groups' labels at some positions, with one more level. */
const RowIndex *labels_with_level(Python *py, const Groups *groups, Value positions,
                                  NamedArray level);

/* The ids, for a method that takes each group's rows in the frame's order. */
Value ids_along_rows(Python *py, const Groups *groups);

/* The number of rows in each group. */
Value group_sizes(Python *py, const Groups *groups);

/* Whether each row is the first of its group, or else the last. One whose id is -1 is neither. */
Value is_end_of_group(Python *py, Value ids, bool is_last);

/* For each row, its group's element of a flat array, or a missing one if it has no group. */
Value spread_to_rows(Python *py, const Groups *groups, Value per_group);

/* One output of an op that has several. */
Value output_at(Python *py, Value outputs, int position);

/* `values`, but a run fails with the message unless all of `condition` is true. */
Value asserted(Python *py, Value values, Value condition, const char *message);

/* An argument's truth, or `usual` if it is left out. */
bool flag_or(Python *py, Value argument, bool usual);

/* The types: groupby.c */

Value groupby_new(Python *py, const Type *type, const GroupBy *model);

/* Methods that give a row for each group end with this, which applies `as_index`. */
Value groupby_result(Python *py, const GroupBy *by, Value result);

/* A program's functions: group_agg.c and group_functions.c */

/* What a method took as `*args` and `**kwargs`. */
bool arguments_passed_on(Python *py, Value rest, Value keywords, Arguments *arguments);

/* For each group of a Series, the scalar that the function gives. */
NamedArray aggregate_by_function(Python *py, const GroupBy *by, Value function,
                                 const Arguments *rest);

/* For each row, what it gives for its group: a scalar, or a Series with the group's index. */
NamedArray transform_by_function(Python *py, const GroupBy *by, Value function,
                                 const Arguments *rest);

/* `quantile` with a list, which becomes a further level of the index: group_summaries.c */
Value several_quantiles(Python *py, Value self, const Sequence *qs, Value interpolation);

/* Whether each row's keys are also another's, as `duplicated` means it: distinct.c */
Value rows_repeated(Python *py, const NamedArray *keys, size_t count, Value keep);

/* Bins of time: bins.c. Its members are as the program gives them. */

typedef struct Binning {
    Value rule, closed, label, origin;
} Binning;

/* Every bin from the first time to the last: of each group of `within`, unless that is NULL. */
Groups groups_by_time(Python *py, const NamedArray *times, const Binning *binning,
                      const Groups *within);
