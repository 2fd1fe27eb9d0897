/* sort_values, sort_index, nlargest and nsmallest. Rows that tie keep their order. */
#include "api/program/numpy/dtypes.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/times.h"
#include "api/program/python/objects.h"

/* Each string's place among the distinct ones, which are usually few. */
static Value ranks_of_strings(Python *py, Value strings) {
    Value unique = OP(py, "unique", strings), distinct = python_item(py, unique, int_value(0));
    Value ranks = OP(py, "searchsorted", OP(py, "sort", distinct), distinct);
    return with_missing(py,
                        OP(py, "gather", array_cast(py, ranks, DTYPE_FLOAT64),
                           python_item(py, unique, int_value(1))),
                        is_missing(py, strings));
}

/* What ascends as the values are wanted, with the missing ones last. */
static Value sort_key(Python *py, Value values, bool ascends) {
    if (has_dtype(values, DTYPES_STRING))
        values = ranks_of_strings(py, values);
    if (ascends)
        return values;
    if (has_dtype(values, DTYPES_FLOAT))
        return OP(py, "negative", values);
    return NP(py, "invert", is_temporal(values) ? ticks_of(py, values) : values);
}

/* Sorts stably by one more key. `order` is no value at first. The head of a sort needs no sort,
 * but only if its length is known. */
static Value refined(Python *py, Value order, Value key) {
    const Traced *first = is_given(order) ? NULL : array_read(py, key);
    if (first && !trace_measure_if_streaming(py->trace, first, py->at))
        return NO_VALUE;
    return is_given(order)
               ? OP(py, "gather", order, OP(py, "argsort", OP(py, "gather", key, order)))
               : OP(py, "argsort", key);
}

typedef struct Ordering {
    const NamedArray *keys;
    size_t count;
    Value ascending; /* a flag, a list with one for each key, or no value */
    Value na_position;
} Ordering;

static Value order_of(Python *py, const Ordering *ordering) {
    const Sequence *flags = sequence_of(ordering->ascending);
    bool is_missing_first = names_equal(py, ordering->na_position, str_value("first"));
    if (is_given(ordering->na_position) && !is_missing_first &&
        !names_equal(py, ordering->na_position, str_value("last")))
        return refuse(py, "ValueError: na_position is 'first' or 'last'");
    if (ordering->count == 0 || (flags && flags->count != ordering->count))
        return refuse(py,
                      "ValueError: expected one or more keys, and as many items in `ascending`");
    Value order = NO_VALUE;
    for (size_t i = ordering->count; i-- > 0 && !python_failed(py);) {
        Value values = ordering->keys[i].values,
              flag = flags ? flags->items[i] : ordering->ascending;
        if (is_given(flag) && !is_int(flag))
            return refuse(py, "ValueError: `ascending` takes bools");
        order = refined(py, order, sort_key(py, values, !is_given(flag) || flag.integer));
        if (is_missing_first && can_be_missing(values))
            order = refined(py, order, is_present(py, values));
    }
    return order;
}

/* The Series itself, or the columns and levels that `by` names. */
static bool read_keys(Python *py, Value self, Value by, Ordering *ordering) {
    ordering->keys = frame_of(self)->columns;
    ordering->count = 1;
    if (is_series(self))
        return true;
    const Sequence *names = name_list(py, by);
    NamedArray *keys = names ? columns_allocate(py, names->count) : NULL;
    for (size_t i = 0; keys && i < names->count; i++) {
        const NamedArray *key = frame_key(py, frame_of(self), names->items[i]);
        if (!key)
            return false;
        keys[i] = *key;
    }
    ordering->keys = keys;
    ordering->count = keys ? names->count : 0;
    return keys != NULL;
}

#define SORT_KEYWORDS                                                                              \
    "*, ascending=True, inplace=False, kind='quicksort', na_position='last', ignore_index=False"
enum { ASCENDING, INPLACE, KIND, NA_POSITION, IGNORE_INDEX };

static Value sorted_by(Python *py, Value self, Ordering ordering, const Value *keywords) {
    ordering.ascending = keywords[ASCENDING];
    ordering.na_position = keywords[NA_POSITION];
    Value sorted = frame_take(py, self, order_of(py, &ordering), true);
    return frame_result(py, self, frame_renumbered(py, sorted, keywords[IGNORE_INDEX]),
                        keywords[INPLACE]);
}

