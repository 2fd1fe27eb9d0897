#include "api/pipeline/stored_graph.h"

#include "api/bind/values.h"
#include "api/codec/json/document.h"
#include "api/pipeline/store_steps.h"

bool match_definition(Task *task, const Member *members, size_t count, JsonValue *values) {
    static const char *const keys[] = {"nodes", "fetch", NULL};
    return match_members(task, members, count, "a graph", keys, values);
}

bool check_body_is_graph(const Computation *computation) {
    return !computation->body_tensor.node ||
           task_fail(computation->binder.task, ERROR_BAD_MEDIA_TYPE, NULL,
                     "the body is a tensor: expected a graph, in JSON. To feed it to one, PUT that "
                     "at /graphs/NAME and POST to /graphs/NAME/run");
}

static bool use_definition(Exchange *exchange) {
    Computation *computation = exchange->state;
    return item_check_exists(&exchange->task, computation->subject) &&
           exchange_then(exchange, lane_for_bytes(exchange->task.held), computation->after_load);
}

static bool read_definition(Exchange *exchange) {
    Computation *computation = exchange->state;
    Session *session = begin_reading(exchange);
    if (!session)
        return false;
    bool done = session->store->get_record(session, &computation->subject->before);
    session->store->abort(session);
    return done && use_definition(exchange);
}

bool stored_graph_load(Exchange *exchange, Step *work) {
    Computation *computation = exchange->state;
    computation->after_load = work;
    Use definition = {&computation->subject->before};
    return exchange->storage &&
                   store_look_up_cached(exchange->storage->store, &exchange->task, &definition, 1)
               ? use_definition(exchange)
               : exchange_then(exchange, LANE_STORE_READ, read_definition);
}

bool stored_graph_bind(Computation *computation, Definition *definition, JsonValue *fetch) {
    Task *task = computation->binder.task;
    JsonValue root, values[GRAPH_KEY_COUNT] = {0};
    Member *members;
    size_t count;
    if (!document_parse(task, computation->subject->before.value, "the stored graph", NULL,
                        &root) ||
        !value_members(root, &members, &count) || !match_definition(task, members, count, values))
        return false;
    *fetch = values[GRAPH_FETCH];
    return definition_bind(definition, &computation->binder, values[GRAPH_NODES]);
}

/* A variable's writers need not run together, so each is given a variable of its own. Only the
 * first is sure to find the stored one. */
static bool separate_writers(Graph *graph) {
    for (size_t i = 0; i < graph->count; i++) {
        Node *node = graph->order[i];
        Variable *shared = node->variable;
        if (!shared)
            continue;
        Variable *own = node->variable = task_allocate(graph->task, 1, sizeof *own);
        if (!own)
            return false;
        *own = (Variable){shared->item, .exists = true, .now.shape.rank = UNKNOWN};
        if (shared->item.before.version && !shared->last_writer)
            own->now = tensor_described(&shared->head.tensor);
        shared->last_writer = node;
    }
    return true;
}

static bool infer_shapes(Exchange *exchange) {
    Computation *computation = exchange->state;
    return separate_writers(&computation->graph) && graph_infer(&computation->graph) &&
           computation->after_load(exchange);
}

static bool describe_variables(Exchange *exchange) {
    Transaction *transaction = &((Computation *)exchange->state)->transaction;
    if (!transaction_open(transaction))
        return false;
    for (Reading **link = &transaction->readings; *link;) {
        (*link)->node->is_result_unused = true; /* so loading only describes it */
        if ((*link)->variable->item.before.version)
            link = &(*link)->next;
        else
            *link = (*link)->next;
    }
    return transaction_load(transaction) && exchange_then(exchange, LANE_COMPUTE, infer_shapes);
}

bool stored_graph_infer(Exchange *exchange, Definition *definition, Step *work) {
    Computation *computation = exchange->state;
    const Fetches *fetches = &computation->fetches;
    computation->after_load = work;
    for (size_t i = 0; i < fetches->count; i++)
        fetches->edges[i].node->is_fetched_for_effect = true; /* it need not fit in memory */
    for (Item *item = computation->transaction.items; item; item = item->next)
        item->is_read = item != computation->subject;
    return feed_descriptions(definition, NULL) &&
           graph_order(&computation->graph, &exchange->task, fetches->edges, fetches->count) &&
           exchange_then(exchange, LANE_STORE_READ, describe_variables);
}
