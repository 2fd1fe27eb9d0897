/* Recording steps, each only once. */
#include "api/program/trace/internal.h"
#include "core/base/digest.h"

#include <assert.h>

enum { MAX_SHARED_BYTES = 256 }; /* of a constant that is compared with earlier ones */
enum { MIN_BUCKETS = 64, BUCKET_GROWTH = 4 };

Trace *trace_start(Task *task, InputSupply supply, bool streams) {
    Trace *trace = task_allocate(task, 1, sizeof *trace);
    if (!trace)
        return NULL;
    trace->task = task;
    trace->supply = supply;
    trace->streams = streams;
    trace->seed = random_token();
    trace->bucket_count = MIN_BUCKETS;
    trace->buckets = task_allocate(task, MIN_BUCKETS, sizeof(Step *));
    return trace->buckets ? trace : NULL;
}

void trace_reads_clock(Trace *trace) {
    trace->has_read_clock = true;
}

void settle_error(Task *task, const Location *fallback) {
    const Location *location = task->error.location;
    while (location && location->line == 0)
        location = location->parent;
    task->error.location = location ? location : fallback;
}

const Traced *input_next(InputWalk *walk) {
    const Op *op = walk->step->op;
    for (size_t count = op ? op_argument_count(op) : 0; walk->argument < count;
         walk->argument++, walk->next = 0) {
        const Given *given = &walk->step->arguments[walk->argument];
        if (walk->next < given->count)
            return given->tensors[walk->next++];
    }
    return NULL;
}

bool step_has_own_effect(const Step *step) {
    bool has_effect = step->op->writes != WRITES_NOTHING;
    for (size_t i = 0; i < op_argument_count(step->op); i++)
        has_effect |= step->op->arguments[i].is_seed && step->arguments[i].count == 0;
    return has_effect;
}

const Tensor *traced_constant(const Traced *traced) {
    const StepState *state = traced->step->state;
    return state->kind == STEP_CONSTANT || state->kind == STEP_UNTYPED ? state->elements : NULL;
}

static uint64_t add_number(uint64_t digest, uint64_t number) {
    return digest_add(digest, (Text){(const char *)&number, sizeof number});
}

static Step **bucket_of(Trace *trace, uint64_t digest) {
    return &trace->buckets[digest & (trace->bucket_count - 1)];
}

static void add_to_bucket(Trace *trace, Step *step) {
    Step **bucket = bucket_of(trace, step->state->digest);
    step->state->next_in_bucket = *bucket;
    *bucket = step;
}

static void grow_buckets(Trace *trace) {
    Step **former = trace->buckets;
    size_t count = trace->bucket_count;
    Step **larger = task_allocate(trace->task, count * BUCKET_GROWTH, sizeof(Step *));
    if (!larger)
        return;
    trace->buckets = larger;
    trace->bucket_count = count * BUCKET_GROWTH;
    for (size_t i = 0; i < count; i++) {
        for (Step *step; (step = former[i]);) {
            former[i] = step->state->next_in_bucket;
            add_to_bucket(trace, step);
        }
    }
}

static void remember(Trace *trace, Step *step, uint64_t digest) {
    if (trace->step_count > trace->bucket_count)
        grow_buckets(trace);
    step->state->digest = digest;
    add_to_bucket(trace, step);
}

static Step *new_step(Trace *trace, Step model, StepKind kind) {
    struct {
        Step step;
        StepState state;
    } *both = task_allocate_raw(trace->task, sizeof *both);
    if (!both)
        return NULL;
    both->state = (StepState){kind, trace->step_count++};
    both->step = model;
    both->step.state = &both->state;
    return &both->step;
}

/* Tensors from outside */

static void release_tensor(void *tensor) {
    tensor_release(tensor);
}

/* Takes over the tensor's elements. */
static Step *new_leaf(Trace *trace, StepKind kind, Tensor *tensor, bool is_literal,
                      const Location *location) {
    Step *step = new_step(trace, (Step){.location = location, .output_count = 1}, kind);
    Traced *output = task_allocate_raw(trace->task, sizeof *output);
    Tensor *elements = task_allocate_raw(trace->task, sizeof *elements);
    if (!step || !output || !elements) {
        tensor_release(tensor);
        return NULL;
    }
    *output = (Traced){tensor->dtype, is_literal, tensor->is_sparse, tensor->shape, step};
    *elements = *tensor;
    *tensor = tensor_described(tensor);
    step->outputs = output;
    step->state->elements = elements;
    return task_defer(trace->task, release_tensor, elements) ? step : NULL;
}

static Text bytes_of(const Tensor *tensor) {
    return (Text){tensor->data, tensor_bytes(tensor)};
}

