/* Assigning to names, items and attributes, unpacking, and deleting. */
#include "api/program/python/machine.h"

/* Takes all of an iterable's items, or enough to tell that there are more than `wanted`. */
static bool take_items(Python *py, Value iterable, size_t wanted, Gathered *items) {
    items->list = (Sequence){items->room, 0, COUNT_OF(items->room)};
    Cursor cursor;
    if (!cursor_start(py, &cursor, iterable))
        return false;
    while (items->list.count <= wanted &&
           list_append(py, gathered_list(items), cursor_next(py, &cursor)))
        continue;
    return !python_failed(py);
}

static bool unpack(Frame *frame, const Syntax *targets, Value iterable) {
    size_t plain = 0;
    bool has_star = false;
    for (const Syntax *target = targets->first; target; target = target->next) {
        has_star |= target->kind == SYNTAX_STARRED;
        plain += target->kind != SYNTAX_STARRED;
    }
    Python *py = at_node(frame, targets);
    Gathered items;
    if (!python_descend(py) || !take_items(py, iterable, has_star ? SIZE_MAX : plain, &items))
        return false;
    if (items.list.count < plain)
        return python_fail(py, "ValueError: not enough values to unpack (expected %zu, got %zu)",
                           plain, items.list.count);
    size_t extra = items.list.count - plain;
    if (extra > 0 && !has_star)
        return python_fail(py, "ValueError: too many values to unpack (expected %zu)", plain);
    const Value *item = items.list.items;
    for (const Syntax *target = targets->first; target; target = target->next) {
        bool is_starred = target->kind == SYNTAX_STARRED;
        if (!assign_target(frame, is_starred ? target->first : target,
                           is_starred ? list_new(py, item, extra) : *item))
            return false;
        item += is_starred ? extra : 1;
    }
    return true;
}

bool assign_target(Frame *frame, const Syntax *target, Value value) {
    if (!is_given(value) || !python_spend(frame->machine->py, 1))
        return false;
    if (target->kind == SYNTAX_NAME) {
        store_name(frame, target, value);
        return !python_failed(frame->machine->py);
    }
    if (target->kind == SYNTAX_ATTRIBUTE) {
        Value owner = evaluate(frame, target->first);
        return python_set_attribute(at_node(frame, target), owner, target->word, value);
    }
    if (target->kind != SYNTAX_SUBSCRIPT)
        return unpack(frame, target, value);
    Value container = evaluate(frame, target->first);
    Value index = evaluate(frame, target->last);
    return python_set_item(at_node(frame, target), container, index, value);
}

bool execute_assignment(Frame *frame, const Syntax *node) {
    const Syntax *source = node->first;
    if (source->kind == SYNTAX_TUPLE && source->next == node->last &&
        node->last->kind == SYNTAX_TUPLE) {
        Gathered items; /* `a, b = b, a` needs no tuple */
        return gather(frame, source->first, &items) &&
               unpack(frame, node->last, gathered_list(&items));
    }
    Value value = evaluate(frame, source);
    for (const Syntax *target = source->next; target; target = target->next)
        if (!assign_target(frame, target, value))
            return false;
    return true;
}

static Value update(Frame *frame, const Syntax *node, Value old) {
    Value operand = evaluate(frame, node->last);
    return python_in_place(at_node(frame, node), node->operation, old, operand);
}

bool execute_augmented(Frame *frame, const Syntax *node) {
    const Syntax *target = node->first;
    if (target->kind == SYNTAX_NAME)
        return assign_target(frame, target, update(frame, node, evaluate(frame, target)));
    Value container = evaluate(frame, target->first);
    if (target->kind == SYNTAX_ATTRIBUTE) {
        Value changed =
            update(frame, node, python_attribute(at_node(frame, target), container, target->word));
        return python_set_attribute(at_node(frame, target), container, target->word, changed);
    }
    Value index = evaluate(frame, target->last);
    Value updated = update(frame, node, python_item(at_node(frame, target), container, index));
    return python_set_item(at_node(frame, target), container, index, updated);
}

bool delete_target(Frame *frame, const Syntax *target) {
    if (target->kind == SYNTAX_NAME) {
        if (!is_given(evaluate(frame, target)))
            return false;
        store_name(frame, target, NO_VALUE);
        return true;
    }
    if (target->kind == SYNTAX_SUBSCRIPT) {
        Value container = evaluate(frame, target->first);
        Value index = evaluate(frame, target->last);
        return python_delete_item(at_node(frame, target), container, index);
    }
    if (target->kind == SYNTAX_ATTRIBUTE)
        return python_fail(at_node(frame, target), "deleting an attribute is not supported");
    if (target->kind == SYNTAX_STARRED)
        return python_fail(at_node(frame, target),
                           "SyntaxError: cannot delete a starred expression");
    for (const Syntax *item = target->first; item; item = item->next)
        if (!python_spend(frame->machine->py, 1) || !delete_target(frame, item))
            return false;
    return true;
}
