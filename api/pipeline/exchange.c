#include "api/pipeline/exchange.h"

#include "api/errors.h"

#include "api/pipeline/stages.h"

#include <assert.h>
#include <stdlib.h>

/* See exchange_offer_thread. */
static _Thread_local bool is_offered;
static _Thread_local Exchange *successor;

static void advance_on_pool(Job *job) {
    Exchange *exchange = (Exchange *)((char *)job - offsetof(Exchange, job));
    for (; exchange; exchange = successor) {
        successor = NULL;
        Lane next = exchange_advance(exchange, exchange->lane);
        is_offered = false;
        if (next == LANE_NONE)
            exchange->client->on_done(exchange);
        else if (next != LANE_PARKED)
            exchange_submit(exchange, next);
    }
}

void exchange_offer_thread(const Exchange *exchange) {
    is_offered = exchange->lane == LANE_STORE_READ;
}

void exchange_start(Exchange *exchange, Service *service, const Client *client) {
    *exchange = (Exchange){.response.status = 200,
                           .service = service,
                           .client = client,
                           .job.run = advance_on_pool,
                           .transaction = {&exchange->task, service->storage}};
    task_start(&exchange->task, service->pools[LANE_COMPUTE], 0);
    exchange->task.allowance = service->allowance;
}

void exchange_submit(Exchange *exchange, Lane lane) {
    const Client *client = exchange->client;
    assert(lane > LANE_ANY && lane < LANE_COUNT);
    if (lane == LANE_COMPUTE && client->on_compute)
        client->on_compute(exchange);
    if (exchange->task.is_abandoned && !task_continues(&exchange->task))
        lane = LANE_STORE_READ; /* only to be ended, so it need not queue behind long work */
    exchange->lane = lane;
    exchange->task.may_wait = lane == LANE_COMPUTE && client->waits_for_memory;
    if (is_offered && !successor && lane == LANE_STORE_READ)
        successor = exchange;
    else
        pool_submit(exchange->service->pools[lane], &exchange->job);
}

void exchange_release(Exchange *exchange) {
    run_release(&exchange->run);
    graph_cache_release_plan(&exchange->graph_cache, &exchange->planner);
    forget_trace(exchange);
    transaction_end(&exchange->transaction);
    leave_mounts(exchange);
    buffer_release(exchange->request.body);
    exchange->request.body = NULL;
}

void exchange_finish(Exchange *exchange) {
    exchange_release(exchange);
    free(exchange->response.problem);
    task_finish(&exchange->task);
}

bool exchange_start_graph(Exchange *exchange) {
    bool is_started = binder_start(&exchange->binder, &exchange->task, &exchange->graph, NULL);
    exchange->binder.body = exchange->input.json.document;
    return is_started;
}

static bool start_on(Exchange *exchange, const BoundGraph *bound) {
    if (!bound || !binder_start_on(&exchange->binder, &exchange->task, &exchange->graph, bound))
        return false;
    exchange->binder.body = exchange->input.json.document;
    exchange->binder.options = &exchange->input.negotiation.options;
    exchange->binder.is_scoped = exchange->scope != NULL;
    exchange->program.program = bound->program;
    exchange->program.wanted = bound->usual_outputs;
    return true;
}

bool exchange_start_stored_graph(Exchange *exchange) {
    return start_on(exchange, graph_cache_bind(&exchange->graph_cache, exchange->service->storage,
                                               &exchange->task, &exchange->subject->before));
}

bool exchange_start_code(Exchange *exchange, Text code, const Location *location) {
    return start_on(exchange,
                    graph_cache_bind_code(&exchange->graph_cache, exchange->service->storage,
                                          &exchange->task, code, location));
}

bool exchange_describe(Exchange *exchange) {
    if ((exchange->described_program = exchange->program.program))
        return true;
    exchange->graph.purpose = PURPOSE_DESCRIBE;
    return feed_descriptions(&exchange->binder);
}

bool exchange_check_not_draining(Exchange *exchange) {
    return !exchange->service->is_draining ||
           task_fail(&exchange->task, ERROR_OVERLOADED, NULL, "the server is shutting down");
}

bool exchange_may_write(Exchange *exchange) {
    return !exchange->is_read_only ||
           task_fail(&exchange->task, ERROR_FORBIDDEN, NULL,
                     "the request would write a variable or a graph, and its key may only read");
}

void exchange_visit_inputs(const Exchange *exchange, InputVisitor *visit, void *context) {
    for (const Item *item = exchange->transaction.items; item; item = item->next)
        if (item->is_read || item == exchange->subject)
            visit(context, &item->before);
}
