/* The way of every request, and of every run of a watch, from its body to its answer.
 *
 * server/http/call.c reads the headers, checks the key, admits the request and receives its body.
 * Then it follows this table from top to bottom, skipping the stages that do not apply. When a
 * stage needs another kind of thread, the exchange moves there (exchange_submit). The server then
 * sends the response. A stage that fails ends the way, with a problem for its response. */
#include "api/http/problem.h"
#include "api/jansson_memory.h"
#include "api/pipeline/scope.h"
#include "api/pipeline/stages.h"

typedef struct Stage {
    LaneChooser *lane;
    Handler *work;
    bool parks; /* `work` then says whether it has to wait, and cannot fail */
} Stage;

static Lane always(Exchange *exchange) {
    (void)exchange;
    return LANE_ANY;
}

static bool release(Exchange *exchange) {
    exchange_release(exchange);
    return true;
}

static const Stage stages[] = {
    /* Find out what is asked. */
    {if_scoped, check_route_scope},   /* a key with graphs= is kept to a few routes */
    {if_unrouted, check_encodings},   /* Content-Encoding and Accept-Encoding */
    {if_compressed, expand},          /* the body */
    {if_unrouted, route},             /* by method and path */
    {by_body, open_route},            /* Route.open */
    {if_scoped, check_subject_scope}, /* and to those graphs, whether or not they exist */
    {if_body_is_read, scan},          /* for its structure: no tensor is decoded yet */
    {if_stored_graph, look_up_graph}, /* its record, in memory */
    {if_graph_is_unread, read_graph}, /* or else in the store */
    {if_binding, bind_route},         /* Route.bind, which makes the graph */
    {if_program, declare_program},    /* or a signature: which variables the text may use */
    {if_unordered, order},            /* its nodes; then Route.check, and its reads and writes */

    /* A source takes only so many requests at once. */
    {if_any_mounted, find_mounted_names},
    {if_reading_mounts, wait_for_mounts, .parks = true},
    {if_listing_mounts, list_mounts},

    /* A writer waits until no earlier one uses its variables. */
    {if_writing, prepare_write},
    {if_writing, choose_batching},
    {if_writing, wait_for_locks, .parks = true}, /* one that leaves its batch comes back here */

    /* An attempt changes nothing, so one that fails may go back to here (retry.c). */
    {if_retrying, pause_before_retry},
    {if_keeping_by_claim, wait_for_locks, .parks = true}, /* see core/state/snapshot.h */
    {always, start_attempt},
    {if_reading_mounts, open_mounted},
    {if_only_reading, look_up_variables}, /* in memory */
    {if_unloaded, load}, /* or else in one snapshot; it may answer 304, or replay */
    {if_scoped_program, check_feeds_hide_nothing},
    {by_feeds, read_feeds}, /* a program's, since its graph depends on their shapes */
    {if_program, look_up_trace},
    {if_untraced, trace},       /* which makes a program an ordinary graph, and plans it */
    {if_unplanned, start_plan}, /* reuse one, or infer for as long as the work looks brief */
    {if_plan_is_unfinished, finish_plan},
    {if_batched, check_is_brief},
    {by_cost, run},          /* decoding each source as it is needed; state ops only stage */
    {if_unanswered, answer}, /* Route.answer */
    {if_batched, prepare_for_batch},
    {always, end_attempt},

    /* Make it last, and hand it over. */
    {if_batched, wait_for_batch, .parks = true}, /* a commit that small writes share */
    {if_batched, check_batch},
    {if_committing, commit}, /* or else one of its own */
    {always, share_graph},   /* a stored graph's definition, order and plan, with later requests */
    {always, release},       /* so that compressing can have the memory */
    {always, describe_encodings},
    {if_worth_compressing, compress},
};

static size_t stage_of(Handler *work) {
    size_t stage = 0;
    while (stages[stage].work != work)
        stage++;
    return stage;
}

static void refuse(Exchange *exchange) {
    exchange->stage = COUNT_OF(stages);
    binder_explain_error(&exchange->binder); /* while it still has the body */
    if (exchange->task.has_lost_offer) {
        task_clear_error(&exchange->task);
        fail_out_of_memory(&exchange->task);
    }
    Error told = exchange->scope ? error_for_scope(exchange) : exchange->task.error;
    exchange->binder = (Binder){0};
    exchange_release(exchange);
    respond_with_problem(&told, exchange->scope ? NULL : exchange->task.last_offer,
                         exchange->request.path, &exchange->response);
}

Lane exchange_advance(Exchange *exchange, Lane here) {
    Task *task = &exchange->task;
    jansson_memory_reset();
    while (exchange->stage < COUNT_OF(stages) && !task->failed) {
        const Stage *stage = &stages[exchange->stage];
        Lane lane = stage->lane(exchange);
        if (lane != LANE_NONE && lane != LANE_ANY && lane != here)
            return lane;
        exchange->stage++;
        if (lane == LANE_NONE)
            continue;
        if (stage->parks && stage->work(exchange))
            return LANE_PARKED;
        if (!stage->parks && !stage->work(exchange))
            task_record_error(task, ERROR_INTERNAL, NULL, "a stage failed for no reason");
        if (task->failed && retry_alone(exchange))
            exchange->stage = stage_of(wait_for_locks);
        else if (task->failed && retry_attempt(exchange))
            exchange->stage = stage_of(pause_before_retry);
    }
    if (task->failed)
        refuse(exchange);
    return LANE_NONE;
}
