/* Turning steps into the nodes of a definition. */
#include "api/program/trace/internal.h"
#include "core/drivers/common/convert.h"

#include <math.h>
#include <stdlib.h>

/* A tensor that is at hand. It holds a reference until its arena is freed. */
typedef struct Held {
    Source source; /* first, so that a Source * is a Held * */
    Tensor tensor;
    const Location *location;
} Held;

static void release_held(void *held) {
    tensor_release(&((Held *)held)->tensor);
}

static bool fits_integer(const Tensor *tensor, size_t offset, DType dtype) {
    const DTypeTraits *traits = &dtype_traits[dtype];
    int128_t value;
    if (tensor->dtype == DTYPE_INT64) {
        value = *(const int64_t *)tensor_at(tensor, offset);
    } else if (tensor->dtype == DTYPE_UINT64) {
        value = *(const uint64_t *)tensor_at(tensor, offset);
    } else {
        double real = tensor_real(tensor, offset);
        if (!(fabs(real) < 0x1p64) || real != trunc(real))
            return false;
        value = (int128_t)real;
    }
    return value >= traits->lowest && value <= traits->highest;
}

/* An untyped one takes any dtype that holds its values, and rounds to a float. */
static bool read_held(const Source *source, Task *task, Tensor *tensor, bool is_guess) {
    (void)is_guess;
    const Held *held = (const Held *)source;
    DType dtype = tensor->dtype;
    if (!convert_check(task, held->tensor.dtype, dtype, held->location))
        return false;
    bool must_fit = dtype != held->tensor.dtype && dtype_in(dtype, DTYPES_INTEGER | DTYPES_BOOL);
    for (size_t i = 0; must_fit && i < tensor_count(&held->tensor); i++)
        if (!fits_integer(&held->tensor, i, dtype))
            return task_fail(task, ERROR_BAD_VALUE, held->location, "%.17g does not fit %s",
                             tensor_real(&held->tensor, i), dtype_name(dtype));
    *tensor = tensor_share(&held->tensor);
    return convert_tensor(task, tensor, dtype);
}

static const Source *hold(const Emitter *emitter, const Tensor *tensor, bool is_typed,
                          const Location *location) {
    Task *task = emitter->trace->task;
    Held *held = task_allocate_raw(task, sizeof *held);
    if (!held)
        return NULL;
    DTypeSet adapts_to = tensor_count(tensor) == 0                 ? DTYPES_ALL
                         : dtype_in(tensor->dtype, DTYPES_INTEGER) ? DTYPES_NUMBER
                         : dtype_in(tensor->dtype, DTYPES_FLOAT)   ? DTYPES_FLOAT
                                                                   : DTYPE_BIT(tensor->dtype);
    *held = (Held){{tensor->shape, tensor->dtype, is_typed, adapts_to, .read = read_held,
                    .is_sparse = tensor->is_sparse},
                   tensor_share(tensor),
                   location};
    if (emitter->reach == REACH_INPUTS)
        buffer_disown(held->tensor.buffer); /* the graph may outlive the task */
    return task_defer(task, release_held, held) ? &held->source : NULL;
}

static const Source *describe(Task *task, const Traced *traced) {
    Source *source = task_allocate_raw(task, sizeof *source);
    if (source)
        *source = (Source){traced->shape, traced->dtype, true, .is_sparse = traced->is_sparse};
    return source;
}

static bool add_inlet(Emitter *emitter, const Node *node, InputId input) {
    Inlet *inlet = task_allocate_raw(emitter->trace->task, sizeof *inlet);
    if (!inlet)
        return false;
    *inlet = (Inlet){node, input, emitter->inlets};
    emitter->inlets = inlet;
    return true;
}

/* A tensor that the graph does not compute. */
static const Node *emit_leaf(Emitter *emitter, const Traced *traced, const Location *location) {
    const StepState *state = traced->step->state;
    bool has_elements = traced_constant(traced) || emitter->reach == REACH_ELEMENTS;
    if (has_elements && !find_input(emitter->trace, traced->step))
        return NULL;
    const Source *source = has_elements ? hold(emitter, &state->elements[traced->output],
                                               state->kind != STEP_UNTYPED, location)
                                        : describe(emitter->trace->task, traced);
    const Node *node = source ? builder_add_source(&emitter->builder, source, location) : NULL;
    bool is_inlet = emitter->reach == REACH_INPUTS && state->kind == STEP_INPUT;
    return node && (!is_inlet || add_inlet(emitter, node, state->input)) ? node : NULL;
}

bool emitter_edge(Emitter *emitter, const Traced *traced, const Location *location, Edge *edge) {
    StepState *state = traced->step->state;
    if (state->emission == emitter->trace->emissions) {
        *edge = (Edge){state->node, traced->output, location};
        return true;
    }
    *edge = (Edge){emit_leaf(emitter, traced, location), 0, location};
    /* An untyped one is emitted for each reader, since each may give it another dtype. */
    if (state->kind == STEP_CONSTANT || state->kind == STEP_INPUT) {
        state->emission = emitter->trace->emissions;
        state->node = edge->node;
    }
    return edge->node != NULL;
}

