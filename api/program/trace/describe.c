/* Inferring one step, by planning a graph of it alone. So a trace has the planner's very rules. */
#include "api/program/trace/internal.h"

static Variable *find_writable(Trace *trace, const Node *node) {
    Variable *variable = name_map_find(&trace->writable, node->variable->name);
    if (!variable || strlen(node->variable->name) != node->bindings->operand.text.length)
        task_record_error(trace->task, ERROR_BAD_PROGRAM, node->location,
                          "the variable's name must be a valid one, and stand in the call itself: "
                          "td.%s(\"totals\", ...)",
                          node->op->name);
    return trace->task->failed ? NULL : variable;
}

static bool has_ranks(Outputs outputs) {
    bool is_known = outputs.tensors != NULL;
    for (size_t i = 0; is_known && i < outputs.count; i++)
        is_known &= outputs.tensors[i].dtype && outputs.tensors[i].shape.rank != UNKNOWN;
    return is_known;
}

static bool adopt_outputs(Task *task, Step *step, Outputs outputs) {
    step->outputs = task_allocate_raw(task, outputs.count * sizeof *step->outputs);
    step->output_count = step->outputs ? outputs.count : 0;
    for (size_t i = 0; i < step->output_count; i++) {
        const Tensor *output = &outputs.tensors[i];
        step->outputs[i] =
            (Traced){output->dtype, false, output->is_sparse, output->shape, step, i};
    }
    return step->outputs != NULL;
}

/* A view of overlapping windows may be far too large to build, and yet be reduced without that. If
 * a result does need it, the whole graph's plan refuses it. */
static bool is_vast_view(const Task *task, const Step *step, const Plan *plan) {
    if (!plan || task->error.code != ERROR_TOO_LARGE || strcmp(step->op->name, "as_strided") != 0)
        return false;
    Outputs outputs = plan->outputs[step->state->node->index];
    return outputs.tensors && shape_is_countable(&outputs.tensors->shape);
}

/* The plan is the caller's to release. */
static bool plan_step(Trace *trace, Step *step, Reach reach, Plan **plan, Variable **written) {
    Emitter emitter;
    if (!emitter_start(&emitter, trace, reach) || !emitter_reach(&emitter, step) ||
        !emitter_emit(&emitter))
        return false;
    const Node *node = step->state->node;
    if (node->variable && !(*written = find_writable(trace, node)))
        return false;
    Edge edge = {node, ALL_OUTPUTS, step->location};
    Graph graph = {builder_finish(&emitter.builder),
                   {&edge, .count = 1},
                   node->variable ? PURPOSE_WRITE : PURPOSE_RUN,
                   .streams = trace->streams};
    GraphVariables variables = {written};
    Planner planner = {trace->task, &graph, order_graph(trace->task, &graph), &variables};
    bool done = planner.order && planner_advance(&planner, SIZE_MAX);
    *plan = planner.plan;
    return done;
}

bool describe_step(Trace *trace, Step *step, bool have_elements, bool *is_known) {
    Task *task = trace->task;
    Plan *plan = NULL;
    Variable *written = NULL;
    Arena lasting = task_swap_arena(task, (Arena){0});
    bool done =
        plan_step(trace, step, have_elements ? REACH_ELEMENTS : REACH_ONE_STEP, &plan, &written);
    Arena scratch = task_swap_arena(task, lasting);
    if (!done && (done = is_vast_view(task, step, plan)))
        task_clear_error(task);
    if (done) {
        Outputs outputs = plan->outputs[step->state->node->index];
        *is_known = has_ranks(outputs);
        done = !*is_known || adopt_outputs(task, step, outputs);
        if (*is_known && written) {
            written->head.tensor = tensor_described(outputs.tensors);
            written->item.before.version = 1;
        }
    }
    if (!done)
        settle_error(task, step->location);
    plan_release(plan);
    arena_free(&scratch, task);
    return done;
}
