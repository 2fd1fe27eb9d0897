#include "core/graph/evaluator.h"

#include "core/stream/calls.h"

#include <assert.h>

enum { NODE_COST = 200 }; /* what a node takes before its first element */

/* A string may be any length, a sparse tensor have any number of entries, and an unknown dimension
 * any size. */
static size_t cost_of_tensors(const Tensor *tensors, size_t count) {
    size_t cost = 0;
    for (size_t i = 0; i < count; i++) {
        if (tensors[i].dtype == DTYPE_STRING || tensors[i].is_sparse ||
            !shape_is_known(&tensors[i].shape))
            return SIZE_MAX;
        cost = saturating_add(cost, saturating_add(tensor_count(&tensors[i]), NODE_COST));
    }
    return cost;
}

static size_t cost_of_call(const Call *call, bool is_result_unused) {
    size_t outputs = is_result_unused && call->op->writes == WRITES_PART ? 0 : call->output_count;
    size_t cost = call->is_settled ? cost_of_tensors(call->outputs, outputs) : SIZE_MAX;
    for (size_t i = 0; i < MAX_ARGUMENTS; i++)
        cost = saturating_add(cost,
                              cost_of_tensors(call->operands[i].tensors, call->operands[i].count));
    return cost < SIZE_MAX && call->op->cost ? saturating_add(cost, call->op->cost(call)) : cost;
}

static Evaluator evaluator_of(const Planner *planner) {
    return (Evaluator){planner->task,      planner->graph,       planner->order,
                       planner->variables, planner->plan->nodes, planner->plan->outputs,
                       planner->operands};
}

static bool plan_source(Planner *planner, const Evaluator *evaluator, const Node *node) {
    Plan *plan = planner->plan;
    const Source *source = source_of(evaluator, node);
    NodeUse use = planner->order->nodes[node->index];
    Tensor *output = task_allocate_raw(planner->task, sizeof *output);
    if (!output)
        return false;
    *output = source_described(source);
    if (node->read && source->is_sparse)
        output->entries = planner->variables->by_index[node->variable->index]->head.tensor.entries;
    plan->outputs[node->index] = (Outputs){output, 1};
    plan->cost = saturating_add(plan->cost, saturating_multiply(source->cost, use.readers));

    bool is_read_now = planner->graph->purpose == PURPOSE_CHECK && source->is_typed;
    bool is_only_described = !source->read && (use.is_result_unused || node->read);
    return (is_only_described || planner->graph->streams ||
            tensor_check_size(planner->task, output)) &&
           (!is_read_now || read_source(evaluator, node, source->dtype, false));
}

/* A stand-in for the variable that a node writes, which inference may change. In a graph that is
 * not to run, the writers need not be fetched together, so only the first finds the stored value.
 */
static Variable *variable_to_write(Planner *planner, const Node *node) {
    Purpose purpose = planner->graph->purpose;
    bool is_to_run = purpose == PURPOSE_RUN || purpose == PURPOSE_WRITE;
    assert(planner->written);
    Variable **slot = &planner->written[node->variable->index], *variable = *slot;
    if (variable && is_to_run)
        return variable;
    const Variable *stored = variable || purpose == PURPOSE_CHECK
                                 ? NULL
                                 : planner->variables->by_index[node->variable->index];
    bool exists = stored && stored->item.before.version && !variable_is_table(stored);
    if (!variable && !(*slot = variable = task_allocate_raw(planner->task, sizeof *variable)))
        return NULL;
    *variable = (Variable){.item.before = {RECORD_VARIABLE, node->variable->name},
                           .exists = exists || !is_to_run,
                           .now.shape.rank = is_to_run ? 0 : UNKNOWN};
    if (exists)
        variable->now = tensor_described(&stored->head.tensor);
    return variable;
}

static bool check_outputs_are_picked(const Evaluator *evaluator, const Node *node) {
    const Edge *edge;
    for (EdgeWalk walk = {evaluator->graph, node}; (edge = edge_next(&walk));) {
        const Op *op = edge->node->op;
        if (edge->output == ALL_OUTPUTS)
            return task_fail(evaluator->task, ERROR_MISSING_ARGUMENT, edge->location,
                             "%s gives several tensors: pick one with \"output\", such as %s%s",
                             op->name, op->outputs->is_list ? "0" : op->outputs[0].name,
                             op->outputs->is_list ? " for the first" : "");
        if (!edge_check(evaluator, edge))
            return false;
    }
    return true;
}

static bool plan_op(Planner *planner, const Evaluator *evaluator, const Node *node) {
    Plan *plan = planner->plan;
    NodePlan *planned = &plan->nodes[node->index];
    bool is_checked = planner->graph->purpose == PURPOSE_CHECK;
    Variable *variable = node->variable ? variable_to_write(planner, node) : NULL;
    if ((node->variable && !variable) || !check_outputs_are_picked(evaluator, node) ||
        !resolve_dtypes(evaluator, node, variable, planned))
        return false;
    Call call;
    bool done =
        call_open(&call, evaluator, node, is_checked ? NEED_ALL_VALUES : NEED_INFERENCE_VALUES);
    call.variable = variable;
    done = done && call_infer(&call, evaluator, node);
    planned->is_settled = call.is_settled;
    if (done && !is_checked && !planner->graph->streams)
        fuse_inputs(evaluator, plan->nodes, node, &call);
    if (done && plan->cost < SIZE_MAX)
        plan->cost = saturating_add(
            plan->cost, cost_of_call(&call, planner->order->nodes[node->index].is_result_unused));
    call_close(&call, evaluator);
    return done || (planner->graph->streams && blame_size_on(planner->task, node->op));
}

