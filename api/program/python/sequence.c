/* Python's list and tuple. */
#include "api/program/python/objects.h"

static bool check_count(Python *py, size_t count) {
    return count <= MAX_ITEMS ||
           python_fail(py,
                       "a list or a tuple may have at most %d items: use an array, such as "
                       "np.zeros(n) or np.arange(n)",
                       MAX_ITEMS);
}

/* Its items are not set yet. */
static Value sequence_allocate(Python *py, const Type *type, size_t count) {
    Sequence *sequence =
        check_count(py, count) ? python_allocate(py, 1 + count, sizeof(Value)) : NULL;
    if (!sequence)
        return NO_VALUE;
    _Static_assert(sizeof(Sequence) <= sizeof(Value), "the header takes the room of one item");
    *sequence = (Sequence){(Value *)(void *)sequence + 1, count, count};
    return (Value){type, .object = sequence};
}

static void copy_items(Value *to, const Value *from, size_t count) {
    if (count > 0)
        memmove(to, from, count * sizeof *to);
}

Value sequence_new(Python *py, const Type *type, const Value *items, size_t count) {
    Value result = sequence_allocate(py, type, count);
    if (is_given(result))
        copy_items(sequence_of(result)->items, items, count);
    return result;
}

Value tuple_new(Python *py, const Value *items, size_t count) {
    return sequence_new(py, &tuple_type, items, count);
}

Value list_new(Python *py, const Value *items, size_t count) {
    return sequence_new(py, &list_type, items, count);
}

Value tuple_of_integers(Python *py, const int64_t *integers, size_t count) {
    Value tuple = sequence_allocate(py, &tuple_type, count);
    for (size_t i = 0; is_given(tuple) && i < count; i++)
        sequence_of(tuple)->items[i] = int_value(integers[i]);
    return tuple;
}

static bool reserve(Python *py, Sequence *list, size_t count) {
    if (count <= list->capacity)
        return true;
    size_t capacity = max_size(count, min_size(2 * list->capacity + 4, MAX_ITEMS));
    Value *items = check_count(py, count) ? python_allocate(py, capacity, sizeof *items) : NULL;
    if (!items)
        return false;
    copy_items(items, list->items, list->count);
    list->items = items;
    list->capacity = capacity;
    return true;
}

bool list_append(Python *py, Value list, Value item) {
    Sequence *sequence = sequence_of(list);
    if (!sequence || !is_given(item) || !reserve(py, sequence, sequence->count + 1))
        return false;
    sequence->items[sequence->count++] = item;
    return true;
}

bool list_splice(Python *py, Value list, size_t start, size_t removed, const Value *items,
                 size_t count) {
    Sequence *sequence = list.object;
    size_t tail = sequence->count - start - removed, moved = count == removed ? 0 : tail;
    if (!python_spend(py, (moved + count) / 8) || !reserve(py, sequence, start + count + tail))
        return false;
    copy_items(sequence->items + start + count, sequence->items + start + removed, moved);
    copy_items(sequence->items + start, items, count);
    sequence->count = start + count + tail;
    return true;
}

bool list_extend(Python *py, Value list, Value iterable) {
    Sequence *sequence = sequence_of(list);
    const Sequence *more = sequence_of(iterable);
    if (sequence && more) /* room first, since they may be one list */
        return reserve(py, sequence, sequence->count + more->count) &&
               list_splice(py, list, sequence->count, 0, more->items, more->count);
    Cursor cursor;
    if (!sequence || !cursor_start(py, &cursor, iterable))
        return false;
    if (iterable.type != &str_type &&
        !reserve(py, sequence, sequence->count + (size_t)cursor.count))
        return false;
    while (list_append(py, list, cursor_next(py, &cursor)))
        continue;
    return !python_failed(py);
}

const Sequence *python_items(Python *py, Value iterable) {
    if (sequence_of(iterable))
        return iterable.object;
    Value list = list_new(py, NULL, 0);
    return list_extend(py, list, iterable) ? list.object : NULL;
}

static bool sequence_length(Python *py, Value self, int64_t *length) {
    (void)py;
    *length = (int64_t)sequence_of(self)->count;
    return true;
}

static Value sequence_item(Python *py, Value self, Value index) {
    const Sequence *sequence = self.object;
    size_t position;
    if (index.type != &slice_type)
        return index_position(py, self, index, sequence->count, &position)
                   ? sequence->items[position]
                   : NO_VALUE;
    Range range;
    if (!slice_positions(py, index, sequence->count, &range))
        return NO_VALUE;
    Value result = sequence_allocate(py, self.type, (size_t)range.count);
    for (int64_t i = 0; is_given(result) && i < range.count; i++)
        sequence_of(result)->items[i] = sequence->items[range.start + i * range.step];
    return result;
}