static Value sort_values(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0];
    Ordering ordering;
    (void)function;
    return read_keys(py, self, arguments[1], &ordering)
               ? sorted_by(py, self, ordering, arguments + 1 + is_dataframe(self))
               : NO_VALUE;
}

static Value sort_index(Python *py, const Function *function, const Value *arguments) {
    const RowIndex *index = frame_of(arguments[0])->index;
    (void)function;
    return sorted_by(py, arguments[0], (Ordering){index->levels, index->count}, arguments + 1);
}

static Value top_positions(Python *py, Value values, int64_t n, Value ascends) {
    return python_item(py, OP(py, "top_k", values, int_value(n), bool_value(true), ascends),
                       int_value(1));
}

/* What comes last in either direction. */
static Value worst_of(Python *py, Value values, Value ascends) {
    if (!has_dtype(values, DTYPES_INTEGER))
        return missing_like(py, values);
    const DTypeTraits *traits = &dtype_traits[array_dtype(values)];
    Value worst = ascends.integer ? int_value(traits->highest) : int_value(traits->lowest);
    return as_array(py, worst, array_dtype(values));
}

/* top_k needs `n` rows. So that there are, spare ones follow the last, and lose every tie. */
static Value top_positions_among_any(Python *py, Value values, int64_t n, Value ascends) {
    Value spare = OP(py, "broadcast_to", worst_of(py, values, ascends), TUPLE(py, int_value(n)));
    Value top = top_positions(py, OP(py, "concat", TUPLE(py, values, spare)), n, ascends);
    return OP(py, "boolean_mask", top, OP(py, "less", top, row_count(py, values)));
}

enum { MAX_SPARE_ROWS = 4096 };

/* The first `n` positions in order. With several keys, pandas has rules of its own for NaN. */
static Value first_positions(Python *py, const Ordering *ordering, int64_t n) {
    Value values = ordering->keys->values;
    int64_t rows = known_rows(values);
    bool is_plain = ordering->count == 1 && n > 0;
    if (is_plain && is_temporal(values)) {
        Value ticks = ticks_of(py, values);
        values = OP(py, "where", is_missing(py, values), worst_of(py, ticks, ordering->ascending),
                    ticks);
    }
    if (is_plain && rows != UNKNOWN && n <= rows)
        return top_positions(py, values, n, ordering->ascending);
    if (is_plain && has_dtype(values, DTYPES_FLOAT | DTYPES_INTEGER) && n <= MAX_SPARE_ROWS)
        return top_positions_among_any(py, values, n, ordering->ascending);
    Value order = python_item(py, order_of(py, ordering), slice_new(py, NONE, int_value(n), NONE));
    for (size_t i = 0; ordering->count > 1 && i < ordering->count; i++)
        order = provided(py, order, is_present(py, ordering->keys[i].values),
                         "one of several keys has missing values: use sort_values and head");
    return order;
}

static Value extremes(Python *py, const Function *function, const Value *arguments) {
    Value self = arguments[0], keep = arguments[2 + is_dataframe(self)];
    Ordering ordering = {.ascending = bool_value(function->variant)};
    int64_t n = 5;
    if ((is_given(arguments[1]) && !python_integer(py, arguments[1], "n", &n)) ||
        !read_keys(py, self, arguments[2], &ordering))
        return NO_VALUE;
    if (ordering.count == 0 || (is_given(keep) && !names_equal(py, keep, str_value("first"))))
        return refuse(py, "%s takes one or more columns, and only keep='first'", function->name);
    for (size_t i = 0; i < ordering.count; i++)
        if (has_dtype(ordering.keys[i].values, DTYPES_STRING))
            return refuse(py, "TypeError: %s does not take strings: use sort_values and head",
                          function->name);
    return frame_take(py, self, first_positions(py, &ordering, n < 0 ? 0 : n), true);
}

const Function dataframe_sorting_methods[] = {
    {"sort_values", "self, by, " SORT_KEYWORDS, sort_values},
    {"sort_index", "self, " SORT_KEYWORDS, sort_index},
    {"nlargest", "self, n, columns, keep='first'", extremes, .variant = false},
    {"nsmallest", "self, n, columns, keep='first'", extremes, .variant = true},
    {0},
};

const Function series_sorting_methods[] = {
    {"sort_values", "self, " SORT_KEYWORDS, sort_values},
    {"sort_index", "self, " SORT_KEYWORDS, sort_index},
    {"nlargest", "self, n=5, keep='first'", extremes, .variant = false},
    {"nsmallest", "self, n=5, keep='first'", extremes, .variant = true},
    {0},
};
