/* Python's dict: entries in the order of insertion, and an open hash table of their positions. The
 * hash has a secret seed, and each probe is paid for in steps. */
#include "api/program/python/interpreter.h"
#include "api/program/python/str.h"

#include "core/base/digest.h"

#include <math.h>

typedef struct Dict {
    Value *keys, *values; /* a removed entry has no key, until the dict is compacted */
    uint64_t *hashes;
    uint32_t *slots; /* twice `capacity`: an entry's position plus one, or 0 */
    size_t count, used, capacity, version;
} Dict;

static uint64_t seed;

static void choose_seed(void) {
    seed = random_token();
}

static void hash_bytes(uint64_t *hash, const void *bytes, size_t size) {
    *hash = digest_add(*hash, (Text){bytes, size});
}

/* Equal keys hash alike, so a whole float goes in as an int. */
static bool hash_key(Python *py, Value key, uint64_t *hash) {
    if (is_given(key) && is_library_scalar(key))
        key = python_scalar(py, key);
    if (!is_given(key) || !python_spend(py, 2) || !python_descend(py))
        return false;
    if (key.type == &float_type && fabs(key.real) < 0x1p127 && key.real == trunc(key.real))
        key = int_value((int128_t)key.real);
    if (is_int(key)) {
        hash_bytes(hash, &key.integer, sizeof key.integer);
    } else if (key.type == &float_type) {
        hash_bytes(hash, &key.real, sizeof key.real);
        return !isnan(key.real) || python_fail(py, "NaN is not supported as a dict's key");
    } else if (key.type == &str_type) {
        hash_bytes(hash, key.text.bytes, key.text.length);
        return spend_on_text(py, key.text);
    } else if (key.type == &tuple_type) {
        const Sequence *tuple = key.object;
        hash_bytes(hash, &tuple->count, sizeof tuple->count);
        for (size_t i = 0; i < tuple->count; i++)
            if (!hash_key(py, tuple->items[i], hash))
                return false;
    } else if (key.type != &none_type) {
        return python_fail(
            py,
            "TypeError: a dict's key must be a number, a str, None or a tuple of them, not '%s'",
            key.type->name);
    }
    return true;
}

/* The key's position, or SIZE_MAX if it is absent and on failure. */
static size_t look_up(Python *py, const Dict *dict, Value key, uint64_t *hash) {
    *hash = seed;
    if (!hash_key(py, key, hash) || dict->capacity == 0)
        return SIZE_MAX;
    size_t mask = 2 * dict->capacity - 1;
    for (size_t at = *hash & mask; dict->slots[at] && python_spend(py, 1); at = (at + 1) & mask) {
        size_t position = dict->slots[at] - 1;
        if (dict->hashes[position] == *hash && items_equal(py, dict->keys[position], key))
            return position;
    }
    return SIZE_MAX;
}

static void add_entry(Dict *dict, Value key, Value value, uint64_t hash) {
    size_t mask = 2 * dict->capacity - 1, at = hash & mask;
    while (dict->slots[at])
        at = (at + 1) & mask;
    dict->keys[dict->used] = key;
    dict->values[dict->used] = value;
    dict->hashes[dict->used] = hash;
    dict->slots[at] = (uint32_t)++dict->used;
}

/* Fills a dict with the entries that it had, which may be in the same memory. */
static void refill(Dict *dict, Dict former) {
    memset(dict->slots, 0, 2 * dict->capacity * sizeof *dict->slots);
    dict->used = 0;
    for (size_t i = 0; i < former.used; i++)
        if (is_given(former.keys[i]))
            add_entry(dict, former.keys[i], former.values[i], former.hashes[i]);
}

static bool make_room(Python *py, Dict *dict) {
    if (dict->count == MAX_ITEMS)
        return python_fail(py, "a dict may have at most %d items", MAX_ITEMS);
    if (dict->used < dict->capacity)
        return true;
    Dict former = *dict;
    if (2 * dict->count >= dict->capacity) {
        size_t capacity = max_size(4, 2 * dict->capacity);
        Value *room = python_allocate(py, capacity, 2 * (sizeof(Value) + sizeof(uint64_t)));
        if (!room)
            return false;
        dict->keys = room;
        dict->values = room + capacity;
        dict->hashes = (void *)(room + 2 * capacity);
        dict->slots = (void *)(dict->hashes + capacity);
        dict->capacity = capacity;
    }
    refill(dict, former);
    return python_spend(py, former.used);
}

