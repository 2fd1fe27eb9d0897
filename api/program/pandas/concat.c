/* pd.concat: frames with the same columns one below another, or any frames side by side. */
#include "api/program/pandas/families.h"
#include "api/program/python/objects.h"

static NamedArray joined_named(Python *py, const NamedArray *parts, size_t count) {
    NamedArray joined = columns_joined(py, parts, count);
    for (size_t i = 1; i < count && !python_failed(py); i++)
        if (!names_equal(py, parts[i].name, parts->name))
            joined.name = NONE;
    return joined;
}

static const RowIndex *joined_index(Python *py, const Sequence *frames, NamedArray *parts) {
    size_t count = frame_of(frames->items[0])->index->count;
    NamedArray *levels = columns_allocate(py, count);
    for (size_t level = 0; level < count && !python_failed(py); level++) {
        for (size_t i = 0; i < frames->count; i++) {
            const RowIndex *index = frame_of(frames->items[i])->index;
            if (index->count != count) {
                refuse(py, "the indexes have different numbers of levels: give ignore_index=True");
                return NULL;
            }
            parts[i] = index->levels[level];
        }
        levels[level] = joined_named(py, parts, frames->count);
    }
    return index_new(py, levels, count, false);
}

static Value one_below_another(Python *py, const Sequence *frames, bool ignores_index) {
    Value first = frames->items[0];
    const DataFrame *model = frame_of(first);
    NamedArray *columns = columns_allocate(py, model->count);
    NamedArray *parts = python_allocate(py, frames->count, sizeof *parts);
    for (size_t column = 0; column < model->count && !python_failed(py); column++) {
        for (size_t i = 0; i < frames->count; i++) {
            const DataFrame *frame = frame_of(frames->items[i]);
            const NamedArray *part = is_series(first) ? frame->columns
                                                      : named_find(py, frame->columns, frame->count,
                                                                   model->columns[column].name);
            if (!part || frames->items[i].type != first.type || frame->count != model->count)
                return refuse(
                    py, "concat puts rows below one another only if they have the same columns");
            parts[i] = *part;
        }
        columns[column] = joined_named(py, parts, frames->count);
    }
    if (python_failed(py) || model->count == 0)
        return refuse(
            py, "concat does not take a DataFrame with no columns: collect the others in a list");
    return frame_like(py, first,
                      ignores_index ? index_default(py, columns->values)
                                    : joined_index(py, frames, parts),
                      columns);
}

static Value side_by_side(Python *py, const Sequence *frames) {
    const RowIndex *index = frame_of(frames->items[0])->index;
    size_t count = 0, unnamed = 0;
    for (size_t i = 0; i < frames->count; i++) {
        const DataFrame *frame = frame_of(frames->items[i]);
        if (!index_equals(py, index, frame->index))
            return refuse(py,
                          "concat puts columns side by side only if they have the same labels: use "
                          "merge, or pd.DataFrame of a dict");
        index = joint_index(py, index, frame->index);
        count += frame->count;
    }
    NamedArray *columns = columns_allocate(py, count), *next = columns;
    for (size_t i = 0; columns && i < frames->count; i++) {
        const DataFrame *frame = frame_of(frames->items[i]);
        for (size_t j = 0; j < frame->count; j++, next++) {
            *next = frame->columns[j];
            next->name = is_some(next->name) ? next->name : int_value(unnamed++);
        }
    }
    return dataframe_new(py, index, columns, count);
}

static Value concat(Python *py, const Function *function, const Value *arguments) {
    enum { OBJS, AXIS, IGNORE_INDEX };
    const Sequence *frames = arguments[OBJS].type == &dict_type || frame_of(arguments[OBJS])
                                 ? NULL
                                 : python_items(py, arguments[OBJS]);
    bool is_valid = frames && frames->count > 0, is_columns;
    for (size_t i = 0; is_valid && i < frames->count; i++)
        is_valid = is_series(frames->items[i]) || is_dataframe(frames->items[i]);
    if (!is_valid)
        return refuse(py, "%s takes a list of one or more DataFrames or Series", function->name);
    bool ignores_index = is_given(arguments[IGNORE_INDEX]) && is_true(py, arguments[IGNORE_INDEX]);
    if (!axis_is_columns(py, (Value){&dataframe_type}, arguments[AXIS], &is_columns))
        return NO_VALUE;
    if (is_columns && ignores_index)
        return refuse(py, "concat does not take ignore_index=True with axis=1");
    return is_columns ? side_by_side(py, frames) : one_below_another(py, frames, ignores_index);
}

const Function concat_functions[] = {
    {"concat", "objs, *, axis=0, ignore_index=False", concat},
    {0},
};
