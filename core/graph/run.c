#include "core/graph/evaluator.h"

#include "core/stream/calls.h"

#include <assert.h>

static bool is_own(const Run *run, size_t index) {
    return run->outputs[index].tensors != run->plan->outputs[index].tensors;
}

static Tensor *allocate_outputs(Run *run, size_t count) {
    Tensor *spare = run->spare;
    if (count != 1 || !spare)
        return task_allocate_raw(run->task, count * sizeof(Tensor));
    run->spare = spare->data;
    return spare;
}

bool run_own_outputs(Run *run, const Node *node) {
    Outputs *outputs = &run->outputs[node->index];
    if (!outputs->tensors || is_own(run, node->index))
        return true;
    Tensor *own = allocate_outputs(run, outputs->count);
    if (!own)
        return false;
    for (size_t i = 0; i < outputs->count; i++)
        own[i] = tensor_share(&outputs->tensors[i]);
    outputs->tensors = own;
    return true;
}

static void release_outputs(Run *run, size_t index) {
    Outputs *outputs = &run->outputs[index];
    if (!is_own(run, index))
        return;
    for (size_t i = 0; i < outputs->count; i++)
        tensor_release(&outputs->tensors[i]);
    if (outputs->count == 1) {
        outputs->tensors->data = run->spare;
        run->spare = outputs->tensors;
    }
    *outputs = run->plan->outputs[index];
}

/* Streams a call that is inferred, or else runs it. In a graph that streams, the plan has let pass
 * outputs that could only be lazy, so those of a call that runs are checked here. */
static bool stream_or_run(const Evaluator *evaluator, const Node *node, Call *call) {
    bool graph_streams = evaluator->graph->streams;
    if (evaluator->run->streamer && !call->chain && call_should_stream(call, graph_streams))
        return run_streamed(evaluator, node, call);
    if (graph_streams && !call_check_sizes(call, evaluator, node))
        return false;
    return call_run(call);
}

bool run_alone(const Evaluator *evaluator, const Node *node, const struct Chain *chain) {
    Call call;
    bool done = call_open(&call, evaluator, node, NEED_ALL_VALUES);
    call.variable = node->variable ? evaluator->variables->by_index[node->variable->index] : NULL;
    call.is_running = true;
    call.chain = chain;
    /* A state op is inferred again, as an earlier write may have changed its variable. */
    bool is_settled = evaluator->nodes[node->index].is_settled && !node->variable;
    done = done && (is_settled || call_infer(&call, evaluator, node)) &&
           stream_or_run(evaluator, node, &call);
    call_close(&call, evaluator);
    return done;
}

static void leave_inputs(Run *run, const Node *node) {
    const Edge *edge;
    for (EdgeWalk walk = {run->graph, node}; (edge = edge_next(&walk));) {
        size_t input = edge->node->index;
        if (++run->readers_done[input] < run->order->nodes[input].readers)
            continue;
        if (run->plan->nodes[input].fusion.is_member)
            leave_inputs(run, edge->node);
        release_outputs(run, input);
    }
}

bool run_node(const Evaluator *evaluator, const Node *node) {
    Fusion fusion = evaluator->nodes[node->index].fusion;
    if (!node->op || fusion.is_member)
        return true; /* its first reader reads it, or runs it */
    bool done =
        task_continues(evaluator->task) && run_own_outputs(evaluator->run, node) &&
        (fusion.has_members ? run_fused(evaluator, node) : run_alone(evaluator, node, NULL));
    leave_inputs(evaluator->run, node);
    return done;
}

bool run_start(Run *run, const Plan *plan) {
    assert(plan->count == run->graph->definition->count);
    Outputs *outputs = task_allocate_raw(run->task, plan->count * sizeof *outputs);
    run->readers_done = task_allocate(run->task, plan->count, sizeof *run->readers_done);
    if (!outputs || !run->readers_done)
        return false;
    run->plan = plan;
    run->outputs = memcpy(outputs, plan->outputs, plan->count * sizeof *outputs);
    return true;
}