static bool is_same_constant(const Step *step, StepKind kind, const Tensor *tensor,
                             bool is_literal) {
    const Tensor *known = step->state->elements;
    return step->state->kind == kind && step->outputs->is_literal == is_literal &&
           known->dtype == tensor->dtype && shape_equals(&known->shape, &tensor->shape) &&
           text_equals(bytes_of(known), bytes_of(tensor));
}

/* Equal small ones are one step, so that the ops which read them can be recognised as equal. */
static const Traced *add_constant(Trace *trace, StepKind kind, Tensor *tensor, bool is_literal,
                                  const Location *location) {
    bool is_small = tensor->dtype != DTYPE_STRING && tensor_bytes(tensor) <= MAX_SHARED_BYTES;
    uint64_t digest = is_small ? digest_add(trace->seed, bytes_of(tensor)) : 0;
    for (Step *step = *bucket_of(trace, digest); is_small && step;
         step = step->state->next_in_bucket) {
        if (step->state->digest == digest && is_same_constant(step, kind, tensor, is_literal)) {
            tensor_release(tensor);
            return step->outputs;
        }
    }
    if (trace->step_count - trace->op_count >= MAX_TRACED_CONSTANTS) {
        tensor_release(tensor);
        task_record_error(trace->task, ERROR_BAD_PROGRAM, location,
                          "the program passes the limit of %d constant arrays, with its loops "
                          "unrolled: work on whole arrays rather than their elements",
                          MAX_TRACED_CONSTANTS);
        return NULL;
    }
    Step *step = new_leaf(trace, kind, tensor, is_literal, location);
    if (step && is_small)
        remember(trace, step, digest);
    return step ? step->outputs : NULL;
}

/* The graph may outlive the text that its strings point into. */
static bool own_strings(Task *task, Tensor *tensor) {
    if (tensor->dtype != DTYPE_STRING || tensor->buffer->strings ||
        tensor_own_strings(task, tensor))
        return true;
    tensor_release(tensor);
    return false;
}

const Traced *trace_constant(Trace *trace, Tensor *tensor, const Location *location) {
    return own_strings(trace->task, tensor)
               ? add_constant(trace, STEP_CONSTANT, tensor, false, location)
               : NULL;
}

const Traced *trace_untyped(Trace *trace, Tensor *tensor, const Location *location) {
    return own_strings(trace->task, tensor)
               ? add_constant(trace, STEP_UNTYPED, tensor, false, location)
               : NULL;
}

const Traced *trace_copy(Trace *trace, const Tensor *tensor, bool is_literal,
                         const Location *location) {
    assert(!tensor->is_sparse);
    Tensor copy = tensor_described(tensor);
    if (!tensor_allocate(trace->task, &copy))
        return NULL;
    if (tensor_count(tensor) > 0)
        memcpy(copy.data, tensor->data, tensor_bytes(tensor));
    return own_strings(trace->task, &copy)
               ? add_constant(trace, STEP_CONSTANT, &copy, is_literal, location)
               : NULL;
}

const Traced *trace_input(Trace *trace, const Tensor *described, InputId input, bool is_literal,
                          const Location *location) {
    Tensor without_elements = tensor_described(described);
    Step *step = new_leaf(trace, STEP_INPUT, &without_elements, is_literal, location);
    if (!step)
        return NULL;
    step->state->input = input;
    step->state->varies = true;
    return step->outputs;
}

bool find_input(Trace *trace, const Step *step) {
    StepState *state = step->state;
    if (state->kind != STEP_INPUT || state->elements->buffer)
        return true;
    const Tensor *found = trace->supply.find(trace->supply.context, state->input);
    if (found)
        *state->elements = tensor_share(found);
    return found != NULL;
}

bool trace_allow_write(Trace *trace, const Variable *variable) {
    Variable *shadow = task_allocate_raw(trace->task, sizeof *shadow);
    if (!shadow)
        return false;
    *shadow = (Variable){.item.before = variable->item.before,
                         .head.tensor = tensor_described(&variable->head.tensor)};
    return name_map_add(trace->task, &trace->writable, shadow->item.before.name, shadow);
}

/* Ops */

static uint64_t digest_step(const Trace *trace, const Step *step) {
    uint64_t digest = add_number(trace->seed, (uintptr_t)step->op + step->requested_dtype);
    const Traced *input;
    for (InputWalk walk = {step}; (input = input_next(&walk));)
        digest = add_number(digest, (uintptr_t)input);
    for (size_t i = 0; i < op_argument_count(step->op); i++)
        if (step->arguments[i].text.length > 0)
            digest = digest_add(digest, step->arguments[i].text);
    return digest;
}

static bool is_same_given(const Given *a, const Given *b) {
    return a->count == b->count && a->is_attribute == b->is_attribute && a->flag == b->flag &&
           a->choice == b->choice && text_equals(a->text, b->text) &&
           (a->count == 0 || memcmp(a->tensors, b->tensors, a->count * sizeof(Traced *)) == 0);
}

