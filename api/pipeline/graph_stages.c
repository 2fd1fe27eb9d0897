/* The stages that take a graph from its definition to its answer. */
#include "api/codec/json/document.h"
#include "api/http/server_timing.h"
#include "api/pipeline/answer.h"
#include "api/pipeline/idempotency.h"
#include "api/pipeline/stages.h"
#include "core/base/clock.h"
#include "core/runtime/budget.h"

enum {
    BRIEF_COST = 200000, /* as Op.cost: what an I/O thread may spend on one request */
    LEAF_COST = 20,      /* to print one element */
};

/* What has come from the store may be long, whatever the request's length. */
static Lane lane_after_reading(const Exchange *exchange, bool has_read) {
    return has_read ? lane_for_bytes(exchange->task.held) : LANE_ANY;
}

Lane if_binding(Exchange *exchange) {
    const Route *matched = exchange->match.route;
    bool has_graph = exchange->subject && exchange->subject->before.version;
    return lane_if(matched->bind, matched->bind_lane ? matched->bind_lane
                                                     : lane_after_reading(exchange, has_graph));
}

bool bind_route(Exchange *exchange) {
    exchange->is_bound = exchange->match.route->bind(exchange);
    return exchange->is_bound;
}

/* A graph that is only checked is planned by its route, since it uses no variable. */
Lane if_unordered(Exchange *exchange) {
    return lane_if(exchange->graph.definition && !exchange->order, LANE_ANY);
}

bool order(Exchange *exchange) {
    Handler *check = exchange->match.route->check;
    exchange->order = graph_cache_order(&exchange->graph_cache, &exchange->task, &exchange->graph);
    return exchange->order &&
           variables_declare(&exchange->variables, &exchange->transaction, &exchange->graph,
                             exchange->order) &&
           (!check || check(exchange));
}

static bool needs_plan(const Exchange *exchange) {
    return exchange->order && !exchange->plan && !exchange->is_answered;
}

static bool is_to_run(const Exchange *exchange) {
    Purpose purpose = exchange->graph.purpose;
    return exchange->order && !exchange->is_answered &&
           (purpose == PURPOSE_RUN || purpose == PURPOSE_WRITE);
}

bool adopt_plan(Exchange *exchange, const Plan *plan) {
    const Negotiation *negotiation = &exchange->input.negotiation;
    exchange->plan = plan;
    if (!plan || !is_to_run(exchange))
        return true;
    exchange->leaves = answer_leaves(negotiation, &exchange->graph, plan->outputs);
    exchange->planned = clock_seconds();
    return negotiation->answer != FORMAT_JSON ||
           budget_could_fit(&exchange->task, exchange->leaves);
}

static bool advance_plan(Exchange *exchange, size_t max_cost) {
    Planner *planner = &exchange->planner;
    return graph_cache_advance_plan(&exchange->graph_cache, planner, max_cost) &&
           adopt_plan(exchange, planner_is_done(planner) ? planner->plan : NULL);
}

Lane if_unplanned(Exchange *exchange) {
    return lane_if(needs_plan(exchange), is_to_run(exchange)
                                             ? lane_after_reading(exchange, exchange->is_loaded)
                                             : LANE_COMPUTE);
}

/* Inference takes time of its own, so it too leaves the I/O thread once the work looks long. */
bool start_plan(Exchange *exchange) {
    const Plan *known;
    exchange->graph.streams = exchange->transaction.streams;
    exchange->planner =
        (Planner){&exchange->task, &exchange->graph, exchange->order, &exchange->variables};
    return graph_cache_find_plan(&exchange->graph_cache, &exchange->planner, &known) &&
           (known ? adopt_plan(exchange, known) : advance_plan(exchange, BRIEF_COST));
}

Lane if_plan_is_unfinished(Exchange *exchange) {
    return lane_if(needs_plan(exchange), LANE_COMPUTE);
}

bool finish_plan(Exchange *exchange) {
    return advance_plan(exchange, SIZE_MAX);
}

Lane by_cost(Exchange *exchange) {
    if (!is_to_run(exchange))
        return LANE_NONE;
    size_t cost = saturating_add(saturating_add(exchange->plan->cost, exchange->extra_cost),
                                 saturating_multiply(exchange->leaves, LEAF_COST));
    bool is_brief = cost <= BRIEF_COST && !exchange->transaction.has_lazy_input &&
                    (!exchange->program.traced || inlets_are_at_hand(exchange));
    return is_brief ? LANE_ANY : LANE_COMPUTE;
}

static bool start_run(Exchange *exchange) {
    return exchange->program.program
               ? run_start(&exchange->run, exchange->plan) && feed_inlets(exchange)
               : graph_cache_start_run(&exchange->graph_cache, &exchange->planner, exchange->plan,
                                       &exchange->run);
}

bool run(Exchange *exchange) {
    const Document *body = exchange->binder.body;
    exchange->run = (Run){&exchange->task, &exchange->graph, exchange->order, &exchange->variables};
    exchange->run_started = clock_seconds();
    bool done = start_run(exchange) && run_nodes(&exchange->run) &&
                (!body || document_check_syntax(body)); /* even what no needed node reads */
    exchange->run_ended = clock_seconds();
    return done;
}

Lane if_unanswered(Exchange *exchange) {
    Lane lane = exchange->match.route->answer_lane;
    bool has_read = exchange->is_loaded && !exchange->run.plan;
    if (!lane && !exchange->plan && exchange->extra_cost > BRIEF_COST)
        lane = LANE_COMPUTE;
    return lane_if(!exchange->is_answered, lane ? lane : lane_after_reading(exchange, has_read));
}

static bool add_timings(Exchange *exchange) {
    double reading = exchange->run.reading_seconds;
    Timing timings[] = {{"decode", exchange->planned - exchange->opened + reading},
                        {"compute", exchange->run_ended - exchange->run_started - reading},
                        {"encode", clock_seconds() - exchange->run_ended}};
    return server_timing_add(&exchange->task, &exchange->response, timings, COUNT_OF(timings));
}

bool answer(Exchange *exchange) {
    return exchange->match.route->answer(exchange) &&
           (!exchange->run.plan || add_timings(exchange)) &&
           (!exchange->idempotency_record ||
            idempotency_save(&exchange->response, &exchange->transaction,
                             exchange->idempotency_record));
}

bool share_graph(Exchange *exchange) {
    run_release(
        &exchange->run); /* it may hold the plan's elements, which are about to be disowned */
    share_trace(exchange);
    graph_cache_share(&exchange->graph_cache, &exchange->planner, &exchange->task);
    return true;
}
