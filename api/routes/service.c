#include "api/pipeline/answer.h"
#include "api/routes/routes.h"

static bool answer_health(Exchange *exchange) {
    return answer_document(exchange, json_pack("{ss}", "status", "ok"));
}

static bool answer_readiness(Exchange *exchange) {
    return exchange_check_not_draining(exchange) && answer_health(exchange);
}

static bool answer_metrics(Exchange *exchange) {
    Task *task = &exchange->task;
    if (!exchange->service->print_metrics)
        return task_fail(task, ERROR_NOT_FOUND, NULL, "there are no metrics");
    task->allowance = MIB; /* they are most wanted when memory is short */
    response_set_header(&exchange->response, "Content-Type",
                        "text/plain; version=0.0.4; charset=utf-8");
    return exchange->service->print_metrics(exchange->service, task, &exchange->response.body);
}

const Route service_routes[] = {
    {"GET", "/healthz", "getHealth", GUARD_NONE, .answer = answer_health},
    {"GET", "/readyz", "getReadiness", GUARD_NONE, .answer = answer_readiness},
    {"GET", "/metrics", "getMetrics", .answer = answer_metrics},
    {0},
};
