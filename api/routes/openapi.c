#include "api/routes/routes.h"

bool get_openapi(Exchange *exchange) {
    return task_fail(&exchange->task, ERROR_NOT_FOUND, NULL, "this route is not built yet");
}
