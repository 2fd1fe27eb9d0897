/* The methods of dicts, and the views that some of them give. */
#include "api/program/python/objects.h"

static bool view_length(Python *py, Value self, int64_t *length) {
    return python_length(py, ((const DictView *)self.object)->dict, length);
}

static Value view_contains(Python *py, Value self, Value wanted) {
    const DictView *view = self.object;
    if (view->part == DICT_KEYS)
        return python_contains(py, view->dict, wanted);
    Value items = list_new(py, NULL, 0);
    return list_extend(py, items, self) ? python_contains(py, items, wanted) : NO_VALUE;
}

const Type dict_view_type = {"dict_view", .length = view_length, .contains = view_contains,
                             .is_builtin = true};

static bool set_pair(Python *py, Value dict, Value item) {
    const Sequence *pair = python_items(py, item);
    if (pair && pair->count != 2)
        return python_fail(py, "ValueError: a dict is made of pairs, and this has %zu items",
                           pair->count);
    return pair && dict_set(py, dict, pair->items[0], pair->items[1]);
}

bool dict_update(Python *py, Value dict, Value source) {
    Cursor cursor;
    if (!is_given(dict) || !cursor_start(py, &cursor, source))
        return false;
    for (Value item; is_given(item = cursor_next(py, &cursor));)
        if (source.type == &dict_type ? !dict_set(py, dict, item, dict_find(py, source, item))
                                      : !set_pair(py, dict, item))
            return false;
    return !python_failed(py);
}

static Value view(Python *py, const Function *function, const Value *arguments) {
    return object_new(py, &dict_view_type, &(DictView){arguments[0], (DictPart)function->variant},
                      sizeof(DictView));
}

enum { GET, SET_DEFAULT };

static Value get(Python *py, const Function *function, const Value *arguments) {
    Value found = dict_find(py, arguments[0], arguments[1]);
    if (is_given(found) || python_failed(py))
        return found;
    Value fallback = is_given(arguments[2]) ? arguments[2] : NONE;
    return function->variant == GET || dict_set(py, arguments[0], arguments[1], fallback)
               ? fallback
               : NO_VALUE;
}

static Value pop(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value found = dict_remove(py, arguments[0], arguments[1]);
    if (is_given(found) || python_failed(py))
        return found;
    return is_given(arguments[2]) ? arguments[2] : refuse_missing_key(py, arguments[1]);
}

static Value update(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    if (is_given(arguments[1]) && !dict_update(py, arguments[0], arguments[1]))
        return NO_VALUE;
    return dict_update(py, arguments[0], arguments[2]) ? NONE : NO_VALUE;
}

static Value copy(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    Value result = dict_new(py);
    return dict_update(py, result, arguments[0]) ? result : NO_VALUE;
}

static Value clear(Python *py, const Function *function, const Value *arguments) {
    (void)function;
    const Sequence *keys = python_items(py, arguments[0]);
    for (size_t i = 0; keys && i < keys->count; i++)
        dict_remove(py, arguments[0], keys->items[i]);
    return python_failed(py) ? NO_VALUE : NONE;
}

const Function dict_methods[] = {
    {"clear", "self, /", clear},
    {"copy", "self, /", copy},
    {"get", "self, key, default=None, /", get, .variant = GET},
    {"items", "self, /", view, .variant = DICT_ITEMS},
    {"keys", "self, /", view, .variant = DICT_KEYS},
    {"pop", "self, key, default=..., /", pop},
    {"setdefault", "self, key, default=None, /", get, .variant = SET_DEFAULT},
    {"update", "self, other=(), /, **items", update},
    {"values", "self, /", view, .variant = DICT_VALUES},
    {0},
};