bool run_take_elements(Run *run, Plan *plan) {
    assert(plan == run->plan);
    for (size_t i = 0; i < plan->count; i++) {
        Outputs planned = plan->outputs[i];
        if (planned.count != 1 || !planned.tensors->data)
            continue;
        if (!run_own_outputs(run, definition_node(run->graph->definition, i)))
            return false;
        tensor_release(planned.tensors);
    }
    return true;
}

bool run_supply(Run *run, const Node *node, const Tensor *tensor) {
    assert(node->source && !node->source->read &&
           shape_equals(&node->source->shape, &tensor->shape));
    if (!run_own_outputs(run, node))
        return false;
    *run->outputs[node->index].tensors = tensor_share(tensor);
    return true;
}

static void prefetch(const void *bytes, size_t size) {
    enum { CACHE_LINE = 64 };
    for (size_t at = 0; bytes && at < size; at += CACHE_LINE)
        __builtin_prefetch((const char *)bytes + at);
}

/* A long graph's definition and plan outgrow the cache, and small ops would mostly wait for them.
 * So a node is fetched some way ahead, and what it points to once that has come. */
static void prefetch_ahead(const Run *run, size_t position) {
    enum { NEAR = 4, MIDDLE = 8, FAR = 12 };
    const Definition *definition = run->graph->definition;
    const size_t *indices = run->order->indices + position;
    if (position + FAR >= run->order->count)
        return;
    prefetch(definition_node(definition, indices[FAR]), sizeof(Node));
    prefetch(run->outputs[indices[FAR]].tensors, sizeof(Tensor));
    const Node *middle = definition_node(definition, indices[MIDDLE]);
    Outputs outputs = run->outputs[middle->index];
    const Tensor *planned = outputs.count > 0 ? outputs.tensors : NULL;
    prefetch(middle->bindings, 2 * sizeof(Binding));
    prefetch(planned ? planned->buffer : NULL, sizeof(Buffer));
    prefetch(planned ? planned->data : NULL, 1);
    const Edge *edge;
    for (EdgeWalk walk = {run->graph, definition_node(definition, indices[NEAR])};
         (edge = edge_next(&walk));)
        prefetch(edge, sizeof *edge);
}

static bool run_in_order(const Evaluator *evaluator) {
    const Order *order = evaluator->order;
    for (size_t i = 0; i < order->count; i++) {
        const Node *node = definition_node(evaluator->graph->definition, order->indices[i]);
        prefetch_ahead(evaluator->run, i);
        if (!run_node(evaluator, node))
            return blame_node(evaluator->task, node);
    }
    return true;
}

bool run_nodes(Run *run) {
    const Graph *graph = run->graph;
    const Order *order = run->order;
    Evaluator evaluator = {run->task,
                           graph,
                           order,
                           run->variables,
                           run->plan->nodes,
                           run->outputs,
                           task_allocate(run->task, order->max_edges, sizeof(Tensor)),
                           run};
    if (!evaluator.operands || !task_continues(run->task))
        return false;
    if (!(graph->streams ? run_in_sweeps : run_in_order)(&evaluator))
        return false;
    for (size_t i = 0; i < graph->fetches.count; i++) {
        const Edge *fetch = &graph->fetches.edges[i];
        const Source *source = source_of(&evaluator, fetch->node);
        if (!edge_check(&evaluator, fetch) ||
            (source && !read_source(&evaluator, fetch->node, source->dtype, true)) ||
            !load_fetch(&evaluator, fetch))
            return false;
    }
    streamer_finish(run->streamer);
    return true;
}

void run_release(Run *run) {
    for (size_t i = 0; run->plan && i < run->plan->count; i++)
        release_outputs(run, i);
    streamer_finish(run->streamer);
    run->streamer = NULL;
    run->plan = NULL;
}
