#include "api/kserve/routes.h"

#include "api/kserve/inference.h"

#define MODEL_ROUTES(model)                                                                        \
    {"GET", model, .open = open_model, .bind = bind_metadata, .answer = answer_metadata},          \
        {"GET", model "/ready", .open = open_model, .answer = answer_model_ready}, {               \
        "POST", model "/infer", .open = open_model, .bind = bind_inference,                        \
                                .check = check_inputs_are_given, .answer = answer_inference        \
    }

const Route kserve_routes[] = {
    {"GET", "/v2", .answer = answer_server_metadata},
    {"GET", "/v2/health/live", GUARD_NONE, .answer = answer_server_live},
    {"GET", "/v2/health/ready", GUARD_NONE, .answer = answer_server_ready},
    MODEL_ROUTES("/v2/models/*"),
    MODEL_ROUTES("/v2/models/*/versions/*"),
    {"POST", "/v2/repository/index", .answer = answer_model_index, .answer_lane = LANE_STORE_READ},
    {0},
};
