#include "api/kserve/model.h"

#include "api/names.h"
#include "api/pipeline/stored_graph.h"

static bool check_version(Exchange *exchange) {
    static const char marker[] = "/versions/";
    Model *model = exchange->state;
    model->version = model->op ? OP_VERSION : model->computation.subject->before.version;
    const char *rest = exchange->request.path + strlen("/v2/models/") + strlen(exchange->name);
    if (strncmp(rest, marker, strlen(marker)) != 0)
        return model->work(exchange);
    rest += strlen(marker);
    Text given = {rest, strcspn(rest, "/")};
    Label version = {""};
    label_append(&version, "%" PRId64, model->version);
    if (text_is(given, version.text))
        return model->work(exchange);
    return task_fail(&exchange->task, ERROR_NOT_FOUND, NULL,
                     "the model \"%s\" has no version \"%s\": its only one is %s",
                     text_label(text_of(exchange->name)).text, text_label(given).text,
                     version.text);
}

static bool fail_unknown_model(Task *task) {
    Error cause = task->error;
    task_clear_error(task);
    return task_fail(task, ERROR_NOT_FOUND, NULL,
                     "%s. A model is an op, or " GRAPH_MODEL_PREFIX "NAME for a stored graph",
                     cause.detail);
}

bool model_open(Exchange *exchange, Model *model, Step *work) {
    Task *task = &exchange->task;
    Computation *computation = &model->computation;
    const char *name = exchange->name;
    computation_start(exchange, computation);
    model->work = work;
    if (strncmp(name, GRAPH_MODEL_PREFIX, strlen(GRAPH_MODEL_PREFIX)) != 0)
        return find_op(task, text_of(name), NULL, &model->op) ? check_version(exchange)
                                                              : fail_unknown_model(task);
    name += strlen(GRAPH_MODEL_PREFIX);
    if (!check_stored_name(task, text_of(name), NULL))
        return fail_unknown_model(task);
    computation->subject = transaction_item(&computation->transaction, RECORD_GRAPH, name, NULL);
    return computation->subject && stored_graph_load(exchange, check_version);
}
