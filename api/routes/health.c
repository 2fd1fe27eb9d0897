#include "api/answer.h"
#include "api/routes/routes.h"

bool get_health(Exchange *exchange) {
    return answer_document(exchange, json_pack("{ss}", "status", "ok"));
}
