/* Python's own types, as the files of this folder know one another. Libraries use value.h. */
#pragma once

#include "api/program/python/function.h"
#include "api/program/python/limits.h"

/* Memory that counts against the program's limit. It is not zeroed. */
void *python_allocate(Python *py, size_t count, size_t size);

/* A value whose `object` is a copy of `model`. */
Value object_new(Python *py, const Type *type, const void *model, size_t size);

bool python_length(Python *py, Value value, int64_t *length);
bool python_set_item(Python *py, Value container, Value index, Value value);
bool python_set_attribute(Python *py, Value owner, const char *name, Value value);
bool python_delete_item(Python *py, Value container, Value index);
Value python_in_place(Python *py, Operator operation, Value left, Value right);

/* As an int of any size. */
Value python_index(Python *py, Value value, const char *name);

/* Python's own bool, int, float or str for a library's value. Any other is given back. */
Value python_scalar(Python *py, Value value);

static inline bool is_library_scalar(Value value) {
    return value.type->is_scalar && value.type->is_scalar(value);
}

static inline Value bool_or_failure(Python *py, bool flag) {
    return python_failed(py) ? NO_VALUE : bool_value(flag);
}

/* False on failure too. */
static inline bool is_true(Python *py, Value value) {
    bool truth;
    return python_truth(py, value, &truth) && truth;
}

/* Comparisons. Those that give a bool are false on failure too. */

/* Whether a comparison holds for two values whose difference has the sign of `order`. */
Value order_satisfies(Operator operation, int order);

/* As containers compare their items: an object equals itself. */
bool items_equal(Python *py, Value a, Value b);
Value python_is(Python *py, Value a, Value b);
Value python_contains(Python *py, Value container, Value wanted);

/* `==` or `!=` of two builtin values whose types have no rule for it. */
Value compare_unrelated(Python *py, Operator operation, Value left, Value right);

/* Numbers. */

#define MAX_INT ((int128_t)(~(uint128_t)0 >> 1)) /* and the least is its negative */

static inline bool is_int(Value value) {
    return value.type == &int_type || value.type == &bool_type;
}

static inline bool is_number(Value value) {
    return is_int(value) || value.type == &float_type;
}

static inline double real_of(Value number) {
    return number.type == &float_type ? number.real : (double)number.integer;
}

static inline uint128_t magnitude_of(int128_t integer) {
    return (uint128_t)(integer < 0 ? -integer : integer);
}

Value refuse_large_int(Python *py);
Value int_from_real(Python *py, double real); /* it truncates */
Value float_binary(Python *py, Operator operation, Value left, Value right);

/* To a multiple of 10 ** `zeros`, with ties to even. `is_inexact` says that the number is a little
 * further from zero than `integer`. */
Value int_rounded(Python *py, int128_t integer, int64_t zeros, bool is_inexact);

/* The number that a text spells, with Python's underscores and no sign. NO_VALUE without a failure
 * if it spells none. */
Value int_from_digits(Python *py, Text digits, int base);
Value float_from_digits(Python *py, Text digits);

/* 2, 8 or 16 after 0b, 0o or 0x, and else 10. */
int base_of_prefix(Text digits);

/* Lists, tuples and slices. */

extern const Function list_methods[], tuple_methods[];

Value sequence_new(Python *py, const Type *type, const Value *items, size_t count);

/* Replaces `removed` items at `start`. The new ones must not be the list's own. */
bool list_splice(Python *py, Value list, size_t start, size_t removed, const Value *items,
                 size_t count);
bool list_extend(Python *py, Value list, Value iterable);
bool list_delete(Python *py, Value list, Value index);

/* A new list, in the stable order of `<`. `key` and `reverse` may be left out. */
Value list_sorted(Python *py, Value iterable, Value key, Value reverse);

/* Evenly spaced ints: a range's items, or the positions that a slice selects. */
typedef struct Range {
    int64_t start, stop, step, count;
} Range;

Value range_new(Python *py, int64_t start, int64_t stop, int64_t step);
bool slice_positions(Python *py, Value slice, size_t length, Range *positions);

/* The position that an index, which may be negative, names in `container`. */
bool index_position(Python *py, Value container, Value index, size_t length, size_t *position);

/* Dicts. */

typedef enum DictPart { DICT_KEYS, DICT_VALUES, DICT_ITEMS } DictPart;

/* The `object` of what keys(), values() and items() give. */
typedef struct DictView {
    Value dict;
    DictPart part;
} DictView;

extern const Type dict_view_type;
extern const Function dict_methods[];

Value dict_new(Python *py);
Value dict_find(Python *py, Value dict, Value key); /* NO_VALUE without a failure if it is absent */
Value dict_remove(Python *py, Value dict, Value key); /* gives the value, as dict_find does */
bool dict_set(Python *py, Value dict, Value key, Value value);
bool dict_update(Python *py, Value dict, Value source); /* from a dict, or from pairs */
Value refuse_missing_key(Python *py, Value key);

/* Pays for the dict_entries that follow, and gives a number that changes whenever the keys do. */
bool dict_prepare(Python *py, Value dict, size_t *version);
size_t dict_version(Value dict);

/* Iteration. */

/* A position in any iterable. */
typedef struct Cursor {
    Value source; /* NO_VALUE once it has ended */
    int64_t position, count;
    size_t version; /* of a dict */
    bool is_reversed;
} Cursor;

bool cursor_start(Python *py, Cursor *cursor, Value iterable);
bool cursor_start_reversed(Python *py, Cursor *cursor, Value iterable);

/* NO_VALUE at the end, and on failure. */
Value cursor_next(Python *py, Cursor *cursor);

/* The `object` of a generator, a zip and the like, each of which gives its items once. */
typedef struct Iterator {
    Value (*next)(Python *py, struct Iterator *iterator);
    Cursor *cursors;
    size_t count;
    Value state;
    bool is_running;
} Iterator;

extern const Type iterator_type;

/* Builtins. */

extern const Function class_functions[], builtin_functions[], iteration_functions[],
    math_functions[];
extern const Value math_module;

extern const Function *const builtin_tables[]; /* it ends with NULL */

/* NULL if there is none. */
const Function *builtin_find(const char *name);

Value python_is_instance(Python *py, Value value, Value class);
