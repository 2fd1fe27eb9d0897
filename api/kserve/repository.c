/* What the protocol asks of the server as a whole: what it is, and which models are ready. */
#include "api/kserve/model.h"
#include "api/pipeline/answer.h"
#include "api/pipeline/store_steps.h"
#include "api/routes/routes.h"
#include "core/ops/catalogue.h"

bool get_server_metadata(Exchange *exchange) {
    return answer_document(exchange,
                           json_pack("{ss ss s[s]}", "name", "tensord", "version", TENSORD_VERSION,
                                     "extensions", "binary_tensor_data"));
}

bool get_server_live(Exchange *exchange) {
    return answer_document(exchange, json_pack("{sb}", "live", true));
}

bool get_server_ready(Exchange *exchange) {
    return check_not_draining(exchange) &&
           answer_document(exchange, json_pack("{sb}", "ready", true));
}

static bool answer_ready(Exchange *exchange) {
    return answer_document(exchange, json_pack("{ss sb}", "name", exchange->name, "ready", true));
}

bool get_model_ready(Exchange *exchange) {
    Model *model = task_allocate(&exchange->task, 1, sizeof *model);
    return model && model_open(exchange, model, answer_ready);
}

/* Neither an op's name nor a graph's needs escaping. */
static bool list_model(Exchange *exchange, const char *prefix, const char *name, int64_t version) {
    Task *task = &exchange->task;
    Rope *rope = &exchange->response.body;
    Label rest = {""};
    label_append(&rest, "\",\"version\":\"%" PRId64 "\",\"state\":\"READY\"}", version);
    return rope_print(task, rope, rope->count ? ",{\"name\":\"" : "[{\"name\":\"") &&
           rope_print(task, rope, prefix) && rope_print(task, rope, name) &&
           rope_print(task, rope, rest.text);
}

static bool list_models(Exchange *exchange) {
    Session *session = begin_reading(exchange);
    if (!session)
        return false;
    Record *graphs;
    size_t count;
    bool done = session->store->list_records(session, RECORD_GRAPH, false, &graphs, &count);
    session->store->abort(session);
    for (size_t i = 0; done && catalogue_op(i); i++)
        done = list_model(exchange, "", catalogue_op(i)->name, OP_VERSION);
    for (size_t i = 0; done && i < count; i++)
        done = list_model(exchange, GRAPH_MODEL_PREFIX, graphs[i].name, graphs[i].version);
    response_set_header(&exchange->response, "Content-Type", format_media_type(FORMAT_JSON));
    return done && rope_print(&exchange->task, &exchange->response.body, "]");
}

/* A body could only ask for the models that are ready, and they all are. */
bool post_model_index(Exchange *exchange) {
    return exchange_then(exchange, LANE_STORE_READ, list_models);
}
