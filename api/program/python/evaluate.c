/* The value of an expression. Each rule evaluates its operands, points refusals at its own node,
 * and then acts. */
#include "api/program/python/machine.h"

#include <assert.h>

static Value evaluate_constant(Frame *frame, const Syntax *node) {
    (void)frame;
    return node->constant;
}

bool gather(Frame *frame, const Syntax *node, Gathered *gathered) {
    gathered->list = (Sequence){gathered->room, 0, COUNT_OF(gathered->room)};
    for (; node && node->kind != SYNTAX_KEYWORD && node->kind != SYNTAX_DOUBLE_STARRED;
         node = node->next) {
        bool is_starred = node->kind == SYNTAX_STARRED;
        Value value = evaluate(frame, is_starred ? node->first : node);
        if (!(is_starred ? list_extend : list_append)(at_node(frame, node), gathered_list(gathered),
                                                      value))
            return false;
    }
    return true;
}

static Value evaluate_sequence(Frame *frame, const Syntax *node) {
    Gathered items;
    if (!gather(frame, node->first, &items))
        return NO_VALUE;
    return sequence_new(at_node(frame, node), node->kind == SYNTAX_LIST ? &list_type : &tuple_type,
                        items.list.items, items.list.count);
}

static bool add_entry(Frame *frame, Value dict, const Syntax *entry) {
    Value first = evaluate(frame, entry->first);
    if (entry->kind == SYNTAX_PAIR) {
        Value value = evaluate(frame, entry->last);
        return dict_set(at_node(frame, entry), dict, first, value);
    }
    if (first.type != &dict_type)
        return python_fail(at_node(frame, entry), "TypeError: what follows ** must be a dict");
    return dict_update(at_node(frame, entry), dict, first);
}

static Value evaluate_dict(Frame *frame, const Syntax *node) {
    Value dict = dict_new(at_node(frame, node));
    for (const Syntax *entry = node->first; entry; entry = entry->next)
        if (!add_entry(frame, dict, entry))
            return NO_VALUE;
    return dict;
}

static Value evaluate_fstring(Frame *frame, const Syntax *node) {
    if (node->first == node->last)
        return evaluate(frame, node->first);
    Writer writer = {frame->machine->py};
    for (const Syntax *part = node->first; part && !python_failed(writer.py); part = part->next)
        write_str(&writer, evaluate(frame, part));
    return writer_finish(&writer);
}

static Value evaluate_field(Frame *frame, const Syntax *node) {
    Value value = evaluate(frame, node->first);
    Value spec = node->first->next ? evaluate(frame, node->last) : str_value("");
    Python *py = at_node(frame, node);
    return is_given(spec)
               ? python_format(py, python_convert(py, value, node->conversion), spec.text)
               : NO_VALUE;
}

static Value evaluate_unary(Frame *frame, const Syntax *node) {
    Value operand = evaluate(frame, node->first);
    return python_unary(at_node(frame, node), node->operation, operand);
}

static Value evaluate_binary(Frame *frame, const Syntax *node) {
    Value left = evaluate(frame, node->first);
    Value right = evaluate(frame, node->last);
    return python_binary(at_node(frame, node), node->operation, left, right);
}

bool evaluate_truth(Frame *frame, const Syntax *node, bool *truth) {
    Value value = evaluate(frame, node);
    return python_truth(at_node(frame, node), value, truth);
}

static Value evaluate_not(Frame *frame, const Syntax *node) {
    bool truth;
    return evaluate_truth(frame, node->first, &truth) ? bool_value(!truth) : NO_VALUE;
}

static Value evaluate_and_or(Frame *frame, const Syntax *node) {
    Value left = evaluate(frame, node->first);
    bool truth;
    if (!python_truth(at_node(frame, node), left, &truth))
        return NO_VALUE;
    return truth == (node->kind == SYNTAX_OR) ? left : evaluate(frame, node->last);
}

