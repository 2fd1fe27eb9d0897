/* Executing statements, and a script as a whole. */
#include "api/program/python/machine.h"

enum { MAX_MESSAGE_LENGTH = 400 }; /* characters or bytes of the program's own, in a refusal */

static Flow flow_of(bool succeeded) {
    return succeeded ? FLOW_NEXT : FLOW_FAILED;
}

static Flow execute_block(Frame *frame, const Syntax *block) {
    Flow flow = FLOW_NEXT;
    for (const Syntax *node = block->first; node && flow == FLOW_NEXT; node = node->next)
        flow = execute(frame, node);
    return flow;
}

static Flow execute_if(Frame *frame, const Syntax *node) {
    const Syntax *part = node->first;
    for (; part && part->next; part = part->next->next) {
        bool truth;
        if (!evaluate_truth(frame, part, &truth))
            return FLOW_FAILED;
        if (truth)
            return execute(frame, part->next);
    }
    return part ? execute(frame, part) : FLOW_NEXT;
}

/* Starts a loop's next turn. False if there is none, and on failure. */
static bool begin_turn(Frame *frame, const Syntax *loop, Cursor *cursor) {
    bool truth;
    if (loop->kind == SYNTAX_WHILE)
        return evaluate_truth(frame, loop->first, &truth) && truth;
    return assign_target(frame, loop->first->next,
                         cursor_next(at_node(frame, loop->first), cursor));
}

static Flow execute_loop(Frame *frame, const Syntax *loop) {
    const Syntax *body = loop->first->next;
    Cursor cursor;
    if (loop->kind == SYNTAX_FOR) {
        Value iterable = evaluate(frame, loop->first);
        if (!cursor_start(at_node(frame, loop->first), &cursor, iterable))
            return FLOW_FAILED;
        body = body->next;
    }
    while (begin_turn(frame, loop, &cursor)) {
        Flow flow = execute_block(frame, body);
        if (flow != FLOW_NEXT && flow != FLOW_CONTINUE)
            return flow == FLOW_BREAK ? FLOW_NEXT : flow;
    }
    if (python_failed(frame->machine->py))
        return FLOW_FAILED;
    return body->next ? execute(frame, body->next) : FLOW_NEXT;
}

static Flow execute_with(Frame *frame, const Syntax *node) {
    for (const Syntax *item = node->first; item != node->last; item = item->next) {
        Value context = evaluate(frame, item);
        if (!is_given(context) || !context.type->is_context)
            return flow_of(
                python_fail(at_node(frame, item), "`with` supports only np.errstate(...)"));
    }
    return execute(frame, node->last);
}

/* `message` may be NULL. */
static Flow raise_exception(Frame *frame, const Syntax *node, const char *name,
                            const Syntax *message) {
    Value given = message ? evaluate(frame, message) : str_value("");
    Python *py = at_node(frame, node);
    Value shown = python_str(py, given);
    if (!is_given(shown))
        return FLOW_FAILED;
    size_t length = min_size(shown.text.length, MAX_MESSAGE_LENGTH);
    while (length < shown.text.length && (shown.text.bytes[length] & 0xC0) == 0x80)
        length--;
    refuse(py, "the program raised %s%s%.*s", text_label(text_of(name)).text, length ? ": " : "",
           (int)length, shown.text.bytes);
    return FLOW_FAILED;
}

static Flow execute_assert(Frame *frame, const Syntax *node) {
    bool truth;
    if (!evaluate_truth(frame, node->first, &truth))
        return FLOW_FAILED;
    return truth ? FLOW_NEXT : raise_exception(frame, node, "AssertionError", node->first->next);
}

Flow execute(Frame *frame, const Syntax *node) {
    Python *py = at_node(frame, node);
    if (!python_spend(py, 1) || !python_descend(py))
        return FLOW_FAILED;
    switch (node->kind) {
    case SYNTAX_BLOCK:
        return execute_block(frame, node);
    case SYNTAX_ASSIGN:
        return flow_of(execute_assignment(frame, node));
    case SYNTAX_AUGMENTED:
        return flow_of(execute_augmented(frame, node));
    case SYNTAX_DELETE:
        return flow_of(delete_target(frame, node->first));
    case SYNTAX_IF:
        return execute_if(frame, node);
    case SYNTAX_FOR:
    case SYNTAX_WHILE:
        return execute_loop(frame, node);
    case SYNTAX_WITH:
        return execute_with(frame, node);
    case SYNTAX_BREAK:
        return FLOW_BREAK;
    case SYNTAX_CONTINUE:
        return FLOW_CONTINUE;
    case SYNTAX_PASS:
        return FLOW_NEXT;
    case SYNTAX_RETURN:
        frame->machine->returned = evaluate(frame, node->first);
        return is_given(frame->machine->returned) ? FLOW_RETURN : FLOW_FAILED;
    case SYNTAX_ASSERT:
        return execute_assert(frame, node);
    case SYNTAX_RAISE:
        return raise_exception(frame, node, node->word, node->first);
    default:
        return flow_of(is_given(evaluate(frame, node)));
    }
}

/* It is in the arena, since a generator that the script gives may run later. NULL on failure. */
static Frame *start_machine(Python *py, const Script *script, const Host *host) {
    Machine *machine = task_allocate_raw(py->task, sizeof *machine);
    Frame *frame = task_allocate_raw(py->task, sizeof *frame);
    GlobalSlot *globals = task_allocate(py->task, script->global_count, sizeof *globals);
    Frame **spare_frames = task_allocate(py->task, script->scope_count, sizeof(Frame *));
    if (!machine || !frame || !globals || !spare_frames)
        return NULL;
    *machine = (Machine){py, script, host, globals, spare_frames};
    *frame = (Frame){machine};
    return frame;
}

static Value execute_last(Frame *frame, const Syntax *last, const Arguments *keywords) {
    if (!frame->machine->script->ends_with_def)
        return evaluate(frame, last);
    if (execute(frame, last) == FLOW_FAILED)
        return NO_VALUE;
    Value function = load_name(frame, last->last);
    return call_by_name(at_node(frame, last), function, keywords ? keywords : &(Arguments){0});
}

Value script_execute(Python *py, const Script *script, const Host *host,
                     const Arguments *keywords) {
    py->steps_left = MAX_PROGRAM_STEPS;
    py->stack_limit = (uintptr_t)__builtin_frame_address(0) - MAX_PROGRAM_STACK;
    Frame *frame = start_machine(py, script, host);
    if (!frame)
        return NO_VALUE;
    const Syntax *last = script->syntax->last;
    for (const Syntax *node = script->syntax->first; node != last; node = node->next)
        if (execute(frame, node) == FLOW_FAILED)
            return NO_VALUE;
    Value result = execute_last(frame, last, keywords);
    return python_failed(at_node(frame, last)) ? NO_VALUE : result;
}
