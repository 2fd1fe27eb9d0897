#include "api/routes/stored.h"

#include "api/bind/code.h"
#include "api/bind/values.h"
#include "api/errors.h"
#include "api/pipeline/answer.h"

static bool check_name(Exchange *exchange) {
    return check_stored_name(&exchange->task, text_of(exchange->match.name), NULL);
}

bool open_variable(Exchange *exchange) {
    Variable *variable = check_name(exchange) ? transaction_variable(&exchange->transaction,
                                                                     exchange->match.name, NULL)
                                              : NULL;
    return (exchange->subject = (Item *)variable) != NULL;
}

bool open_graph(Exchange *exchange) {
    return check_name(exchange) &&
           (exchange->subject =
                transaction_item(&exchange->transaction, RECORD_GRAPH, exchange->match.name, NULL));
}

bool open_stored_graph(Exchange *exchange) {
    exchange->needs_stored_graph = true;
    return open_graph(exchange);
}

bool check_no_arguments(Exchange *exchange, const char *owner) {
    Fields query = exchange->input.negotiation.arguments;
    return query.count == 0 || fail_unknown_parameter(&exchange->task, query.items->name, owner,
                                                      (const char *const[]){NULL});
}

bool check_has_code(Exchange *exchange) {
    return fields_find(exchange->request.query, "code") ||
           task_fail(&exchange->task, ERROR_MISSING_ARGUMENT, &code_location,
                     "the query needs a program, such as ?code=x.mean(). To send a graph of nodes, "
                     "POST it to /run");
}

bool check_body_is_graph(Exchange *exchange) {
    if (is_form(&exchange->request))
        return task_fail(
            &exchange->task, ERROR_BAD_MEDIA_TYPE, NULL,
            "the body is a form with no field \"code\": expected that, or a graph in JSON");
    return !exchange->input.file ||
           task_fail(&exchange->task, ERROR_BAD_MEDIA_TYPE, NULL,
                     "the body is a tensor: expected a graph, in JSON. To feed it to one, PUT that "
                     "at /graphs/NAME and POST to /graphs/NAME/run");
}

/* A stray ?slice= must not delete the whole. */
bool bind_deletion(Exchange *exchange) {
    exchange->transaction.deletes = true;
    transaction_will_write(&exchange->transaction, exchange->subject);
    return check_no_arguments(exchange, "DELETE");
}

bool answer_deletion(Exchange *exchange) {
    exchange->subject->change = DELETED;
    exchange->response.status = 204;
    return item_check_exists(&exchange->task, exchange->subject);
}

bool answer_listing(Exchange *exchange, RecordKind kind) {
    Task *task = &exchange->task;
    Rope *rope = &exchange->response.body;
    Session *session = storage_begin_reading(exchange->service->storage, task);
    if (!session)
        return false;
    bool has_heads = kind == RECORD_VARIABLE;
    Record *records;
    size_t count;
    bool done = session->store->list_records(session, kind, has_heads, &records, &count);
    session->store->abort(session);
    done = done && rope_print(task, rope, has_heads ? "{\"variables\":[" : "{\"graphs\":[");
    for (size_t i = 0; done && i < count; i++) {
        Head head;
        done = (!has_heads || head_decode(task, &records[i], &head)) &&
               rope_print(task, rope, i ? "," : "") &&
               encode_record(task, rope, &records[i], has_heads ? &head.tensor : NULL);
    }
    response_set_header(&exchange->response, "Content-Type", format_media_type(FORMAT_JSON));
    response_set_header(&exchange->response, "Cache-Control", "no-cache");
    return done && rope_print(task, rope, "]}");
}