static Value evaluate_conditional(Frame *frame, const Syntax *node) {
    bool truth;
    if (!evaluate_truth(frame, node->first, &truth))
        return NO_VALUE;
    return evaluate(frame, truth ? node->first->next : node->last);
}

static Value relate(Python *py, const Syntax *relation, Value left, Value right) {
    if (relation->kind == SYNTAX_RELATION)
        return python_binary(py, relation->operation, left, right);
    Value holds =
        relation->kind == SYNTAX_IS ? python_is(py, left, right) : python_contains(py, right, left);
    return bool_or_failure(py, is_true(py, holds) != relation->is_negated);
}

static Value evaluate_comparison(Frame *frame, const Syntax *node) {
    Value left = evaluate(frame, node->first);
    for (const Syntax *relation = node->first->next;; relation = relation->next) {
        Value right = evaluate(frame, relation->first);
        Python *py = at_node(frame, node);
        Value result = relate(py, relation, left, right);
        if (!relation->next || !is_true(py, result))
            return python_failed(py) ? NO_VALUE : result;
        left = right;
    }
}

static Value evaluate_walrus(Frame *frame, const Syntax *node) {
    Value value = evaluate(frame, node->first);
    return assign_target(frame, node->last, value) ? value : NO_VALUE;
}

static Value evaluate_attribute(Frame *frame, const Syntax *node) {
    Value owner = evaluate(frame, node->first);
    return python_attribute(at_node(frame, node), owner, node->word);
}

static Value evaluate_subscript(Frame *frame, const Syntax *node) {
    Value container = evaluate(frame, node->first);
    Value index = evaluate(frame, node->last);
    return python_item(at_node(frame, node), container, index);
}

static Value evaluate_slice(Frame *frame, const Syntax *node) {
    Value start = evaluate(frame, node->first);
    Value stop = evaluate(frame, node->first->next);
    Value step = evaluate(frame, node->last);
    return slice_new(at_node(frame, node), start, stop, step);
}

static Value (*const rules[])(Frame *frame, const Syntax *node) = {
    [SYNTAX_CONSTANT] = evaluate_constant,
    [SYNTAX_NAME] = load_name,
    [SYNTAX_TUPLE] = evaluate_sequence,
    [SYNTAX_LIST] = evaluate_sequence,
    [SYNTAX_DICT] = evaluate_dict,
    [SYNTAX_FSTRING] = evaluate_fstring,
    [SYNTAX_FIELD] = evaluate_field,
    [SYNTAX_UNARY] = evaluate_unary,
    [SYNTAX_NOT] = evaluate_not,
    [SYNTAX_BINARY] = evaluate_binary,
    [SYNTAX_AND] = evaluate_and_or,
    [SYNTAX_OR] = evaluate_and_or,
    [SYNTAX_COMPARISON] = evaluate_comparison,
    [SYNTAX_CONDITIONAL] = evaluate_conditional,
    [SYNTAX_WALRUS] = evaluate_walrus,
    [SYNTAX_ATTRIBUTE] = evaluate_attribute,
    [SYNTAX_SUBSCRIPT] = evaluate_subscript,
    [SYNTAX_SLICE] = evaluate_slice,
    [SYNTAX_CALL] = evaluate_call,
    [SYNTAX_FUNCTION] = evaluate_function,
    [SYNTAX_MODULE] = evaluate_module,
    [SYNTAX_GENERATOR] = evaluate_comprehension,
    [SYNTAX_LIST_COMPREHENSION] = evaluate_comprehension,
    [SYNTAX_DICT_COMPREHENSION] = evaluate_comprehension,
};

Value evaluate(Frame *frame, const Syntax *node) {
    assert(node->kind < COUNT_OF(rules));
    Python *py = at_node(frame, node);
    return python_spend(py, 1) && python_descend(py) ? rules[node->kind](frame, node) : NO_VALUE;
}
