#include "api/answer.h"
#include "api/routes/routes.h"

bool get_health(Exchange *exchange) {
    return answer_document(exchange, json_pack("{ss}", "status", "ok"));
}

bool get_readiness(Exchange *exchange) {
    if (exchange->service && exchange->service->is_draining)
        return task_fail(&exchange->task, ERROR_OVERLOADED, NULL, "the server is shutting down");
    return get_health(exchange);
}

bool get_metrics(Exchange *exchange) {
    Task *task = &exchange->task;
    if (!exchange->service)
        return task_fail(task, ERROR_NOT_FOUND, NULL, "there are no metrics");
    task->allowance = MIB; /* they are most wanted when memory is short */
    response_set_header(&exchange->response, "Content-Type",
                        "text/plain; version=0.0.4; charset=utf-8");
    return exchange->service->print_metrics(exchange->service, task, &exchange->response.body);
}
