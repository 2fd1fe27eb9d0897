#include "tests/unit/api/every_op/properties.h"

#include "api/bind/binder.h"
#include "api/codec/json/document.h"
#include "core/base/isa.h"
#include "core/runtime/budget.h"
#include "core/stream/calls.h"
#include "tests/support/random.h"
#include "tests/unit/api/client.h"
#include "tests/unit/api/streamed.h"

#include <malloc.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#define BUDGET (8 * MIB)

/* One request, as a graph. */
typedef struct Trial {
    Task task;
    Binder binder;
    Edge edge;
    Graph graph;
    GraphVariables variables; /* none */
    Planner planner;
    Run run;
    Findings *findings;
} Trial;

/* Keeps the first, and is false. */
PRINTF_LIKE(2) static bool fault(Findings *findings, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    if (!findings->fault[0])
        vsnprintf(findings->fault, sizeof findings->fault, format, arguments);
    va_end(arguments);
    return false;
}

static bool trial_bind(Trial *trial, const Op *op, const char *body, Findings *findings) {
    *trial = (Trial){.findings = findings};
    task_start(&trial->task, NULL, 0);
    JsonValue root;
    JsonArguments arguments = {0};
    return binder_start(&trial->binder, &trial->task, &trial->graph, NULL) &&
           document_parse(&trial->task, text_of(body), "the body", NULL, &root) &&
           value_members(root, &arguments.members, &arguments.member_count) &&
           bind_call(&trial->binder, op, &arguments, &trial->edge);
}

static bool trial_plan(Trial *trial) {
    trial->graph.fetches = (Fetches){&trial->edge, .count = 1};
    const Order *order = order_graph(&trial->task, &trial->graph);
    trial->planner = (Planner){&trial->task, &trial->graph, order, &trial->variables};
    return order && planner_advance(&trial->planner, SIZE_MAX);
}

static bool trial_run(Trial *trial) {
    Plan *plan = trial->planner.plan;
    trial->run = (Run){&trial->task, &trial->graph, trial->planner.order, &trial->variables};
    return run_start(&trial->run, plan) && run_take_elements(&trial->run, plan) &&
           run_nodes(&trial->run);
}

static void trial_finish(Trial *trial, bool succeeded) {
    const Error *error = &trial->task.error;
    bool is_refusal = error->code == ERROR_TOO_LARGE ||
                      (error->code >= ERROR_MISSING_ARGUMENT && error->code <= ERROR_BAD_VALUE);
    if (succeeded ? error->code != ERROR_NONE : !is_refusal)
        fault(trial->findings, "it %s with error %d: %s", succeeded ? "succeeded" : "failed",
              error->code, error->detail);
    run_release(&trial->run);
    plan_release(trial->planner.plan);
    task_finish(&trial->task);
    if (trial->task.held != 0)
        fault(trial->findings, "%zu bytes were never refunded, after '%s'",
              (size_t)trial->task.held, error->detail);
}

static bool lies_within(const void *bytes, size_t length, const Buffer *buffer) {
    uintptr_t offset = (uintptr_t)bytes - (uintptr_t)(buffer ? buffer->bytes : NULL);
    return length == 0 || (buffer && offset <= buffer->size && length <= buffer->size - offset);
}

static bool element_is_sound(const Tensor *tensor, size_t at) {
    if (tensor->is_sparse && (tensor->offsets[at] <= (at ? tensor->offsets[at - 1] : -1) ||
                              (size_t)tensor->offsets[at] >= shape_count(&tensor->shape)))
        return false;
    if (tensor->dtype == DTYPE_STRING)
        return utf8_is_valid(*(Text *)tensor_at(tensor, at));
    return tensor->dtype != DTYPE_BOOL || *(uint8_t *)tensor_at(tensor, at) <= 1;
}

static bool check_output(const Tensor *tensor, Findings *findings) {
    if (!tensor->dtype || !shape_is_known(&tensor->shape) || !shape_is_countable(&tensor->shape) ||
        !tensor->data || !lies_within(tensor->data, tensor_bytes(tensor), tensor->buffer))
        return fault(findings, "an output of %s %s is incomplete", dtype_name(tensor->dtype),
                     shape_label(&tensor->shape).text);
    for (size_t i = 0, count = tensor_count(tensor); i < count; i++)
        if (!element_is_sound(tensor, i))
            return fault(findings, "element %zu of an output is not valid", i);
    return true;
}

/* Turns some of a node's sources into descriptions with parts unknown, as placeholders are. */
static void hide_some(Trial *trial, Label *hidden) {
    const Node *node = trial->edge.node;
    const Edge *edge;
    for (EdgeWalk walk = {&trial->graph, node}; (edge = edge_next(&walk));) {
        Source *source = (Source *)edge->node->source; /* the definition is not yet in use */
        if (!source || one_in(2))
            continue;
        source->read = NULL;
        for (int i = 0; i < source->shape.rank; i++)
            source->shape.dims[i] = one_in(3) ? UNKNOWN : source->shape.dims[i];
        source->shape.rank = one_in(8) ? UNKNOWN : source->shape.rank;
        label_append(hidden, " %s as %s", node->op->arguments[walk.argument].name,
                     shape_label(&source->shape).text);
    }
}

