#include "api/pipeline/answer.h"
#include "api/routes/routes.h"

bool get_health(Exchange *exchange) {
    return answer_document(exchange, json_pack("{ss}", "status", "ok"));
}

bool check_not_draining(Exchange *exchange) {
    return !exchange->service || !exchange->service->is_draining ||
           task_fail(&exchange->task, ERROR_OVERLOADED, NULL, "the server is shutting down");
}

bool get_readiness(Exchange *exchange) {
    return check_not_draining(exchange) && get_health(exchange);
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