Value dict_new(Python *py) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, choose_seed);
    return object_new(py, &dict_type, &(Dict){0}, sizeof(Dict));
}

Value dict_find(Python *py, Value dict, Value key) {
    const Dict *table = dict.object;
    uint64_t hash;
    size_t position = look_up(py, table, key, &hash);
    return position == SIZE_MAX ? NO_VALUE : table->values[position];
}

bool dict_set(Python *py, Value dict, Value key, Value value) {
    if (!is_given(dict) || !is_given(key) || !is_given(value))
        return false;
    Dict *table = dict.object;
    uint64_t hash;
    size_t position = look_up(py, table, key, &hash);
    if (position != SIZE_MAX) {
        table->values[position] = value;
        return true;
    }
    if (python_failed(py) || !make_room(py, table))
        return false;
    add_entry(table, key, value, hash);
    table->count++;
    table->version++;
    return true;
}

Value dict_remove(Python *py, Value dict, Value key) {
    Dict *table = dict.object;
    uint64_t hash;
    size_t position = look_up(py, table, key, &hash);
    if (position == SIZE_MAX)
        return NO_VALUE;
    table->keys[position] = NO_VALUE;
    table->count--;
    table->version++;
    return table->values[position];
}

void dict_entries(Value dict, const Value **keys, const Value **values, size_t *count) {
    Dict *table = dict.object;
    if (table->used > table->count)
        refill(table, *table);
    *keys = table->keys;
    *values = table->values;
    *count = table->count;
}

size_t dict_version(Value dict) {
    return ((const Dict *)dict.object)->version;
}

bool dict_prepare(Python *py, Value dict, size_t *version) {
    const Dict *table = dict.object;
    *version = table->version;
    return python_spend(py, table->used > table->count ? table->capacity : 0);
}

Value refuse_missing_key(Python *py, Value key) {
    Value shown = python_failed(py)      ? NO_VALUE
                  : key.type->is_builtin ? python_repr(py, key)
                                         : python_str(py, key);
    return is_given(shown) ? refuse(py, "KeyError: %s", text_label(shown.text).text) : NO_VALUE;
}

static Value dict_item(Python *py, Value self, Value key) {
    Value value = dict_find(py, self, key);
    return is_given(value) ? value : refuse_missing_key(py, key);
}

static bool dict_length(Python *py, Value self, int64_t *length) {
    (void)py;
    *length = (int64_t)((const Dict *)self.object)->count;
    return true;
}

static Value dict_contains(Python *py, Value self, Value key) {
    return bool_or_failure(py, is_given(dict_find(py, self, key)));
}

static bool dicts_equal(Python *py, Value left, Value right) {
    const Dict *a = left.object, *b = right.object;
    if (a->count != b->count || !python_spend(py, a->used))
        return false;
    for (size_t i = 0; i < a->used; i++)
        if (is_given(a->keys[i]) &&
            !items_equal(py, a->values[i], dict_find(py, right, a->keys[i])))
            return false;
    return true;
}

static Value dict_binary(Python *py, Operator operation, Value left, Value right) {
    if (left.type != right.type)
        return NO_VALUE;
    if (operation == OPERATOR_EQUAL || operation == OPERATOR_NOT_EQUAL)
        return bool_or_failure(py, dicts_equal(py, left, right) == (operation == OPERATOR_EQUAL));
    Value merged = operation == OPERATOR_OR ? dict_new(py) : NO_VALUE;
    return is_given(merged) && dict_update(py, merged, left) && dict_update(py, merged, right)
               ? merged
               : NO_VALUE;
}

static Value dict_in_place(Python *py, Operator operation, Value self, Value right) {
    return operation == OPERATOR_OR && dict_update(py, self, right) ? self : NO_VALUE;
}

const Type dict_type = {"dict",
                        .item = dict_item,
                        .set_item = dict_set,
                        .length = dict_length,
                        .contains = dict_contains,
                        .binary = dict_binary,
                        .in_place = dict_in_place,
                        .methods = dict_methods,
                        .is_builtin = true};