static const Step *find_same_op(Trace *trace, const Step *model, uint64_t digest) {
    for (const Step *step = *bucket_of(trace, digest); step; step = step->state->next_in_bucket) {
        bool is_same = step->state->digest == digest && step->op == model->op &&
                       step->requested_dtype == model->requested_dtype;
        for (size_t i = 0; is_same && i < op_argument_count(model->op); i++)
            is_same = is_same_given(&step->arguments[i], &model->arguments[i]);
        if (is_same)
            return step;
    }
    return NULL;
}

/* A shape cannot be inferred without a parameter's values, so a computed one becomes a constant. */
static const Traced *as_parameter(Trace *trace, const Traced *traced, const Location *location) {
    if (traced_constant(traced) || traced->is_sparse)
        return traced;
    const Tensor *values = trace_peek(trace, traced, location);
    return values ? trace_copy(trace, values, traced->is_literal, location) : NULL;
}

static bool copy_given(Trace *trace, const Step *model, size_t argument, Given *copy) {
    const Given *given = &model->arguments[argument];
    const KindTraits *kind = &kind_traits[model->op->arguments[argument].kind];
    const Traced **tensors = task_allocate_raw(trace->task, given->count * sizeof(Traced *));
    *copy = *given;
    copy->tensors = tensors;
    for (size_t i = 0; tensors && i < given->count && !trace->task->failed; i++)
        tensors[i] = kind->inference == INFER_NEEDS_VALUES
                         ? as_parameter(trace, given->tensors[i], model->location)
                         : given->tensors[i];
    return !trace->task->failed;
}

static Step *copy_op(Trace *trace, const Step *model) {
    size_t count = op_argument_count(model->op);
    Given *arguments = task_allocate_raw(trace->task, count * sizeof *arguments);
    for (size_t i = 0; arguments && i < count; i++)
        if (!copy_given(trace, model, i, &arguments[i]))
            return NULL;
    return arguments
               ? new_step(trace,
                          (Step){model->op, model->requested_dtype, arguments, model->location},
                          STEP_OP)
               : NULL;
}

/* What is computed from fed literals and constants alone may index as the literals themselves may.
 */
static void inherit(Step *step) {
    bool has_literal = false, has_other = false;
    step->state->has_effect = step_has_own_effect(step);
    const Traced *input;
    for (InputWalk walk = {step}; (input = input_next(&walk));) {
        step->state->varies |= input->step->state->varies;
        step->state->has_effect |= input->step->state->has_effect;
        has_literal |= input->is_literal;
        has_other |= !input->is_literal && !traced_constant(input);
    }
    for (size_t i = 0; i < step->output_count; i++)
        step->outputs[i].is_literal = has_literal && !has_other;
}

static bool peek_inputs(Trace *trace, const Step *step) {
    size_t count = 0;
    for (InputWalk walk = {step}; input_next(&walk);)
        count++;
    const Traced **inputs = task_allocate_raw(trace->task, count * sizeof(Traced *));
    InputWalk walk = {step};
    for (size_t i = 0; inputs && i < count; i++)
        inputs[i] = input_next(&walk);
    return inputs && peek_all(trace, inputs, count, step->location);
}

static bool describe_fully(Trace *trace, Step *step) {
    bool is_known;
    return describe_step(trace, step, false, &is_known) &&
           (is_known ||
            (peek_inputs(trace, step) && describe_step(trace, step, true, &is_known) &&
             (is_known || task_fail(trace->task, ERROR_BAD_PROGRAM, step->location,
                                    "the rank of what %s gives here is not known before it runs",
                                    step->op->name))));
}

static void add_write(Trace *trace, Step *step) {
    *(trace->first_write ? &trace->last_write->state->next_write : &trace->first_write) = step;
    trace->last_write = step;
    trace->write_count++;
}

const Step *trace_op(Trace *trace, const Step *model) {
    uint64_t digest = digest_step(trace, model);
    const Step *same = find_same_op(trace, model, digest);
    if (same)
        return same;
    if (++trace->op_count > MAX_TRACED_OPS) {
        task_record_error(trace->task, ERROR_BAD_PROGRAM, model->location,
                          "the program passes the limit of %d operations on arrays, with its loops "
                          "unrolled: work on whole arrays rather than their elements",
                          MAX_TRACED_OPS);
        return NULL;
    }
    Step *step = copy_op(trace, model);
    if (!step || !describe_fully(trace, step))
        return NULL;
    inherit(step);
    if (step->op->writes)
        add_write(trace, step);
    if (!step_has_own_effect(step))
        remember(trace, step, digest);
    return step;
}
