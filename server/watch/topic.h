/* One watched request: what it reads, whether it must run again, and its newest event.
 *
 * Every function here needs the hub's lock. */
#pragma once

#include "server/watch/report.h"
#include "server/watch/watcher.h"

typedef struct Topic {
    Hub *hub;
    LIST_ENTRY(Topic) link; /* while it has watchers */
    LIST_HEAD(, Subscription) subscriptions;
    Task memory;     /* of the request */
    Request request; /* with a reference to its body */
    uint64_t digest; /* of the request */
    size_t size;     /* of its query and body */
    Key *key;        /* a reference to the one whose scope and limits its runs have, or NULL */

    /* One that is held waits in its key's queue, and not yet in the hub's. */
    enum { TOPIC_RESTING, TOPIC_HELD, TOPIC_WAITING, TOPIC_RUNNING } state;
    TAILQ_ENTRY(Topic) queued;
    Weight weight;
    double run_started;
    /* How often it has been made due: so far, when the last run began, and when the last to report
     * began. */
    uint64_t asked, begun, answered;
    uint64_t notices_at_run;  /* the hub's, when the last run began */
    double retry_at, backoff; /* 0 unless the last run failed for a passing reason */

    /* The run, while it is TOPIC_RUNNING. */
    Exchange exchange;
    Label known_etag; /* of the answer that the watchers have, or empty */
    Field condition;
    bool has_computed;

    /* Its event may have been dropped to save memory. */
    Report last;
    uint64_t edition; /* rises with each new event */
} Topic;

/* Has it run again, once however often this is called meanwhile. */
void topic_make_due(Topic *topic);

/* Moves a heavy run that has proved long to a long run's slot, or else stops it to wait for one. */
void topic_review_weight(Topic *topic);

/* Frees one that the hub does not list: now, or else once its run has stopped. */
void topic_retire(Topic *topic);

/* Lets go of a reference to an event, which may be NULL. */
void event_release(Hub *hub, Buffer **event);
