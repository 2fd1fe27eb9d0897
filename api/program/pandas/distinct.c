/* Distinct values and rows: unique, value_counts, duplicated and drop_duplicates. */
#include "api/program/pandas/groupby.h"
#include "api/program/python/objects.h"

enum { SELF };

static const KeyRule as_seen = {.keeps_missing = true};

/* The columns of `subset`, or all. NULL on failure. */
static const DataFrame *compared_columns(Python *py, Value self, Value subset) {
    const DataFrame *frame = frame_of(is_some(subset) ? frame_select(py, self, subset) : self);
    if (frame && frame->count == 0)
        refuse(py, "there is no column to compare");
    return python_failed(py) ? NULL : frame;
}

static Value unique(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value self = arguments[SELF];
    const DataFrame *frame = frame_of(self);
    if (is_series(self) && frame->columns->timezone)
        return refuse(py, "unique of times with a zone is not supported: use drop_duplicates");
    const RowIndex *labels = groups_by_keys(py, frame->columns, frame->count, as_seen).labels;
    if (!labels)
        return NO_VALUE;
    return is_series(self) ? array_new(py, array_read(py, index_rows(labels)))
                           : index_value(py, labels);
}

static Value module_unique(Python *py, const Function *function, const Value *arguments) {
    Value series = arguments[SELF];
    if (!is_series(series) && !(is_array(series) && array_rank(series) == 1))
        return refuse(py, "pd.unique takes a Series or a flat array");
    if (is_array(series))
        series = series_new(py, index_default(py, series), named_array_of(py, series));
    return is_given(series) ? unique(py, function, &series) : NO_VALUE;
}

/* A DataFrame's methods have `subset` before a Series' parameters. */
static const Value *after_subset(const Value *arguments, Value *subset) {
    bool has_subset = is_dataframe(arguments[SELF]);
    *subset = has_subset ? arguments[1] : NO_VALUE;
    return arguments + has_subset;
}

enum { NORMALIZE = 1, SORT, ASCENDING, DROPNA };

static Value value_counts(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value subset;
    const Value *options = after_subset(arguments, &subset);
    const DataFrame *frame = compared_columns(py, arguments[SELF], subset);
    if (!frame)
        return NO_VALUE;
    KeyRule rule = {.keeps_missing = !flag_or(py, options[DROPNA], true)};
    Groups groups = groups_by_keys(py, frame->columns, frame->count, rule);
    Value counts = group_sizes(py, &groups);
    NamedArray column = {str_value("count"), counts};
    if (flag_or(py, options[NORMALIZE], false))
        column =
            (NamedArray){str_value("proportion"), NP(py, "divide", counts, OP(py, "sum", counts))};
    Value result = series_new(py, groups.labels, column);
    if (!flag_or(py, options[SORT], true))
        return result;
    Value keys = flag_or(py, options[ASCENDING], false) ? counts : OP(py, "negative", counts);
    return frame_take(py, result, OP(py, "argsort", keys), true);
}

enum { KEEP = 1, INPLACE, IGNORE_INDEX };

static Value follows_equal(Python *py, Value ids, bool is_reversed) {
    return OP(py, "logical_not", is_end_of_group(py, ids, is_reversed));
}

Value rows_repeated(Python *py, const NamedArray *keys, size_t count, Value keep) {
    Value ids = groups_by_keys(py, keys, count, as_seen).ids;
    if (keep.type == &bool_type && !keep.integer)
        return OP(py, "logical_or", follows_equal(py, ids, false), follows_equal(py, ids, true));
    bool keeps_last = names_equal(py, keep, str_value("last"));
    if (is_given(keep) && !keeps_last && !names_equal(py, keep, str_value("first")))
        return refuse(py, "keep must be 'first', 'last' or False");
    return follows_equal(py, ids, keeps_last);
}

static Value duplicates_of(Python *py, const Value *arguments) {
    Value subset;
    const Value *options = after_subset(arguments, &subset);
    const DataFrame *frame = compared_columns(py, arguments[SELF], subset);
    return frame ? rows_repeated(py, frame->columns, frame->count, options[KEEP]) : NO_VALUE;
}

static Value duplicated(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value self = arguments[SELF], flags = duplicates_of(py, arguments);
    if (self.type == &index_type)
        return flags;
    const RowIndex *index = frame_of(self)->index;
    if (is_dataframe(self) && index_has_names(index) && is_empty(py, flags))
        index = index_default(py, flags); /* as pandas has it */
    return series_new(py, index,
                      (NamedArray){is_series(self) ? series_column(self)->name : NONE, flags});
}

static Value drop_duplicates(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value self = arguments[SELF], subset;
    const Value *options = after_subset(arguments, &subset);
    Value result = frame_filter(py, self, OP(py, "logical_not", duplicates_of(py, arguments)));
    if (self.type == &index_type)
        return result;
    const DataFrame *kept = frame_of(result);
    if (kept && flag_or(py, options[IGNORE_INDEX], false))
        result = frame_like(py, self, index_default(py, index_rows(kept->index)), kept->columns);
    return frame_result(py, self, result, options[INPLACE]);
}

#define COUNTING "normalize=False, sort=True, ascending=False"
#define DROPPING "*, keep='first', inplace=False, ignore_index=False"

const Function distinct_row_methods[] = {
    {"value_counts", "self, subset=None, " COUNTING ", dropna=True", value_counts},
    {"duplicated", "self, subset=None, keep='first'", duplicated},
    {"drop_duplicates", "self, subset=None, " DROPPING, drop_duplicates},
    {0},
};

const Function distinct_value_methods[] = {
    {"unique", "self", unique},
    {"value_counts", "self, " COUNTING ", *, dropna=True", value_counts},
    {"duplicated", "self, keep='first'", duplicated},
    {"drop_duplicates", "self, " DROPPING, drop_duplicates},
    {0},
};

const Function distinct_functions[] = {
    {"unique", "values", module_unique},
    {0},
};