static bool check_inference(const Outputs *inferred, const Outputs *computed, const char *hidden,
                            Findings *findings) {
    if (inferred->tensors && inferred->count != computed->count)
        return fault(findings, "with%s, it inferred %zu outputs and computed %zu", hidden,
                     inferred->count, computed->count);
    for (size_t i = 0; inferred->tensors && i < inferred->count; i++) {
        const Tensor *guess = &inferred->tensors[i], *truth = &computed->tensors[i];
        bool agrees = (!guess->dtype || guess->dtype == truth->dtype) &&
                      shape_agrees(&guess->shape, &truth->shape) &&
                      (!guess->data || guess->dtype == DTYPE_STRING ||
                       memcmp(guess->data, truth->data, tensor_bytes(truth)) == 0);
        if (!agrees)
            return fault(findings, "with%s, it inferred %s %s and computed %s %s", hidden,
                         dtype_name(guess->dtype), shape_label(&guess->shape).text,
                         dtype_name(truth->dtype), shape_label(&truth->shape).text);
    }
    return true;
}

/* `computed` is NULL if the whole request was refused. */
static void plan_in_part(const Op *op, const char *body, const Outputs *computed,
                         Findings *findings) {
    Trial trial;
    Label hidden = {" placeholders for"};
    bool planned = trial_bind(&trial, op, body, findings);
    if (planned)
        hide_some(&trial, &hidden);
    planned = planned && trial_plan(&trial);
    if (computed && planned)
        check_inference(&trial.planner.plan->outputs[trial.edge.node->index], computed, hidden.text,
                        findings);
    else if (computed && !strstr(trial.task.error.detail, "request needs at least"))
        fault(findings, "it runs, but with%s its plan is refused: %s", hidden.text,
              trial.task.error.detail);
    trial_finish(&trial, planned);
}

/* Some allocation in the run is likely to fail. */
static void run_short_of_memory(const Op *op, const char *body, Findings *findings) {
    Trial trial;
    bool done = trial_bind(&trial, op, body, findings) && trial_plan(&trial);
    budget_set_limit(budget_used() + random_below((size_t)128 << random_below(6)));
    done = done && trial_run(&trial);
    budget_set_limit(BUDGET);
    if (!done && trial.task.error.code != ERROR_TOO_LARGE)
        fault(findings, "short of memory, it says: %s", trial.task.error.detail);
    trial_finish(&trial, done);
}

/* On one thread and the baseline, and then on several and the usual instruction set. Fresh memory
 * is filled with a different byte each time, so an element left unset shows too. */
static void compare_answers(const Op *op, const char *body, Pool *pool, Findings *findings) {
    Label target = {""};
    label_append(&target, "/%s?layout=b64", op->name);
    Reply replies[2];
    for (int i = 0; i < 2; i++) {
        isa_in_use = i ? isa_default() : ISA_BASELINE;
        mallopt(M_PERTURB, 0x3C + i);
        replies[i] =
            send_request((Sending){.target = target.text, .body = body, .pool = i ? pool : NULL});
    }
    mallopt(M_PERTURB, 0);
    bool is_short = replies[0].status == 413 || replies[1].status == 413; /* of memory */
    if (replies[0].status != 200 && !is_short)
        fault(findings, "it runs, but its route answers %s", replies[0].body.bytes);
    if (!is_short && !strstr(op->name, "random") &&
        !text_equals(draft_text(&replies[0].body), draft_text(&replies[1].body)))
        fault(findings, "it answers both %.400s and %.400s", replies[0].body.bytes,
              replies[1].body.bytes);
    reply_free(&replies[0]);
    reply_free(&replies[1]);
}

/* Blocks may change the order in which an op combines floats. In a product, that even decides what
 * overflows. */
static double tolerance_of(const Op *op, bool is_tiled) {
    if (strcmp(op->name, "matmul") == 0 || strcmp(op->name, "einsum") == 0)
        return INFINITY;
    bool reduces = op->alias && strncmp(op->alias, "reduce_", strlen("reduce_")) == 0;
    bool groups = strstr(op->name, "segment_") || strcmp(op->name, "bincount") == 0 ||
                  strcmp(op->name, "reduceat") == 0;
    return groups || (reduces && is_tiled) ? 16 : 0;
}

static void compare_streamed(const Op *op, const char *body, Pool *pool, Findings *findings) {
    Streaming streaming = {op, body, 1 + random_below(6), one_in(2), pool};
    streaming.tolerance = tolerance_of(op, streaming.is_tiled);
    budget_set_limit(2 * BUDGET);
    if (op_streams(op) && !streaming_agrees(&streaming))
        fault(findings, "%s", streaming.fault);
}

/* Work that the op itself reckons in seconds, such as a large image by a large kernel, is no hang.
 */
static bool is_known_to_be_long(const Plan *plan) {
    return plan->cost > 2000000000 && plan->cost < SIZE_MAX;
}

bool try_request(const Op *op, const char *body, Pool *pool, Findings *findings) {
    snprintf(findings->request, sizeof findings->request, "%s", body);
    budget_set_limit(BUDGET);
    size_t before = budget_used();
    Trial trial;
    bool done = trial_bind(&trial, op, body, findings) && trial_plan(&trial);
    if (done && is_known_to_be_long(trial.planner.plan)) {
        trial_finish(&trial, done);
        return !findings->fault[0];
    }
    done = done && trial_run(&trial);
    const Outputs *outputs = done ? &trial.run.outputs[trial.edge.node->index] : NULL;
    bool is_sound = done;
    for (size_t i = 0; is_sound && i < outputs->count; i++)
        is_sound = check_output(&outputs->tensors[i], findings);
    budget_set_limit(2 * BUDGET);
    for (int i = 0; i <= done; i++)
        plan_in_part(op, body, is_sound ? outputs : NULL, findings);
    trial_finish(&trial, done);
    if (is_sound) {
        findings->successes++;
        run_short_of_memory(op, body, findings);
        compare_answers(op, body, pool, findings);
    }
    compare_streamed(op, body, pool, findings);
    if (budget_used() != before)
        fault(findings, "%zu bytes were never refunded", budget_used() - before);
    return !findings->fault[0];
}
