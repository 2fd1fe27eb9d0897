/* What the files of this folder share. */
#pragma once

#include "api/program/trace/graph.h"
#include "core/graph/builder.h"

typedef enum StepKind { STEP_OP, STEP_CONSTANT, STEP_UNTYPED, STEP_INPUT } StepKind;

typedef struct StepState {
    StepKind kind;
    size_t index; /* higher than that of any step that it reads */
    InputId input;
    bool varies;     /* with the values of an input */
    bool has_effect; /* it, or a step that it needs, writes a variable or draws without a seed */

    /* One for each output. An op has them only while they are kept from a peek, and an input once
     * it is needed. */
    Tensor *elements;
    Tensor *room;      /* for those, once it has had them */
    bool was_computed; /* by a peek */
    Step *next_kept;

    uint64_t digest;
    Step *next_in_bucket, *next_write;

    /* Of the last emission that reached it. */
    size_t emission;
    const Node *node;
} StepState;

struct Trace {
    Task *task;
    InputSupply supply;
    bool streams;
    size_t step_count, op_count, emissions;
    bool has_peeked_at_input, has_read_clock;

    uint64_t seed;
    Step **buckets; /* by digest; their count is a power of two */
    size_t bucket_count;

    Step *first_write, *last_write;
    size_t write_count;
    NameMap writable; /* a Variable for each name, as the writes so far would leave it */

    Step *oldest_kept, *newest_kept; /* the ops that have elements */
    size_t kept_bytes;
};

/* The tensors that a step reads, in turn: `for (InputWalk w = {step}; (input = input_next(&w));)`.
 */
typedef struct InputWalk {
    const Step *step;
    size_t argument, next;
} InputWalk;

/* trace.c */
const Traced *input_next(InputWalk *walk);

/* trace.c: has a step that is an input hold its elements. */
bool find_input(Trace *trace, const Step *step);

/* trace.c: whether it writes a variable, or draws without a seed. */
bool step_has_own_effect(const Step *step);

/* How much of a trace a graph is made of. */
typedef enum Reach {
    REACH_ONE_STEP, /* what it reads is only described, but for constants */
    REACH_ELEMENTS, /* back to the tensors whose elements are at hand */
    REACH_INPUTS,   /* back to the constants, and to inlets for the inputs */
} Reach;

/* Turning steps into nodes, in the task's arena. */
typedef struct Emitter {
    Trace *trace;
    Reach reach;
    Builder builder;
    const Inlet *inlets;
    Step **steps; /* the ops that have been reached, in the order recorded once they are emitted */
    size_t count, capacity;
} Emitter;

/* emit.c: start, reach each step that is wanted, emit, and then take their edges. */
bool emitter_start(Emitter *emitter, Trace *trace, Reach reach);
bool emitter_reach(Emitter *emitter, Step *step);
bool emitter_emit(Emitter *emitter);
bool emitter_edge(Emitter *emitter, const Traced *traced, const Location *location, Edge *edge);

/* describe.c: checks an op's step and gives it its outputs, as a plan would. `*is_known` is false,
 * and it has none, if their number or a rank depends on what is not known of its inputs. Once those
 * `have_elements`, it uses them. */
bool describe_step(Trace *trace, Step *step, bool have_elements, bool *is_known);

/* peek.c: has the steps of these tensors hold their elements, all at once. */
bool peek_all(Trace *trace, const Traced *const *wanted, size_t count, const Location *location);
