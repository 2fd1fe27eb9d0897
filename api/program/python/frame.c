/* Where names keep their values. */
#include "api/program/python/machine.h"

#include "api/names.h"

enum { HOPS_PER_STEP = 8 };

/* Python's builtins that programs do without, and that people may reach for. */
static const char *const absent_builtins[] = {
    "bytes", "callable", "eval",   "exec", "frozenset", "getattr", "globals", "hasattr",    "hash",
    "id",    "input",    "locals", "open", "set",       "setattr", "type",    "__import__",
};

Frame *frame_open(Frame *parent, const Scope *scope) {
    Machine *machine = parent->machine;
    size_t size = scope->slot_count * sizeof(Value);
    if (!python_spend(machine->py, 1 + scope->slot_count / 8))
        return NULL;
    Frame *frame = machine->spare_frames[scope->number];
    if (frame)
        machine->spare_frames[scope->number] = frame->parent;
    else if (!(frame = python_allocate(machine->py, 1, sizeof *frame + size)))
        return NULL;
    *frame = (Frame){machine, parent};
    memset(frame->slots, 0, size);
    return frame;
}

void frame_close(Frame *frame, const Scope *scope) {
    if (frame->is_captured)
        return;
    frame->parent = frame->machine->spare_frames[scope->number];
    frame->machine->spare_frames[scope->number] = frame;
}

void frame_capture(Frame *frame) {
    for (; frame && !frame->is_captured; frame = frame->parent)
        frame->is_captured = true;
}

static Value *local_slot(Frame *frame, const Syntax *name) {
    if (name->name.hops >= HOPS_PER_STEP)
        python_spend(frame->machine->py, name->name.hops / HOPS_PER_STEP);
    for (size_t hops = name->name.hops; hops > 0; hops--)
        frame = frame->parent;
    return &frame->slots[name->name.slot];
}

static Label suggest_global(const Machine *machine, Text name) {
    Suggestion suggestion = {.given = name};
    size_t compared = 0;
    for (const Symbol *symbol = machine->script->globals; symbol && compared++ < MAX_NAMES_COMPARED;
         symbol = symbol->next_global)
        if (is_given(machine->globals[symbol->slot].value))
            suggestion_consider(&suggestion, symbol->name);
    for (const Function *const *table = builtin_tables; *table; table++)
        for (const Function *function = *table; function->name; function++)
            suggestion_consider(&suggestion, function->name);
    return suggestion_label(&suggestion);
}

static Value refuse_unknown_global(const Machine *machine, Text name) {
    const char *note = text_is(name, "math") ? " Add `import math`." : "";
    for (size_t i = 0; i < COUNT_OF(absent_builtins); i++)
        if (text_is(name, absent_builtins[i]))
            note = " Python's builtin of that name is not supported.";
    return refuse(machine->py, "NameError: '%s' is neither assigned, fed, nor a stored variable.%s",
                  text_label(name).text, *note ? note : suggest_global(machine, name).text);
}

static Value load_unassigned_global(Frame *frame, const Syntax *name) {
    Python *py = at_node(frame, name);
    const Machine *machine = frame->machine;
    const Symbol *symbol = name->name.symbol;
    GlobalSlot *global = &machine->globals[symbol->slot];
    if (!global->is_asked)
        *global = (GlobalSlot){machine->host->global(py, symbol->name), true};
    if (is_given(global->value) || python_failed(py))
        return global->value;
    return symbol->builtin ? function_value(symbol->builtin)
                           : refuse_unknown_global(machine, text_of(symbol->name));
}

Value load_name(Frame *frame, const Syntax *name) {
    if (name->name.is_global) {
        Value value = frame->machine->globals[name->name.slot].value;
        return is_given(value) ? value : load_unassigned_global(frame, name);
    }
    Value value = *local_slot(frame, name);
    if (is_given(value))
        return value;
    return refuse(
        at_node(frame, name),
        "UnboundLocalError: '%s' is local, because its function assigns it, and has no value yet",
        text_label(text_of(name->name.symbol->name)).text);
}

void store_name(Frame *frame, const Syntax *name, Value value) {
    if (name->name.is_global)
        frame->machine->globals[name->name.slot] = (GlobalSlot){value, true};
    else
        *local_slot(frame, name) = value;
}
