/* Lining up two operands, by their rows' labels and their columns' names. */
#include "api/program/pandas/arithmetic.h"
#include "api/program/python/objects.h"

NamedArray operand_of(Python *py, Value value) {
    bool is_plain = is_number(value) || value.type == &str_type || is_missing_literal(value);
    return is_plain ? (NamedArray){NONE, value} : named_array_of(py, value);
}

/* An operand, as an item for each column of the result. With a `step` of 0, one serves for all. */
typedef struct Side {
    const NamedArray *items;
    size_t step;
} Side;

static Side one_for_all(Python *py, NamedArray item) {
    NamedArray *copy = columns_allocate(py, 1);
    if (copy)
        *copy = item;
    return (Side){copy};
}

static void check_names(Python *py, Value names, const DataFrame *model) {
    if (!names_equal(py, names, column_names(py, model)))
        refuse(py, "the operands' columns are %s and %s: select the same ones, in the same order%s",
               name_label(py, column_names(py, model)).text, name_label(py, names).text,
               ". A Series stands for a row, unless a method such as sub or div is given axis=0");
}

/* The last axis goes across the columns. What is left keeps an axis, so that it is not weak. */
static Side split_by_column(Python *py, NamedArray whole, const DataFrame *model) {
    const Shape *shape = is_given(whole.values) ? array_shape(py, whole.values) : NULL;
    if (shape && (shape->rank > 2 || shape->dims[shape->rank - 1] != (int64_t)model->count))
        refuse(py,
               "ValueError: an array beside a DataFrame must have an item for each of its %zu "
               "columns",
               model->count);
    NamedArray *items = columns_allocate(py, model->count);
    for (size_t i = 0; shape && i < model->count && !python_failed(py); i++) {
        items[i] = with_values(
            &whole, shape->rank == 1 ? OP(py, "gather", whole.values, TUPLE(py, int_value(i)))
                                     : OP(py, "gather", whole.values, int_value(i), int_value(1)));
        if (shape->rank == 2)
            items[i] = column_for(py, model->index, items[i].values);
    }
    return (Side){items, 1};
}

static Side side_of(Python *py, Value value, Value model, const Combining *combining) {
    const DataFrame *frame = frame_of(value), *wanted = frame_of(model);
    if (is_dataframe(value)) {
        check_names(py, column_names(py, frame), wanted);
        return (Side){frame->columns, 1};
    }
    bool is_row = is_dataframe(model) && !combining->series_is_column;
    if (is_series(value) && !is_row)
        return (Side){frame->columns};
    if (is_series(value))
        check_names(py, METHOD0(py, index_value(py, frame->index), "tolist"), wanted);
    NamedArray operand = operand_of(py, value);
    if (!is_array(operand.values) || array_rank(operand.values) == 0 ||
        value.object == model.object)
        return one_for_all(py, operand);
    return is_row ? split_by_column(py, operand, wanted)
                  : one_for_all(py, column_for(py, wanted->index, value));
}

static bool align_rows(Python *py, Value *left, Value *right, const Combining *combining) {
    bool is_mixed = is_dataframe(*left) != is_dataframe(*right);
    if (!frame_of(*left) || !frame_of(*right) || left->type == &index_type ||
        right->type == &index_type || (is_mixed && !combining->series_is_column))
        return true;
    const RowIndex *a = frame_of(*left)->index, *b = frame_of(*right)->index;
    if (combining->needs_equal_labels)
        return index_equals(py, a, b) ||
               python_fail(py, "ValueError: the operands have different labels: select the same "
                               "rows of both, or use .to_numpy() to go by position");
    const RowIndex *index = index_union(py, a, b);
    *left = frame_reindex(py, *left, index);
    *right = frame_reindex(py, *right, index);
    return !python_failed(py);
}

static int precedence(Value value) {
    return is_dataframe(value) ? 3 : is_series(value) ? 2 : value.type == &index_type;
}

Value frames_combine(Python *py, Value left, Value right, const Combining *combining) {
    if (python_failed(py) || !align_rows(py, &left, &right, combining))
        return NO_VALUE;
    Value model = precedence(left) >= precedence(right) ? left : right;
    const DataFrame *frame = frame_of(model);
    Side a = side_of(py, left, model, combining), b = side_of(py, right, model, combining);
    NamedArray *columns = columns_allocate(py, frame->count);
    for (size_t i = 0; i < frame->count && !python_failed(py); i++) {
        columns[i] =
            combining->combine(py, a.items[i * a.step], b.items[i * b.step], combining->context);
        bool loses_name = !is_dataframe(model) && frame_of(left) && frame_of(right) &&
                          !names_equal(py, a.items->name, b.items->name);
        columns[i].name = loses_name ? NONE : frame->columns[i].name;
    }
    if (!python_failed(py) && model.type == &index_type && has_dtype(columns->values, DTYPES_BOOL))
        return array_new(py, array_read(py, columns->values));
    return frame_like(py, model, frame->index, columns);
}
