/* Comprehensions and generator expressions. Both run the same nest of loops, which can stop after
 * any element, so a generator is as lazy as Python's. */
#include "api/program/python/machine.h"

typedef struct Loop {
    const Syntax *clause;
    Cursor cursor;
} Loop;

typedef struct Nest {
    Iterator iterator; /* first, so that a generator's `object` is both */
    const Syntax *node;
    Frame *frame;
    Loop *loops;  /* one for each `for` */
    size_t depth; /* how many are running */
} Nest;

static bool enter_loop(Nest *nest, Frame *frame, const Syntax *clause) {
    Value iterable = evaluate(frame, clause->first);
    Loop *loop = &nest->loops[nest->depth++];
    loop->clause = clause;
    return cursor_start(at_node(frame, clause->first), &loop->cursor, iterable);
}

static bool passes_conditions(Frame *frame, const Syntax *condition) {
    bool truth = true;
    for (; condition && truth; condition = condition->next)
        if (!evaluate_truth(frame, condition, &truth))
            return false;
    return truth;
}

/* Binds the variables for the next element. False if there is none, and on failure. */
static bool advance(Nest *nest) {
    Frame *frame = nest->frame;
    while (nest->depth > 0 && !python_failed(frame->machine->py)) {
        Loop *loop = &nest->loops[nest->depth - 1];
        const Syntax *clause = loop->clause, *target = clause->first->next;
        if (!assign_target(frame, target,
                           cursor_next(at_node(frame, clause->first), &loop->cursor)))
            nest->depth--;
        else if (!passes_conditions(frame, target->next))
            continue;
        else if (clause->next == nest->node->last)
            return true;
        else
            enter_loop(nest, frame, clause->next);
    }
    return false;
}

static bool start_nest(Nest *nest, Frame *outer, Loop *loops) {
    nest->loops = loops;
    return loops && enter_loop(nest, outer, nest->node->first) &&
           (nest->frame = frame_open(outer, &nest->node->scope));
}

static Value next_element(Python *py, Iterator *iterator) {
    Nest *nest = (Nest *)iterator;
    const Location *consumer = py->at;
    Value element = advance(nest) ? evaluate(nest->frame, nest->node->last) : NO_VALUE;
    py->at = consumer;
    return element;
}

static Value make_generator(Frame *frame, const Syntax *node, size_t loop_count) {
    Python *py = frame->machine->py;
    Value generator = object_new(py, &iterator_type, &(Nest){{next_element}, node}, sizeof(Nest));
    Nest *nest = generator.object;
    if (!is_given(generator) ||
        !start_nest(nest, frame, python_allocate(py, loop_count, sizeof(Loop))))
        return NO_VALUE;
    frame_capture(nest->frame);
    return generator;
}

static bool add_element(Frame *frame, Value result, const Syntax *element) {
    if (element->kind != SYNTAX_PAIR) {
        Value item = evaluate(frame, element);
        return list_append(at_node(frame, element), result, item);
    }
    Value key = evaluate(frame, element->first);
    Value value = evaluate(frame, element->last);
    return dict_set(at_node(frame, element), result, key, value);
}

Value evaluate_comprehension(Frame *frame, const Syntax *node) {
    size_t loop_count = child_count(node) - 1;
    if (node->kind == SYNTAX_GENERATOR)
        return make_generator(frame, node, loop_count);
    Python *py = frame->machine->py;
    Loop room[2];
    Nest nest = {.node = node};
    if (!start_nest(&nest, frame,
                    loop_count <= COUNT_OF(room) ? room
                                                 : python_allocate(py, loop_count, sizeof(Loop))))
        return NO_VALUE;
    Value result = node->kind == SYNTAX_LIST_COMPREHENSION ? list_new(py, NULL, 0) : dict_new(py);
    while (advance(&nest) && add_element(nest.frame, result, node->last))
        continue;
    frame_close(nest.frame, &node->scope);
    return python_failed(py) ? NO_VALUE : result;
}
