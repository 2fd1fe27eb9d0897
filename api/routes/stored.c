#include "api/routes/stored.h"

#include "api/bind/values.h"
#include "api/pipeline/answer.h"
#include "api/pipeline/store_steps.h"
#include "api/bind/uploads.h"

static Computation *open_subject_by(Exchange *exchange, RecordKind kind,
                                    Computation *(*opener)(Exchange *)) {
    const char *name = exchange->name;
    Computation *computation =
        check_stored_name(&exchange->task, text_of(name), NULL) ? opener(exchange) : NULL;
    if (!computation)
        return NULL;
    Transaction *transaction = &computation->transaction;
    computation->subject = kind == RECORD_VARIABLE
                               ? (Item *)transaction_variable(transaction, name, NULL)
                               : transaction_item(transaction, kind, name, NULL);
    return computation->subject ? computation : NULL;
}

Computation *open_subject(Exchange *exchange, RecordKind kind) {
    return open_subject_by(exchange, kind, computation_open);
}

Computation *open_subject_with_uploads(Exchange *exchange, RecordKind kind) {
    return open_subject_by(exchange, kind, open_with_uploads);
}

bool check_no_arguments(const Computation *computation, const char *owner) {
    Task *task = computation->binder.task;
    Fields query = computation->negotiation.arguments;
    return query.count == 0 ||
           fail_unknown_parameter(task, query.items->name, owner, (const char *const[]){NULL});
}

bool write_subject(Exchange *exchange, Step *work) {
    Computation *computation = exchange->state;
    computation->subject->is_written = computation->transaction.writes = true;
    return enter_store(exchange, work);
}

static bool stage_deletion(Exchange *exchange) {
    Computation *computation = exchange->state;
    computation->subject->change = DELETED;
    exchange->response.status = 204;
    return item_check_exists(&exchange->task, computation->subject) && leave_store(exchange);
}

/* A stray ?slice= must not delete the whole. */
bool delete_subject(Exchange *exchange, RecordKind kind) {
    Computation *computation = open_subject(exchange, kind);
    if (!computation || !check_no_arguments(computation, "DELETE"))
        return false;
    computation->transaction.deletes = true;
    return write_subject(exchange, stage_deletion);
}

static bool list(Exchange *exchange, RecordKind kind) {
    Task *task = &exchange->task;
    Rope *rope = &exchange->response.body;
    Session *session = begin_reading(exchange);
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

static bool list_variables(Exchange *exchange) {
    return list(exchange, RECORD_VARIABLE);
}

static bool list_graphs(Exchange *exchange) {
    return list(exchange, RECORD_GRAPH);
}

bool list_subjects(Exchange *exchange, RecordKind kind) {
    return exchange_then(exchange, LANE_STORE_READ,
                         kind == RECORD_VARIABLE ? list_variables : list_graphs);
}
