/* Trying a request again, which is safe until it commits. There are four reasons to:
 *
 * - Others hold the memory. They soon let go of theirs: of a variable's older version, or of their
 *   own results. Meanwhile this one holds nothing that it has loaded or computed, so any number can
 *   wait without deadlock.
 * - It holds all of a cached variable, and may need only a part. Without that it runs as it would
 *   with an empty cache, so what is cached never decides whether it streams.
 * - It is too large to run in memory, and has read something that could be streamed.
 * - A variable changed before it was read, so the next attempt keeps its snapshot. */
#include "api/pipeline/stages.h"
#include "core/base/clock.h"

#include <math.h>

/* In seconds. */
#define MIN_PAUSE 0.001
#define MAX_PAUSE 0.1
#define MAX_GUEST_PAUSE 2.0

bool start_attempt(Exchange *exchange) {
    Retry *retry = &exchange->retry;
    const Client *client = exchange->client;
    retry->arena = exchange->task.arena;
    retry->is_under_way = true;
    retry->header_count = exchange->response.header_count;
    exchange->task.can_retry =
        client && (exchange->order || exchange->program.program || exchange->transaction.items);
    return true;
}

bool end_attempt(Exchange *exchange) {
    exchange->task.can_retry = exchange->retry.is_under_way = false;
    return true;
}

/* A guest of the pool is only waiting for its elders, so it has until its deadline. */
static bool has_waited_enough(Exchange *exchange) {
    Retry *retry = &exchange->retry;
    double now = clock_seconds();
    retry->first_failed = retry->first_failed > 0 ? retry->first_failed : now;
    if (pool_is_guest())
        return false;
    if (retry->first_failed_as_resident == 0)
        retry->first_failed_as_resident = now;
    return now - retry->first_failed_as_resident > exchange->client->retry_seconds;
}

/* Chooses another way to read the variables, if one could avoid the error. Each is tried once. */
static bool change_approach(Transaction *transaction, ErrorCode code) {
    bool is_too_large = code == ERROR_TOO_LARGE;
    bool lacks_memory = is_too_large || (code == ERROR_OVERLOADED && !transaction->is_outdated);
    bool may_stream = transaction->takes_lazy_inputs && transaction->could_stream;
    if (lacks_memory && transaction->has_pinned)
        transaction->avoids_pinning = true;
    else if (is_too_large && may_stream && !transaction->streams)
        transaction->streams = true;
    else if (transaction->is_outdated && !transaction->writes && !transaction->keeps_snapshot)
        transaction->keeps_snapshot = true;
    else
        return false;
    return true;
}

static bool waits_for_memory(Exchange *exchange) {
    const Task *task = &exchange->task;
    return task->can_retry && task->error.code == ERROR_OVERLOADED && !has_waited_enough(exchange);
}

bool retry_attempt(Exchange *exchange) {
    if (!exchange->retry.is_under_way)
        return false;
    if (!change_approach(&exchange->transaction, exchange->task.error.code) &&
        !waits_for_memory(exchange))
        return false;
    undo_attempt(exchange);
    return true;
}

void undo_attempt(Exchange *exchange) {
    Task *task = &exchange->task;
    run_release(&exchange->run);
    if (exchange->graph.purpose != PURPOSE_CHECK) {
        graph_cache_release_plan(&exchange->graph_cache, &exchange->planner);
        exchange->plan = NULL;
    }
    forget_trace(exchange);
    transaction_unload(&exchange->transaction);
    task_roll_back_arena(task, &exchange->retry.arena);
    exchange->response.status = 200;
    exchange->response.header_count = exchange->retry.header_count;
    exchange->response.body = (Rope){0};
    exchange->is_loaded = exchange->is_answered = false;
    end_attempt(exchange);
    task_clear_error(task);
}

/* It sleeps among the compute threads, where that takes none from other requests. */
Lane if_retrying(Exchange *exchange) {
    return lane_if(exchange->retry.first_failed > 0, LANE_COMPUTE);
}

/* Each pause is a part of the wait so far, so a short wait ends promptly and a long one costs few
 * attempts. */
bool pause_before_retry(Exchange *exchange) {
    double waited = clock_seconds() - exchange->retry.first_failed;
    pool_sleep(pool_is_guest() ? fmin(fmax(waited, MIN_PAUSE), MAX_GUEST_PAUSE)
                               : fmin(fmax(waited / 4, MIN_PAUSE), MAX_PAUSE));
    return task_continues(&exchange->task);
}
