/* Iterating over any value. As in Python, a list is read as it is at each turn, and a dict's keys
 * must not change meanwhile. */
#include "api/program/python/interpreter.h"
#include "api/program/python/str.h"

#include <assert.h>

enum { STEPS_PER_ITEM = 2 };

const Type iterator_type = {"iterator", .is_builtin = true};

static bool is_dict_or_view(Value value) {
    return value.type == &dict_type || value.type == &dict_view_type;
}

static DictView view_of(Value value) {
    assert(value.object);
    return value.type == &dict_type ? (DictView){value, DICT_KEYS}
                                    : *(const DictView *)value.object;
}

bool cursor_start(Python *py, Cursor *cursor, Value iterable) {
    if (is_given(iterable) && iterable.type->items)
        iterable = iterable.type->items(py, iterable);
    *cursor = (Cursor){iterable};
    if (!is_given(iterable))
        return false;
    if (iterable.type == &iterator_type)
        return true;
    if (is_dict_or_view(iterable))
        return dict_prepare(py, view_of(iterable).dict, &cursor->version) &&
               python_length(py, iterable, &cursor->count);
    if (!iterable.type->length || !iterable.type->item)
        return python_fail(py, "TypeError: '%s' object is not iterable", iterable.type->name);
    return python_length(py, iterable, &cursor->count);
}

bool cursor_start_reversed(Python *py, Cursor *cursor, Value iterable) {
    if (iterable.type == &iterator_type)
        return python_fail(py, "TypeError: an iterator is not reversible: make a list of it first");
    if (iterable.type == &str_type)
        return cursor_start(py, cursor,
                            python_item(py, iterable, slice_new(py, NONE, NONE, int_value(-1))));
    if (!cursor_start(py, cursor, iterable))
        return false;
    cursor->is_reversed = true;
    return true;
}

static Value next_of_iterator(Python *py, Iterator *iterator) {
    if (iterator->is_running)
        return refuse(py, "ValueError: generator already executing");
    if (!python_descend(py))
        return NO_VALUE;
    iterator->is_running = true;
    Value item = iterator->next(py, iterator);
    iterator->is_running = false;
    return item;
}

/* A str's position is in bytes. */
static Value next_character(Cursor *cursor) {
    Text text = cursor->source.text;
    size_t start = (size_t)cursor->position, end = start;
    if (start == text.length)
        return NO_VALUE;
    utf8_take(text, &end);
    cursor->position = (int64_t)end;
    return text_value(text_between(text, start, end));
}

static Value dict_part_at(Python *py, DictView view, int64_t position) {
    const Value *keys, *values;
    size_t count;
    dict_entries(view.dict, &keys, &values, &count);
    return view.part == DICT_KEYS     ? keys[position]
           : view.part == DICT_VALUES ? values[position]
                                      : TUPLE(py, keys[position], values[position]);
}

static Value next_by_position(Python *py, Cursor *cursor) {
    Value source = cursor->source;
    int64_t taken = cursor->position++;
    int64_t position = cursor->is_reversed ? cursor->count - 1 - taken : taken;
    const Sequence *sequence = sequence_of(source);
    if (sequence)
        return (size_t)position < sequence->count ? sequence->items[position] : NO_VALUE;
    if (is_dict_or_view(source) && dict_version(view_of(source).dict) != cursor->version)
        return refuse(py, "RuntimeError: dictionary keys changed during iteration");
    if (taken >= cursor->count)
        return NO_VALUE;
    return is_dict_or_view(source) ? dict_part_at(py, view_of(source), position)
                                   : python_item(py, source, int_value(position));
}

Value cursor_next(Python *py, Cursor *cursor) {
    if (!is_given(cursor->source) || !python_spend(py, STEPS_PER_ITEM))
        return NO_VALUE;
    if (cursor->source.type == &iterator_type)
        return next_of_iterator(py, cursor->source.object);
    Value item =
        cursor->source.type == &str_type ? next_character(cursor) : next_by_position(py, cursor);
    if (!is_given(item))
        cursor->source = NO_VALUE;
    return item;
}