static bool start_plan(Planner *planner) {
    Task *task = planner->task;
    const Definition *definition = planner->graph->definition;
    size_t count = definition->count, variables = definition_variable_count(definition);
    Plan *plan = task_allocate_raw(task, sizeof *plan);
    if (!plan)
        return false;
    *plan = (Plan){count, task_allocate(task, count, sizeof *plan->nodes),
                   task_allocate(task, count, sizeof *plan->outputs),
                   planner->graph->streams ? SIZE_MAX : 0};
    planner->written = variables ? task_allocate(task, variables, sizeof(Variable *)) : NULL;
    planner->operands = task_allocate(task, planner->order->max_edges, sizeof(Tensor));
    planner->plan = task->failed ? NULL : plan;
    return planner->plan != NULL;
}

static bool plan_fetches(Plan *plan, const Evaluator *evaluator) {
    const Fetches *fetches = &evaluator->graph->fetches;
    for (const Edge *fetch = fetches->edges; fetch < fetches->edges + fetches->count; fetch++) {
        const Source *source = fetch->node->source;
        Tensor *output = evaluator->outputs[fetch->node->index].tensors;
        if (!edge_check(evaluator, fetch))
            return false;
        if (source && output->dtype != source->dtype) {
            tensor_release(output); /* a fetched literal does not take its readers' dtype */
            output->dtype = source->dtype;
        }
        if (source && source->cost == 0 && (source->dtype == DTYPE_STRING || source->is_sparse))
            plan->cost = SIZE_MAX; /* nothing says how much there is to hand over */
    }
    return true;
}

bool planner_advance(Planner *planner, size_t max_cost) {
    const Order *order = planner->order;
    if (!planner->plan && !start_plan(planner))
        return false;
    Evaluator evaluator = evaluator_of(planner);
    while (planner->done < order->count && planner->plan->cost <= max_cost) {
        const Node *node =
            definition_node(planner->graph->definition, order->indices[planner->done++]);
        if (!task_continues(planner->task) ||
            !(node->op ? plan_op : plan_source)(planner, &evaluator, node))
            return blame_node(planner->task, node);
    }
    return !planner_is_done(planner) || plan_fetches(planner->plan, &evaluator);
}

/* Only a literal's one reader is sure to be its first, which decides whether it fits. */
static void read_constants_of(const Evaluator *evaluator, const Node *node, size_t shared_nodes,
                              size_t *bytes_left) {
    const Edge *edge;
    for (EdgeWalk walk = {evaluator->graph, node}; (edge = edge_next(&walk));) {
        const Node *input = edge->node;
        const Tensor *tensor = edge_tensor(evaluator, edge);
        if (!input->source || input->index >= shared_nodes || tensor->data || tensor->is_sparse)
            continue;
        Want want = source_wanted(evaluator, node, &node->op->arguments[walk.argument], edge);
        size_t bytes = saturating_add(saturating_multiply(tensor_count(tensor), sizeof(Text)),
                                      2 * input->source->cost);
        bool is_sure =
            input->source->is_typed || evaluator->order->nodes[input->index].readers == 1;
        if (!want.dtype || !is_sure || bytes > *bytes_left)
            continue;
        *bytes_left -= bytes;
        if (!read_source(evaluator, input, want.dtype, want.is_guess)) {
            task_clear_error(evaluator->task);
            *bytes_left = 0;
        }
    }
}

void planner_read_constants(Planner *planner, size_t shared_nodes, size_t max_bytes) {
    assert(planner_is_done(planner) && !planner->task->failed);
    Evaluator evaluator = evaluator_of(planner);
    for (size_t i = 0; i < planner->order->count; i++)
        read_constants_of(&evaluator,
                          definition_node(planner->graph->definition, planner->order->indices[i]),
                          shared_nodes, &max_bytes);
}

void plan_disown(Plan *plan, const Definition *definition) {
    for (size_t i = 0; i < plan->count; i++) {
        for (size_t j = 0; j < plan->outputs[i].count; j++) {
            Tensor *tensor = &plan->outputs[i].tensors[j];
            if (definition_node(definition, i)->read)
                tensor_release(tensor);
            buffer_disown(tensor->buffer);
            buffer_disown(tensor->offsets_buffer);
        }
    }
}

void plan_release(Plan *plan) {
    for (size_t i = 0; plan && i < plan->count; i++)
        for (size_t j = 0; j < plan->outputs[i].count; j++)
            tensor_release(&plan->outputs[i].tensors[j]);
}
