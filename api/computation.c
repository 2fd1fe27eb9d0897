#include "api/computation.h"

#include "api/answer.h"
#include "api/codec/json/document.h"
#include "core/budget.h"
#include "core/clock.h"

enum {
    BRIEF_COST = 200000, /* as Op.cost: what an I/O thread may spend on one request */
    LEAF_COST = 20,      /* to print one element */
};

static bool is_mistake(ErrorCode code) {
    return code >= ERROR_MISSING_ARGUMENT && code <= ERROR_BAD_GRAPH;
}

static void close_computation(Exchange *exchange) {
    Computation *computation = exchange->state;
    graph_release(&computation->graph);
    if (is_mistake(exchange->task.error.code))
        binder_check_literals(&computation->binder);
}

Computation *computation_open(Exchange *exchange) {
    Task *task = &exchange->task;
    Computation *computation = task_allocate(task, 1, sizeof *computation);
    if (!computation)
        return NULL;
    computation->decode_seconds = -clock_seconds(); /* until planning ends */
    binder_start(&computation->binder, task);
    exchange->state = computation;
    exchange->on_end = close_computation;
    Text body = request_body(&exchange->request);
    bool opened =
        negotiate(task, &exchange->request, &computation->negotiation) &&
        (body.length == 0 || document_parse(task, body, "the body", NULL, &computation->body));
    computation->binder.body = computation->body.document;
    return opened ? computation : NULL;
}

bool computation_members(Computation *computation, Member **members, size_t *count) {
    Part body = computation->body;
    *members = NULL;
    *count = 0;
    if (!part_is_present(body))
        return true;
    if (part_is_object(body))
        return part_members(body, members, count);
    return task_fail(part_task(body), ERROR_MISSING_ARGUMENT, NULL,
                     "the body is %s: expected an object of named arguments, such as "
                     "{\"input\": [1, 2]}",
                     part_label(body).text);
}

static bool set_timing(Exchange *exchange, const double seconds[3]) {
    static const char *const phases[] = {"decode;dur=", " compute;dur=", " encode;dur="};
    char text[3 * (16 + LONGEST_NUMBER) + PRINT_SLACK], *end = text;
    for (size_t i = 0; i < COUNT_OF(phases); i++) {
        double milliseconds = (double)(int64_t)(seconds[i] * 1e6) / 1e3;
        end = numbers_print(stpcpy(end, phases[i]), &milliseconds, DTYPE_FLOAT64, 1,
                            (NumberStyle){0});
    }
    const char *value = task_copy_string(&exchange->task, text, (size_t)(end - text) - 1);
    if (value)
        response_set_header(&exchange->response, "Server-Timing", value);
    return value != NULL;
}

static bool run_and_encode(Exchange *exchange) {
    Computation *computation = exchange->state;
    Graph *graph = &computation->graph;
    graph->reading_seconds = 0;
    double start = clock_seconds();
    if (!graph_run(graph))
        return false;
    double computed = clock_seconds();
    return answer_fetches(exchange, &computation->negotiation, graph) &&
           set_timing(exchange, (double[]){computation->decode_seconds + graph->reading_seconds,
                                           computed - start - graph->reading_seconds,
                                           clock_seconds() - computed});
}

bool computation_answer(Exchange *exchange) {
    Computation *computation = exchange->state;
    Graph *graph = &computation->graph;
    if (!graph_plan(graph, &exchange->task, computation->fetches, computation->fetch_count))
        return false;
    size_t leaves = answer_leaves(&computation->negotiation, graph);
    if (!budget_could_fit(&exchange->task, leaves))
        return false;
    computation->decode_seconds += clock_seconds();
    size_t cost = saturating_add(graph->cost, saturating_multiply(leaves, LEAF_COST));
    return exchange_then(exchange, cost <= BRIEF_COST ? LANE_ANY : LANE_COMPUTE, run_and_encode);
}
