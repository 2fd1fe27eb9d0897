#include "server/watch/run.h"

#include "server/http/server.h"
#include "server/telemetry/log.h"
#include "server/telemetry/metrics.h"

/* No request ends with it, so nothing else would tell the operator. */
static void record_fault(Server *server, const Exchange *exchange) {
    Outcome outcome = {0};
    outcome_open(&outcome, exchange, (struct sockaddr *)&(struct sockaddr_in){AF_INET});
    outcome_close(&outcome, exchange, true);
    metrics_count(&outcome);
    log_request(&outcome);
    if (outcome.error == ERROR_OVERLOADED)
        server->was_overloaded = true;
}

/* It writes nothing, so it is never parked. Nor does it wait for memory, which would hold requests
 * back: it can be tried again. */
static void advance(Job *job) {
    Run *run = (Run *)((char *)job - offsetof(Run, job));
    Exchange *exchange = &run->exchange;
    Lane next =
        exchange_advance(exchange, exchange->lane == LANE_ANY ? LANE_STORE_READ : exchange->lane);
    if (next == LANE_DONE) {
        Report report = report_make(exchange);
        if (exchange->response.status >= 500)
            record_fault(run->server, exchange);
        exchange_finish(exchange);
        run->on_end(run, &report);
    } else if (next == LANE_COMPUTE && !run->may_compute(run)) {
        exchange_finish(exchange);
        run->on_end(run, NULL);
    } else {
        run->has_computed |= next == LANE_COMPUTE;
        pool_submit(run->server->pools[next], job);
    }
}

void run_start(Run *run) {
    Exchange *exchange = &run->exchange;
    server_start_exchange(run->server, exchange);
    exchange->task.timeout = run->server->settings->timeout;
    exchange->is_read_only = true;
    exchange->request = *run->request;
    run->condition = (Field){"If-None-Match", text_of(run->etag.text)};
    exchange->request.headers = (Fields){&run->condition, run->condition.value.length > 0};
    run->has_computed = false;
    run->job.run = advance;
    pool_submit(run->server->pools[LANE_STORE_READ], &run->job);
}
