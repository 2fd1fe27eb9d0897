/* What the protocol asks of the server as a whole: what it is, and which models are ready. */
#include "api/kserve/model.h"
#include "api/pipeline/answer.h"
#include "core/ops/catalogue.h"

bool answer_server_metadata(Exchange *exchange) {
    return answer_document(exchange,
                           json_pack("{ss ss s[s]}", "name", "tensord", "version", TENSORD_VERSION,
                                     "extensions", "binary_tensor_data"));
}

bool answer_server_live(Exchange *exchange) {
    return answer_document(exchange, json_pack("{sb}", "live", true));
}

bool answer_server_ready(Exchange *exchange) {
    return exchange_check_not_draining(exchange) &&
           answer_document(exchange, json_pack("{sb}", "ready", true));
}

bool answer_model_ready(Exchange *exchange) {
    return check_model_version(exchange) &&
           answer_document(exchange,
                           json_pack("{ss sb}", "name", exchange->match.name, "ready", true));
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

/* A body could only ask for the models that are ready, and they all are. */
bool answer_model_index(Exchange *exchange) {
    Session *session = storage_begin_reading(exchange->service->storage, &exchange->task);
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
