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

bool find_parameters(Exchange *exchange, const char *const *names, const Field **found) {
    Task *task = &exchange->task;
    Fields query = exchange->input.negotiation.arguments;
    for (size_t i = 0; names[i]; i++)
        found[i] = NULL;
    for (size_t i = 0; i < query.count; i++) {
        const Field *field = &query.items[i];
        int position = name_position(text_of(field->name), names);
        if (position < 0)
            return fail_unknown_parameter(task, field->name, "the query", names);
        if (found[position])
            return task_fail(task, ERROR_BAD_VALUE, location_key(task, NULL, field->name),
                             "%s is in the query twice: give it once", names[position]);
        found[position] = field;
    }
    return true;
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

/* Variables and tables are records of one kind, so it passes over those of the other. */
static bool list_record(Task *task, Rope *rope, Listing listing, const Record *record,
                        size_t *listed) {
    Head head = {0};
    if (listing != LIST_GRAPHS && !head_decode(task, record, &head))
        return false;
    if (head_is_table(&head) != (listing == LIST_TABLES))
        return true;
    return rope_print(task, rope, (*listed)++ ? "," : "") &&
           (listing == LIST_TABLES
                ? encode_table_record(task, rope, record, &head.columns)
                : encode_record(task, rope, record, listing == LIST_GRAPHS ? NULL : &head.tensor));
}

bool list_stored(Exchange *exchange, RecordKind kind, bool with_values, Record **records,
                 size_t *count) {
    Session *session = storage_begin_reading(exchange->service->storage, &exchange->task);
    if (!session)
        return false;
    bool done = session->store->list_records(session, kind, with_values, records, count);
    session->store->abort(session);
    response_set_header(&exchange->response, "Cache-Control", "no-cache");
    return done;
}

/* Takes from the sources' listing the arrays that come before `name`, or all if that is NULL. */
static bool list_mounted(Task *task, Rope *rope, MountListing *mounted, const char *name,
                         size_t *listed) {
    for (; mounted->count > 0 && (!name || strcmp(mounted->arrays->name, name) < 0);
         mounted->arrays++, mounted->count--)
        if (!rope_print(task, rope, (*listed)++ ? "," : "") ||
            !rope_print(task, rope, mounted->arrays->entry))
            return false;
    return true;
}

static bool list_sources(Task *task, Rope *rope, const Mounts *mounts,
                         const MountListing *mounted) {
    bool done = rope_print(task, rope, "],\"sources\":[");
    for (size_t i = 0; done && i < mounts->count; i++)
        done =
            rope_print(task, rope, i ? ",{" : "{") && encode_key(task, rope, true, "name") &&
            encode_string(task, rope, text_of(mounts->names[i])) &&
            (!mounted->problems[i] || (encode_key(task, rope, false, "error") &&
                                       encode_string(task, rope, text_of(mounted->problems[i])))) &&
            rope_print(task, rope, "}");
    return done;
}

bool answer_listing(Exchange *exchange, Listing listing) {
    static const char *const openings[] = {[LIST_VARIABLES] = "{\"variables\":[",
                                           [LIST_TABLES] = "{\"tables\":[",
                                           [LIST_GRAPHS] = "{\"graphs\":["};
    Task *task = &exchange->task;
    bool has_heads = listing != LIST_GRAPHS;
    Record *records;
    size_t count, listed = 0;
    if (!list_stored(exchange, has_heads ? RECORD_VARIABLE : RECORD_GRAPH, has_heads, &records,
                     &count))
        return false;
    Rope *rope = open_body(exchange, FORMAT_JSON);
    bool done = rope_print(task, rope, openings[listing]);
    MountListing *mounted = exchange->mount_use.listing,
                 rest = mounted ? *mounted : (MountListing){0};
    for (size_t i = 0; done && i < count; i++)
        done = list_mounted(task, rope, &rest, records[i].name, &listed) &&
               list_record(task, rope, listing, &records[i], &listed);
    done = done && list_mounted(task, rope, &rest, NULL, &listed) &&
           (!mounted || list_sources(task, rope, exchange->service->mounts, mounted));
    return done && rope_print(task, rope, "]}");
}