static bool list_set_item(Python *py, Value self, Value index, Value value) {
    Sequence *list = self.object;
    size_t position;
    if (index.type != &slice_type) {
        if (!index_position(py, self, index, list->count, &position))
            return false;
        list->items[position] = value;
        return true;
    }
    size_t count = list->count;
    Value copy = list_new(py, NULL, 0);
    Range range;
    if (!list_extend(py, copy, value) || !slice_positions(py, index, count, &range))
        return false;
    if (list->count != count)
        return python_fail(py, "changing a list while assigning to its slice is not supported");
    const Sequence *given = copy.object;
    if (range.step == 1)
        return list_splice(py, self, (size_t)range.start, (size_t)range.count, given->items,
                           given->count);
    if (given->count != (size_t)range.count)
        return python_fail(py,
                           "ValueError: attempt to assign a sequence of size %zu to an extended "
                           "slice of size %" PRId64,
                           given->count, range.count);
    for (int64_t i = 0; i < range.count; i++)
        list->items[range.start + i * range.step] = given->items[i];
    return true;
}

bool list_delete(Python *py, Value list, Value index) {
    Sequence *sequence = list.object;
    size_t position, kept = 0;
    if (index.type != &slice_type)
        return index_position(py, list, index, sequence->count, &position) &&
               list_splice(py, list, position, 1, NULL, 0);
    Range range;
    if (!slice_positions(py, index, sequence->count, &range) ||
        !python_spend(py, sequence->count / 4))
        return false;
    for (int64_t i = 0; i < range.count; i++)
        sequence->items[range.start + i * range.step] = NO_VALUE;
    for (size_t i = 0; i < sequence->count; i++)
        if (is_given(sequence->items[i]))
            sequence->items[kept++] = sequence->items[i];
    sequence->count = kept;
    return true;
}

static Value repeat(Python *py, Value self, int128_t times) {
    const Sequence *sequence = self.object;
    size_t copies = times <= 0 ? 0 : times > MAX_ITEMS ? MAX_ITEMS + 1 : (size_t)times;
    Value result = sequence_allocate(py, self.type, copies * sequence->count);
    for (size_t at = 0; is_given(result) && at < copies * sequence->count; at += sequence->count)
        copy_items(sequence_of(result)->items + at, sequence->items, sequence->count);
    return result;
}

/* The first items that differ decide, and else the lengths. */
static Value compare(Python *py, Operator operation, const Sequence *a, const Sequence *b) {
    bool is_equality = operation == OPERATOR_EQUAL || operation == OPERATOR_NOT_EQUAL;
    for (size_t i = 0; i < a->count && i < b->count; i++) {
        if (items_equal(py, a->items[i], b->items[i]))
            continue;
        if (python_failed(py))
            return NO_VALUE;
        return is_equality ? order_satisfies(operation, 1)
                           : python_binary(py, operation, a->items[i], b->items[i]);
    }
    return order_satisfies(operation, (a->count > b->count) - (a->count < b->count));
}

static Value sequence_binary(Python *py, Operator operation, Value left, Value right) {
    if (operation == OPERATOR_MULTIPLY && (is_int(left) || is_int(right)))
        return is_int(left) ? repeat(py, right, left.integer) : repeat(py, left, right.integer);
    if (left.type != right.type)
        return NO_VALUE;
    const Sequence *a = left.object, *b = right.object;
    if (is_comparison(operation))
        return python_descend(py) ? compare(py, operation, a, b) : NO_VALUE;
    Value sum = operation == OPERATOR_ADD ? sequence_allocate(py, left.type, a->count + b->count)
                                          : NO_VALUE;
    if (is_given(sum)) {
        copy_items(sequence_of(sum)->items, a->items, a->count);
        copy_items(sequence_of(sum)->items + a->count, b->items, b->count);
    }
    return sum;
}

/* As in Python, an array on the right takes over, and the list is left as it was. */
static Value list_in_place(Python *py, Operator operation, Value self, Value right) {
    if (operation == OPERATOR_ADD && right.type->is_builtin)
        return list_extend(py, self, right) ? self : NO_VALUE;
    if (operation != OPERATOR_MULTIPLY || !(is_int(right) || is_library_scalar(right)))
        return NO_VALUE;
    const Sequence *repeated = sequence_of(python_binary(py, operation, self, right));
    if (!repeated)
        return NO_VALUE;
    *sequence_of(self) = *repeated;
    return self;
}

static Value tuple_field(Python *py, Value self, const char *name) {
    (void)py;
    const Sequence *tuple = self.object;
    for (size_t i = 0; tuple->fields && i < tuple->count; i++)
        if (strcmp(name, tuple->fields[i]) == 0)
            return tuple->items[i];
    return NO_VALUE;
}

const Type tuple_type = {"tuple",
                         .attribute = tuple_field,
                         .item = sequence_item,
                         .length = sequence_length,
                         .binary = sequence_binary,
                         .methods = tuple_methods,
                         .is_builtin = true};
const Type list_type = {"list",
                        .item = sequence_item,
                        .set_item = list_set_item,
                        .length = sequence_length,
                        .binary = sequence_binary,
                        .in_place = list_in_place,
                        .methods = list_methods,
                        .is_builtin = true};
