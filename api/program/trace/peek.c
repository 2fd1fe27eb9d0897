/* Computing part of a trace early, for a program that needs a value or a size to go on.
 *
 * A loop that peeks each time round would compute all its earlier rounds again. So where a peek
 * finds new ops reading one that was computed before, it keeps that one's elements for the next.
 * Each op then runs about twice. What is kept is bounded, and can always be computed again. */
#include "api/names.h"
#include "api/program/trace/internal.h"
#include "core/graph/once.h"
#include "core/runtime/budget.h"
#include "core/stream/regions/read.h"

enum { KEPT_SHARE = 8 }; /* of the budget, beside what the newest peek keeps */

enum { MAX_KEPT_STRINGS = 1024 }; /* of any length, in a trace that streams */

static size_t bytes_of_step(const Step *step) {
    size_t bytes = 0;
    for (size_t i = 0; i < step->output_count; i++)
        bytes += tensor_bytes(&step->state->elements[i]);
    return bytes;
}

static void release_elements(void *kept) {
    Step *step = kept;
    for (size_t i = 0; step->state->elements && i < step->output_count; i++)
        tensor_release(&step->state->elements[i]);
    step->state->elements = NULL;
}

/* Takes over the tensors. They also settle the step's shapes. */
static bool keep(Trace *trace, Step *step, Tensor *tensors) {
    StepState *state = step->state;
    if (!state->room &&
        !((state->room = task_allocate(trace->task, step->output_count, sizeof(Tensor))) &&
          task_defer(trace->task, release_elements, step)))
        return false;
    state->elements = state->room;
    for (size_t i = 0; i < step->output_count; i++) {
        state->elements[i] = tensors[i];
        step->outputs[i].shape = tensors[i].shape;
        tensors[i] = (Tensor){0};
    }
    state->next_kept = NULL;
    *(trace->oldest_kept ? &trace->newest_kept->state->next_kept : &trace->oldest_kept) = step;
    trace->newest_kept = step;
    trace->kept_bytes += bytes_of_step(step);
    return true;
}

static void drop_oldest(Trace *trace) {
    Step *step = trace->oldest_kept;
    trace->oldest_kept = step->state->next_kept;
    trace->kept_bytes -= bytes_of_step(step);
    release_elements(step);
}

/* One peek. */
typedef struct Peek {
    Emitter emitter;
    bool *is_chosen; /* to be kept, by the index of its node */
    Step **chosen;
    size_t chosen_count;
    Fetches fetches; /* each output of each of those */
    Tensor *results;
} Peek;

static void choose(Peek *peek, Step *step) {
    if (!step->op || step->state->elements || peek->is_chosen[step->state->node->index])
        return;
    peek->is_chosen[step->state->node->index] = true;
    peek->chosen[peek->chosen_count++] = step;
    peek->fetches.count += step->output_count;
}

static bool may_be_vast(const Trace *trace, const Step *step) {
    bool is_small = true;
    for (const Traced *output = step->outputs; output < step->outputs + step->output_count;
         output++) {
        size_t most = output->dtype == DTYPE_STRING ? MAX_KEPT_STRINGS : block_elements();
        is_small &= shape_is_known(&output->shape) && shape_count(&output->shape) <= most;
    }
    return trace->streams && !is_small;
}

static bool choose_all(Peek *peek, const Traced *const *wanted, size_t count) {
    const Emitter *emitter = &peek->emitter;
    Task *task = emitter->trace->task;
    peek->is_chosen = task_allocate(task, emitter->builder.definition->count, sizeof(bool));
    peek->chosen = task_allocate_raw(task, emitter->count * sizeof(Step *));
    if (!peek->is_chosen || !peek->chosen)
        return false;
    const Traced *input;
    for (size_t i = 0; i < emitter->count; i++)
        for (InputWalk walk = {emitter->steps[i]};
             !walk.step->state->was_computed && (input = input_next(&walk));)
            if (input->step->state->was_computed && !may_be_vast(emitter->trace, input->step))
                choose(peek, input->step);
    for (size_t i = 0; i < count; i++)
        choose(peek, wanted[i]->step);
    return true;
}

