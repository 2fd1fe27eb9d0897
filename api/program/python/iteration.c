/* The builtins that make iterators. As Python's, they do nothing until an item is asked for. */
#include "api/program/python/objects.h"

typedef Value NextItem(Python *py, Iterator *iterator);

static Value iterator_new(Python *py, NextItem *next, Value state, const Value *iterables,
                          size_t count) {
    Cursor *cursors = python_allocate(py, count, sizeof *cursors);
    for (size_t i = 0; cursors && i < count; i++)
        if (!cursor_start(py, &cursors[i], iterables[i]))
            return NO_VALUE;
    return object_new(py, &iterator_type, &(Iterator){next, cursors, count, state},
                      sizeof(Iterator));
}

static Value next_plain(Python *py, Iterator *iterator) {
    return cursor_next(py, iterator->cursors);
}

static Value iter(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return arguments[0].type == &iterator_type ? arguments[0]
                                               : iterator_new(py, next_plain, NONE, arguments, 1);
}

static Value next(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    if (arguments[0].type != &iterator_type)
        return refuse(py, "TypeError: '%s' object is not an iterator", arguments[0].type->name);
    Value item = cursor_next(py, &(Cursor){arguments[0]});
    if (is_given(item) || python_failed(py))
        return item;
    return is_given(arguments[1]) ? arguments[1]
                                  : refuse(py, "StopIteration: the iterator has no more items");
}

static Value reversed(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Cursor *cursor = python_allocate(py, 1, sizeof *cursor);
    if (!cursor || !cursor_start_reversed(py, cursor, arguments[0]))
        return NO_VALUE;
    return object_new(py, &iterator_type, &(Iterator){next_plain, cursor, 1}, sizeof(Iterator));
}

/* Its state is the next count. */
static Value next_counted(Python *py, Iterator *iterator) {
    Value item = cursor_next(py, iterator->cursors), count = iterator->state;
    if (!is_given(item))
        return NO_VALUE;
    iterator->state = python_binary(py, OPERATOR_ADD, count, int_value(1));
    return TUPLE(py, count, item);
}

static Value enumerate(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value start = is_given(arguments[1]) ? python_index(py, arguments[1], "start") : int_value(0);
    return iterator_new(py, next_counted, start, arguments, 1);
}

/* A tuple of each iterable's next item. If one has ended, `*ended` is its position. */
static Value next_of_each(Python *py, Iterator *iterator, size_t *ended) {
    Value room[4];
    Sequence items = {room, 0, COUNT_OF(room)};
    while (items.count < iterator->count &&
           list_append(py, (Value){&list_type, .object = &items},
                       cursor_next(py, &iterator->cursors[items.count])))
        continue;
    *ended = items.count;
    return items.count > 0 && items.count == iterator->count
               ? tuple_new(py, items.items, items.count)
               : NO_VALUE;
}

/* Its state says whether it is strict. */
static Value next_zipped(Python *py, Iterator *iterator) {
    size_t ended;
    Value items = next_of_each(py, iterator, &ended);
    if (is_given(items) || !iterator->state.integer)
        return items;
    bool is_uneven = ended > 0;
    for (size_t i = 1; i < iterator->count && !is_uneven; i++)
        is_uneven = is_given(cursor_next(py, &iterator->cursors[i]));
    return is_uneven ? refuse(py, "ValueError: the arguments of a strict zip() differ in length")
                     : NO_VALUE;
}

static Value zip(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *iterables = arguments[0].object;
    Value is_strict = bool_value(is_given(arguments[1]) && is_true(py, arguments[1]));
    return iterator_new(py, next_zipped, is_strict, iterables->items, iterables->count);
}

/* Its state is the function. */
static Value next_mapped(Python *py, Iterator *iterator) {
    size_t ended;
    const Sequence *items = sequence_of(next_of_each(py, iterator, &ended));
    return items ? python_call(py, iterator->state, &(Arguments){items->items, items->count})
                 : NO_VALUE;
}

static Value map(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *iterables = arguments[1].object;
    if (iterables->count == 0)
        return refuse(py, "TypeError: map() needs a function and an iterable");
    return iterator_new(py, next_mapped, arguments[0], iterables->items, iterables->count);
}

/* Its state is the test, or None. */
static Value next_filtered(Python *py, Iterator *iterator) {
    Value item, test = iterator->state;
    while (is_given(item = cursor_next(py, iterator->cursors)))
        if (is_true(py, is_some(test) ? python_call(py, test, &(Arguments){&item, 1}) : item))
            break;
    return item;
}

static Value filter(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return iterator_new(py, next_filtered, arguments[0], &arguments[1], 1);
}

const Function iteration_functions[] = {
    {"enumerate", "iterable, start=0", enumerate},
    {"filter", "function, iterable, /", filter},
    {"iter", "iterable, /", iter},
    {"map", "function, /, *iterables", map},
    {"next", "iterator, default=..., /", next},
    {"reversed", "sequence, /", reversed},
    {"zip", "*iterables, strict=False", zip},
    {0},
};
