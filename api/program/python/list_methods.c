/* The methods of lists and tuples, and sorting. */
#include "api/program/python/objects.h"

typedef struct Keyed {
    Value key, item;
} Keyed;

/* With a NaN among them, the order would be an accident of Python's algorithm. */
static bool check_ordered(Python *py, Value key) {
    if (!is_given(key) || !python_spend(py, 1) || !python_descend(py))
        return false;
    const Sequence *parts = sequence_of(key);
    for (size_t i = 0; parts && i < parts->count; i++)
        if (!check_ordered(py, parts->items[i]))
            return false;
    if ((key.type == &float_type || is_library_scalar(key)) &&
        is_true(py, python_binary(py, OPERATOR_NOT_EQUAL, key, key)))
        return python_fail(py, "sorting a list that holds NaN is not supported: use np.sort");
    return !python_failed(py);
}

static bool precedes(Python *py, const Keyed *a, const Keyed *b, bool descends) {
    return python_spend(py, 2) &&
           is_true(py, python_binary(py, OPERATOR_LESS, (descends ? b : a)->key,
                                     (descends ? a : b)->key));
}

/* `spare` has room for half of the entries. */
static void merge_sort(Python *py, Keyed *entries, Keyed *spare, size_t count, bool descends) {
    if (count < 2 || python_failed(py))
        return;
    size_t half = count / 2;
    merge_sort(py, entries, spare, half, descends);
    merge_sort(py, entries + half, spare, count - half, descends);
    memcpy(spare, entries, half * sizeof *spare);
    for (size_t left = 0, right = half, out = 0; left < half; out++) {
        bool takes_right = right < count && precedes(py, &entries[right], &spare[left], descends);
        entries[out] = takes_right ? entries[right++] : spare[left++];
    }
}

Value list_sorted(Python *py, Value iterable, Value key, Value reverse) {
    Value result = list_new(py, NULL, 0);
    int64_t descends = 0;
    if (!list_extend(py, result, iterable) ||
        (is_given(reverse) && !python_integer(py, reverse, "reverse", &descends)))
        return NO_VALUE;
    Sequence *list = result.object;
    Keyed *entries = python_allocate(py, list->count + list->count / 2, sizeof *entries);
    if (!entries)
        return NO_VALUE;
    for (size_t i = 0; i < list->count; i++) {
        Value item = list->items[i];
        entries[i] =
            (Keyed){is_some(key) ? python_call(py, key, &(Arguments){&item, 1}) : item, item};
        if (!check_ordered(py, entries[i].key))
            return NO_VALUE;
    }
    merge_sort(py, entries, entries + list->count, list->count, descends != 0);
    for (size_t i = 0; i < list->count; i++)
        list->items[i] = entries[i].item;
    return python_failed(py) ? NO_VALUE : result;
}

static Value none_if(bool succeeded) {
    return succeeded ? NONE : NO_VALUE;
}

/* As in Python, the list is empty while its keys are computed. */
static Value sort(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Sequence *list = arguments[0].object, items = *list;
    list->count = list->capacity = 0;
    const Sequence *sorted = sequence_of(
        list_sorted(py, (Value){&list_type, .object = &items}, arguments[1], arguments[2]));
    if (!sorted || list->capacity > 0)
        return refuse(py, "ValueError: list modified during sort");
    *list = *sorted;
    return NONE;
}

static Value append(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return none_if(list_append(py, arguments[0], arguments[1]));
}

static Value extend(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return none_if(list_extend(py, arguments[0], arguments[1]));
}

static Value insert(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value start = python_index(py, arguments[1], "the index");
    Range tail;
    return none_if(slice_positions(py, slice_new(py, start, NONE, NONE),
                                   sequence_of(arguments[0])->count, &tail) &&
                   list_splice(py, arguments[0], (size_t)tail.start, 0, &arguments[2], 1));
}

static Value pop(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value index =
        is_given(arguments[1]) ? python_index(py, arguments[1], "the index") : int_value(-1);
    Value item = python_item(py, arguments[0], index);
    return is_given(item) && list_delete(py, arguments[0], index) ? item : NO_VALUE;
}

static Value find(Python *py, const Function *function, const Value *arguments) {
    const Sequence *sequence = arguments[0].object;
    for (size_t i = 0; i < sequence->count && !python_failed(py); i++)
        if (items_equal(py, sequence->items[i], arguments[1]))
            return int_value((int128_t)i);
    return refuse(py, "ValueError: %s.%s(x): x is not in the %s", arguments[0].type->name,
                  function->name, arguments[0].type->name);
}

static Value remove_first(Python *py, const Function *function, const Value *arguments) {
    return none_if(python_delete_item(py, arguments[0], find(py, function, arguments)));
}

static Value count(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *sequence = arguments[0].object;
    int64_t found = 0;
    for (size_t i = 0; i < sequence->count && !python_failed(py); i++)
        found += items_equal(py, sequence->items[i], arguments[1]);
    return python_failed(py) ? NO_VALUE : int_value(found);
}

static Value copy(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *list = arguments[0].object;
    return list_new(py, list->items, list->count);
}

static Value clear(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    return none_if(list_splice(py, arguments[0], 0, sequence_of(arguments[0])->count, NULL, 0));
}

static Value reverse(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *list = arguments[0].object;
    for (size_t i = 0; i < list->count / 2; i++) {
        Value first = list->items[i];
        list->items[i] = list->items[list->count - 1 - i];
        list->items[list->count - 1 - i] = first;
    }
    return none_if(python_spend(py, list->count / 4));
}

const Function tuple_methods[] = {
    {"count", "self, value, /", count},
    {"index", "self, value, /", find},
    {0},
};

const Function list_methods[] = {
    {"append", "self, object, /", append},
    {"clear", "self, /", clear},
    {"copy", "self, /", copy},
    {"count", "self, value, /", count},
    {"extend", "self, iterable, /", extend},
    {"index", "self, value, /", find},
    {"insert", "self, index, object, /", insert},
    {"pop", "self, index=-1, /", pop},
    {"remove", "self, value, /", remove_first},
    {"reverse", "self, /", reverse},
    {"sort", "self, /, *, key=None, reverse=False", sort},
    {0},
};