static bool compute(Peek *peek, const Traced *const *wanted, size_t count) {
    Emitter *emitter = &peek->emitter;
    Task *task = emitter->trace->task;
    for (size_t i = 0; i < count; i++)
        if (!emitter_reach(emitter, wanted[i]->step))
            return false;
    if (!emitter_emit(emitter) || !choose_all(peek, wanted, count))
        return false;
    Edge *edge = peek->fetches.edges = task_allocate_raw(task, peek->fetches.count * sizeof(Edge));
    if (!edge || !(peek->results = task_allocate(task, peek->fetches.count, sizeof(Tensor))))
        return false;
    for (Step **step = peek->chosen; step < peek->chosen + peek->chosen_count; step++)
        for (size_t i = 0; i < (*step)->output_count; i++)
            *edge++ = (Edge){(*step)->state->node, i, (*step)->location};
    for (size_t i = 0; i < emitter->count; i++)
        emitter->steps[i]->state->was_computed = true;
    Graph graph = {builder_finish(&emitter->builder), peek->fetches,
                   .streams = emitter->trace->streams};
    const Order *order = order_graph(task, &graph);
    return order && graph_run_once(task, &graph, order, &(GraphVariables){0}, peek->results);
}

static bool keep_results(Trace *trace, Peek *peek) {
    bool done = true;
    Tensor *next = peek->results;
    for (size_t i = 0; done && i < peek->chosen_count; next += peek->chosen[i++]->output_count)
        done = keep(trace, peek->chosen[i], next);
    for (size_t i = 0; i < peek->fetches.count; i++)
        tensor_release(&peek->results[i]);
    return done;
}

static bool is_among(const Step *step, const Traced *const *wanted, size_t count) {
    while (count > 0 && wanted[count - 1]->step != step)
        count--;
    return count > 0;
}

bool peek_all(Trace *trace, const Traced *const *wanted, size_t count, const Location *location) {
    Task *task = trace->task;
    bool is_at_hand = true;
    for (size_t i = 0; i < count; i++) {
        const StepState *state = wanted[i]->step->state;
        if (state->has_effect)
            return task_fail(task, ERROR_BAD_PROGRAM, location,
                             "this needs a value that depends on a write to a variable, or on a "
                             "random draw with no seed: use np.where for a choice, or give a seed");
        if (!find_input(trace, wanted[i]->step))
            return false;
        if (!wanted[i]->step->op && !lazy_load(task, state->elements, !trace->streams))
            return false;
        trace->has_peeked_at_input |= state->varies;
        is_at_hand &= state->elements != NULL;
    }
    if (is_at_hand)
        return true;

    Peek peek = {0};
    Arena lasting = task_swap_arena(task, (Arena){0});
    bool done =
        emitter_start(&peek.emitter, trace, REACH_ELEMENTS) && compute(&peek, wanted, count);
    Arena scratch = task_swap_arena(task, lasting);
    while (trace->kept_bytes > budget_limit() / KEPT_SHARE &&
           !is_among(trace->oldest_kept, wanted, count))
        drop_oldest(trace);
    done = done && keep_results(trace, &peek);
    if (!done)
        settle_error(task, location);
    arena_free(&scratch, task);
    return done;
}

const Tensor *trace_peek(Trace *trace, const Traced *traced, const Location *location) {
    return peek_all(trace, &traced, 1, location) ? &traced->step->state->elements[traced->output]
                                                 : NULL;
}

/* For a tensor that may be too large to peek at. */
static bool peek_at_shape(Trace *trace, const Traced *traced, const Location *location) {
    Given input = {&traced, 1};
    Step model = {.arguments = &input, .location = location};
    const Step *step = find_op(trace->task, text_of("shape"), location, &model.op)
                           ? trace_op(trace, &model)
                           : NULL;
    const Tensor *dims = step ? trace_peek(trace, step->outputs, location) : NULL;
    if (dims)
        memcpy(traced->step->outputs[traced->output].shape.dims, dims->data, tensor_bytes(dims));
    return dims != NULL;
}

const Shape *trace_shape(Trace *trace, const Traced *traced, const Location *location) {
    bool is_known = shape_is_known(&traced->shape) ||
                    (trace->streams ? peek_at_shape(trace, traced, location)
                                    : trace_peek(trace, traced, location) != NULL);
    return is_known ? &traced->shape : NULL;
}

bool trace_streams(const Trace *trace) {
    return trace->streams;
}

bool trace_measure_if_streaming(Trace *trace, const Traced *traced, const Location *location) {
    return !trace->streams || traced->step->state->has_effect ||
           trace_shape(trace, traced, location) != NULL;
}
