#include "api/kserve/routes.h"

#include "api/kserve/inference.h"

const Route kserve_routes[] = {
    {"GET", "/v2", "kserveServer", .answer = answer_server_metadata},
    {"GET", "/v2/health/live", "kserveLive", GUARD_NONE, .answer = answer_server_live},
    {"GET", "/v2/health/ready", "kserveReady", GUARD_NONE, .answer = answer_server_ready},
    {"GET", "/v2/models/*", "kserveModel", .open = open_model, .bind = bind_metadata,
     .answer = answer_metadata},
    {"GET", "/v2/models/*/ready", "kserveModelReady", .open = open_model,
     .answer = answer_model_ready},
    {"POST", "/v2/models/*/infer", "kserveInfer", .is_open_to_scopes = true, .open = open_model,
     .bind = bind_inference, .check = check_inputs_are_given, .answer = answer_inference},
    {"GET", "/v2/models/*/versions/*", "kserveModelVersion", .open = open_model,
     .bind = bind_metadata, .answer = answer_metadata},
    {"GET", "/v2/models/*/versions/*/ready", "kserveModelReadyVersion", .open = open_model,
     .answer = answer_model_ready},
    {"POST", "/v2/models/*/versions/*/infer", "kserveInferVersion", .is_open_to_scopes = true,
     .open = open_model, .bind = bind_inference, .check = check_inputs_are_given,
     .answer = answer_inference},
    {"POST", "/v2/repository/index", "kserveIndex", .answer = answer_model_index,
     .answer_lane = LANE_STORE_READ},
    {0},
};
