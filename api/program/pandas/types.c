/* What the language asks of a DataFrame, a Series and an Index. */
#include "api/program/pandas/arithmetic.h"
#include "api/program/pandas/families.h"
#include "api/program/pandas/lending.h"
#include "api/program/pandas/selecting.h"
#include "api/program/python/objects.h"

/* Names that pandas has for itself, and that columns are likely to have too. */
bool is_dataframe_member(const char *name) {
    return is_among_words(
        name, " T abs add agg align all any apply at attrs axes bool boxplot clip columns "
              "combine compare copy corr count cov describe diff div dot drop dtypes empty "
              "eq eval filter flags ge get gt head hist index info insert items join keys "
              "kurt kurtosis le loc lt map mask max mean median melt merge min mod mode mul "
              "ndim ne pipe pivot plot pop pow prod product quantile query rank rename "
              "replace round sample sem shape shift size skew stack std style sub sum tail "
              "take to_dict to_json transform truncate update values var where xs ");
}

bool is_series_member(const char *name) {
    return is_dataframe_member(name) ||
           is_among_words(name,
                          " array between cat dt dtype item list name repeat str struct unique ");
}

static Value frame_attribute(Python *py, Value self, const char *name) {
    Owner owner = is_dataframe(self) ? OWNER_DATAFRAME
                  : is_series(self)  ? OWNER_SERIES
                                     : OWNER_INDEX;
    Value member = pandas_member(py, owner, self, name);
    if (is_given(member) || python_failed(py))
        return member;
    const DataFrame *frame = frame_of(self);
    if (is_series(self) && !is_series_member(name) &&
        has_dtype(index_rows(frame->index), DTYPES_STRING) &&
        traced_constant(array_read(py, index_rows(frame->index))) &&
        is_true(py, python_contains(py, self, str_value(name))))
        return frame_item(py, self, str_value(name));
    const NamedArray *column =
        is_dataframe(self) ? named_find(py, frame->columns, frame->count, str_value(name)) : NULL;
    if (column && is_dataframe_member(name))
        return refuse(py, "DataFrame.%s is pandas' own: for the column, write [\"%s\"]", name,
                      name);
    if (column)
        return series_new(py, frame->index, *column);
    if (is_dataframe(self) && !is_dataframe_member(name))
        return refuse(
            py,
            "a DataFrame has no column or supported method \"%s\". Its columns are %s, and GET "
            "/functions lists the methods",
            text_label(text_of(name)).text, name_label(py, column_names(py, frame)).text);
    return refuse_pandas_member(py, owner, name);
}

static bool frame_length(Python *py, Value self, int64_t *length) {
    return python_integer(py, row_count(py, index_rows(frame_of(self)->index)), "the length",
                          length);
}

static Value frame_items(Python *py, Value self) {
    return is_dataframe(self) ? column_names(py, frame_of(self)) : METHOD0(py, self, "tolist");
}

/* As for a dict, `in` asks about the labels. */
static Value frame_contains(Python *py, Value self, Value wanted) {
    const DataFrame *frame = frame_of(self);
    if (is_dataframe(self))
        return bool_or_failure(py, named_find(py, frame->columns, frame->count, wanted) != NULL);
    if (frame->index->count > 1 || is_temporal(index_rows(frame->index)))
        return refuse(
            py,
            "`in` does not take an index of times or of several levels: compare, and use .any()");
    Value found = METHOD(py, index_value(py, frame->index), "isin", list_new(py, &wanted, 1));
    return bool_or_failure(py, is_true(py, OP(py, "any", found)));
}

static Value frame_condition(Python *py, Value self) {
    return refuse(
        py,
        "ValueError: a %s is not one value, for a condition: use .any(), .all() or .empty, "
        "and & and | rather than `and` and `or`",
        self.type->name);
}

static Value frame_round(Python *py, Value self, Value digits) {
    return pandas_call(py, self, "round", &digits, is_some(digits));
}

#define FRAME_SLOTS                                                                                \
    .attribute = frame_attribute, .item = frame_item, .length = frame_length,                      \
    .contains = frame_contains, .unary = frame_unary, .binary = frame_binary,                      \
    .in_place = frame_in_place, .round = frame_round, .condition = frame_condition,                \
    .items = frame_items, .array = frame_array, .override = frame_override

const Type dataframe_type = {"DataFrame", FRAME_SLOTS, .set_item = frame_set_item,
                             .delete_item = frame_delete_item,
                             .set_attribute = frame_set_attribute};
const Type series_type = {"Series", FRAME_SLOTS, .set_item = frame_set_item,
                          .set_attribute = frame_set_attribute};
const Type index_type = {"Index", FRAME_SLOTS};