static bool emit_argument(Emitter *emitter, Node *node, size_t argument, const Given *given) {
    Task *task = emitter->trace->task;
    if (!given->is_attribute && given->count == 0)
        return builder_use_default(&emitter->builder, node, argument);
    Binding *binding = &node->bindings[argument];
    Text text = {task_copy_string(task, given->text.bytes, given->text.length), given->text.length};
    *binding = (Binding){{node->location, NULL, given->count, given->flag, given->choice, text},
                         task_allocate_raw(task, given->count * sizeof(Edge))};
    for (size_t i = 0; i < given->count; i++) {
        if (!binding->edges ||
            !emitter_edge(emitter, given->tensors[i], node->location, &binding->edges[i]))
            return false;
        node->height = max_size(node->height, binding->edges[i].node->height + 1);
    }
    return !task->failed;
}

static bool emit_op(Emitter *emitter, Step *step) {
    Node *node = builder_add_op(&emitter->builder, step->op, step->location);
    if (!node)
        return false;
    node->requested_dtype = step->requested_dtype;
    for (size_t i = 0; i < op_argument_count(step->op); i++)
        if (!emit_argument(emitter, node, i, &step->arguments[i]))
            return false;
    step->state->node = node;
    return !step->op->writes ||
           (node->variable = builder_variable(&emitter->builder, node->bindings->operand.text.bytes,
                                              step->location));
}

bool emitter_start(Emitter *emitter, Trace *trace, Reach reach) {
    *emitter = (Emitter){trace, reach};
    trace->emissions++;
    return builder_start(&emitter->builder, trace->task, NULL);
}

bool emitter_reach(Emitter *emitter, Step *step) {
    StepState *state = step->state;
    if (!step->op || state->emission == emitter->trace->emissions ||
        (state->elements && emitter->reach == REACH_ELEMENTS))
        return true;
    Step **steps = task_grow(emitter->trace->task, emitter->steps, emitter->count,
                             &emitter->capacity, sizeof(Step *));
    if (!steps)
        return false;
    state->emission = emitter->trace->emissions;
    steps[emitter->count++] = step;
    emitter->steps = steps;
    return true;
}

static int compare_steps(const void *left, const void *right) {
    size_t a = (*(Step *const *)left)->state->index, b = (*(Step *const *)right)->state->index;
    return (a > b) - (a < b);
}

bool emitter_emit(Emitter *emitter) {
    const Traced *input;
    for (size_t i = 0; i < emitter->count && emitter->reach != REACH_ONE_STEP; i++)
        for (InputWalk walk = {emitter->steps[i]}; (input = input_next(&walk));)
            if (!emitter_reach(emitter, input->step))
                return false;
    if (emitter->count > 1)
        qsort(emitter->steps, emitter->count, sizeof(Step *), compare_steps);
    for (size_t i = 0; i < emitter->count; i++)
        if (!emit_op(emitter, emitter->steps[i]) || !task_continues(emitter->trace->task))
            return false;
    return true;
}

static bool reach_roots(Emitter *emitter, const Traced *const *outputs, size_t count) {
    bool done = true;
    for (Step *write = emitter->trace->first_write; done && write; write = write->state->next_write)
        done = emitter_reach(emitter, write);
    for (size_t i = 0; done && i < count; i++)
        done = emitter_reach(emitter, outputs[i]->step);
    return done;
}

/* One that cannot be reused starts from what its peeks have computed. */
bool trace_finish(Trace *trace, const Traced *const *outputs, size_t count, TracedGraph *traced) {
    Emitter emitter;
    Edge *fetches = task_allocate_raw(trace->task, count * sizeof(Edge));
    Edge *effects = task_allocate_raw(trace->task, trace->write_count * sizeof(Edge));
    if (!fetches || !effects ||
        !emitter_start(&emitter, trace,
                       trace->has_peeked_at_input ? REACH_ELEMENTS : REACH_INPUTS) ||
        !reach_roots(&emitter, outputs, count) || !emitter_emit(&emitter))
        return false;
    for (size_t i = 0; i < count; i++)
        if (!emitter_edge(&emitter, outputs[i], outputs[i]->step->location, &fetches[i]))
            return false;
    Edge *effect = effects;
    for (const Step *write = trace->first_write; write; write = write->state->next_write)
        *effect++ = (Edge){write->state->node, 0, write->location};
    *traced = (TracedGraph){{builder_finish(&emitter.builder),
                             {fetches, .count = count},
                             .effects = {effects, .count = trace->write_count},
                             .streams = trace->streams},
                            emitter.inlets,
                            !trace->has_peeked_at_input && !trace->has_read_clock,
                            trace->has_read_clock};
    for (size_t i = 0; i < emitter.count; i++)
        traced->draws_unseeded |=
            !emitter.steps[i]->op->writes && step_has_own_effect(emitter.steps[i]);
    return true;
}
