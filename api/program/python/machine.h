/* The interpreter's state as it walks a script's tree. */
#pragma once

#include "api/program/python/str.h"
#include "api/program/python/syntax.h"

/* The locals of one call or comprehension. A slot with no value is unbound. */
typedef struct Frame {
    struct Machine *machine;
    struct Frame *parent; /* where its function was defined; NULL at the top level */
    bool is_captured;     /* a closure or a generator needs it, so it is never reused */
    Value slots[];
} Frame;

typedef struct GlobalSlot {
    Value value;
    bool is_asked; /* the host has had its turn */
} GlobalSlot;

typedef struct Machine {
    Python *py;
    const Script *script;
    const Host *host;
    GlobalSlot *globals;
    Frame **spare_frames; /* a list for each scope, linked by `parent` */
    size_t call_depth;
    Value returned;
} Machine;

/* Makes a node the one that refusals point at. */
static inline Python *at_node(const Frame *frame, const Syntax *node) {
    frame->machine->py->at = &node->location;
    return frame->machine->py;
}

/* NULL on failure. */
Frame *frame_open(Frame *parent, const Scope *scope);
void frame_close(Frame *frame, const Scope *scope);
void frame_capture(Frame *frame);

Value load_name(Frame *frame, const Syntax *name);

/* NO_VALUE unbinds it. */
void store_name(Frame *frame, const Syntax *name, Value value);

/* Values that are being gathered for a call or a display. The first few need no allocation. */
typedef struct Gathered {
    Sequence list;
    Value room[6];
} Gathered;

/* Evaluates `node` and its later siblings up to any keyword, and unpacks those that are starred. */
bool gather(Frame *frame, const Syntax *node, Gathered *gathered);

static inline Value gathered_list(Gathered *gathered) {
    return (Value){&list_type, .object = &gathered->list};
}

Value evaluate(Frame *frame, const Syntax *node);
bool evaluate_truth(Frame *frame, const Syntax *node, bool *truth);
Value evaluate_call(Frame *frame, const Syntax *node);
Value evaluate_function(Frame *frame, const Syntax *function);
Value evaluate_comprehension(Frame *frame, const Syntax *node);
Value evaluate_module(Frame *frame, const Syntax *module);

/* Calls a function of the text with keywords, which may name even positional-only parameters. */
Value call_by_name(Python *py, Value closure, const Arguments *keywords);

bool assign_target(Frame *frame, const Syntax *target, Value value);
bool execute_assignment(Frame *frame, const Syntax *node);
bool execute_augmented(Frame *frame, const Syntax *node);
bool delete_target(Frame *frame, const Syntax *target);

/* How a statement ends. */
typedef enum Flow { FLOW_FAILED, FLOW_NEXT, FLOW_BREAK, FLOW_CONTINUE, FLOW_RETURN } Flow;

Flow execute(Frame *frame, const Syntax *node);
