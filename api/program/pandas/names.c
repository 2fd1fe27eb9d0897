/* The names of columns and of levels. */
#include "api/names.h"
#include "api/program/pandas/frame.h"
#include "api/program/python/str.h"

#include <stdio.h>

Value as_name(Python *py, Value value) {
    if (python_failed(py))
        return NO_VALUE;
    Value name = is_library_scalar(value) ? python_scalar(py, value) : value;
    if (!is_given(name) || is_number(name) || name.type == &str_type || name.type == &none_type ||
        name.type == &tuple_type)
        return name;
    return refuse(py, "a %s cannot name a column: expected a str or a number", name.type->name);
}

bool names_equal(Python *py, Value a, Value b) {
    if (a.type == &str_type && b.type == &str_type)
        return spend_on_text(py, a.text) && text_equals(a.text, b.text);
    return is_given(a) && is_given(b) && items_equal(py, a, b);
}

Label name_label(Python *py, Value name) {
    Value text = python_repr(py, name);
    return is_given(text) ? text_label(text.text) : (Label){""};
}

const NamedArray *named_find(Python *py, const NamedArray *items, size_t count, Value name) {
    name = as_name(py, name);
    for (size_t i = 0; i < count && !python_failed(py); i++)
        if (names_equal(py, items[i].name, name))
            return &items[i];
    return NULL;
}

static const NamedArray *refuse_column(Python *py, const DataFrame *frame, Value name) {
    if (!is_given(name = as_name(py, name)))
        return NULL;
    Suggestion suggestion = {name.type == &str_type ? name.text : text_of("")};
    Label names = {""};
    for (size_t i = 0; i < min_size(frame->count, MAX_NAMES_COMPARED); i++) {
        Value own = frame->columns[i].name;
        const char *text = own.type == &str_type && own.text.length <= MAX_NAME_LENGTH
                               ? task_copy_string(py->task, own.text.bytes, own.text.length)
                               : NULL;
        if (text)
            suggestion_consider(&suggestion, text);
        label_append(&names, "%s%s", i ? ", " : "", name_label(py, own).text);
    }
    refuse(py, "KeyError: there is no column %s.%s The columns are [%s]", name_label(py, name).text,
           suggestion_label(&suggestion).text, names.text);
    return NULL;
}

const NamedArray *frame_column(Python *py, const DataFrame *frame, Value name) {
    const NamedArray *column = frame ? named_find(py, frame->columns, frame->count, name) : NULL;
    return column || !frame || python_failed(py) ? column : refuse_column(py, frame, name);
}

const NamedArray *frame_key(Python *py, const DataFrame *frame, Value name) {
    const NamedArray *level = frame && is_some(name)
                                  ? named_find(py, frame->index->levels, frame->index->count, name)
                                  : NULL;
    if (!level)
        return frame_column(py, frame, name);
    if (!named_find(py, frame->columns, frame->count, name))
        return level;
    refuse(py, "%s is both a level of the index and a column, which is ambiguous",
           name_label(py, name).text);
    return NULL;
}

const Sequence *name_list(Python *py, Value names) {
    if (python_failed(py))
        return NULL;
    bool is_several = names.type == &list_type || names.type == &index_type ||
                      names.type == &dict_view_type || names.type == &range_type ||
                      (is_array(names) && array_rank(names) > 0);
    return python_items(py, is_several ? names : TUPLE(py, names));
}

Value frame_select(Python *py, Value self, Value names) {
    const Sequence *list = name_list(py, names);
    NamedArray *columns = list ? columns_allocate(py, list->count) : NULL;
    if (!columns)
        return NO_VALUE;
    for (size_t i = 0; i < list->count; i++) {
        const NamedArray *column = frame_column(py, frame_of(self), list->items[i]);
        if (!column)
            return NO_VALUE;
        columns[i] = *column;
    }
    return frame_with(py, self, frame_of(self)->index, columns, list->count);
}

Value column_names(Python *py, const DataFrame *frame) {
    Value names = list_new(py, NULL, 0);
    for (size_t i = 0; i < frame->count && !python_failed(py); i++)
        list_append(py, names, frame->columns[i].name);
    return python_failed(py) ? NO_VALUE : names;
}

const RowIndex *columns_index(Python *py, const DataFrame *frame) {
    Value names = column_names(py, frame);
    NamedArray level = named_array_of(py, frame->count ? names : as_array(py, names, DTYPE_STRING));
    level.name = is_given(frame->columns_name) ? frame->columns_name : NONE;
    return index_new(py, &level, 1, true);
}

Value frame_numbers(Python *py, Value self) {
    const DataFrame *frame = frame_of(self);
    Value names = list_new(py, NULL, 0);
    for (size_t i = 0; i < frame->count; i++)
        if (has_dtype(frame->columns[i].values, DTYPES_NUMBER | DTYPES_BOOL))
            list_append(py, names, frame->columns[i].name);
    return frame_select(py, self, names);
}

bool is_among_words(const char *name, const char *words) {
    Label word;
    snprintf(word.text, sizeof word.text, " %s ", name);
    return strstr(words, word.text) != NULL;
}
