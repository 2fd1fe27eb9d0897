/* The stages that pipeline.c lists. Each has a function that gives its lane, or LANE_NONE if it
 * does not apply to the exchange, and one that does its work. */
#pragma once

#include "api/pipeline/exchange.h"

typedef Lane LaneChooser(Exchange *exchange);

/* Scanning this much takes an I/O thread about as long as handing it over would. */
static inline Lane lane_for_bytes(size_t bytes) {
    return bytes > 128 * KIB ? LANE_COMPUTE : LANE_ANY;
}

static inline Lane lane_if(bool applies, Lane lane) {
    return applies ? lane : LANE_NONE;
}

/* exchange.c: for one that is about to park. If its thread is of LANE_STORE_READ, that goes on with
 * the next exchange that it submits there. A line of writers then wakes no thread for each. */
void exchange_offer_thread(const Exchange *exchange);

/* http_stages.c */
LaneChooser if_unrouted, if_compressed, by_body, if_body_is_read, if_worth_compressing;
Handler check_encodings, expand, route, open_route, scan, describe_encodings, compress;

/* scope.c */
LaneChooser if_scoped, if_scoped_program;
Handler check_route_scope, check_subject_scope, check_feeds_hide_nothing;

/* store_stages.c */
LaneChooser if_stored_graph, if_graph_is_unread, if_writing, if_keeping_by_claim, if_only_reading,
    if_unloaded, if_committing;
Handler look_up_graph, read_graph, prepare_write, look_up_variables, load, commit;

/* store_stages.c: true if it must wait, and will then submit itself. */
bool wait_for_locks(Exchange *exchange);

/* batch_stages.c. wait_for_batch always waits, and then submits itself. */
LaneChooser if_batched;
Handler choose_batching, check_is_brief, prepare_for_batch, wait_for_batch, check_batch;

/* batch_stages.c: for an attempt that has failed. If it must go alone, this undoes it, gives up its
 * locks and is true. */
bool retry_alone(Exchange *exchange);

/* mount_stages.c */
LaneChooser if_any_mounted, if_reading_mounts, if_listing_mounts;
Handler find_mounted_names, open_mounted, list_mounts;

/* mount_stages.c: the first is true if it must wait, and will then submit itself. The second gives
 * up its place, if it has one. */
bool wait_for_mounts(Exchange *exchange);
void leave_mounts(Exchange *exchange);

/* graph_stages.c */
LaneChooser if_binding, if_unordered, if_unplanned, if_plan_is_unfinished, by_cost, if_unanswered;
Handler bind_route, order, start_plan, finish_plan, run, answer, share_graph;

/* graph_stages.c: makes it the exchange's, unless it is NULL. It refuses an answer that could never
 * be held, and notes the cost of printing it. */
bool adopt_plan(Exchange *exchange, const Plan *plan);

/* program_stages.c */
LaneChooser if_program, by_feeds, if_untraced;
Handler declare_program, read_feeds, look_up_trace, trace;

/* program_inputs.c: an InputSupply's `find`, whose context is the exchange. */
const Tensor *find_program_input(void *context, InputId input);

/* program_inputs.c: the first says whether the second, which gives a traced program's run its
 * inputs, can do without the store. */
bool inlets_are_at_hand(const Exchange *exchange);
bool feed_inlets(Exchange *exchange);

/* program_stages.c: once the run is released, lets later requests have the trace, if it suits them.
 */
void share_trace(Exchange *exchange);

/* program_stages.c: lets go of the feeds and the traced graph. */
void forget_trace(Exchange *exchange);

/* retry.c: for an attempt that has failed. If another may succeed,
 * this frees all that it took, clears the error and is true. */
bool retry_attempt(Exchange *exchange);

/* retry.c: frees all that the attempt took, and clears its error. */
void undo_attempt(Exchange *exchange);

/* retry.c */
LaneChooser if_retrying;
Handler pause_before_retry, start_attempt, end_attempt;
