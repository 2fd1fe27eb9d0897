#include "api/kserve/model.h"

#include "api/names.h"
#include "api/pipeline/scope.h"

int64_t model_version(const Exchange *exchange) {
    return exchange->match.op ? OP_VERSION : exchange->subject->before.version;
}

bool check_model_version(Exchange *exchange) {
    static const char marker[] = "/versions/";
    const char *rest =
        exchange->request.path + strlen("/v2/models/") + strlen(exchange->match.name);
    if (strncmp(rest, marker, strlen(marker)) != 0)
        return true;
    rest += strlen(marker);
    Text given = {rest, strcspn(rest, "/")};
    Label version = {""};
    label_append(&version, "%" PRId64, model_version(exchange));
    if (text_is(given, version.text))
        return true;
    return task_fail(&exchange->task, ERROR_NOT_FOUND, NULL,
                     "the model \"%s\" has no version \"%s\": its only one is %s",
                     text_label(text_of(exchange->match.name)).text, text_label(given).text,
                     version.text);
}

static bool fail_unknown_model(Task *task) {
    task->error.code = ERROR_NOT_FOUND;
    return task_reword(task,
                       "%s. A model is an op, or " GRAPH_MODEL_PREFIX "NAME for a stored graph",
                       task->error.detail);
}

bool open_model(Exchange *exchange) {
    Task *task = &exchange->task;
    const char *name = exchange->match.name;
    bool is_op = strncmp(name, GRAPH_MODEL_PREFIX, strlen(GRAPH_MODEL_PREFIX)) != 0;
    if (is_op && exchange->scope) /* before an error could suggest one */
        return fail_out_of_scope(task);
    if (is_op)
        return find_op(task, text_of(name), NULL, &exchange->match.op) || fail_unknown_model(task);
    name += strlen(GRAPH_MODEL_PREFIX);
    if (!check_stored_name(task, text_of(name), NULL))
        return fail_unknown_model(task);
    exchange->needs_stored_graph = true;
    exchange->subject = transaction_item(&exchange->transaction, RECORD_GRAPH, name, NULL);
    return exchange->subject != NULL;
}
