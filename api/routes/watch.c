#include "api/routes/routes.h"

bool watch_graph(Exchange *exchange) {
    return task_fail(&exchange->task, ERROR_NOT_FOUND, NULL, "this route is not built yet");
}
