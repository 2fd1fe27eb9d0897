#include "api/openapi/document.h"
#include "api/pipeline/answer.h"
#include "api/routes/routes.h"
#include "core/runtime/budget.h"

static bool answer_openapi(Exchange *exchange) {
    size_t bytes = openapi_document_bytes();
    if (!budget_charge(&exchange->task, bytes))
        return false;
    bool done = answer_document(exchange, openapi_document());
    budget_refund(&exchange->task, bytes);
    return done;
}

bool get_openapi(Exchange *exchange) {
    return exchange_then(exchange, LANE_COMPUTE, answer_openapi);
}
