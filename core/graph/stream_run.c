/* The part of a run that meets lazy tensors: which of them stay lazy, and waiting for passes. */
#include "core/graph/evaluator.h"
#include "core/stream/calls.h"
#include "core/stream/pass.h"
#include "core/stream/regions/read.h"

enum { MAX_LAZY_DEPTH = 200 }; /* reading a block recurses through that many ops */

static Streamer *streamer_of(Run *run) {
    return run->streamer ? run->streamer : (run->streamer = streamer_start(run->task));
}

/* The node's own outputs get the elements, so its later readers find them. */
bool load_output(const Evaluator *evaluator, const Node *node, size_t output) {
    if (!evaluator->outputs[node->index].tensors[output].lazy)
        return true;
    return run_own_outputs(evaluator->run, node) &&
           lazy_load(evaluator->task, &evaluator->outputs[node->index].tensors[output],
                     !evaluator->graph->streams);
}

static bool stays_lazy(const Evaluator *evaluator, const Op *op, const Argument *argument,
                       const Tensor *input) {
    if (!op->run)
        return true;
    if (!op_streams(op) || input->lazy->depth >= MAX_LAZY_DEPTH ||
        kind_traits[argument->kind].max_rank < MAX_RANK)
        return false;
    return (op->selects && argument == op->arguments) ||
           (evaluator->graph->streams && tensor_count(input) > block_elements_of(input));
}

bool gather_lazy(const Evaluator *evaluator, const Node *node, const Argument *argument,
                 const Edge *edge, Tensor *operand) {
    const Tensor *input = edge_tensor(evaluator, edge);
    if (!stays_lazy(evaluator, node->op, argument, input))
        return load_output(evaluator, edge->node, edge->output);
    DType dtype = operand->dtype;
    Streamer *streamer = streamer_of(evaluator->run);
    *operand = *input;
    if (!streamer)
        return false;
    if (kind_traits[argument->kind].dtype == DTYPE_INT64)
        return (argument->keeps_int32 && operand->dtype == DTYPE_INT32) ||
               convert_indices_lazily(streamer, operand, edge->location);
    return convert_lazily(streamer, operand,
                          source_wanted(evaluator, node, argument, edge).dtype) &&
           convert_lazily(streamer, operand, dtype);
}

bool run_streamed(const Evaluator *evaluator, const Node *node, const Call *call) {
    Run *run = evaluator->run;
    Call *streamed = streamer_of(run) ? stream_call(run->streamer, call, node->location) : NULL;
    if (!streamed)
        return false;
    if (!stream_is_waiting(streamed))
        return stream_take_outputs(streamed, call->outputs);
    run->waiting[node->index] = streamed;
    return true;
}

/* A run's progress through a graph that streams. */
typedef struct Sweep {
    const Evaluator *evaluator;
    bool *is_done; /* by index */
    size_t first;  /* in the order, of the nodes that are not */
} Sweep;

static bool has_inputs(const Sweep *sweep, const Node *node) {
    const Edge *edge;
    for (EdgeWalk walk = {sweep->evaluator->graph, node}; (edge = edge_next(&walk));)
        if (!sweep->is_done[edge->node->index])
            return false;
    return true;
}

static bool advance_node(const Sweep *sweep, const Node *node) {
    const Evaluator *evaluator = sweep->evaluator;
    Call **waiting = &evaluator->run->waiting[node->index];
    bool done = *waiting ? stream_take_outputs(*waiting, evaluator->outputs[node->index].tensors)
                         : run_node(evaluator, node);
    sweep->is_done[node->index] = !*waiting || !stream_is_waiting(*waiting);
    return done || (node->op && blame_size_on(evaluator->task, node->op));
}

/* Runs each node that needs no result of a pass that is yet to be made. Writers keep their order.
 */
static bool sweep_once(Sweep *sweep) {
    const Order *order = sweep->evaluator->order;
    bool has_skipped_writer = false;
    for (size_t i = sweep->first; i < order->count; i++) {
        const Node *node = definition_node(sweep->evaluator->graph->definition, order->indices[i]);
        if (!sweep->is_done[node->index]) {
            if (!has_inputs(sweep, node) || (node_writes(node) && has_skipped_writer))
                has_skipped_writer |= node_writes(node);
            else if (!advance_node(sweep, node))
                return blame_node(sweep->evaluator->task, node);
        }
        sweep->first += i == sweep->first && sweep->is_done[node->index];
    }
    return true;
}

bool run_in_sweeps(const Evaluator *evaluator) {
    Run *run = evaluator->run;
    Sweep sweep = {evaluator, task_allocate(run->task, run->plan->count, sizeof(bool))};
    run->waiting = task_allocate(run->task, run->plan->count, sizeof(Call *));
    if (!sweep.is_done || !run->waiting || !streamer_of(run))
        return false;
    while (sweep.first < evaluator->order->count)
        if (!sweep_once(&sweep) || !stream_make_passes(run->streamer))
            return false;
    return true;
}

static bool fail_vast_result(Task *task, const Node *node) {
    Error *error = &task->error;
    if (error->code != ERROR_TOO_LARGE || error_has_advice(error))
        return false;
    error->location = node->location;
    return task_reword(task, "all of %s%s is asked for, and %s. Ask for a slice, or reduce it",
                       node->op ? "the result of " : "", node->op ? node->op->name : "a variable",
                       error->detail);
}

bool load_fetch(const Evaluator *evaluator, const Edge *fetch) {
    const Node *node = fetch->node;
    if (evaluator->order->nodes[node->index].is_result_unused)
        return true;
    bool takes_all = fetch->output == ALL_OUTPUTS;
    for (size_t i = 0; i < fetched_outputs(evaluator->outputs, fetch).count; i++)
        if (!load_output(evaluator, node, takes_all ? i : fetch->output))
            return fail_vast_result(evaluator->task, node);
    return true;
}
