#include "api/routes/routes.h"

bool get_playground(Exchange *exchange) {
    return task_fail(&exchange->task, ERROR_NOT_FOUND, NULL, "this route is not built yet");
}
